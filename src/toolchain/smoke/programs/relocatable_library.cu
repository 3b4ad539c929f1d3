__device__ int bias = 7;
__host__ __device__ int triple(int value) { return 3 * value; }
