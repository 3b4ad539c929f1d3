cmake_minimum_required(VERSION 3.24)
project(recipe CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(triple STATIC triple.cu)
add_executable(app main.cu)
set_target_properties(triple app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(app triple)
# As many projects do, it takes the compiler for nvcc without asking.
target_compile_options(app PRIVATE --use_fast_math --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra -lineinfo)

add_subdirectory(as_cxx)
