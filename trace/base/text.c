/* Growable and short strings, UTF-8 decoding, and the escaping of what a terminal must not be sent. */
#include "trace/base/text.h"

#include <langinfo.h>
#include <pthread.h>
#include <wchar.h>

/* ---- Growable strings ---- */

bool text_grow(struct text *text, size_t extra)
{
    if (text->failed)
        return false;
    size_t capacity = 2 * (text->length + extra) + 32;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void text_add_spaces(struct text *text, int count)
{
    if (count <= 0 || !text_reserve(text, (size_t)count))
        return;
    memset(text->bytes + text->length, ' ', (size_t)count);
    text_end_at(text, text->bytes + text->length + count);
}

void text_vformat(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    if (length >= 0 && text_reserve(text, (size_t)length))
        text->length += (size_t)vsnprintf(text->bytes + text->length, (size_t)length + 1, format, again);
    va_end(again);
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_clear(struct text *text)
{
    text->length = 0;
    if (text->bytes)
        text->bytes[0] = '\0';
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

void shell_quote(struct text *out, const char *path)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./+-,:@%=";
    if (path[0] == '-' && path[1] != '\0')
        text_add(out, "./");
    if (*path && path[strspn(path, plain)] == '\0') {
        text_add(out, path);
        return;
    }
    text_add(out, "'");
    for (; *path; path++) {
        if (*path == '\'')
            text_add(out, "'\\''");
        else
            text_append(out, path, 1);
    }
    text_add(out, "'");
}

/* ---- Short strings ---- */

struct brief brief(const char *format, ...)
{
    struct brief result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Writes a number in decimal, with commas if `grouped`. Dumps call this for every entry, and it is several
 * times faster than printf. */
char *write_unsigned(char *out, uint64_t n)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233"
                                "34353637383940414243444546474849505152535455565758596061626364656667"
                                "6869707172737475767778798081828384858687888990919293949596979899";
    size_t length = 1;
    for (uint64_t limit = 10; length < U64_DIGITS && n >= limit; limit *= 10)
        length++;

    char *at = out + length;
    for (; n >= 10; n /= 100) {
        at -= 2;
        memcpy(at, &pairs[2 * (n % 100)], 2);
    }
    if (at > out)
        *out = (char)('0' + n);
    out[length] = '\0';
    return out + length;
}

struct brief brief_unsigned(uint64_t n)
{
    struct brief result;
    write_unsigned(result.text, n);
    return result;
}

struct brief brief_count(uint64_t n)
{
    char digits[U64_DIGITS + 1];
    const char *end = write_unsigned(digits, n);
    struct brief result;
    char *out = result.text;
    for (const char *digit = digits; digit < end; digit++) {
        if (digit > digits && (end - digit) % 3 == 0)
            *out++ = ',';
        *out++ = *digit;
    }
    *out = '\0';
    return result;
}

struct brief brief_plural(uint64_t n, const char *one, const char *many)
{
    return brief("%s %s", brief_count(n).text, n == 1 ? one : many);
}

void append_to(char *buffer, size_t size, const char *format, ...)
{
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

/* ---- Characters ---- */

/* How many bytes follow the first byte of a character beyond ASCII, or 0 if no character starts so. */
static int continuation_bytes(uint8_t first)
{
    if (first < 0xC0 || first > 0xF4)
        return 0;
    if (first < 0xE0)
        return 1;
    return first < 0xF0 ? 2 : 3;
}

uint32_t utf8_next(const char **cursor)
{
    /* The least character that needs so many continuation bytes. */
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};

    const uint8_t *bytes = (const uint8_t *)*cursor;
    *cursor += 1;
    if (bytes[0] < 0x80)
        return bytes[0];
    int extra = continuation_bytes(bytes[0]);
    if (extra == 0)
        return INVALID_CODE_POINT;

    uint32_t code = bytes[0] & (0x3Fu >> extra);
    for (int i = 1; i <= extra; i++) {
        if (!continues_character((char)bytes[i]))
            return INVALID_CODE_POINT;
        code = code << 6 | (bytes[i] & 0x3Fu);
    }

    bool is_overlong = code < least[extra];
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (is_overlong || is_surrogate || code > 0x10FFFF)
        return INVALID_CODE_POINT;
    *cursor += extra;
    return code;
}

static bool is_group_of_thousands(const char *at)
{
    return strspn(at, "0123456789") == 3;
}

size_t fold_to_ascii(char *string)
{
    enum { FULL_WIDTH_FIRST = 0xFF01, FULL_WIDTH_LAST = 0xFF5E, MINUS_SIGN = 0x2212, ZERO_WIDTH = 0x200B };
    char *out = string;
    size_t digits = 0; /* of a whole number that ends just before; more than three within a fraction */
    for (const char *at = string; *at;) {
        const char *start = at;
        uint32_t code = utf8_next(&at);
        if (code >= FULL_WIDTH_FIRST && code <= FULL_WIDTH_LAST) {
            *out++ = (char)(code - FULL_WIDTH_FIRST + '!');
        } else if (code == MINUS_SIGN) {
            *out++ = '-';
        } else if (is_wide_blank(code) && !(digits >= 1 && digits <= 3 && is_group_of_thousands(at))) {
            *out++ = ' ';
        } else if (code != ZERO_WIDTH) {
            memmove(out, start, (size_t)(at - start));
            out += at - start;
        }

        if (code >= '0' && code <= '9')
            digits++;
        else
            digits = code == '.' ? 4 : 0;
    }
    *out = '\0';
    return (size_t)(out - string);
}

static locale_t neutral;

static void create_neutral_locale(void)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "C"};
    for (size_t i = 0; i < COUNT_OF(names) && !neutral; i++)
        neutral = newlocale(LC_CTYPE_MASK, names[i], (locale_t)0);
}

