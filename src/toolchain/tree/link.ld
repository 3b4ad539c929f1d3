/* Written by cuclang, and added to every link. A program takes from these archives only what it
   uses, so plain C and C++ gain nothing of CUDA. libgcc.a comes before the shared libgcc_s so
   that programs need only its unwinder, which every system has. Before glibc 2.34, the static
   libstdc++ works with threads only if libpthread is loaded. */
INPUT(-lcudadevrt -lcudart_static -lgcc -lpthread AS_NEEDED(-ldl -lrt))
PROVIDE_HIDDEN(link_fgpu_rdc_objects_with_clang = 0);
