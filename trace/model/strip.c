#include "trace/model/strip.h"

#include "trace/base/avx2.h"

#ifdef HAVE_AVX2_CLONES

/* Compilers make poor work of a transpose, so it is spelt out. */
AVX2 static ALWAYS_INLINE void transpose_eight(const struct slot *slots, __m256i words[4])
{
    __m256i pairs[4];
    for (size_t i = 0; i < 4; i++)
        pairs[i] = _mm256_loadu2_m128i((const void *)&slots[i + 4], (const void *)&slots[i]);
    __m256i low01 = _mm256_unpacklo_epi32(pairs[0], pairs[1]),
            high01 = _mm256_unpackhi_epi32(pairs[0], pairs[1]);
    __m256i low23 = _mm256_unpacklo_epi32(pairs[2], pairs[3]),
            high23 = _mm256_unpackhi_epi32(pairs[2], pairs[3]);
    words[0] = _mm256_unpacklo_epi64(low01, low23);
    words[1] = _mm256_unpackhi_epi64(low01, low23);
    words[2] = _mm256_unpacklo_epi64(high01, high23);
    words[3] = _mm256_unpackhi_epi64(high01, high23);
}

AVX2 static ALWAYS_INLINE void store_eight(struct slot_columns *columns, size_t at, const __m256i words[4])
{
    _mm256_store_si256((void *)&columns->group[at], words[0]);
    _mm256_store_si256((void *)&columns->value[at], words[1]);
    _mm256_store_si256((void *)&columns->site[at], words[2]);
    _mm256_store_si256((void *)&columns->label[at], words[3]);
}

AVX2 static bool split_ours(const struct slot *slots, size_t count, struct slot_columns *columns, size_t at)
{
    __m256i words[4];
    for (size_t i = 0; i < count; i += 8) {
        transpose_eight(slots + i, words);
        store_eight(columns, at + i, words);
    }
    return true;
}

/* slot_from_metal() for values. Returns false if it met anything else. */
AVX2 static bool split_metal(const struct slot *slots, size_t count, struct slot_columns *columns, size_t at)
{
    __m256i codes = _mm256_setzero_si256(), raw[4];
    for (size_t i = 0; i < count; i += 8) {
        transpose_eight(slots + i, raw);
        __m256i tags = _mm256_min_epu32(raw[1], _mm256_set1_epi32(GPUTRACE_TAG_MASK));
        __m256i types = _mm256_slli_epi32(_mm256_shuffle_epi8(_mm256_set1_epi32(METAL_TYPES), raw[2]),
                                          GPUTRACE_TYPE_SHIFT);
        store_eight(columns, at + i,
                    (__m256i[]){raw[0], raw[3], _mm256_setzero_si256(),
                                tags | types | _mm256_set1_epi32((int)make_label(0, 0, KIND_VALUE))});
        codes |= raw[2];
    }
    return _mm256_testz_si256(codes, _mm256_set1_epi32(-METAL_EVENT));
}
#endif

void block_split_slots(const struct block *block, size_t first, size_t count, struct slot_columns *columns,
                       size_t at)
{
#ifdef HAVE_AVX2_CLONES
    if (first + count <= block->count && has_avx2() &&
        (block->dispatch->metal ? split_metal : split_ours)(block->raw + first, count, columns, at))
        return;
#endif
    for (size_t i = 0; i < count; i++) {
        struct slot slot = block_slot(block, MIN(first + i, block->count - 1));
        columns->group[at + i] = slot.group;
        columns->value[at + i] = slot.value;
        columns->site[at + i] = slot.site;
        columns->label[at + i] = slot.label;
    }
}

VECTORISED void block_select_marked(const struct block *block, const uint64_t *marks, uint32_t offset,
                                    uint32_t wrap, uint64_t *selected)
{
    struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    struct slot_columns columns;
    for (size_t word = 0; word < block->words; word++) {
        block_prefetch(block, word + PREFETCH_WORDS);
        block_split(block, word, &columns, 0);

        uint32_t places[64];
        for (size_t i = 0; i < 64; i++)
            places[i] = (thread_key(keys, column_slot(&columns, i)) + offset) & wrap;
        FOR_EACH_BIT (i, ~block->mask[word]) /* what is no entry may hold any key */
            places[i] = 0;
        uint64_t marked = gather_bits(marks, places, 64) & block->mask[word];
        if (marked) /* so that the pages of a sparse selection stay untouched */
            selected[word] = marked;
    }
}
