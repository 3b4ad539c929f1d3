# Written by `cuclang generate nix`.
{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs = { self, nixpkgs }:
    let
      archives = {
        @ARCHIVES@
      };
      toolchain = system: archive: let pkgs = nixpkgs.legacyPackages.${system}; in import ./cuclang.nix {
        inherit system;
        bash = pkgs.bashInteractive;
        cuclang = pkgs.stdenv.mkDerivation {
          name = "cuclang";
          src = pkgs.fetchurl archive;
          sourceRoot = ".";
          nativeBuildInputs = [ pkgs.autoPatchelfHook ];
          installPhase = "mkdir -p $out/bin && cp cuclang $out/bin";
        };
        manifest = ./. + ("/" + @MANIFEST@);
        lock = ./. + ("/" + @LOCK@);
        name = @TOOLCHAIN@;
        # For a mirror, give its address here and remove `vendors`.
        channels = @CHANNELS@;
        vendors = { nvidia-redist = @NVIDIA@; llvm-releases = @LLVM@; };
      };
      each = output: builtins.mapAttrs (system: archive: { default = (toolchain system archive).${output}; }) archives;
    in
    {
      packages = each "package";
      devShells = each "shell";
    };
}
