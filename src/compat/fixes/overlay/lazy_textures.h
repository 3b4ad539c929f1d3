#if defined(__CUCLANG_WITHOUT_TEXTURES) && __cplusplus >= 201103L
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__
// At this error, the driver parses the source again without the macro.
template <class __T> __attribute__((device)) void __cuclang_texture(__T) {
  static_assert(!sizeof(__T), "__CUCLANG_WITHOUT_TEXTURES");
}
#define __nv_tex_surf_handler(__op, __ptr, ...) __cuclang_texture(__ptr)
#endif
