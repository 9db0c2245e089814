/* Transposes slots into columns, eight at a time with AVX2, or else one by one. */
#include "trace/model/slot_columns.h"

#include "trace/base/avx2.h"

#ifdef HAVE_AVX2_CLONES

/* Makes words[n] hold word n of each of eight slots. Compilers make poor work of a transpose, so it is spelt
 * out. */
AVX2 static ALWAYS_INLINE void transpose_eight(const struct slot *slots, __m256i words[4])
{
    __m256i pairs[4];
    for (size_t i = 0; i < 4; i++)
        pairs[i] = _mm256_loadu2_m128i((const void *)&slots[i + 4], (const void *)&slots[i]);

    __m256i low01 = _mm256_unpacklo_epi32(pairs[0], pairs[1]);
    __m256i high01 = _mm256_unpackhi_epi32(pairs[0], pairs[1]);
    __m256i low23 = _mm256_unpacklo_epi32(pairs[2], pairs[3]);
    __m256i high23 = _mm256_unpackhi_epi32(pairs[2], pairs[3]);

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

AVX2 static void split_ours(const struct slot *slots, size_t count, struct slot_columns *columns, size_t at)
{
    for (size_t i = 0; i < count; i += 8) {
        __m256i words[4];
        transpose_eight(slots + i, words);
        store_eight(columns, at + i, words);
    }
}

/* Does what slot_from_metal() does for values. Returns false if it met an event or an unknown type code, and
 * the columns are then wrong. */
AVX2 static bool split_metal(const struct slot *slots, size_t count, struct slot_columns *columns, size_t at)
{
    enum { THREAD, TAG, CODE, BITS };
    __m256i all_codes = _mm256_setzero_si256();
    for (size_t i = 0; i < count; i += 8) {
        __m256i raw[4];
        transpose_eight(slots + i, raw);
        all_codes |= raw[CODE];

        __m256i tags = _mm256_min_epu32(raw[TAG], _mm256_set1_epi32(GPUTRACE_TAG_MASK));
        __m256i types = _mm256_shuffle_epi8(_mm256_set1_epi32(METAL_TYPES), raw[CODE]);
        __m256i kinds = _mm256_set1_epi32((int)make_label(0, 0, KIND_VALUE));
        __m256i labels = tags | _mm256_slli_epi32(types, GPUTRACE_TYPE_SHIFT) | kinds;
        const __m256i ours[4] = {raw[THREAD], raw[BITS], _mm256_setzero_si256(), labels};
        store_eight(columns, at + i, ours);
    }

    /* METAL_EVENT is a power of two, so only the codes below it have none of these bits. */
    return _mm256_testz_si256(all_codes, _mm256_set1_epi32(~(METAL_EVENT - 1)));
}
#endif

void block_split_slots(const struct block *block, size_t first, size_t count, struct slot_columns *columns,
                       size_t at)
{
#ifdef HAVE_AVX2_CLONES
    if (first + count <= block->count && has_avx2()) {
        if (!block->dispatch->metal) {
            split_ours(block->raw + first, count, columns, at);
            return;
        }
        if (split_metal(block->raw + first, count, columns, at))
            return;
    }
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

        uint32_t indices[64];
        for (size_t i = 0; i < 64; i++)
            indices[i] = (thread_key(keys, column_slot(&columns, i)) + offset) & wrap;
        /* A slot that is not an entry may hold any key, even one past the end of `marks`. */
        FOR_EACH_BIT (i, ~block->mask[word])
            indices[i] = 0;

        /* Storing no zeros leaves the pages of a sparse selection untouched. */
        uint64_t marked = gather_bits(marks, indices, 64) & block->mask[word];
        if (marked)
            selected[word] = marked;
    }
}
