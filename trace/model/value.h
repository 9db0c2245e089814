/* Logged values. A value keeps the bits and the type that the kernel gave it, so that printing and comparing
 * are exact. value.c has the arithmetic, and value_text.c the conversions to and from text. */
#pragma once

#include "trace/base/text.h"
#include "trace/model/layout.h"

/* Files hold these numbers. */
enum type {
    TYPE_NONE = GPUTRACE_TYPE_NONE,
    TYPE_BOOL = GPUTRACE_TYPE_BOOL,
    TYPE_I8 = GPUTRACE_TYPE_I8,
    TYPE_U8 = GPUTRACE_TYPE_U8,
    TYPE_I16 = GPUTRACE_TYPE_I16,
    TYPE_U16 = GPUTRACE_TYPE_U16,
    TYPE_I32 = GPUTRACE_TYPE_I32,
    TYPE_U32 = GPUTRACE_TYPE_U32,
    TYPE_F16 = GPUTRACE_TYPE_F16,
    TYPE_BF16 = GPUTRACE_TYPE_BF16,
    TYPE_F32 = GPUTRACE_TYPE_F32,
    TYPE_I64 = GPUTRACE_TYPE_I64,
    TYPE_U64 = GPUTRACE_TYPE_U64,
    TYPE_F64 = GPUTRACE_TYPE_F64,
    TYPE_COUNT
};

/* The format numbers the types that fit one word first. This many do, TYPE_NONE included. */
enum { NARROW_TYPE_COUNT = TYPE_I64 };

enum { MAX_COMPONENTS = 4 };

/* Floats of 8 bits, which only arrays and buffers hold. They are read as f16, which holds them exactly. */
enum fp8 { NOT_FP8, FP8_E4M3, FP8_E5M2, FP8_KINDS };

extern const char *const fp8_names[FP8_KINDS];

struct type_info {
    const char *name;
    uint8_t bits;
    uint8_t fraction_bits; /* nonzero for a float */
    bool is_signed;
};

extern const struct type_info type_infos[TYPE_COUNT];

/* One number. TYPE_NONE stands for "no value". Bits above the type's width are zero. */
struct scalar {
    uint64_t bits;
    enum type type;
};

/* A scalar or a vector. Components that are not in use are zero. */
struct value {
    uint64_t bits[MAX_COMPONENTS];
    enum type type;
    unsigned count; /* of components; 0 for TYPE_NONE */
};

enum order { ORDER_LESS = -1, ORDER_EQUAL = 0, ORDER_GREATER = 1, ORDER_NONE = 2 };

/* ---- Types ---- */

static inline bool type_is_float(enum type type)
{
    return type_infos[type].fraction_bits != 0;
}

/* Whether it is an integer or a float. */
static inline bool type_is_number(enum type type)
{
    return type != TYPE_NONE && type != TYPE_BOOL;
}

/* Whether a component has 64 bits, and so takes two words of a record. */
static inline bool type_is_wide(enum type type)
{
    return (unsigned)type >= NARROW_TYPE_COUNT;
}

/* How many words of a record a component takes. */
static inline unsigned type_words(enum type type)
{
    return type_is_wide(type) ? 2 : 1;
}

/* The bits that a value of the type uses. */
static inline uint64_t type_mask(enum type type)
{
    return type == TYPE_NONE ? 0 : UINT64_MAX >> (64 - type_infos[type].bits);
}

/* The highest of those bits, which is the sign if the type has one. */
static inline uint64_t type_top_bit(enum type type)
{
    return type_mask(type) - (type_mask(type) >> 1);
}

/* The positive infinity of a float type. These are also the bits of its exponent. */
static inline uint64_t infinity_bits(enum type type)
{
    unsigned fraction_bits = type_infos[type].fraction_bits;
    uint64_t all_but_sign = type_mask(type) >> 1;
    return all_but_sign >> fraction_bits << fraction_bits;
}

/* The type with these properties, or TYPE_NONE if there is none. */
enum type number_type(bool is_float, uint32_t width, bool is_signed);

