/* The standard headers, macros and small helpers that nearly every private file needs. */
#pragma once

#include <assert.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "traces are mapped, not converted, so the host must be little-endian"
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* These evaluate an argument twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define ALWAYS_INLINE                        inline __attribute__((always_inline))

/* Marks a plain loop that the compiler should also build for AVX2, to be chosen at load time. Other platforms
 * and the sanitizer builds run the same source with baseline instructions. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(GPUTRACE_PORTABLE)
#define HAVE_AVX2_CLONES
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* ---- Numbers ---- */

/* The quotient, rounded up. It cannot overflow. */
static inline uint64_t divide_up(uint64_t n, uint64_t by)
{
    assert(by > 0);
    return n / by + (n % by != 0);
}

/* The least multiple of `to` that is at least `n`. */
static inline uint64_t round_up(uint64_t n, uint64_t to)
{
    return divide_up(n, to) * to;
}

/* The greatest common divisor. That of 0 and n is n. */
static inline uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Adds, and stops at UINT64_MAX: counts from a damaged file must not wrap round to a believable number. */
static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Returns -1, 0 or 1, without a branch. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* compare_u64() for qsort(). */
static inline int compare_u64_items(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* ---- Bytes and strings ---- */

/* Reads a word that may not be aligned. */
static inline uint32_t load_u32(const void *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* If the first byte is 0 and each equals the next, all are 0; memcmp() tests that faster than a loop. */
static inline bool all_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

/* A part of a longer string. It need not end in a NUL. */
struct span {
    const char *start;
    size_t length;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline bool span_is(struct span span, const char *text)
{
    return strlen(text) == span.length && memcmp(span.start, text, span.length) == 0;
}

/* The part of a path after its last slash. */
static inline const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
