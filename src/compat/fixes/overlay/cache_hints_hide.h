#define __ldcg __cuclang_replaced_ldcg
#define __ldcs __cuclang_replaced_ldcs
#define __ldcv __cuclang_replaced_ldcv
#define __stwt __cuclang_replaced_stwt