/* ---- Scalars ---- */

static inline struct scalar scalar_unsigned(uint64_t n)
{
    return (struct scalar){n, TYPE_U64};
}

static inline struct scalar scalar_double(double x)
{
    struct scalar scalar = {0, TYPE_F64};
    memcpy(&scalar.bits, &x, sizeof x);
    return scalar;
}

static inline int64_t double_bits(double x)
{
    return (int64_t)scalar_double(x).bits;
}

static inline double double_from_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline float float_from_bits(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline bool scalar_is_nan(struct scalar s)
{
    return type_is_float(s.type) && (s.bits & type_mask(s.type) >> 1) > infinity_bits(s.type);
}

static inline bool scalar_is_inf(struct scalar s)
{
    return type_is_float(s.type) && (s.bits & type_mask(s.type) >> 1) == infinity_bits(s.type);
}

static inline bool scalar_is_finite(struct scalar s)
{
    return !type_is_float(s.type) || (s.bits & infinity_bits(s.type)) != infinity_bits(s.type);
}

/* Whether its sign bit is set, which it is for -0.0 too. */
static inline bool scalar_is_negative(struct scalar s)
{
    return type_infos[s.type].is_signed && s.bits > type_mask(s.type) >> 1;
}

/* The absolute value of an integer. */
static inline uint64_t scalar_magnitude(struct scalar s)
{
    return scalar_is_negative(s) ? -s.bits & type_mask(s.type) : s.bits;
}

/* An unsigned key that sorts as the values of one type do. -0.0 comes just before 0.0. */
static inline uint64_t scalar_key(struct scalar s)
{
    uint64_t sign = type_top_bit(s.type);
    if (type_is_float(s.type) && (s.bits & sign))
        return ~s.bits & type_mask(s.type);
    return type_infos[s.type].is_signed ? s.bits ^ sign : s.bits;
}

/* The inverse of scalar_key(). */
struct scalar scalar_from_key(uint64_t key, enum type type);

struct scalar scalar_from_fp8(uint8_t bits, enum fp8 kind);

/* The nearest double; NaN for TYPE_NONE. */
double scalar_to_double(struct scalar s);

/* The nearest value of a float type. */
struct scalar scalar_round(double x, enum type type);

/* Compares exactly, whatever the two types. Returns ORDER_NONE if either is NaN or absent. */
enum order scalar_compare(struct scalar a, struct scalar b);

/* ---- Values ---- */

static inline struct scalar value_component(const struct value *value, unsigned i)
{
    return (struct scalar){value->bits[i], value->type};
}

/* A value of one component. */
static inline struct value value_of_scalar(struct scalar s)
{
    return (struct value){.bits = {s.bits}, .type = s.type, .count = 1};
}

static inline bool values_identical(const struct value *a, const struct value *b)
{
    return a->type == b->type && a->count == b->count && memcmp(a->bits, b->bits, sizeof a->bits) == 0;
}

bool value_has_nan(const struct value *value);
bool value_has_inf(const struct value *value);

/* ---- Text ---- */

/* The shortest text that reads back to the same bits: 7, true, 0.1, 1e-10, -0.0, nan, -inf. */
struct brief scalar_text(struct scalar s);

/* Appends a float as printf's %.*f does, in a fraction of the time. Returns false, with nothing appended, for
 * those that it cannot do. */
bool add_fixed_point(struct text *out, struct scalar s, int decimals);

/* As scalar_text(), with floats rounded to so many significant digits, for a narrow column. */
struct brief scalar_rounded_text(struct scalar s, int digits);

/* As scalar_text(), or "(1, 2, 3)" for a vector. */
struct brief value_text(const struct value *value);

/* "f32", or "f32x3" for a vector. */
struct brief value_type_name(const struct value *value);

/* Reads a number, and returns false unless the type can hold it. Floats are rounded to the type. */
bool scalar_parse(const char *text, enum type type, struct scalar *result);
