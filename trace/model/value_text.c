/* Converts values to and from text. A float is printed with the fewest digits that read back to its bits,
 * which are found by trying more and more: with exact arithmetic where that works, and otherwise with printf.
 */
#include "trace/model/value.h"

#include "trace/base/parse.h"

#include <float.h>
#include <math.h>

/* The number digits * 10^exponent. */
struct decimal {
    uint64_t digits;
    int exponent;
};

enum {
    MAX_EXACT_POWER = 22, /* the greatest power of ten that a double holds exactly */
    F32_DIGITS = 9,       /* significant digits that tell any two floats apart */
    F64_DIGITS = 17,      /* and any two doubles */
    F32_SAFE_DIGITS = 6,  /* significant digits of a decimal that always survive a trip through a float */
    F64_SAFE_DIGITS = 15, /* and through a double */
    MAX_LEADING_ZEROS = 3 /* after the point; a smaller number is written with an exponent */
};

/* Whole numbers below this are written out in full. */
#define MAX_WRITTEN_WHOLE 1e16

#define LOG10_OF_2 0.30102999566398120

/* ---- The shortest decimal for a positive, finite float ---- */

static double scale_by_ten(double x, int power)
{
    static const double powers[MAX_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    return power < 0 ? x / powers[-power] : x * powers[power];
}

/* As nearbyint() for a number from 0 to 2^52, without the call. */
static double round_to_even(double x)
{
    return x + 0x1p52 - 0x1p52;
}

static bool reads_back(double candidate, double x, enum type type)
{
    if (type == TYPE_F32)
        return (float)candidate == (float)x;
    return scalar_round(candidate, type).bits == scalar_round(x, type).bits;
}

/* The fast way, for types narrower than a double: each candidate is one correctly rounded multiplication or
 * division away. Returns false if the number is too large or too small for that. */
static bool shortest_by_arithmetic(double x, enum type type, struct decimal *result)
{
    if (type == TYPE_F64)
        return false;

    /* The power of ten of its first digit is this, or one more. A float can skip the first tries: if fewer
     * digits would do, the rest come out as zeros. */
    int binary_exponent = (int)(double_bits(x) >> type_infos[TYPE_F64].fraction_bits) - (DBL_MAX_EXP - 1);
    int leading = (int)(binary_exponent * LOG10_OF_2 + 100) - 100;
    int least_digits = type == TYPE_F32 ? F32_SAFE_DIGITS : 0;
    for (int exponent = leading + 2 - least_digits; exponent >= leading - F32_DIGITS; exponent--) {
        if (abs(exponent) > MAX_EXACT_POWER)
            return false;
        double digits = round_to_even(scale_by_ten(x, -exponent));
        if (reads_back(scale_by_ten(digits, exponent), x, type)) {
            *result = (struct decimal){(uint64_t)digits, exponent};
            return true;
        }
    }
    return false;
}

/* Reads what printf's %e writes with so many significant digits. */
static struct decimal parse_scientific(const char *text, int significant)
{
    const char *e = strchr(text, 'e');
    assert(e);

    struct decimal result = {.exponent = (int)strtol(e + 1, NULL, 10) - (significant - 1)};
    for (const char *c = text; c < e; c++)
        if (*c >= '0' && *c <= '9')
            result.digits = 10 * result.digits + (uint64_t)(*c - '0');
    return result;
}

static struct decimal shortest_by_printf(double x, enum type type)
{
    /* A double can skip the first tries: if fewer digits would do, the rest come out as zeros. */
    int significant = type == TYPE_F64 && isnormal(x) ? F64_SAFE_DIGITS : 1;
    for (;; significant++) {
        char text[40];
        snprintf(text, sizeof text, "%.*e", significant - 1, x);
        double back = type == TYPE_F32 ? strtof(text, NULL) : strtod(text, NULL);
        if (significant == F64_DIGITS || reads_back(back, x, type))
            return parse_scientific(text, significant);
    }
}

/* ---- Printing ---- */

/* Writes digits with a point after the first `whole` of them. If `whole` is 0 or less, zeros come first. */
static void write_positional(char *out, const char *digits, int whole)
{
    if (whole <= 0) {
        out = stpcpy(out, "0.");
        for (int i = whole; i < 0; i++)
            *out++ = '0';
    } else {
        for (int i = 0; i < whole; i++)
            *out++ = *digits++;
        *out++ = '.';
    }
    stpcpy(out, digits);
}

static void write_decimal(char *out, size_t size, struct decimal decimal)
{
    assert(decimal.digits != 0);
    while (decimal.digits % 10 == 0) {
        decimal.digits /= 10;
        decimal.exponent++;
    }

    struct brief digits;
    int length = (int)(write_unsigned(digits.text, decimal.digits) - digits.text);
    int whole = length + decimal.exponent; /* digits before the point */
    if (decimal.exponent < 0 && whole >= -MAX_LEADING_ZEROS)
        write_positional(out, digits.text, whole);
    else
        snprintf(out, size, "%c%s%.20se%+03d", digits.text[0], length > 1 ? "." : "", digits.text + 1,
                 whole - 1);
}

static struct brief float_text(struct scalar s)
{
    double x = fabs(scalar_to_double(s));
    if (isnan(x))
        return brief("nan");
    if (isinf(x))
        return brief("%s", scalar_is_negative(s) ? "-inf" : "inf");

    struct brief result;
    char *out = result.text;
    if (scalar_is_negative(s))
        *out++ = '-';
    if (x < MAX_WRITTEN_WHOLE && x == (double)(int64_t)x) {
        stpcpy(write_unsigned(out, (uint64_t)x), ".0");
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
    if (s.type == TYPE_NONE)
        return brief("-");
    if (s.type == TYPE_BOOL)
        return brief("%s", s.bits ? "true" : "false");
    struct brief result;
    result.text[0] = '-';
    write_unsigned(result.text + scalar_is_negative(s), scalar_magnitude(s));
    return result;
}

bool add_fixed_point(struct text *out, struct scalar s, int decimals)
{
    /* A float has 24 bits and 5^12 has 28, so their product is exact, and only its rounding is left. */
    enum { MOST_DECIMALS = 12 };
    if (s.type == TYPE_F64 || decimals < 1 || decimals > MOST_DECIMALS)
        return false;
    double scaled = scale_by_ten(fabs(scalar_to_double(s)), decimals);
    if (!(scaled < 0x1p52))
        return false;

    char digits[U64_DIGITS + 1];
    int length = (int)(write_unsigned(digits, (uint64_t)round_to_even(scaled)) - digits);
    struct brief result;
    result.text[0] = '-';
    write_positional(result.text + scalar_is_negative(s), digits, length - decimals);
    text_add(out, result.text);
    return true;
}

struct brief scalar_rounded_text(struct scalar s, int digits)
{
    struct brief exact = scalar_text(s);
    if (!type_is_float(s.type) || !scalar_is_finite(s))
        return exact;

    int room = digits + 2; /* with a sign and a point */
    if ((int)strlen(exact.text) <= room)
        return exact;
    return brief("%.*g", digits, scalar_to_double(s));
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
    /* A dump does this for every entry, so it avoids printf. */
    struct brief result;
    char *end = stpcpy(result.text, type_infos[value->type].name);
    if (value->count > 1) {
        end[0] = 'x';
        end[1] = (char)('0' + value->count);
        end[2] = '\0';
    }
    return result;
}

/* ---- Parsing ---- */

static bool parse_float(const char *text, enum type type, struct scalar *result)
{
    /* Rounding to a double and then to a float can miss the nearest float. */
    char *end;
    double x = type == TYPE_F32 ? strtof(text, &end) : strtod(text, &end);
    *result = scalar_round(x, type);
    return end != text && !*end;
}

static bool parse_integer(const char *text, enum type type, struct scalar *result)
{
    bool is_signed = type_infos[type].is_signed;
    bool negative = is_signed && *text == '-';
    uint64_t magnitude;
    if (!parse_count(negative ? text + 1 : text, &magnitude))
        return false;

    uint64_t bits = negative ? -magnitude : magnitude;
    *result = (struct scalar){bits & type_mask(type), type};
    if (!is_signed)
        return magnitude <= type_mask(type);
    return negative ? magnitude <= type_top_bit(type) : magnitude < type_top_bit(type);
}

bool scalar_parse(const char *text, enum type type, struct scalar *result)
{
    if (type == TYPE_NONE)
        return false;
    if (type_is_float(type))
        return parse_float(text, type, result);

    bool is_true = strcmp(text, "true") == 0;
    if (type == TYPE_BOOL && (is_true || strcmp(text, "false") == 0)) {
        *result = (struct scalar){is_true, TYPE_BOOL};
        return true;
    }
    return parse_integer(text, type, result);
}
