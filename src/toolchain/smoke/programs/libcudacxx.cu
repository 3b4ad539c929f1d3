// libcu++: type traits and atomics, and the variadic overloads that its traits rely on.
#include <cuda/std/type_traits>
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#include <cuda/atomic>
#endif

#include "smoke.h"

__device__ char pick(...);
__device__ int pick(int*);

__global__ void count_threads(int* total) {
  static_assert(cuda::std::is_convertible<int, long>::value, "int converts to long");
  static_assert(cuda::std::is_same<decltype(pick(1.5)), char>::value, "the variadic overload is the fallback");
  const int step = sizeof(pick(total));
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
  cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(step, cuda::std::memory_order_relaxed);
#else  // libcu++ has no atomics for older GPUs.
  atomicAdd(total, step);
#endif
}

int main() {
  require_gpu();
  int* total = to_gpu<int>({0});
  count_threads<<<8, 64>>>(total);
  expect("atomic count", from_gpu(total, 1)[0], 8 * 64 * sizeof(int));
}
