// The driver finds the annotations in the device's IR.
#ifdef __CUDA_ARCH__
#define __CUCLANG_ANNOTATE(...) __attribute__((annotate(__VA_ARGS__)))
#else
#define __CUCLANG_ANNOTATE(...)
#endif
#undef __cluster_dims__
#define __cluster_dims__(...) __CUCLANG_ANNOTATE("cuclang.cluster_dims", ##__VA_ARGS__)
#undef __maxnreg__
#define __maxnreg__(count) __CUCLANG_ANNOTATE("cuclang.maxnreg", count)
#undef __nv_pure__
#define __nv_pure__ __attribute__((pure))
// It changes nothing in what a program computes.
#undef __inline_hint__
#define __inline_hint__
