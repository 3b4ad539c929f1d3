// Total forms of the operations that generated kernels use.
#define HELPER __device__ __forceinline__

HELPER u32 bits(float x) { return x != x ? 1 : __float_as_uint(x); }
HELPER u64 bits(double x) { return x != x ? 1 : __double_as_longlong(x); }
template <class T> HELPER u64 bits(T x) { return x; }
template <class T> HELPER u64 mix(u64 hash, T x) { return (hash ^ hash >> 29) * 0x9e3779b1 + bits(x); }

template <class T> HELPER T draw(u64& seed) {
  seed = seed * 5 + 0x9e3779b97f4a7c15;
  return T(0.5) != 0 ? T(i16(seed >> 9) / 8.f) : T(seed >> 5);
}

template <class T> HELPER i32 whole(T x) { return x > -2e9f && x < 2e9f ? i32(x) : 7; }
template <class T> HELPER T quotient(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
template <class T> HELPER T rest(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }

template <class T> HELPER T rotate(T x, u32 n) {
  constexpr u32 top = 8 * sizeof(T) - 1;
  if constexpr (top == 63) return u64(x) << (n & top) | u64(x) >> (-n & top);
  else return (u32(x) & ~0u >> (31 - top)) << (n & top) | (u32(x) & ~0u >> (31 - top)) >> (-n & top);
}
