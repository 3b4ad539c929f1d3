# Written by `cuclang generate nix`.
{
  # Where cuclang and bash come from. Name cuclang's repository here, as "git+https://...?dir=nix",
  # or once for all projects with `nix registry add cuclang`.
  inputs.cuclang.url = "flake:cuclang";

  outputs = { self, cuclang }:
    let
      toolchain = system: programs: import ./cuclang.nix {
        inherit system;
        inherit (programs) cuclang bash;
        manifest = ./. + ("/" + @MANIFEST@);
        lock = ./. + ("/" + @LOCK@);
        name = @TOOLCHAIN@;
        # For a mirror, give its address here and remove `vendors`.
        channels = @CHANNELS@;
        vendors = { nvidia-redist = @NVIDIA@; llvm-releases = @LLVM@; };
      };
      each = output: builtins.mapAttrs (system: programs: { default = (toolchain system programs).${output}; }) cuclang.packages;
    in
    {
      packages = each "package";
      devShells = each "shell";
    };
}
