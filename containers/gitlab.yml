# Written by `cuclang generate gitlab`. It builds on machines without a GPU, and runs the tests on one with.
# For that, set the project's variable GPU_RUNNER to the tag of a Docker runner with a GPU.
.cuclang:
  image: @IMAGE@
  variables:
    MANIFEST: @MANIFEST@
    CACHE_POLICY: pull-push
    CUCLANG_HEADER_CACHE_MB: "1000"
    CACHE_COMPRESSION_LEVEL: fast
  parallel:
    matrix:
      - CUCLANG_TOOLCHAIN: @TOOLCHAINS@
  cache:
    - key:
        prefix: cuclang-store-@SYSTEM@-$CI_RUNNER_EXECUTABLE_ARCH-$CUCLANG_TOOLCHAIN
        files: [@LOCK@]
      paths: [.cuclang/unpacked, .cuclang/inventories]
      policy: $CACHE_POLICY
    - key: cuclang-headers-@SYSTEM@-$CI_RUNNER_EXECUTABLE_ARCH-$CUCLANG_TOOLCHAIN
      paths: [.cuclang/caches]
      policy: $CACHE_POLICY
  before_script:
    - |
      # GitLab keeps only what lies in the project, where a build would take the store's files for sources.
      export CUCLANG_HOME="$HOME/.cuclang-job"
      rm -rf "$CUCLANG_HOME"
      mkdir -p .cuclang "$CUCLANG_HOME"
      mv .cuclang "$CUCLANG_HOME/v1"
      @INSTALL@
      export PATH="$HOME/.local/bin:$PATH" CUCLANG_MANIFEST="$CI_PROJECT_DIR/$MANIFEST"
      cuclang install --locked
      cd "$(dirname "$CUCLANG_MANIFEST")"

cuclang-build:
  extends: .cuclang
  script:
    - |
      @BUILD@
    - |
      cd "$CI_PROJECT_DIR"
      if [ "${GPU_RUNNER-}" ]; then
        tar --create --file "$CUCLANG_HOME/built.tar" --exclude .git .
        mv "$CUCLANG_HOME/built.tar" "built-$CUCLANG_TOOLCHAIN.tar"
      fi
      mkdir -p .cuclang "$CUCLANG_HOME/v1/caches"
      mv "$CUCLANG_HOME/v1/unpacked" "$CUCLANG_HOME/v1/inventories" "$CUCLANG_HOME/v1/caches" .cuclang
  artifacts:
    paths: [built-*.tar]
    expire_in: 1 day

cuclang-gpu:
  extends: .cuclang
  needs: [cuclang-build]
  rules:
    # The job that it needs has no rules, and so is not in a merge request's own pipeline.
    - if: $GPU_RUNNER && $CI_PIPELINE_SOURCE != "merge_request_event"
  tags: [$GPU_RUNNER]
  variables:
    CACHE_POLICY: pull
    NVIDIA_VISIBLE_DEVICES: all
    NVIDIA_DRIVER_CAPABILITIES: compute,utility
  script:
    - tar --extract --file "$CI_PROJECT_DIR/built-$CUCLANG_TOOLCHAIN.tar" --directory "$CI_PROJECT_DIR"
    # With one time for all files, later than the toolchain's, Make builds nothing again.
    - find "$CI_PROJECT_DIR" -type f -exec touch --date "$(date --iso-8601=ns)" {} +
    - cuclang smoke --require-gpu
    - |
      @TEST@
