# CUDA that CMake takes for C++.
set_source_files_properties(../whole.cu PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -xcuda)
add_executable(whole ../whole.cu)
target_link_libraries(whole CUDA::cudart)
