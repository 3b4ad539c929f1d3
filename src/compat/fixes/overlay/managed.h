// The driver finds the section in the IR of both sides.
#undef __managed__
#define __managed__ __attribute__((device, section("cuclang.managed")))
