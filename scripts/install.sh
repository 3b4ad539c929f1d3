#!/bin/sh
# Installs cuclang @VERSION@ into the folder that is named, or else into ~/.local/bin.
# CUCLANG_RELEASE names another address of the release's files.
set -eu

fail() {
  echo "error: $1" >&2
  exit 1
}

# A function, so that a download that is cut short runs nothing.
main() {
  folder=${1:-$HOME/.local/bin}
  release=${CUCLANG_RELEASE:-@RELEASE@}
  [ -n "$release" ] || fail "this release has no address of its own; export CUCLANG_RELEASE"
  archive=cuclang-@VERSION@-$(uname -m)-$(uname -s | tr L l).tar.gz
  digest=$(printf '%s\n' @DIGESTS@ | grep -F "  $archive") || fail "this release has nothing for $(uname -sm)"

  mkdir -p -- "$folder"
  cd -- "$folder"
  folder=$PWD
  scratch=$(mktemp -d "$folder/.cuclang.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 1' HUP INT TERM
  cd "$scratch"
  curl -fsSL --retry 4 -o "$archive" "${release%/}/$archive" || fail "could not download $archive"
  echo "$digest" | sha256sum --check --status || fail "$archive does not have the digest that it was released with"
  tar -xzf "$archive" --no-same-owner cuclang
  ./cuclang --version >&2 || fail "cuclang does not start here; it needs glibc 2.17 or later"
  mv -fT cuclang "$folder/cuclang"
  case :$PATH: in
    *:"$folder":*) ;;
    *) echo "It is in $folder, which is not on your PATH." >&2 ;;
  esac
}

main "$@"
