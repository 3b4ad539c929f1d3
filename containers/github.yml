# Written by `cuclang generate github`. It builds on machines without a GPU, and runs the tests on one with.
# For that, set the repository's variable GPU_RUNNER to the label of a runner with Docker and a GPU.
name: cuclang
on: [push, pull_request]
permissions:
  contents: read
env:
  MANIFEST: @MANIFEST@
  LOCK: @LOCK@
  CUCLANG_HEADER_CACHE_MB: 1000
jobs:
  build:
    runs-on: ubuntu-24.04
    # In a container, both jobs have the same paths, which build folders record.
    container: @IMAGE@
    strategy:
      fail-fast: false
      matrix:
        toolchain: @TOOLCHAINS@
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
@SETUP@
      - name: Keep the header cache
        uses: actions/cache@v5
        with:
          path: ~/.local/share/cuclang/v1/caches
          key: cuclang-headers-@SYSTEM@-${{ runner.arch }}-${{ matrix.toolchain }}-${{ github.sha }}
          restore-keys: cuclang-headers-@SYSTEM@-${{ runner.arch }}-${{ matrix.toolchain }}-
      - name: Build
        run: |
          cd "$(dirname "$CUCLANG_MANIFEST")"
          @BUILD@
      - name: Pack the build
        run: tar --create --file "$RUNNER_TEMP/built.tar" --exclude .git . && mv "$RUNNER_TEMP/built.tar" .
      - if: vars.GPU_RUNNER != ''
        uses: actions/upload-artifact@v6
        with:
          name: built-${{ matrix.toolchain }}
          path: built.tar
          retention-days: 1
  gpu:
    needs: build
    # A fork could edit this line, so also require approval for the workflows of outside contributors.
    if: vars.GPU_RUNNER != '' && !github.event.pull_request.head.repo.fork
    runs-on: ${{ vars.GPU_RUNNER }}
    container:
      image: @IMAGE@
      options: --gpus all
    strategy:
      fail-fast: false
      matrix:
        toolchain: @TOOLCHAINS@
    steps:
      - name: Clear away the last job's files
        run: find . -mindepth 1 -delete
      - uses: actions/download-artifact@v7
        with:
          name: built-${{ matrix.toolchain }}
      - name: Unpack the build
        run: tar --extract --file built.tar
@SETUP@
      # With one time for all files, later than the toolchain's, Make builds nothing again.
      - name: Keep the build up to date
        run: find . -type f -exec touch --date "$(date --iso-8601=ns)" {} +
      - name: Check the GPU
        run: cuclang smoke --require-gpu
      - name: Test
        run: |
          cd "$(dirname "$CUCLANG_MANIFEST")"
          @TEST@
