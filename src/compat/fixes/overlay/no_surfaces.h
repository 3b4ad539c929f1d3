#define __CUCLANG_REFUSE(name) \
  template <class... __T, class... __A> \
  __device__ __attribute__((unavailable("surfaces need LLVM 21 or later"))) int name(__A...);
#define __CUCLANG_SURFACE(shape) __CUCLANG_REFUSE(surf##shape##read) __CUCLANG_REFUSE(surf##shape##write)
#if __cplusplus >= 201103L
__CUCLANG_SURFACE(1D) __CUCLANG_SURFACE(1DLayered) __CUCLANG_SURFACE(2D) __CUCLANG_SURFACE(2DLayered)
__CUCLANG_SURFACE(3D) __CUCLANG_SURFACE(Cubemap) __CUCLANG_SURFACE(CubemapLayered)
#endif
#undef __CUCLANG_SURFACE
#undef __CUCLANG_REFUSE
