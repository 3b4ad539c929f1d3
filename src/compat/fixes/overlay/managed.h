// The driver finds these marks in the IR. An annotation does not show on a declaration, nor a
// section in device code.
#undef __managed__
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device, annotate("cuclang.managed"), visibility("protected")))
#else
#define __managed__ __attribute__((device, section("cuclang.managed")))
#endif
