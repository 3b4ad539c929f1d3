name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: The tag names the version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup update stable
      - run: scripts/release
      - name: The binary installs a toolchain that compiles
        run: target/x86_64-unknown-linux-gnu/dist/cuclang --manifest manifests/default.toml --locked smoke
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md target/release-files/*
        env:
          GH_TOKEN: ${{ github.token }}
