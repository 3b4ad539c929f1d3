name: cuclang
description: Builds cuclang from this source, installs it and a manifest's toolchain, and puts both in the environment of later steps.
inputs:
  manifest:
    description: The manifest, whose lock must be up to date
    default: cuclang.toml
  toolchain:
    description: One entry of the manifest's matrix
    default: ""
runs:
  using: composite
  steps:
    - id: keys
      shell: bash
      env:
        MANIFEST: ${{ inputs.manifest }}
        TOOLCHAIN: ${{ inputs.toolchain }}
      run: |
        {
          echo "CUCLANG_HOME=$RUNNER_TEMP/cuclang/store"
          echo "CUCLANG_MANIFEST=$(realpath "$MANIFEST")"
          echo "CUCLANG_TOOLCHAIN=$TOOLCHAIN"
        } >> "$GITHUB_ENV"
        echo "$RUNNER_TEMP/cuclang/program/bin" >> "$GITHUB_PATH"
        echo "lock=$(sha256sum < "${MANIFEST%.*}.lock" | cut -c-64)" >> "$GITHUB_OUTPUT"
        cd "$GITHUB_ACTION_PATH"
        source=$(find /etc/os-release Cargo.* build.rs containers crates nix src -xtype f | sort | xargs sha256sum | sha256sum)
        echo "source=${source::64}" >> "$GITHUB_OUTPUT"
    - id: program
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cuclang/program
        key: cuclang-${{ runner.arch }}-${{ steps.keys.outputs.source }}
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo +stable install --locked --path . --root "$RUNNER_TEMP/cuclang/program"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cuclang/store
        key: cuclang-store-${{ runner.arch }}-${{ inputs.toolchain }}-${{ steps.keys.outputs.lock }}
    - shell: bash
      run: cuclang env --locked --format github >> "$GITHUB_ENV"
