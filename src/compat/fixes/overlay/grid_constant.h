#undef __grid_constant__
#ifdef __CUDA_ARCH__
#define __grid_constant__ __attribute__((annotate("cuclang.grid_constant")))
#else
#define __grid_constant__
#endif
