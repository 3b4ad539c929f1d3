#undef __managed__
#define __managed__ \
  __attribute__((device, unavailable("clang has no __managed__ variables; use cudaMallocManaged")))
