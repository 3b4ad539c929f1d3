// Runs the kernels that follow it on what standard input holds, and prints the memory that they leave.
#include <cstdio>
#include <cstdlib>
#include <cstring>

using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long;
using u128 = unsigned __int128;
constexpr int BLOCK = 64;
#ifndef KERNEL
#define KERNEL(name) (void*)name
#endif

__device__ inline u32 id() { return blockIdx.x * BLOCK + threadIdx.x; }

// Memory holds one column after another, each with a value for every thread.
template <class T> __device__ T& cell(char* memory, int bytes_before) {
  return ((T*)(memory + bytes_before * gridDim.x * BLOCK))[id()];
}

template <class To, class From> __device__ To from_bits(From bits) {
  To value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static void check(cudaError_t error) {
  if (error) std::fputs(cudaGetErrorName(error), stderr), std::exit(1);
}

static int serve(const void* const* kernels) {
  alignas(16) static char host[1 << 20];
  char* memory;
  check(cudaMalloc(&memory, sizeof host));
  struct { int kernel, threads, bytes; } request;
  while (std::fread(&request, sizeof request, 1, stdin) && std::fread(host, request.bytes, 1, stdin)) {
    // A kernel with a second parameter gets the first bytes of memory in it, whatever its type.
    void* arguments[] = {&memory, host};
    check(cudaMemcpy(memory, host, request.bytes, cudaMemcpyHostToDevice));
    check(cudaLaunchKernel(kernels[request.kernel], request.threads / BLOCK, BLOCK, arguments));
    check(cudaMemcpy(host, memory, request.bytes, cudaMemcpyDeviceToHost));
    std::fwrite(host, request.bytes, 1, stdout), std::fflush(stdout);
  }
  return 0;
}
