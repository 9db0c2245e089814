/* Scanning what printf wrote: numbers of unknown type, and the fixed text round them. Each `take_` function
 * reads at a cursor into a string, and moves the cursor past what it read only if it succeeds. */
#pragma once

#include "trace/model/value.h"

enum { NO_DECIMALS = -1 };

struct number {
    struct scalar scalar; /* in the narrowest type of 32 bits or more that could have printed it */
    double exact;         /* as it was written, as nearly as a double can hold that */
    double slack;         /* how far printing may have moved it: half a unit of the last digit */
    int decimals;         /* digits after the point, or NO_DECIMALS */
};

/* Takes an integer, a decimal, hex, nan or inf, perhaps with a sign. It does not look at what follows. */
bool take_number(const char **cursor, struct number *number);

/* As take_number(), but it also takes the point of "2.", which is how NumPy prints a float. */
bool take_number_or_bare_point(const char **cursor, struct number *number);

/* Takes true or false, in any case. */
bool take_boolean(const char **cursor, struct number *number);

/* Whether what follows some digits shows that they were only part of a number, as in "1,5" and "1.2.3". */
bool number_goes_on(const char *rest);

/* As take_number(), but only if that is the whole of it. A unit may follow, as in 5ms, and is not taken. */
bool take_whole_number(const char **cursor, struct number *number);

/* Whether printing `x` could have given this number. The margin allows for rounding in the comparison itself.
 */
static inline bool number_could_be(const struct number *number, double x)
{
    return __builtin_fabs(x - number->exact) <= number->slack * (1 + 1e-6);
}

static inline struct value number_value(const struct number *number)
{
    return (struct value){.bits = {number->scalar.bits}, .type = number->scalar.type, .count = 1};
}

/* Compares a line with a model, in which any run of digits matches any other. Returns how much of the line
 * was matched when either of them ended, or 0 if they differ before that. */
size_t match_but_for_digits(const char *line, const char *model);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool starts_like_number(const char *at)
{
    if (*at == '-' || *at == '+')
        at++;
    return is_digit(*at) || (*at == '.' && is_digit(at[1]));
}

/* Lowers an ASCII letter without asking the locale. It garbles other bytes, so compare the result only with a
 * letter, or with another such result. */
static inline int fold_case(char c)
{
    return c | ('a' ^ 'A');
}

/* ---- These pass over blanks first. ---- */

static inline bool take_text(const char **cursor, const char *text)
{
    const char *at = skip_blanks(*cursor);
    size_t length = strlen(text); /* a constant, since this is inlined */
    for (size_t i = 0; i < length; i++)
        if (at[i] != text[i])
            return false;
    *cursor = at + length;
    return true;
}

static inline bool take_u32(const char **cursor, uint32_t *result)
{
    const char *at = skip_blanks(*cursor);
    if (!is_digit(*at))
        return false;

    uint64_t n = 0;
    for (; is_digit(*at) && n <= UINT32_MAX; at++)
        n = 10 * n + (uint64_t)(*at - '0');
    if (n > UINT32_MAX)
        return false;
    *result = (uint32_t)n;
    *cursor = at;
    return true;
}

/* Takes "1, 2, 3" and then `closer`. */
static inline bool take_triple(const char **cursor, uint32_t triple[3], const char *closer)
{
    const char *at = *cursor;
    for (int i = 0; i < 3; i++)
        if (!take_u32(&at, &triple[i]) || !take_text(&at, i < 2 ? "," : closer))
            return false;
    *cursor = at;
    return true;
}
