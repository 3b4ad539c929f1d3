extern "C" __attribute__((device)) float __nv_tanhf(float);
static __inline__ __attribute__((device, always_inline)) float __tanhf(float __x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  asm("tanh.approx.f32 %0, %0;" : "+f"(__x));
  return __x;
#else
  return __nv_tanhf(__x);
#endif
}
