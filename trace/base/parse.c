/* Parses counts, real numbers and extents, more strictly than strtoull() and strtod() do. */
#include "trace/base/parse.h"

#include <errno.h>
#include <math.h>

/* Reads an unsigned number, with no space or sign before it. Returns where it ends, or NULL. */
static const char *take_number(const char *text, int base, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, base);
    bool starts_with_digit = *text >= '0' && *text <= '9';
    return starts_with_digit && errno == 0 ? end : NULL;
}

/* What a count's suffix multiplies it by, or 0 if there is no such suffix. */
static uint64_t suffix_factor(const char *suffix)
{
    if (!suffix[0])
        return 1;
    if (suffix[1] && strcmp(suffix + 1, "iB") != 0)
        return 0;

    switch (suffix[0]) {
    case 'k':
    case 'K': return UINT64_C(1) << 10;
    case 'M': return UINT64_C(1) << 20;
    case 'G': return UINT64_C(1) << 30;
    default: return 0;
    }
}

bool parse_count(const char *text, uint64_t *count)
{
    const char *suffix = take_number(text, starts_with(text, "0x") ? 16 : 10, count);
    if (!suffix)
        return false;
    uint64_t factor = suffix_factor(suffix);
    return factor != 0 && !__builtin_mul_overflow(*count, factor, count);
}

bool parse_finite(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

bool parse_extent(const char *text, uint64_t extent[3])
{
    extent[1] = 1;
    extent[2] = 1;
    for (int axis = 0; axis < 3; axis++) {
        const char *end = take_number(text, 10, &extent[axis]);
        if (!end || extent[axis] == 0)
            return false;
        if (!*end)
            return true;
        if (!strchr("xX,", *end))
            return false;
        text = end + 1;
    }
    return false;
}

bool parse_extent32(const char *text, uint32_t extent[3])
{
    uint64_t wide[3];
    if (!parse_extent(text, wide))
        return false;
    if (wide[0] > UINT32_MAX || wide[1] > UINT32_MAX || wide[2] > UINT32_MAX)
        return false;

    for (int axis = 0; axis < 3; axis++)
        extent[axis] = (uint32_t)wide[axis];
    return true;
}