locale_t neutral_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_neutral_locale);
    return neutral;
}

/* The cells that a character takes, or -1 if it must not reach a terminal. */
static int cell_width(uint32_t code)
{
    bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (code_point_is_control(code) || code == INVALID_CODE_POINT || reorders_text)
        return -1;
    if (code < 0x7F)
        return 1;

    locale_t previous = uselocale(neutral_locale());
    int width = wcwidth((wchar_t)code);
    uselocale(previous);
    return width;
}

struct glyph glyph_next(const char **cursor)
{
    const char *start = *cursor;
    uint32_t code = utf8_next(cursor);
    struct glyph glyph = {.width = cell_width(code), .code_point = code};
    if (glyph.width >= 0) {
        memcpy(glyph.bytes, start, (size_t)(*cursor - start));
        return glyph;
    }

    glyph.code_point = INVALID_CODE_POINT;
    if (*cursor - start == 1)
        glyph.width = snprintf(glyph.bytes, sizeof glyph.bytes, "\\x%02x", (uint8_t)*start);
    else
        glyph.width = snprintf(glyph.bytes, sizeof glyph.bytes, "\\u%04" PRIx32, code);
    return glyph;
}

/* The length of the printable ASCII that the string starts with, which is usually all of it. */
static size_t plain_prefix(const char *string)
{
    size_t length = 0;
    while (string[length] >= ' ' && string[length] < 0x7F)
        length++;
    return length;
}

int display_width(const char *string)
{
    int width = (int)plain_prefix(string);
    const char *rest = string + width;
    while (*rest)
        width += glyph_next(&rest).width;
    return width;
}

const char *text_add_safely_until(struct text *text, const char *string, const char *stops)
{
    for (;;) {
        size_t plain = plain_prefix(string);
        text_append(text, string, plain);
        string += plain;
        if (!*string || strchr(stops, *string))
            return string;
        text_add(text, glyph_next(&string).bytes);
    }
}

void print_safely(FILE *out, const char *string)
{
    size_t plain = plain_prefix(string);
    fwrite(string, 1, plain, out);

    const char *rest = string + plain;
    while (*rest)
        fputs(glyph_next(&rest).bytes, out);
}

bool locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}
