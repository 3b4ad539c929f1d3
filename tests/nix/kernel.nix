# Builds and starts a program with relocatable device code in Nix's sandbox, which has no loader.
{ toolchain }:
derivation {
  name = "kernel";
  system = "x86_64-linux";
  builder = "${/. + builtins.getEnv "HOME" + "/programs"}/bin/bash";
  PATH = "${builtins.storePath toolchain}/bin";
  args = [
    "-ec"
    ''
      [ ! -e /lib64 ]
      clang++ -fgpu-rdc ${../cases/f_rdc_main.cu} ${../cases/f_rdc_lib.cu} -o $out
      $out || [ $? = 77 ]
      echo built and started
    ''
  ];
}
