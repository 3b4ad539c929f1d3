// A smoke program exits with 0 when right, 1 when wrong, 2 on a CUDA error and 77 with no GPU.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t error, int status = 2) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
  std::exit(status);
}

inline void require_gpu() { check(cudaFree(nullptr), 77); }

inline void expect(const char* what, double gpu, double cpu) {
  if (gpu == cpu) return;
  std::fprintf(stderr, "%s: the GPU gave %g, the CPU %g\n", what, gpu, cpu);
  std::exit(1);
}

template <class T> T* to_gpu(const std::vector<T>& values) {
  T* copy;
  check(cudaMalloc(&copy, values.size() * sizeof(T)));
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

// Also reports a launch that failed.
template <class T> std::vector<T> from_gpu(const T* values, std::size_t count) {
  std::vector<T> copy(count);
  check(cudaGetLastError());
  check(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

// The same scattered values on every run, each below 1009.
inline std::vector<int> scattered(int count) {
  std::vector<int> values(count);
  for (int i = 0; i < count; i++) values[i] = (i * 7919 + 13) % 1009;
  return values;
}
