/* Written by cuclang, and added to every link. libgcc.a comes before the shared libgcc_s so that
   programs need only its unwinder, which every system has. Before glibc 2.34, the static
   libstdc++ works with threads only if libpthread is loaded. */
INPUT(-lgcc -lpthread AS_NEEDED(-ldl -lrt))
