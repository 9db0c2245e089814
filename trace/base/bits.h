/* Bit twiddling: single words, bitmaps, and division by multiplying. A bitmap is a plain array of 64-bit
 * words, in which bit n is bit n % 64 of word n / 64. */
#pragma once

#include "trace/base/memory.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* ---- One word ---- */

static inline bool is_power_of_two(uint64_t n)
{
    return n && (n & (n - 1)) == 0;
}

static inline unsigned count_bits(uint64_t word)
{
    return (unsigned)__builtin_popcountll(word);
}

/* The number of the lowest bit that is set. `word` must not be 0. */
static inline unsigned lowest_bit(uint64_t word)
{
    return (unsigned)__builtin_ctzll(word);
}

/* The number of bits needed to write `n`. */
static inline unsigned bit_length(uint64_t n)
{
    return n ? 64 - (unsigned)__builtin_clzll(n) : 0;
}

/* Runs the next statement with `i` at each set bit of `word`, lowest first. It is a single `for`, so `break`
 * and `continue` work; that is why it sets `i` in its condition. */
#define FOR_EACH_BIT(i, word)                                                                                \
    for (uint64_t i##_rest = (word), i = 0; i##_rest && ((i) = lowest_bit(i##_rest), true);                  \
         i##_rest &= i##_rest - 1)

/* Packs 64 bytes, each 0 or 1, into a word. A loop that writes such bytes vectorises, and one that sets bits
 * does not. */
static inline uint64_t pack_flags(const uint8_t flags[64])
{
    uint64_t bits = 0;
#if defined(__SSE2__) && !defined(GPUTRACE_PORTABLE)
    for (size_t i = 0; i < 64; i += 16) {
        __m128i on_top = _mm_slli_epi64(_mm_loadu_si128((const void *)(flags + i)), 7);
        bits |= (uint64_t)_mm_movemask_epi8(on_top) << i;
    }
#else
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        /* The multiply moves the low bit of each byte into the top byte. */
        uint64_t packed = eight * 0x0102040810204080u >> 56;
        bits |= packed << i;
    }
#endif
    return bits;
}

/* ---- Bitmaps ---- */

/* A bitmap of at least `count` bits, all clear. */
static inline uint64_t *bits_allocate(struct task *task, uint64_t count)
{
    return allocate(task, count / 64 + 1, sizeof(uint64_t));
}

static inline bool bit_test(const uint64_t *bits, uint64_t at)
{
    return bits[at / 64] >> (at % 64) & 1;
}

static inline void bit_set(uint64_t *bits, uint64_t at)
{
    bits[at / 64] |= UINT64_C(1) << (at % 64);
}

/* As bit_set(), for a bitmap that several workers write at once. */
static inline void bit_set_shared(uint64_t *bits, uint64_t at)
{
    uint64_t *word = &bits[at / 64];
    uint64_t bit = UINT64_C(1) << (at % 64);
    if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
}

uint64_t count_set_bits(const uint64_t *bits, size_t words);

/* Bit i of the result is bit indices[i] of the bitmap. `count` is at most 64. */
uint64_t gather_bits(const uint64_t *bits, const uint32_t *indices, size_t count);

/* ---- Division ---- */

/* Divides numbers below 2^31 by a multiply and a shift, which vectorise where a divide does not. */
struct divider {
    uint32_t divisor, multiplier, shift;
};

/* A divisor of 0, or of 2^31 or more, gives a divider whose quotients are all 0. */
static inline struct divider divider_for(uint64_t divisor)
{
    if (divisor == 0 || divisor >= UINT64_C(1) << 31)
        return (struct divider){0};

    uint32_t shift = 31 + bit_length(divisor - 1);
    return (struct divider){
        .divisor = (uint32_t)divisor,
        .multiplier = (uint32_t)divide_up(UINT64_C(1) << shift, divisor),
        .shift = shift,
    };
}

static inline uint32_t divide_by(uint32_t n, struct divider by)
{
    return (uint32_t)((uint64_t)n * by.multiplier >> by.shift);
}
