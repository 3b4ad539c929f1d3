// Written by cuclang. Clang includes this file at the top of every CUDA compile.
#pragma once
// BEFORE

#include_next <__clang_cuda_runtime_wrapper.h>

// CUTLASS, candle and many more turn features on by these. __NVCC__ stays undefined: code takes it
// to mean nvcc's dialect.
#ifndef __CUDACC_VER_MAJOR__
// VERSION
#endif
// AFTER

// A link that skips the device step would succeed and give a program with no kernels. Only the
// toolchain's clang defines this symbol, so any other linker stops and prints its name.
#if defined(__CUCLANG_NEEDS_DEVICE_LINK__) && !defined(__CUDA_ARCH__)
extern "C" __attribute__((visibility("hidden"))) const char link_fgpu_rdc_objects_with_clang;
__attribute__((used, retain)) static const char *const __cuclang_device_link =
    &link_fgpu_rdc_objects_with_clang;
#endif
