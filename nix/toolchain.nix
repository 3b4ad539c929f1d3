# A cuclang toolchain from its lock. Nix fetches each archive by the lock's hash, and cuclang assembles
# them offline. `cuclang` and `bash` are packages with that program in bin/; nothing here needs nixpkgs.
{ cuclang, bash, system, manifest, lock, name, channels, vendors ? { } }:
let
  inherit (builtins) concatMap filter head match;

  platform = { x86_64-linux = "linux-64"; aarch64-linux = "linux-aarch64"; }.${system};
  locked = builtins.fromTOML (builtins.readFile lock);
  own = filter (entry: entry.platform == platform);
  named = filter (entry: entry.name == name) (own locked.toolchain);
  entry = if named != [ ] then head named
    else throw "the lock has no ${name} for ${platform}; run `cuclang generate nix --force`";
  glibc = filter (file: match ".*/sysroot_.*" file != null) (head (own locked.system)).archives;

  fetch = archive: import <nix/fetchurl.nix> {
    name = "cuclang-${archive.sha256}";
    url = if archive.source == "path" then throw "Nix cannot fetch a `path`; use `url`, or `cuclang nix-cache`"
      else if archive.source == "url" then archive.url
      else "${vendors.${archive.source} or "${channels}/${archive.source}"}/${archive.file}";
    inherit (archive) sha256;
  };
  id = archive: if archive.source == "conda-forge" then archive.file else "${archive.source}/${archive.file}";
  archives = filter (archive: builtins.elem (id archive) (entry.archives ++ glibc)) locked.archive;

  build = attributes: derivation ({ inherit system; builder = "${bash}/bin/bash"; } // attributes);

  package = build {
    name = "cuclang-${name}";
    manifest = builtins.readFile manifest;
    lock = builtins.readFile lock;
    passAsFile = [ "manifest" "lock" ];
    args = [
      "-ec"
      ''
        printf '%s\n' "$(< "$manifestPath")" > cuclang.toml
        printf '%s\n' "$(< "$lockPath")" > cuclang.lock
        CUCLANG_HOME=$PWD/store exec "$0" install --locked --offline --own-loader --prefix "$out" "$@"
      ''
      "${cuclang}/bin/cuclang" "--toolchain" name
    ] ++ concatMap (archive: [ "--archive" (fetch archive) ]) archives;
  };

  # Also for your own mkShell.
  shellHook = ''eval "$(${cuclang}/bin/cuclang env --prefix ${package})"'';
in
{
  inherit package shellHook;
  shell = build { name = "cuclang-shell"; outputs = [ "out" ]; inherit shellHook; };
}
