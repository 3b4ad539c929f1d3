#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void triple_kernel(const float* in, float* out, int64_t count) {
  int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x;
  if (i < count) out[i] = 3 * in[i];
}

at::Tensor triple(at::Tensor in) {
  TORCH_CHECK(in.is_cuda() && in.is_contiguous(), "triple needs a contiguous CUDA tensor, not ", in.device());
  at::Tensor out = at::empty_like(in);
  triple_kernel<<<(in.numel() + 255) / 256, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
      in.data_ptr<float>(), out.data_ptr<float>(), in.numel());
  return out;
}

TORCH_LIBRARY(recipe, library) { library.def("triple", triple); }
