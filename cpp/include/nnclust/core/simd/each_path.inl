// Compiles the file named by NNCLUST_KERNEL once for each instruction set, in that set's namespace.
// A kernel file includes nothing: the header that names it includes what it needs first.

#define NNCLUST_VECTOR_BYTES 16
namespace nnclust::detail::baseline {
#include NNCLUST_KERNEL
}
#undef NNCLUST_VECTOR_BYTES

#if defined(NNCLUST_X86_PATHS)
#define NNCLUST_VECTOR_BYTES 32
NNCLUST_BEGIN_TARGET("avx2,fma,f16c,bmi,popcnt")
namespace nnclust::detail::avx2 {
#include NNCLUST_KERNEL
}
NNCLUST_END_TARGET
#undef NNCLUST_VECTOR_BYTES

#define NNCLUST_VECTOR_BYTES 64
NNCLUST_BEGIN_TARGET("avx2,fma,f16c,bmi,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
namespace nnclust::detail::avx512 {
#include NNCLUST_KERNEL
}
NNCLUST_END_TARGET
#undef NNCLUST_VECTOR_BYTES
#endif

#undef NNCLUST_KERNEL
