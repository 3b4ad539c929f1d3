// Just enough of CUDA for a C++ compiler to run generated kernels, a block's threads taking turns.
#include <ucontext.h>
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

#define __device__
#define __global__
#define __forceinline__ inline
#define __noinline__
#define __shared__ static
#define __align__(n) alignas(n)
using std::max, std::min;
struct alignas(4) char4 { signed char x, y, z, w; };
struct alignas(2) uchar2 { unsigned char x, y; };
struct alignas(4) short2 { short x, y; };
struct ushort3 { unsigned short x, y, z; };
struct alignas(8) float2 { float x, y; };
struct alignas(16) int4 { int x, y, z, w; };
static struct { unsigned x; } threadIdx, blockIdx, gridDim;

namespace cpu {
constexpr unsigned THREADS = 64;
static ucontext_t scheduler, threads[THREADS];
static uint64_t awaited[THREADS], offered[THREADS], finished;
static std::function<void()> kernel;

static void meet(uint64_t group) {
  awaited[threadIdx.x] = group;
  bool is_last = true;
  for (unsigned t = 0; t < THREADS; t++) is_last &= !(group >> t & 1) || awaited[t] == group;
  if (is_last) std::replace(awaited, awaited + THREADS, group, uint64_t(0));
  while (awaited[threadIdx.x]) swapcontext(&threads[threadIdx.x], &scheduler);
}

// Folds what each thread of the group offers, given its lane.
template <class T, class Fold> T gather(uint64_t group, uint64_t offer, T result, Fold fold) {
  offered[threadIdx.x] = offer;
  meet(group);
  for (unsigned t = 0; t < THREADS; t++)
    if (group >> t & 1) result = fold(result, offered[t], t % 32);
  meet(group);
  return result;
}

static uint64_t warp(unsigned mask) { return uint64_t(mask) << (threadIdx.x & 32); }

// The lane to read is counted from the start of a segment. One outside it stands for the reader's own.
template <class T> T shuffle(unsigned mask, T value, int source, int width, bool may_precede = false) {
  const int lane = threadIdx.x % 32, first = lane & -width;
  const unsigned chosen = source >= width || (source < 0 && !may_precede) ? lane : first + source;
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  const auto choose = [=](auto kept, auto offer, auto from) { return from == chosen ? offer : kept; };
  bits = gather(warp(mask), bits, bits, choose);
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T, class Operation> T rounded(int mode, volatile T a, volatile T b, Operation operation) {
  std::fesetround(mode);
  volatile T result = operation(T(a), T(b));
  std::fesetround(FE_TONEAREST);
  return result;
}

static void run_block() {
  static char stacks[THREADS][1 << 18];
  finished = 0;
  for (unsigned t = 0; t < THREADS; t++) {
    getcontext(&threads[t]);
    threads[t].uc_stack = {stacks[t], 0, sizeof stacks[t]};
    threads[t].uc_link = &scheduler;
    makecontext(&threads[t], [] { kernel(), finished |= 1ull << threadIdx.x; }, 0);
  }
  for (threadIdx.x = 0; ~finished; threadIdx.x = (threadIdx.x + 1) % THREADS)
    if (!(finished >> threadIdx.x & 1)) swapcontext(&scheduler, &threads[threadIdx.x]);
}

template <class T> void call(void (*function)(char*, T), char* memory, const char* given) {
  T argument;
  memcpy(&argument, given, sizeof argument);
  function(memory, argument);
}
}

#define KERNEL(name) (void*)+[](char* memory, const char* given) { cpu::call(name, memory, given); }
using cudaError_t = int;
enum { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
static const char* cudaGetErrorName(int) { return ""; }
static int cudaMalloc(char** memory, size_t size) { return !(*memory = new char[size]); }
static int cudaMemcpy(void* to, const void* from, size_t size, int) { return !memcpy(to, from, size); }
static int cudaLaunchKernel(const void* kernel, unsigned blocks, unsigned, void** arguments) {
  cpu::kernel = [=] { ((void (*)(char*, const char*))kernel)(*(char**)arguments[0], (char*)arguments[1]); };
  for (gridDim.x = blocks, blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) cpu::run_block();
  return 0;
}

#define FOLD(expression) [=](auto sum, uint64_t offer, unsigned lane) { return expression; }
static void __syncthreads() { cpu::meet(~0ull); }
static int __syncthreads_count(bool c) { return cpu::gather(~0ull, c, 0, FOLD(sum + offer)); }
static unsigned __ballot_sync(unsigned m, bool c) {
  return cpu::gather(cpu::warp(m), c, 0u, FOLD(sum | offer << lane));
}
static int __any_sync(unsigned m, bool c) { return __ballot_sync(m, c) != 0; }
static int __all_sync(unsigned m, bool c) { return __ballot_sync(m, c) == m; }
static unsigned __match_any_sync(unsigned m, uint64_t v) {
  return cpu::gather(cpu::warp(m), v, 0u, FOLD(sum | unsigned(offer == v) << lane));
}
static unsigned __reduce_add_sync(unsigned m, unsigned v) {
  return cpu::gather(cpu::warp(m), v, 0u, FOLD(sum + offer));
}
static int __reduce_min_sync(unsigned m, int v) {
  return cpu::gather(cpu::warp(m), v, v, FOLD(min(sum, int(offer))));
}
template <class T> T __shfl_sync(unsigned m, T v, int n, int w = 32) { return cpu::shuffle(m, v, n % w, w); }
template <class T> T __shfl_up_sync(unsigned m, T v, int n, int w) {
  return cpu::shuffle(m, v, threadIdx.x % w - n, w);
}
template <class T> T __shfl_down_sync(unsigned m, T v, int n, int w) {
  return cpu::shuffle(m, v, threadIdx.x % w + n, w);
}
template <class T> T __shfl_xor_sync(unsigned m, T v, int n, int w) {
  return cpu::shuffle(m, v, (threadIdx.x % 32 ^ n) - (threadIdx.x % 32 & -w), w, true);
}
static void atomicAdd(unsigned* p, unsigned v) { *p += v; }
static void atomicXor(unsigned* p, unsigned v) { *p ^= v; }
static void atomicMin(int* p, int v) { *p = min(*p, v); }

static int __popcll(uint64_t x) { return __builtin_popcountll(x); }
static int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
static int __clzll(uint64_t x) { return x ? __builtin_clzll(x) : 64; }
static int __ffs(int x) { return __builtin_ffs(x); }
static int __mulhi(int a, int b) { return int64_t(a) * b >> 32; }
static uint64_t __umul64hi(uint64_t a, uint64_t b) { return (unsigned __int128)a * b >> 64; }
static int __mul24(unsigned a, unsigned b) { return int64_t(int(a << 8) >> 8) * (int(b << 8) >> 8); }
static unsigned __sad(int a, int b, unsigned c) { return std::abs(int64_t(a) - b) + c; }
static unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) {
  return (uint64_t(high) << 32 | low) << n % 32 >> 32;
}
static unsigned __brev(unsigned x) {
  unsigned result = 0;
  for (int n = 0; n < 32; n++) result = result << 1 | (x >> n & 1);
  return result;
}
static unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  unsigned result = 0;
  for (int n = 0; n < 4; n++) result |= ((uint64_t(high) << 32 | low) >> (choice >> 4 * n & 7) * 8 & 255) << 8 * n;
  return result;
}
static unsigned __vaddss4(unsigned a, unsigned b) {
  unsigned result = 0;
  for (int n = 0; n < 32; n += 8) result |= (std::clamp(int8_t(a >> n) + int8_t(b >> n), -128, 127) & 255u) << n;
  return result;
}

static unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
static float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
static int64_t __double_as_longlong(double x) { return __builtin_bit_cast(int64_t, x); }
static int __float2int_rd(float x) { return x != x ? 0 : std::clamp<double>(std::floor(x), INT32_MIN, INT32_MAX); }
static float __saturatef(float x) { return x > 0 ? min(x, 1.f) : 0; }
static float __fadd_rz(float a, float b) { return cpu::rounded(FE_TOWARDZERO, a, b, std::plus()); }
static double __dmul_ru(double a, double b) { return cpu::rounded(FE_UPWARD, a, b, std::multiplies()); }
// The C library's own return NaN for a signalling one.
#define fmin(a, b) [](auto x, auto y) { return x < y || y != y ? x : y; }(a, b)
#define fmax(a, b) [](auto x, auto y) { return x > y || y != y ? x : y; }(a, b)
#define fminf fmin
#define fmaxf fmax
