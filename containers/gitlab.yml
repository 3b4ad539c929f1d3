# Written by `cuclang generate gitlab`. It builds on machines without a GPU, and runs the tests on one with.
# For that, set the project's variable GPU_RUNNER to the tag of a Docker runner with a GPU.
.cuclang:
  image: @IMAGE@
  variables:
    MANIFEST: @MANIFEST@
    CUCLANG_HOME: $CI_PROJECT_DIR/.cuclang
    CUCLANG_HEADER_CACHE_MB: "1000"
    CACHE_COMPRESSION_LEVEL: fast
  parallel:
    matrix:
      - CUCLANG_TOOLCHAIN: @TOOLCHAINS@
  cache:
    - key:
        prefix: cuclang-store-@SYSTEM@-$CI_RUNNER_EXECUTABLE_ARCH-$CUCLANG_TOOLCHAIN
        files: [@LOCK@]
      paths: [.cuclang/v1/unpacked, .cuclang/v1/inventories]
    - key: cuclang-headers-@SYSTEM@-$CI_RUNNER_EXECUTABLE_ARCH-$CUCLANG_TOOLCHAIN-$CI_JOB_STAGE
      paths: [.cuclang/v1/caches]
  before_script:
    - |
      @INSTALL@
      export PATH="$HOME/.local/bin:$PATH" CUCLANG_MANIFEST="$CI_PROJECT_DIR/$MANIFEST"
      cuclang install --locked
      cd "$(dirname "$CUCLANG_MANIFEST")"

cuclang-build:
  extends: .cuclang
  stage: build
  script:
    - |
      @BUILD@
    - mkdir -p "$CUCLANG_HOME/built"
    - tar --create --file "$CUCLANG_HOME/built/$CUCLANG_TOOLCHAIN.tar" --format posix --exclude .git --exclude .cuclang --directory "$CI_PROJECT_DIR" .
  artifacts:
    paths: [.cuclang/built]
    expire_in: 1 day

cuclang-gpu:
  extends: .cuclang
  stage: test
  needs: [cuclang-build]
  rules:
    - if: $GPU_RUNNER
  tags: [$GPU_RUNNER]
  variables:
    NVIDIA_VISIBLE_DEVICES: all
    NVIDIA_DRIVER_CAPABILITIES: compute,utility
  script:
    - tar --extract --file "$CUCLANG_HOME/built/$CUCLANG_TOOLCHAIN.tar" --directory "$CI_PROJECT_DIR"
    - cuclang smoke --require-gpu
    - |
      @TEST@
