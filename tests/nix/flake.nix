# Stands in for nix/flake.nix, with the programs that `fill` copies from this machine.
{
  outputs = { self }: { packages.x86_64-linux = { cuclang = "${self}"; bash = "${self}"; }; };
}
