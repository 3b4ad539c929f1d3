// Written by cuclang. Clang includes this file at the top of every CUDA compile.
#pragma once
// BEFORE

#include_next <__clang_cuda_runtime_wrapper.h>

// Up to LLVM 22 it is empty, which `#if __CUDACC__` cannot take.
#undef __CUDACC__
#define __CUDACC__ 1

// CUTLASS, candle and many more turn features on by these.
#ifndef __CUDACC_VER_MAJOR__
// VERSION
#endif
// AFTER
