#ifdef __CUDA_ARCH__
extern "C" __device__ inline void __cxa_pure_virtual() { __builtin_trap(); }
extern "C" __device__ inline void __cxa_deleted_virtual() { __builtin_trap(); }
#endif
