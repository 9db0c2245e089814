#include "trace/model/value.h"

#include "trace/base/parse.h"

#include <math.h>

/* The number digits * 10^exponent. */
struct decimal {
    uint64_t digits;
    int exponent;
};

enum { MAX_EXACT_POWER = 22 };

static double scale_by_ten(double x, int power)
{
    static const double powers[MAX_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    return power < 0 ? x / powers[-power] : x * powers[power];
}

static bool reads_back(double candidate, double x, enum type type)
{
    return scalar_round(candidate, type).bits == scalar_round(x, type).bits;
}

/* For types narrower than a double, whose every decimal of interest is one exact operation away. */
static bool shortest_by_arithmetic(double x, enum type type, struct decimal *result)
{
    int leading = (int)floor(log10(x));
    for (int exponent = leading + 1; type != TYPE_F64 && exponent >= leading - 9; exponent--) {
        if (abs(exponent) > MAX_EXACT_POWER)
            return false;
        double digits = nearbyint(scale_by_ten(x, -exponent));
        if (reads_back(scale_by_ten(digits, exponent), x, type)) {
            *result = (struct decimal){(uint64_t)digits, exponent};
            return true;
        }
    }
    return false;
}

static struct decimal shortest_by_printf(double x, enum type type)
{
    char text[40];
    int decimals = type == TYPE_F64 && isnormal(x) ? 14 : 0; /* fewer show as trailing zeros */
    for (;; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, x);
        double back = type == TYPE_F32 ? strtof(text, NULL) : strtod(text, NULL);
        if (decimals == 16 || reads_back(back, x, type))
            break;
    }
    struct decimal result = {0, 0};
    const char *c = text;
    for (; *c != 'e'; c++)
        if (*c >= '0' && *c <= '9')
            result.digits = 10 * result.digits + (uint64_t)(*c - '0');
    result.exponent = (int)strtol(c + 1, NULL, 10) - decimals;
    return result;
}

static void write_decimal(char *out, size_t size, struct decimal decimal)
{
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    struct brief digits = brief_unsigned(decimal.digits);
    int length = (int)strlen(digits.text), whole = length + decimal.exponent;

    if (decimal.exponent >= 0 || whole <= -4) {
        snprintf(out, size, "%c%s%.20se%+03d", digits.text[0], length > 1 ? "." : "", digits.text + 1,
                 whole - 1);
        return;
    }
    if (whole <= 0)
        *out++ = '0';
    for (int i = MIN(whole, 0); i < length; i++) {
        if (i == whole)
            *out++ = '.';
        *out++ = (char)(i < 0 ? '0' : digits.text[i]);
    }
    *out = '\0';
}

static struct brief float_text(struct scalar s)
{
    double x = fabs(scalar_to_double(s));
    if (!isfinite(x))
        return brief("%s", isnan(x) ? "nan" : scalar_is_negative(s) ? "-inf" : "inf");

    struct brief result;
    char *out = result.text;
    if (scalar_is_negative(s))
        *out++ = '-';
    if (x < 1e16 && x == floor(x)) {
        memcpy(stpcpy(out, brief_unsigned((uint64_t)x).text), ".0", sizeof ".0");
        return result;
    }
    struct decimal decimal;
    if (!shortest_by_arithmetic(x, s.type, &decimal))
        decimal = shortest_by_printf(x, s.type);
    write_decimal(out, sizeof result.text - 1, decimal);
    return result;
}

struct brief scalar_text(struct scalar s)
{
    if (type_is_float(s.type))
        return float_text(s);
    if (s.type == TYPE_NONE || s.type == TYPE_BOOL)
        return brief("%s", s.type == TYPE_NONE ? "-" : s.bits ? "true" : "false");
    return scalar_is_negative(s) ? brief("-%" PRIu64, scalar_magnitude(s)) : brief_unsigned(s.bits);
}

struct brief value_text(const struct value *value)
{
    if (value->count <= 1)
        return scalar_text(value_component(value, 0));
    struct brief result = {"("};
    for (unsigned i = 0; i < value->count; i++)
        append_to(result.text, sizeof result.text, "%s%s", scalar_text(value_component(value, i)).text,
                  i + 1 < value->count ? ", " : ")");
    return result;
}

struct brief value_type_name(const struct value *value)
{
    struct brief result;
    char *end = stpcpy(result.text, type_infos[value->type].name);
    if (value->count > 1)
        memcpy(end, (char[]){'x', (char)('0' + value->count), '\0'}, 3);
    return result;
}

struct brief scalar_rounded_text(struct scalar s, int digits)
{
    struct brief exact = scalar_text(s);
    if (!type_is_float(s.type) || !scalar_is_finite(s) || (int)strlen(exact.text) <= digits + 2)
        return exact;
    return brief("%.*g", digits, scalar_to_double(s));
}

bool scalar_parse(const char *text, enum type type, struct scalar *result)
{
    if (type_is_float(type)) {
        char *end;
        double x = type == TYPE_F32 ? strtof(text, &end) : strtod(text, &end);
        *result = scalar_round(x, type);
        return end != text && !*end;
    }
    bool negative = *text == '-' && type_infos[type].is_signed;
    uint64_t magnitude = strcmp(text, "true") == 0;
    bool is_word = type == TYPE_BOOL && (magnitude || strcmp(text, "false") == 0);
    if (type == TYPE_NONE || !(is_word || parse_count(text + negative, &magnitude)))
        return false;
    *result = (struct scalar){(negative ? -magnitude : magnitude) & type_mask(type), type};
    return magnitude <= (type_mask(type) >> type_infos[type].is_signed) + negative;
}
