// In IR, the declaration of a kernel looks like that of any function.
#if defined(__CLANG_RDC__) && defined(__CUDA_ARCH__)
#undef __global__
#define __global__ __attribute__((global, annotate("cuclang.kernel")))
#endif
