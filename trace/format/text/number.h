/* Reading what printf wrote. Each function moves the cursor only if it succeeds. */
#pragma once

#include "trace/model/value.h"

enum { NO_DECIMALS = -1 };

struct number {
    /* Text has no type, so it gets the narrowest of 32 bits or more that could have printed it. */
    struct scalar scalar;
    double exact;
    double slack; /* half a unit of the last digit */
    int decimals; /* digits after the point, or NO_DECIMALS */
};

/* Integers, decimals, hex, nan and inf, with a sign. */
bool take_number(const char **cursor, struct number *number);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* These pass over blanks first. */

static inline bool take_text(const char **cursor, const char *text)
{
    const char *at = skip_blanks(*cursor);
    for (; *text; at++, text++)
        if (*at != *text)
            return false;
    *cursor = at;
    return true;
}

static inline bool take_u32(const char **cursor, uint32_t *result)
{
    const char *at = skip_blanks(*cursor);
    uint64_t n = 0;
    if (!is_digit(*at))
        return false;
    while (is_digit(*at) && n <= UINT32_MAX)
        n = 10 * n + (uint64_t)(*at++ - '0');
    if (n > UINT32_MAX)
        return false;
    *result = (uint32_t)n;
    *cursor = at;
    return true;
}

/* "1, 2, 3" and then `closer`. */
static inline bool take_triple(const char **cursor, uint32_t triple[3], const char *closer)
{
    const char *at = *cursor;
    bool ok = take_u32(&at, &triple[0]) && take_text(&at, ",") && take_u32(&at, &triple[1]) &&
              take_text(&at, ",") && take_u32(&at, &triple[2]) && take_text(&at, closer);
    *cursor = ok ? at : *cursor;
    return ok;
}

static inline struct value number_value(const struct number *number)
{
    return (struct value){{number->scalar.bits}, number->scalar.type, 1};
}
