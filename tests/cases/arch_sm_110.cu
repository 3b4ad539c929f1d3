// Must hold: a kernel builds for sm_110, whose PTX version is newer than clang 22 picks.
// smoke: --offload-arch=sm_110
// from CUDA: 13.0
__global__ void k(int* p) { *p += 1; }
int main() { return 0; }
