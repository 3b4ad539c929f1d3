#define __nvvm_atom_cas_gen_us(pointer, old, value)                                               \
  ({                                                                                              \
    asm volatile("atom.cas.b16 %0, [%1], %0, %2;" : "+h"(old) : "l"(pointer), "h"(value) : "memory"); \
    old;                                                                                          \
  })
