/* Support for the few loops that are written with AVX2 intrinsics, because compilers vectorise them badly.
 * Each has a portable twin, which other processors and the sanitizer builds run. */
#pragma once

#include "trace/base/common.h"

#ifdef HAVE_AVX2_CLONES
#include <immintrin.h>

/* Marks a function that may be called only if has_avx2(). */
#define AVX2 __attribute__((target("avx2")))

static inline bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2");
}
#endif
