{
  description = "clang as a CUDA compiler: pinned, verified and working";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs = { self, nixpkgs }: {
    packages = nixpkgs.lib.genAttrs [ "x86_64-linux" "aarch64-linux" ] (system:
      let pkgs = nixpkgs.legacyPackages.${system}; in rec {
        default = cuclang;
        bash = pkgs.bashInteractive;
        cuclang = pkgs.rustPlatform.buildRustPackage {
          pname = "cuclang";
          version = (pkgs.lib.importTOML ../Cargo.toml).workspace.package.version;
          src = ../.;
          cargoLock.lockFile = ../Cargo.lock;
          # Only the compiler driver is linked statically.
          CUCLANG_STATIC_LIBC = "${pkgs.glibc.static}/lib";
          # The tests download real toolchains.
          doCheck = false;
        };
      });
  };
}
