#include "trace/format/text/number.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

enum { MAX_EXACT_DIGITS = 15 };

static void set_float(struct number *number, double x, double slack)
{
    float narrow = (float)x;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    bool fits = !isfinite(x) || (fabs(narrow - x) <= slack * (1 + 1e-6) && (narrow != 0 || x == 0));
    number->scalar = fits ? (struct scalar){bits, TYPE_F32} : scalar_double(x);
    number->exact = x;
    number->slack = slack;
}

static void set_integer(struct number *number, uint64_t magnitude, bool negative, bool in_hex)
{
    enum type type = in_hex && !negative                           ? (magnitude >> 32 ? TYPE_U64 : TYPE_U32)
                     : magnitude <= (uint64_t)INT32_MAX + negative ? TYPE_I32
                     : magnitude <= (uint64_t)INT64_MAX + negative ? TYPE_I64
                                                                   : TYPE_U64;
    number->scalar = (struct scalar){(negative ? -magnitude : magnitude) & type_mask(type), type};
    number->exact = negative ? -(double)magnitude : (double)magnitude;
    number->slack = 0.5;
}

/* Windows writes -nan(ind) and nan(snan). */
static const char *take_special(const char *at, bool negative, struct number *number)
{
    bool is_nan = strncasecmp(at, "nan", 3) == 0;
    if (!is_nan && strncasecmp(at, "inf", 3) != 0)
        return NULL;
    set_float(number, copysign(is_nan ? NAN : INFINITY, negative ? -1 : 1), 0);
    static const char *const tails[] = {"inity", "(ind)", "(snan)"};
    for (size_t i = 0; i < COUNT_OF(tails); i++)
        if (strncasecmp(at + 3, tails[i], strlen(tails[i])) == 0)
            return at + 3 + strlen(tails[i]);
    return at + 3;
}

/* Whatever has too many digits, an exponent or a hex prefix. */
static const char *take_slowly(const char *digits, bool negative, struct number *number)
{
    bool in_hex = digits[0] == '0' && (digits[1] | 32) == 'x';
    char *integer_end, *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &integer_end, in_hex ? 16 : 10);
    bool fits = errno == 0 && !(negative && magnitude > (uint64_t)INT64_MAX + 1);
    double x = strtod(digits, &end);
    if (fits && (end == integer_end || (end == integer_end + 1 && *integer_end == '.'))) {
        set_integer(number, magnitude, negative, in_hex);
        return integer_end;
    }
    const char *mark = digits + strspn(digits, "0123456789.");
    double exponent = mark < end && !in_hex ? (double)strtol(mark + 1, NULL, 10) : 0;
    set_float(number, negative ? -x : x, in_hex ? 0 : 0.5 * pow(10, exponent - MAX(number->decimals, 0)));
    number->decimals = mark < end ? NO_DECIMALS : number->decimals;
    return end;
}

static const char *take_digits(const char *at, uint64_t *digits)
{
    for (; is_digit(*at); at++)
        *digits = 10 * *digits + (uint64_t)(*at - '0');
    return at;
}

bool take_number(const char **cursor, struct number *number)
{
    bool negative = **cursor == '-';
    const char *start = *cursor + (negative || **cursor == '+');
    uint64_t digits = 0;
    const char *point = take_digits(start, &digits), *end = point;
    if (*point == '.' && is_digit(point[1]))
        end = take_digits(point + 1, &digits);
    number->decimals = (int)MIN(end - point, 400) - 1;

    if (end == start) {
        end = (*start | 32) == 'n' || (*start | 32) == 'i' ? take_special(start, negative, number) : NULL;
    } else if (end - start > MAX_EXACT_DIGITS || (*end | 32) == 'e' || (*end | 32) == 'x') {
        end = take_slowly(start, negative, number);
    } else if (end == point) {
        set_integer(number, digits, negative, false);
    } else {
        double scale = powers_of_ten[MIN((unsigned)number->decimals, MAX_EXACT_DIGITS)];
        set_float(number, (negative ? -(double)digits : (double)digits) / scale, 0.5 / scale);
    }
    *cursor = end ? end : *cursor;
    return end;
}
