// What the driver's repairs of the source refer to.
#if __cplusplus >= 201103L
template <class __T> union __cuclang_raw {
  __device__ __cuclang_raw() {}
  __device__ ~__cuclang_raw() {}
  __T __value;
};
template <class __T> using __cuclang_class = __remove_cvref(__T);
#endif
