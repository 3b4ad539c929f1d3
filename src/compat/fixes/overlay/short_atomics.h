#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
extern "C" inline __device__ unsigned short __usAtomicCAS(unsigned short *__p, unsigned short __old,
                                                          unsigned short __new) {
  asm volatile("atom.cas.b16 %0, [%1], %0, %2;" : "+h"(__old) : "l"(__p), "h"(__new) : "memory");
  return __old;
}
#endif
