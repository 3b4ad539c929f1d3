// The toolkit's own definitions take the place of clang's, but for those that clang has right.
#undef __ldcg
#undef __ldcs
#undef __ldcv
#undef __stwt
#define __ldg __cuclang_unused_ldg
#define __funnelshift_l __cuclang_unused_funnelshift_l
#define __funnelshift_lc __cuclang_unused_funnelshift_lc
#define __funnelshift_r __cuclang_unused_funnelshift_r
#define __funnelshift_rc __cuclang_unused_funnelshift_rc
#undef __SM_32_INTRINSICS_HPP__
#include <sm_32_intrinsics.hpp>
#undef __ldg
#undef __funnelshift_l
#undef __funnelshift_lc
#undef __funnelshift_r
#undef __funnelshift_rc
