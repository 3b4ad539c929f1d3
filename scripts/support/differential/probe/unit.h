// The body of every source. It leaves the macros that each pass saw in a string, and has one symbol of each kind.
#include <stdio.h>

#if __has_include(<found.h>)
#include <found.h>
#endif
#ifndef __CUDA_ARCH__
#include "host.h"
#elif __CUDA_ARCH__ < 900
#include "device.h"
#else
#include "recent.h"
#endif

#define QUOTE(...) #__VA_ARGS__
#define TEXT(...) QUOTE(__VA_ARGS__)
#define PASTE(left, right) left##right
#define JOIN(left, right) PASTE(left, right)
#define OWN(name) JOIN(probe_##name##_, UNIT)

// A macro that is not defined shows as its own name.
#define SAW(macro) #macro "=" TEXT(macro) ";"
#define RECORD                                                                                               \
  "<<" SAW(UNIT) SAW(ONE) SAW(TWO) SAW(FOUND_IN) SAW(FORCED) SAW(__CUDACC__) SAW(__CUDA_ARCH__)               \
  "__NVCC__=" TEXT(__NVCC__) ";"                                                                             \
  SAW(__CUDA_ARCH_LIST__) SAW(__CUDA_ARCH_SPECIFIC__) SAW(__CUDA_ARCH_FAMILY_SPECIFIC__)                     \
  SAW(__CUDA_ARCH_FEAT_SM90_ALL) SAW(__CUDACC_VER_MAJOR__) SAW(__CUDACC_VER_MINOR__)                         \
  SAW(__CUDACC_VER_BUILD__) SAW(__CUDACC_RDC__) SAW(__CUDACC_EWP__) SAW(__CUDACC_DEBUG__)                    \
  SAW(__CUDACC_EXTENDED_LAMBDA__) SAW(__CUDACC_RELAXED_CONSTEXPR__) SAW(CUDA_API_PER_THREAD_DEFAULT_STREAM)  \
  SAW(__cplusplus) SAW(__STRICT_ANSI__) SAW(__EXCEPTIONS) SAW(__GXX_RTTI) SAW(__CHAR_UNSIGNED__)             \
  SAW(__OPTIMIZE__) SAW(__FAST_MATH__) SAW(__PIE__) SAW(__SSP_STRONG__) SAW(__AVX2__) SAW(_REENTRANT) ">>"

char OWN(record)[] = RECORD;

#ifdef __CUDACC__
__device__ char OWN(variable)[2048] = RECORD;
__constant__ int OWN(constant);

__device__ int probe_function_b(int index);
__device__ int OWN(function)(int index) { return OWN(variable)[index] + OWN(constant); }

// Its instructions show the floating-point modes.
__global__ void __launch_bounds__(32) OWN(kernel)(float *x) {
  x[0] = x[1] / x[2];
  x[3] = sqrtf(x[4]);
  x[5] = x[6] * x[7] + x[8];
  x[9] = OWN(function)(threadIdx.x);
#ifdef CALL_B
  x[10] = probe_function_b(threadIdx.x);
#endif
}

template <class T> __global__ void __launch_bounds__(32) OWN(template)(T *) {}
static __global__ void __launch_bounds__(32) OWN(static)() {}
__attribute__((visibility("default"))) __global__ void __launch_bounds__(32) OWN(visible)() {}

// Never called, so that -run needs no GPU.
void OWN(host)(float *x, cudaStream_t stream) {
  OWN(kernel)<<<1, 1, 0, stream>>>(x);
  OWN(template)<<<1, 1, 0, stream>>>(x);
  OWN(static)<<<1, 1, 0, stream>>>();
  cudaStreamSynchronize(stream);
}
#endif

// Weak, so that any set of sources links.
__attribute__((weak)) int main(int count, char **arguments) {
  printf("ran");
  for (int index = 1; index < count; index++) printf(" [%s]", arguments[index]);
  return 0;
}
