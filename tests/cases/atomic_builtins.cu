// Must hold: each of nvcc's atomic builtins does its operation, on integers and floats.
// from CUDA: 12.8
#include "check.h"
struct alignas(16) Wide { long long low, high; };
__global__ void k(int* p, unsigned long long* big, float* real, Wide* wide) {
  __nv_atomic_fetch_sub(p, 3, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_SYSTEM);
  __nv_atomic_min(p + 1, -5, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_fetch_max(big, ~0ull, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_add(real, 1.5f, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_store_n(p + 2, 6, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  p[3] = __nv_atomic_load_n(p + 2, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE);
  int expected = 1;
  for (int i = 4; i < 6; i++)
    p[i] = __nv_atomic_compare_exchange_n(p + 2, &expected, 9, false, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  p[6] = __nv_atomic_exchange_n(p + 2, 7, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE);
  atomicCAS(wide, Wide{0, 0}, Wide{1, 2});
  p[7] = atomicCAS(wide, Wide{1, 3}, Wide{4, 5}).high;
}
int main() {
  int* p = zeroed<int>(8);
  auto* big = zeroed<unsigned long long>(1);
  float* real = zeroed<float>(1);
  Wide* wide;
  cudaMalloc(&wide, sizeof(Wide)), cudaMemset(wide, 0, sizeof(Wide));
  k<<<1, 1>>>(p, big, real, wide);
  finish();
  const int want[] = {-3, -5, 7, 6, 0, 1, 9, 2};
  for (int i = 0; i < 8; i++)
    if (expect(p[i], want[i])) return 1;
  return expect(*big, -1) || expect(*real * 2, 3);
}
