/* Reads a printed number and chooses a type for it. Short decimals, which fill most logs, are converted here
 * with one exact division. All others go to strtod(). */
#include "trace/format/text/number.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

#define DIGITS "0123456789"

/* A double holds any integer of so many digits, and these powers, exactly. */
enum { MAX_EXACT_DIGITS = 15 };
static const double powers_of_ten[MAX_EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                           1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* Digits after the point are counted up to here, which is beyond any double. */
enum { MAX_DECIMALS = 399 };

/* It is an f32 if some float prints as it, and otherwise an f64. */
static void set_float(struct number *number, double x, double slack)
{
    number->exact = x;
    number->slack = slack;

    float narrow = (float)x;
    bool underflows = narrow == 0 && x != 0;
    if (!isfinite(x) || (number_could_be(number, narrow) && !underflows))
        number->scalar = (struct scalar){load_u32(&narrow), TYPE_F32};
    else
        number->scalar = scalar_double(x);
}

/* Hex is unsigned unless it has a sign. A decimal is signed unless it is too large. */
static enum type type_of_integer(uint64_t magnitude, bool negative, bool in_hex)
{
    if (in_hex && !negative)
        return magnitude > UINT32_MAX ? TYPE_U64 : TYPE_U32;
    uint64_t extra = negative ? 1 : 0; /* two's complement reaches further below zero */
    if (magnitude <= INT32_MAX + extra)
        return TYPE_I32;
    return magnitude <= INT64_MAX + extra ? TYPE_I64 : TYPE_U64;
}

static void set_integer(struct number *number, uint64_t magnitude, bool negative, bool in_hex)
{
    enum type type = type_of_integer(magnitude, negative, in_hex);
    uint64_t bits = negative ? -magnitude : magnitude;
    number->scalar = (struct scalar){bits & type_mask(type), type};
    number->exact = negative ? -(double)magnitude : (double)magnitude;
    number->slack = 0.5;
}

/* Reads nan or inf, and returns its end or NULL. Windows writes -nan(ind) and nan(snan). */
static const char *read_non_finite(const char *at, bool negative, struct number *number)
{
    static const char *const endings[] = {"inity", "(ind)", "(snan)"};
    bool is_nan = strncasecmp(at, "nan", 3) == 0;
    if (!is_nan && strncasecmp(at, "inf", 3) != 0)
        return NULL;
    double magnitude = is_nan ? NAN : INFINITY;
    set_float(number, copysign(magnitude, negative ? -1 : 1), 0);

    at += 3;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strncasecmp(at, endings[i], strlen(endings[i])) == 0)
            return at + strlen(endings[i]);
    return at;
}

/* Reads what follows the "1.#" of Microsoft's older runtimes, as in 1.#INF00 and -1.#IND00e+000. With few
 * decimals they round the letters too, as in 1.#J, which could be either. Returns the end, or NULL. */
static const char *read_windows_non_finite(const char *at, bool negative, struct number *number)
{
    static const char *const words[] = {"INF", "IND", "QNAN", "SNAN"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncasecmp(at, words[i], strlen(words[i])) != 0)
            continue;
        double magnitude = i == 0 ? INFINITY : NAN;
        set_float(number, negative ? -magnitude : magnitude, 0);
        at += strlen(words[i]);
        at += strspn(at, "0");
        if (fold_case(at[0]) == 'e' && at[1] == '+')
            at += 2 + strspn(at + 2, "0");
        return at;
    }
    return NULL;
}

static bool is_exponent(const char *at)
{
    if (fold_case(*at) != 'e')
        return false;
    return is_digit(at[1]) || ((at[1] == '+' || at[1] == '-') && is_digit(at[2]));
}

/* Reads a number with many digits, an exponent or a hex prefix, and returns its end. `decimals` must be set.
 */
static const char *read_with_libc(const char *digits, bool negative, struct number *number)
{
    bool in_hex = digits[0] == '0' && fold_case(digits[1]) == 'x';
    char *integer_end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &integer_end, in_hex ? 16 : 10);
    bool fits = errno == 0 && !(negative && magnitude > (uint64_t)INT64_MAX + 1);

    char *end;
    double x = strtod(digits, &end);
    bool only_adds_point = end == integer_end + 1 && *integer_end == '.'; /* which may end a sentence */
    if (fits && (end == integer_end || only_adds_point)) {
        set_integer(number, magnitude, negative, in_hex);
        return integer_end;
    }

    const char *letter = digits + strspn(digits, DIGITS ".");
    bool has_letter = letter < end;
    double slack = 0; /* a hex float is exact */
    if (!in_hex) {
        double exponent = has_letter ? (double)strtol(letter + 1, NULL, 10) : 0;
        slack = 0.5 * pow(10, exponent - MAX(number->decimals, 0));
    }
    set_float(number, negative ? -x : x, slack);
    if (has_letter)
        number->decimals = NO_DECIMALS;
    return end;
}

