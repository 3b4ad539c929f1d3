// Times work on the GPU. Each line of output has a name, milliseconds, and a digest of the result.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t error) {
  if (error) std::fprintf(stderr, "%s\n", cudaGetErrorString(error)), std::exit(2);
}

template <class Value> auto filled(int count, Value value) {
  std::vector<decltype(value(0))> host(count);
  for (int i = 0; i < count; i++) host[i] = value(i);
  decltype(value(0))* device;
  check(cudaMalloc(&device, count * sizeof *device));
  check(cudaMemcpy(device, host.data(), count * sizeof *device, cudaMemcpyHostToDevice));
  return device;
}

template <class T> std::vector<T> fetched(const T* device, int count) {
  std::vector<T> host(count);
  check(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

template <class T, class Work> void measure(const char* name, const T* result, Work work) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  std::vector<float> times(31);
  for (float& time : times) {
    cudaEventRecord(start), work(), cudaEventRecord(stop);
    check(cudaGetLastError()), check(cudaEventSynchronize(stop));
    cudaEventElapsedTime(&time, start, stop);
  }
  std::sort(times.begin(), times.end());
  double digest = 0;
  for (T value : fetched(result, 1 << 16)) digest += std::fabs((double)value);
  std::printf("%s\t%g\t%.9g\n", name, times[times.size() / 2], digest);
}
