# Written by `cuclang generate clangd`. Start clangd as `cuclang run -- clangd`.
If:
  PathMatch: .*\.cuh?
CompileFlags:
  Compiler: clang++
  Add: [-xcuda, --offload-arch={arch}]
  # nvcc's own options. `cuclang compdb` translates them instead.
  Remove: [
    {removed}
  ]
