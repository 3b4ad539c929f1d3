// Must hold: a union keeps all its bytes as an argument and as a result, also those that are padding
// in its first member.
// not ptx: and\.b64.*, 255;
struct Padded { char a; long b; int c; };
struct Full { long a, b, c; };
union Either { Padded padded; Full full; };
struct Outer { char tag; Either pair[2]; };

__device__ Either make(long v) { Either e; e.full = {v, v, v}; return e; }
__device__ __noinline__ Outer wrap(long v) { Outer o{}; o.pair[1] = make(v); return o; }
__device__ __noinline__ long look(const Either& e) { return e.full.a + e.full.c; }
__device__ __noinline__ long take(Either e) { return look(e); }

__global__ void k(long* p, Either argument) {
  p[1] = make(p[0]).full.a + make(p[0]).full.c;
  p[2] = take(wrap(p[0]).pair[1]);
  p[3] = look(argument);
}
int main() {
  long *p, v = 0x0102030405060708;
  if (cudaMallocManaged(&p, 256)) return 77;
  Either argument;
  argument.full = {p[0] = v, v, v};
  k<<<1, 1>>>(p, argument);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[1] != 2 * v || p[2] != 2 * v || p[3] != 2 * v;
}
