// Kernels of several kinds, written as people write them and tuned for neither compiler.
#include <cub/device/device_radix_sort.cuh>

#include "timing.h"

constexpr int COUNT = 1 << 26, SIDE = 4096, TILE = 32, BODIES = 1 << 16;

__global__ void triad(float* out, const float* a, const float* b, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) out[i] = a[i] + 3 * b[i];
}

__global__ void multiply(float* out, const float* a, const float* b, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int step = 0; step < n; step += TILE) {
    left[y][x] = a[row * n + step + x];
    right[y][x] = b[(step + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

__global__ void stencil(float* __restrict__ out, const float* __restrict__ in, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++) sum += in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
  out[y * n + x] = sum / 25;
}

__global__ void attract(float* out, const float4* bodies, int count) {
  __shared__ float4 tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = bodies[i];
  float3 pull = {};
  for (int first = 0; first < count; first += blockDim.x) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) {
      float x = tile[j].x - me.x, y = tile[j].y - me.y, z = tile[j].z - me.z;
      float near = rsqrtf(x * x + y * y + z * z + 0.01f), force = tile[j].w * near * near * near;
      pull.x += x * force, pull.y += y * force, pull.z += z * force;
    }
    __syncthreads();
  }
  out[i] = pull.x + pull.y + pull.z;
}

__global__ void price(float* out, const float* spots, const float* strikes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float spot = spots[i] + 1, strike = strikes[i] + 1, years = spot / 2, spread = 0.3f * sqrtf(years);
  float d = (logf(spot / strike) + 0.065f * years) / spread;
  out[i] = spot * normcdff(d) - strike * expf(-0.02f * years) * normcdff(d - spread);
}

// A warp for each row.
__global__ void softmax(float* out, const float* in, int width) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  in += row * width, out += row * width;
  float top = -INFINITY, sum = 0;
  for (int i = lane; i < width; i += 32) top = fmaxf(top, in[i]);
  for (int step = 16; step; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
  for (int i = lane; i < width; i += 32) sum += expf(in[i] - top);
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  for (int i = lane; i < width; i += 32) out[i] = expf(in[i] - top) / sum;
}

__global__ void histogram(float* out, const float* in, int count) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) atomicAdd(&bins[int(in[i] * 255)], 1);
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = bins[threadIdx.x];
}

int main() {
  float* a = filled(COUNT, [](int i) { return i * 2654435761u % 10007 / 10007.f; });
  float* b = filled(COUNT, [](int i) { return i * 40503u % 1009 / 1009.f; });
  float* out = filled(COUNT, [](int) { return 0.f; });
  measure("Stream triad", out, [&] { triad<<<2048, 256>>>(out, a, b, COUNT); });
  measure("Tiled matrix product", out, [&] { multiply<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(out, a, b, SIDE); });
  measure("Stencil", out, [&] { stencil<<<dim3(SIDE / 16, SIDE / 4), dim3(32, 8)>>>(out, a, 2 * SIDE); });
  measure("N-body", out, [&] { attract<<<BODIES / 256, 256>>>(out, (float4*)a, BODIES); });
  measure("Black-Scholes", out, [&] { price<<<COUNT / 256, 256>>>(out, a, b); });
  measure("Softmax", out, [&] { softmax<<<COUNT / 1024 / 8, 256>>>(out, a, 1024); });
  measure("Histogram", out, [&] { histogram<<<2048, 256>>>(out, a, COUNT); });
  size_t bytes;
  cub::DeviceRadixSort::SortKeys(nullptr, bytes, a, out, COUNT);
  char* scratch = filled(bytes, [](int) { return '\0'; });
  measure("CUB radix sort", out + COUNT / 2, [&] { cub::DeviceRadixSort::SortKeys(scratch, bytes, a, out, COUNT); });
}
