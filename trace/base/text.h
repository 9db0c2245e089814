/* Building strings, and showing text from files safely on a terminal. */
#pragma once

#include "trace/base/common.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

/* ---- Growable strings ---- */

/* All zeros is an empty one. If an allocation fails, `failed` is set and the text grows no more, so a caller
 * checks once, at the end. */
struct text {
    char *bytes; /* ends in a NUL; NULL until something is appended */
    size_t length, capacity;
    bool failed;
};

/* The slow path of text_reserve(). */
bool text_grow(struct text *text, size_t extra);

/* Makes room for `extra` more bytes and a NUL. A dump appends dozens of times a row, so these are inline. */
static inline bool text_reserve(struct text *text, size_t extra)
{
    return (text->length + extra < text->capacity && !text->failed) || text_grow(text, extra);
}

/* For one who has written straight into the room that was reserved. */
static inline void text_end_at(struct text *text, char *end)
{
    *end = '\0';
    text->length = (size_t)(end - text->bytes);
}

static inline void text_append(struct text *text, const char *bytes, size_t length)
{
    if (text_reserve(text, length))
        text_end_at(text, (char *)memcpy(text->bytes + text->length, bytes, length) + length);
}

static inline void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

enum { U64_DIGITS = 20 };

/* Writes the digits and a NUL, and returns where that is. */
char *write_unsigned(char *out, uint64_t n);

static inline void text_add_unsigned(struct text *text, uint64_t n)
{
    if (text_reserve(text, U64_DIGITS))
        text_end_at(text, write_unsigned(text->bytes + text->length, n));
}

void text_add_spaces(struct text *text, int count);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Empties the text, and keeps its memory. */
void text_clear(struct text *text);
void text_free(struct text *text);

/* Never NULL. */
static inline const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

/* ---- Short strings ---- */

/* A brief is a short string that is returned by value, and so needs no freeing. The `.text` of a returned one
 * lasts to the end of the full expression, which lets one printf call format several numbers. */
struct brief {
    char text[128];
};

/* Formats as printf does, and cuts what does not fit. */
struct brief brief(const char *format, ...) PRINTF_LIKE(1, 2);

/* "16640" */
struct brief brief_unsigned(uint64_t n);

/* "16,640" */
struct brief brief_count(uint64_t n);

/* "1 entry", "2 entries" */
struct brief brief_plural(uint64_t n, const char *one, const char *many);

/* Appends to the string in a fixed buffer, and cuts what does not fit. */
void append_to(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* Appends a path as a shell must be given it: in quotes unless it is plain, and not to be taken for an
 * option. */
void shell_quote(struct text *out, const char *path);

/* In CSV, text that starts with one of these gets an apostrophe, so that no spreadsheet runs it. */
#define FORMULA_STARTS "=+-@\t'"

/* ---- Characters ---- */

#define INVALID_CODE_POINT UINT32_MAX

/* Decodes one character and moves past it. A byte that starts no valid character is skipped alone, and gives
 * INVALID_CODE_POINT. */
uint32_t utf8_next(const char **cursor);

/* Whether it is a UTF-8 continuation byte, at which no character starts. */
static inline bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xC0) == 0x80;
}

/* Whether it is one of Unicode's control characters: C0, DEL or C1. */
static inline bool code_point_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0);
}

/* Whether a byte can be part of a name: a letter, a digit, an underscore or anything beyond ASCII. */
static inline bool is_word_byte(char c)
{
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    bool is_digit = c >= '0' && c <= '9';
    return is_letter || is_digit || c == '_' || (uint8_t)c >= 0x80;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

/* Whether it is a no-break, thin or full-width space, as a web page or a spreadsheet puts for a plain one. */
static inline bool is_wide_blank(uint32_t code)
{
    return code == 0xA0 || (code >= 0x2002 && code <= 0x200A) || code == 0x202F || code == 0x3000;
}

/* Replaces such spaces, full-width forms and the minus sign by ASCII, in place, and returns the new length. A
 * space that could separate thousands, as in "1 234", is left alone. */
size_t fold_to_ascii(char *string);

/* One character as a terminal may show it: itself, or an escape such as \x1b for a control character, a
 * change of text direction or a byte that is not UTF-8. */
struct glyph {
    char bytes[12];
    int width;           /* in terminal cells */
    uint32_t code_point; /* INVALID_CODE_POINT for an escape */
};

/* Takes one character and moves past it. */
struct glyph glyph_next(const char **cursor);

/* How many terminal cells print_safely() takes for the string. */
int display_width(const char *string);

/* Prints the string as glyphs, so that nothing in it can control the terminal. */
void print_safely(FILE *out, const char *string);

/* Appends the string in that way, up to the first of some control characters. Returns where it stopped. */
const char *text_add_safely_until(struct text *text, const char *string, const char *stops);

/* Whether the program's own locale is UTF-8, so that a terminal can be sent more than ASCII. */
bool locale_is_utf8(void);

/* A locale with UTF-8 characters and C's numbers, whatever the program's own locale is. */
locale_t neutral_locale(void);
