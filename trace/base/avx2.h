/* For the few loops that compilers vectorise badly. Each has a plain twin, which other processors and the
 * sanitizer builds run. */
#pragma once

#include "trace/base/common.h"

#ifdef HAVE_AVX2_CLONES
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

static inline bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2");
}
#endif
