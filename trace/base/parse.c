#include "trace/base/parse.h"

#include <errno.h>
#include <math.h>

static const char *take_number(const char *text, int base, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, base);
    return *text >= '0' && *text <= '9' && errno == 0 ? end : NULL;
}

bool parse_count(const char *text, uint64_t *count)
{
    static const char units[] = "KMG";
    const char *end = take_number(text, starts_with(text, "0x") ? 16 : 10, count);
    const char *unit = end && *end ? strchr(units, *end == 'k' ? 'K' : *end) : NULL;
    if (!unit)
        return end && !*end;
    return (!end[1] || strcmp(end + 1, "iB") == 0) &&
           !__builtin_mul_overflow(*count, UINT64_C(1) << 10 * (unit - units + 1), count);
}

bool parse_finite(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

bool parse_extent(const char *text, uint64_t extent[3])
{
    extent[1] = extent[2] = 1;
    for (int axis = 0; axis < 3; axis++) {
        text = take_number(text, 10, &extent[axis]);
        if (!text || extent[axis] == 0)
            return false;
        if (!*text)
            return true;
        if (!strchr("xX,", *text++))
            return false;
    }
    return false;
}

bool parse_extent32(const char *text, uint32_t extent[3])
{
    uint64_t wide[3];
    if (!parse_extent(text, wide) || (wide[0] | wide[1] | wide[2]) > UINT32_MAX)
        return false;
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = (uint32_t)wide[axis];
    return true;
}
