/* Sends the text in Base64. Control characters are spelt out first, since it may be pasted into a shell. */
#include "tui/core/clipboard.h"

#include "trace/base/text.h"

enum { MOST_BYTES = 74994 /* which makes a sequence of 100,000, the usual limit */ };

static void put_base64(const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t taken = MIN(size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < taken; i++)
            group |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            putchar(i <= taken ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

bool copy_to_clipboard(const char *text)
{
    struct text safe = {0};
    while (*text) {
        text = text_add_safely_until(&safe, text, "\n\t");
        if (*text)
            text_append(&safe, text++, 1);
    }
    bool fits = !safe.failed && safe.length <= MOST_BYTES;
    if (fits) {
        fputs("\033]52;c;", stdout);
        put_base64((const uint8_t *)safe.bytes, safe.length);
        fputs("\a", stdout);
        fflush(stdout);
    }
    text_free(&safe);
    return fits;
}
