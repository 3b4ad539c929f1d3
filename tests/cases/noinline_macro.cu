// Must hold: CUDA's __noinline__ and the standard library's attribute of that name coexist (also build with -std=c++20).
// smoke: -std=c++20
#include <memory>
#include <string>
#include <future>
#include <chrono>
#if __cplusplus >= 202002L && __has_include(<format>)
#include <format>
#endif
__device__ __noinline__ int twice(int v) { return 2 * v; }
__global__ void k(int* p) { *p = twice(*p); }
int main() { return *std::make_shared<std::string>("ab") + "c" != "abc"; }
