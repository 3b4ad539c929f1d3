/* Written by cuclang. No compile includes this file, but nvcc lists it among those that it read.

   ccache does not know NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS. The macro below keeps it from
   reusing a result without asking nvcc to preprocess the source, whose output shows them. */
__TIME__
