/* The loops over columns. They have no branches inside, so that the compiler vectorises them. */
#include "trace/query/columns.h"

#include "trace/base/avx2.h"

VECTORISED void column_extract(const uint32_t *restrict in, size_t count, unsigned shift, uint32_t mask,
                               uint32_t *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] >> shift & mask;
}

VECTORISED void column_keys(const uint32_t *restrict in, size_t count, enum type type, uint32_t *restrict out)
{
    /* A key flips the sign bit of a signed value, and all the bits of a negative float. */
    uint32_t mask = (uint32_t)type_mask(type);
    uint32_t sign = type_infos[type].is_signed ? (uint32_t)type_top_bit(type) : 0;
    uint32_t negative_flip = type_is_float(type) ? mask : sign;
    for (size_t i = 0; i < count; i++)
        out[i] = (in[i] & mask) ^ (in[i] & sign ? negative_flip : sign);
}

VECTORISED void column_divide(uint32_t *values, size_t count, uint64_t divisor)
{
    if (divisor == 1)
        return;
    if (is_power_of_two(divisor) && divisor <= INT32_MAX) {
        unsigned shift = lowest_bit(divisor);
        for (size_t i = 0; i < count; i++)
            values[i] >>= shift;
        return;
    }

    struct divider by = divider_for(divisor);
    for (size_t i = 0; i < count; i++)
        values[i] = divide_by(values[i], by);
}

VECTORISED void column_modulo(uint32_t *values, size_t count, uint64_t divisor)
{
    if (is_power_of_two(divisor) && divisor <= INT32_MAX) {
        for (size_t i = 0; i < count; i++)
            values[i] &= (uint32_t)divisor - 1;
        return;
    }

    struct divider by = divider_for(divisor);
    for (size_t i = 0; i < count; i++)
        values[i] -= divide_by(values[i], by) * by.divisor;
}

VECTORISED void column_scale_add(uint32_t *restrict values, size_t count, uint32_t factor,
                                 const uint32_t *restrict addend)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * factor + addend[i];
}

VECTORISED void column_fill(uint32_t *values, size_t count, uint32_t value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static ALWAYS_INLINE void combine_each(uint32_t *restrict values, size_t count, enum operation operation,
                                       const uint32_t *restrict others)
{
    for (size_t i = 0; i < count; i++) {
        switch (operation) {
        case OP_ADD: values[i] += others[i]; break;
        case OP_SUBTRACT: values[i] -= others[i]; break;
        case OP_MULTIPLY: values[i] *= others[i]; break;
        case OP_BIT_AND: values[i] &= others[i]; break;
        case OP_BIT_OR: values[i] |= others[i]; break;
        default: values[i] ^= others[i]; break;
        }
    }
}

/* Each call has a constant operation, so that each gets a loop of its own with no branch. */
VECTORISED void column_combine(uint32_t *restrict values, size_t count, enum operation operation,
                               const uint32_t *restrict others)
{
    switch (operation) {
    case OP_ADD: combine_each(values, count, OP_ADD, others); break;
    case OP_SUBTRACT: combine_each(values, count, OP_SUBTRACT, others); break;
    case OP_MULTIPLY: combine_each(values, count, OP_MULTIPLY, others); break;
    case OP_BIT_AND: combine_each(values, count, OP_BIT_AND, others); break;
    case OP_BIT_OR: combine_each(values, count, OP_BIT_OR, others); break;
    default:
        assert(operation == OP_BIT_XOR);
        combine_each(values, count, OP_BIT_XOR, others);
        break;
    }
}

VECTORISED void column_abs(uint32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] > INT32_MAX ? -values[i] : values[i];
}

/* Both versions of the range test use one unsigned comparison, value - least <= span: a value below `least`
 * wraps round to a large number. */

