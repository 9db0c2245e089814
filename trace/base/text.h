/* Building strings, and showing users' text safely. */
#pragma once

#include "trace/base/common.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

/* A growable string. All zeros is an empty one. A failed allocation sets `failed` and ends the growth. */
struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void text_clear(struct text *text);
void text_free(struct text *text);

static inline const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

/* A short string returned by value. `.text` lasts to the end of the full expression that made it, which lets
 * one printf call format several numbers. */
struct brief {
    char text[128];
};

struct brief brief(const char *format, ...) PRINTF_LIKE(1, 2);
struct brief brief_unsigned(uint64_t n);
struct brief brief_count(uint64_t n); /* 16,640 */

/* "1 entry", "2 entries". */
struct brief brief_plural(uint64_t n, const char *one, const char *many);

/* Appends to a fixed buffer, cutting at its end. */
void append_to(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* In CSV, text that starts with one of these gets an apostrophe, so that no spreadsheet runs it. */
#define FORMULA_STARTS "=+-@\t'"

#define INVALID_CODE_POINT UINT32_MAX

/* Decodes one character and moves past it. A byte that starts none is skipped alone. */
uint32_t utf8_next(const char **cursor);

/* One character as a terminal may show it: itself, or an escape such as \x1b for a control character, a
 * change of text direction or a byte that is not UTF-8. */
struct glyph {
    char bytes[12];
    int width;
    uint32_t code_point; /* INVALID_CODE_POINT for an escape */
};

struct glyph glyph_next(const char **cursor);
int display_width(const char *string);
void print_safely(FILE *out, const char *string);

/* UTF-8 characters and C numbers, whatever the program's own locale. */
locale_t neutral_locale(void);

/* Whether a byte can be part of a name: a letter, a digit, an underscore or anything beyond ASCII. */
static inline bool is_word_byte(char c)
{
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    bool is_digit = c >= '0' && c <= '9';
    return is_letter || is_digit || c == '_' || (uint8_t)c >= 0x80;
}
