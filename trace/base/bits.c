/* The bitmap operations that are worth vectorising: counting, and gathering scattered bits. */
#include "trace/base/bits.h"

#include "trace/base/avx2.h"

VECTORISED uint64_t count_set_bits(const uint64_t *bits, size_t words)
{
    uint64_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += count_bits(bits[i]);
    return count;
}

#ifdef HAVE_AVX2_CLONES

/* Takes eight bits at a time: loads the 32-bit word that holds each, shifts the bit to the top, and collects
 * the top bits. */
AVX2 static uint64_t gather_with_avx2(const uint64_t *bits, const uint32_t indices[64])
{
    uint64_t gathered = 0;
    for (size_t i = 0; i < 64; i += 8) {
        __m256i at = _mm256_loadu_si256((const void *)(indices + i));
        __m256i words = _mm256_i32gather_epi32((const int *)bits, _mm256_srli_epi32(at, 5), sizeof(int));
        __m256i distance_to_top = _mm256_andnot_si256(at, _mm256_set1_epi32(31));
        __m256i on_top = _mm256_sllv_epi32(words, distance_to_top);
        gathered |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(on_top)) << i;
    }
    return gathered;
}
#endif

uint64_t gather_bits(const uint64_t *bits, const uint32_t *indices, size_t count)
{
#ifdef HAVE_AVX2_CLONES
    if (count == 64 && has_avx2())
        return gather_with_avx2(bits, indices);
#endif
    uint64_t gathered = 0;
    for (size_t i = count; i-- > 0;)
        gathered = gathered << 1 | bit_test(bits, indices[i]);
    return gathered;
}
