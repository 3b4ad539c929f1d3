// Must hold: every cache-hint load and store moves every type that nvcc offers, and a load sees the store before it.
template <class T> __device__ T filled(int seed) {
  T value;
  for (unsigned i = 0; i < sizeof value; i++) ((unsigned char*)&value)[i] = 0x81 + seed + 3 * i;
  return value;
}
template <class T> __device__ bool same(T a, T b) {
  for (unsigned i = 0; i < sizeof a; i++) if (((char*)&a)[i] != ((char*)&b)[i]) return false;
  return true;
}
template <class T> __device__ bool loads(const T* p, int seed) {
  T v = filled<T>(seed);
  return same(__ldca(p), v) && same(__ldcg(p), v) && same(__ldcs(p), v) && same(__ldcv(p), v) && same(__ldlu(p), v);
}
template <class T> __device__ bool moves(T* p) {
  return (__stwb(p, filled<T>(1)), loads(p, 1)) && (__stcg(p, filled<T>(2)), loads(p, 2)) &&
         (__stcs(p, filled<T>(3)), loads(p, 3)) && (__stwt(p, filled<T>(4)), loads(p, 4));
}
template <class... T> __device__ bool all_move(void* p) { return (moves((T*)p) && ...); }
__global__ void k(int* p) {
  p[8] = all_move<char, signed char, short, int, long, long long, char2, char4, short2, short4, int2, int4, longlong2,
                  unsigned char, unsigned short, unsigned, unsigned long, unsigned long long, uchar2, uchar4, ushort2,
                  ushort4, uint2, uint4, ulonglong2, float, double, float2, float4, double2>(p);
}
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[8] != 1;
}
