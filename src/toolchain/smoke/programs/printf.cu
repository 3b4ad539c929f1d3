// printf in a kernel, read back from standard output.
#include <cstring>
#include <unistd.h>

#include "smoke.h"

#define MESSAGE(number) "%d %.2f %s\n", number, number / 8.0, "text"

__global__ void say(int number) { printf(MESSAGE(number)); }

int main() {
  require_gpu();
  int ends[2];
  if (pipe(ends) || dup2(ends[1], STDOUT_FILENO) < 0) return 3;
  say<<<1, 1>>>(42);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  std::fflush(stdout);
  close(ends[1]);
  close(STDOUT_FILENO);
  char got[64] = "", wanted[64];
  if (read(ends[0], got, sizeof got - 1) < 0) return 3;
  std::snprintf(wanted, sizeof wanted, MESSAGE(42));
  if (std::strcmp(got, wanted) == 0) return 0;
  std::fprintf(stderr, "the GPU printed \"%s\", the CPU \"%s\"\n", got, wanted);
  return 1;
}
