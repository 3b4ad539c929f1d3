# Written by `cuclang generate gitlab`. It builds on machines without a GPU, and runs on one with.
# Include it from .gitlab-ci.yml, and set the variable CUCLANG_GIT to the address of cuclang's source.
.cuclang:
  image: rust:1-bookworm
  variables:
    CUCLANG_HOME: $CI_PROJECT_DIR/.cuclang/store
    CUCLANG_MANIFEST: @MANIFEST@
  parallel:
    matrix:
      - TOOLCHAIN: @TOOLCHAINS@

cuclang-build:
  extends: .cuclang
  stage: build
  cache:
    key:
      prefix: $TOOLCHAIN
      files: [@LOCK@]
    paths: [.cuclang]
  script:
    - cargo install --locked --root .cuclang --git "$CUCLANG_GIT" cuclang
    - export PATH="$PWD/.cuclang/bin:$PATH" CUCLANG_TOOLCHAIN="$TOOLCHAIN"
    # Add your own build, after `cuclang run --locked --`.
    - cuclang smoke --locked --all --emit "smoke/$TOOLCHAIN"
    - cp .cuclang/bin/cuclang "smoke/$TOOLCHAIN/"
  artifacts:
    paths: [smoke]

cuclang-gpu:
  extends: .cuclang
  stage: test
  needs: [cuclang-build]
  tags: [gpu]
  variables:
    NVIDIA_VISIBLE_DEVICES: all
    NVIDIA_DRIVER_CAPABILITIES: compute,utility
  script:
    - cd "smoke/$TOOLCHAIN"
    - ./cuclang smoke --from . --require-gpu --junit junit.xml
  artifacts:
    reports:
      junit: smoke/*/junit.xml