/* Appends a run of digits to `digits`, which may wrap, and returns its end. */
static const char *read_digits(const char *at, uint64_t *digits)
{
    for (; is_digit(*at); at++)
        *digits = 10 * *digits + (uint64_t)(*at - '0');
    return at;
}

bool take_number(const char **cursor, struct number *number)
{
    const char *start = *cursor;
    bool negative = *start == '-';
    if (negative || *start == '+')
        start++;

    uint64_t digits = 0;
    const char *point = read_digits(start, &digits);
    const char *end = point;
    number->decimals = NO_DECIMALS;
    if (*point == '.' && is_digit(point[1])) {
        end = read_digits(point + 1, &digits);
        number->decimals = (int)MIN(end - point - 1, MAX_DECIMALS);
    }

    if (end == start) {
        bool may_be_word = fold_case(*start) == 'n' || fold_case(*start) == 'i';
        end = may_be_word ? read_non_finite(start, negative, number) : NULL;
        if (!end)
            return false;
    } else if (end[0] == '.' && end[1] == '#') {
        end = read_windows_non_finite(end + 2, negative, number);
        if (!end)
            return false;
    } else if (end - start > MAX_EXACT_DIGITS || fold_case(*end) == 'e' || fold_case(*end) == 'x' ||
               (*end == '.' && is_exponent(end + 1))) {
        end = read_with_libc(start, negative, number);
    } else if (end == point) {
        set_integer(number, digits, negative, false);
    } else {
        double scale = powers_of_ten[MIN((unsigned)number->decimals, MAX_EXACT_DIGITS)];
        set_float(number, (negative ? -(double)digits : (double)digits) / scale, 0.5 / scale);
    }
    *cursor = end;
    return true;
}

bool take_number_or_bare_point(const char **cursor, struct number *number)
{
    if (!take_number(cursor, number))
        return false;
    if (**cursor == '.' && !type_is_float(number->scalar.type)) {
        set_float(number, number->exact, 0.5);
        *cursor += 1;
    }
    return true;
}

bool take_boolean(const char **cursor, struct number *number)
{
    bool truth = fold_case(**cursor) == 't';
    const char *word = truth ? "true" : "false";
    if (fold_case(**cursor) != *word || strncasecmp(*cursor, word, strlen(word)) != 0)
        return false;
    *cursor += strlen(word);
    *number = (struct number){.scalar = {truth, TYPE_BOOL}, .exact = truth, .decimals = NO_DECIMALS};
    return true;
}

bool number_goes_on(const char *rest)
{
    if (*rest == '\0' || *rest == ' ')
        return false;
    bool is_separator = strchr(",.'_", *rest) || is_wide_blank(utf8_next(&(const char *){rest}));
    utf8_next(&rest);
    return is_separator && is_digit(*rest);
}

/* Letters after digits are a unit, unless they could be the rest of bare hex, or more digits follow, as in
 * Fortran's 1.5D+03. */
static bool is_unit(const char *at, const struct number *number)
{
    const char *end = at;
    while (is_word_byte(*end) && !is_digit(*end))
        end++;
    bool has_exponent = end == at + 1 && (*end == '+' || *end == '-') && is_digit(end[1]);
    if (is_digit(*end) || has_exponent)
        return false;
    bool could_be_hex = at + strspn(at, "abcdefABCDEF") == end && !(end == at + 1 && *at == 'B');
    return !could_be_hex || (type_is_float(number->scalar.type) && fold_case(*at) == 'f');
}

bool take_whole_number(const char **cursor, struct number *number)
{
    const char *at = *cursor;
    if (!take_number(&at, number) || number_goes_on(at))
        return false;
    bool ends_in_digit = is_digit(at[-1]); /* "info" does not start with an infinity */
    if (is_word_byte(*at) && !(ends_in_digit && is_unit(at, number)))
        return false;
    *cursor = at;
    return true;
}

size_t match_but_for_digits(const char *line, const char *model)
{
    const char *at = line;
    while (*at && *model) {
        if (is_digit(*at) && is_digit(*model)) {
            at += strspn(at, DIGITS);
            model += strspn(model, DIGITS);
        } else if (*at == *model) {
            at++;
            model++;
        } else {
            return 0;
        }
    }
    return (size_t)(at - line);
}