#ifdef HAVE_AVX2_CLONES
AVX2 static void test_with_avx2(const uint32_t *values, size_t count, uint32_t mask, uint32_t least,
                                uint32_t span, uint8_t *bits)
{
    __m256i masks = _mm256_set1_epi32((int)mask);
    __m256i leasts = _mm256_set1_epi32((int)least);
    __m256i spans = _mm256_set1_epi32((int)span);

    /* The inner loop has a fixed length, so that the compiler unrolls it. */
    for (size_t i = 0; i < count; i += 64) {
        for (size_t eight = i; eight < i + 64; eight += 8) {
            __m256i masked = _mm256_loadu_si256((const void *)(values + eight)) & masks;
            __m256i above = _mm256_sub_epi32(masked, leasts);
            __m256i within = _mm256_cmpeq_epi32(_mm256_min_epu32(above, spans), above);
            bits[eight / 8] = (uint8_t)_mm256_movemask_ps(_mm256_castsi256_ps(within));
        }
    }
}
#endif

void column_in_range(const uint32_t *restrict values, size_t count, uint32_t mask, uint64_t low,
                     uint64_t high, uint64_t *restrict bits)
{
    if (low > high || low > UINT32_MAX) {
        memset(bits, 0, count / 8);
        return;
    }
    uint32_t least = (uint32_t)low;
    uint32_t span = (uint32_t)MIN(high, UINT32_MAX) - least;

#ifdef HAVE_AVX2_CLONES
    if (has_avx2()) {
        test_with_avx2(values, count, mask, least, span, (uint8_t *)bits);
        return;
    }
#endif
    uint8_t flags[STRIP_SLOTS];
    for (size_t i = 0; i < count; i++)
        flags[i] = (values[i] & mask) - least <= span;
    for (size_t i = 0; i < count / 64; i++)
        bits[i] = pack_flags(flags + 64 * i);
}

void column_passes(const uint32_t *keys, size_t count, struct key_range range, uint64_t *bits)
{
    column_in_range(keys, count, UINT32_MAX, range.low, range.high, bits);
    if (range.inverted)
        for (size_t i = 0; i < count / 64; i++)
            bits[i] = ~bits[i];
}

VECTORISED void columns_meet_range(const uint32_t *restrict lows, const uint32_t *restrict highs,
                                   size_t count, uint32_t low, uint32_t high, uint64_t *restrict within,
                                   uint64_t *restrict meeting)
{
    for (size_t word = 0; word < count / 64; word++) {
        uint8_t is_within[64], meets[64];
        for (size_t i = 0; i < 64; i++) {
            is_within[i] = (lows[64 * word + i] >= low) & (highs[64 * word + i] <= high);
            meets[i] = (lows[64 * word + i] <= high) & (highs[64 * word + i] >= low);
        }
        within[word] = pack_flags(is_within);
        meeting[word] = pack_flags(meets);
    }
}

void labels_with_tag(const uint32_t *labels, size_t count, uint32_t tag, uint64_t *bits)
{
    column_in_range(labels, count, GPUTRACE_TAG_MASK, tag, tag, bits);
}

void labels_with_type(const uint32_t *labels, size_t count, enum type type, uint64_t *bits)
{
    uint32_t wanted = make_label(0, type, 0);
    column_in_range(labels, count, make_label(0, LABEL_FIELD_MASK, 0), wanted, wanted, bits);
}

/* Two kinds share a number, and differ in the type that lies just below it: see record_kind(). */
void labels_with_kind(const uint32_t *labels, size_t count, enum kind kind, uint64_t *bits)
{
    uint32_t lowest_type = kind == KIND_SUSPECT ? TYPE_NONE + 1 : TYPE_NONE;
    uint32_t highest_type = kind == KIND_LOOP ? TYPE_NONE : LABEL_FIELD_MASK;
    column_in_range(labels, count, make_label(0, LABEL_FIELD_MASK, LABEL_FIELD_MASK),
                    make_label(0, lowest_type, stored_kind(kind)),
                    make_label(0, highest_type, stored_kind(kind)), bits);
}

void labels_with_wide_type(const uint32_t *labels, size_t count, uint64_t *bits)
{
    column_in_range(labels, count, make_label(0, LABEL_FIELD_MASK, 0), make_label(0, NARROW_TYPE_COUNT, 0),
                    UINT32_MAX, bits);
}
