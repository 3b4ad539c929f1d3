// The harness of intrinsics.py. Each case gives one function's results for many arguments.
#include <cstdio>
#include <cstring>
#include <type_traits>

constexpr int THREADS = 256, SLOTS = 4;
struct Cell { alignas(16) unsigned char bytes[16]; };
// A value as bits, or as a number if it is floating-point, so that it can be compared loosely.
struct Result { unsigned long long bits; double number; };

template <class T> __device__ T argument(int position) {
  unsigned long long bits = (threadIdx.x + 1) * 0x9e3779b97f4a7c15ull + position * 0xd1b54a32d192ed03ull;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9ull;
  bits ^= bits >> 29;
  const int kind = threadIdx.x / 32;
  if constexpr (std::is_floating_point_v<T>) {
    const double special[] = {0.0, -0.0, 1.0, -1.0, 0.5, 2.5, __longlong_as_double(0x7ffull << 52), __longlong_as_double(0x7ff8ull << 48)};
    return kind < 2 ? special[bits % 8] : (long long)(bits >> 44) / (kind < 5 ? 1048576.0 : 16384.0) * (kind % 2 ? -1 : 1);
  } else {
    const unsigned long long special[] = {0, 1, ~0ull, 0x7fffffff, 0x80000000, 0x7f7f8080, 0x8000ffff, 1ull << 63};
    return kind < 2 ? special[bits % 8] : kind < 4 ? bits % 32 : bits;
  }
}

template <class T> __device__ T* cell(Cell* cells, int position) {
  T* value = (T*)(cells + threadIdx.x * SLOTS + position);
  *value = argument<T>(position + 8);
  return value;
}

template <class T> __device__ void keep(Result* results, int slot, T value) {
  Result& result = results[threadIdx.x * SLOTS + slot];
  if constexpr (std::is_floating_point_v<T>) result.number = value;
  else result.bits = value;
}

void report(const char* name, void (*kernel)(Result*, Cell*)) {
  static Result* results;
  static Cell* cells;
  if (!results) cudaMallocManaged(&results, THREADS * SLOTS * sizeof(Result)), cudaMalloc(&cells, THREADS * SLOTS * sizeof(Cell));
  std::memset(results, 0, THREADS * SLOTS * sizeof(Result));
  kernel<<<1, THREADS>>>(results, cells);
  std::printf("%s\t%d", name, cudaDeviceSynchronize());
  for (int i = 0; i < THREADS * SLOTS; i++) std::printf("\t%llx %.17g", results[i].bits, results[i].number);
  std::puts("");
}
