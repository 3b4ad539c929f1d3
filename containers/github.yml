# Written by `cuclang generate github`. It builds on machines without a GPU, and runs on one with.
# Set two repository variables: CUCLANG_REPOSITORY, the owner/name that holds cuclang's source, and
# GPU_RUNNER, the label of a runner with a GPU.
name: cuclang
on: [push, pull_request]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-22.04
    strategy:
      fail-fast: false
      matrix:
        toolchain: @TOOLCHAINS@
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.CUCLANG_REPOSITORY }}
          path: .cuclang-source
      - uses: ./.cuclang-source
        with:
          manifest: @MANIFEST@
          toolchain: ${{ matrix.toolchain }}
      # From here on, clang++ and nvcc are the toolchain's. Add your own build.
      - run: |
          cuclang smoke --locked --all --emit smoke
          cp "$(command -v cuclang)" smoke/
      - uses: actions/upload-artifact@v4
        with:
          name: smoke-${{ matrix.toolchain }}
          path: smoke
  gpu:
    needs: build
    if: vars.GPU_RUNNER != '' && !github.event.pull_request.head.repo.fork
    runs-on: ${{ vars.GPU_RUNNER }}
    strategy:
      fail-fast: false
      matrix:
        toolchain: @TOOLCHAINS@
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: smoke-${{ matrix.toolchain }}
          path: smoke
      - run: |
          chmod +x smoke/cuclang
          smoke/cuclang smoke --from smoke --require-gpu
