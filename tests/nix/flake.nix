# Stands in for nixpkgs, with the programs that `fill` copies from this machine.
{
  outputs = { self }: {
    legacyPackages.x86_64-linux = {
      bashInteractive = "${self}";
      fetchurl = builtins.fetchurl;
      autoPatchelfHook = "mkdir $out/lib; cp ${self}/lib/* $out/lib; mv $out/bin/cuclang $out/lib; cp ${self}/start $out/bin/cuclang";
      stdenv.mkDerivation = { name, src, sourceRoot, nativeBuildInputs, installPhase }: derivation {
        inherit name;
        system = "x86_64-linux";
        builder = "${self}/bin/bash";
        PATH = "${self}/bin";
        args = [ "-ec" "tar xzf ${src}; cd ${sourceRoot}; ${installPhase}; ${toString nativeBuildInputs}" ];
      };
    };
  };
}
