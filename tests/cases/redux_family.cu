// Must hold: every __reduce_*_sync, signed and unsigned, reduces the values of the lanes in its mask.
// ptx: redux\.sync\.add\.s32\s+%r\d+, %r\d+, 255|mov\.b32\s+(%r\d+), 255;[\s\S]*redux\.sync\.add\.s32\s+%r\d+, %r\d+, \1;
__global__ void k(int* p) {
  if (threadIdx.x >= 8) return;
  const unsigned mask = 0xff, u = 0x100 + threadIdx.x * threadIdx.x;
  const int s = (int)threadIdx.x - 5;
  const int got[] = {(int)__reduce_add_sync(mask, u), (int)__reduce_min_sync(mask, u), (int)__reduce_max_sync(mask, u),
                     (int)__reduce_and_sync(mask, u), (int)__reduce_or_sync(mask, u),  (int)__reduce_xor_sync(mask, u),
                     (int)__reduce_add_sync(mask, s), __reduce_min_sync(mask, s),      __reduce_max_sync(mask, s)};
  p[threadIdx.x] = got[threadIdx.x];
  p[8] = got[8];
}
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  k<<<1, 32>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  const int want[] = {0x800 + 140, 0x100, 0x100 + 49, 0x100, 0x13d, 0x10, -12, -5, 2};
  for (int i = 0; i < 9; i++) if (p[i] != want[i]) return 1;
}
