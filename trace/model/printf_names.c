#include "trace/base/text.h"
#include "trace/model/message.h"

enum { MAX_NAME = 40 };

/* The word that leads up to a conversion: "loss" in "loss=%f", "loss: %f" or "loss = (%f". */
static struct span word_before(struct span text)
{
    while (text.length && strchr(" \t=:([{#", text.start[text.length - 1]))
        text.length--;
    size_t start = text.length;
    while (start > 0 && (is_word_byte(text.start[start - 1]) ||
                         (text.start[start - 1] == '.' && start > 1 && start < text.length &&
                          is_word_byte(text.start[start - 2]))))
        start--;
    return (struct span){text.start + start, MIN(text.length - start, MAX_NAME)};
}

static struct brief bare_name(const char *format)
{
    const char *text = format + strspn(format, " \t\n"), *end = text;
    while (*end && *end != '\n' && end - text < MAX_NAME)
        utf8_next(&end);
    return end > text ? brief("%.*s", (int)(end - text), text) : brief("message");
}

struct brief *name_printf_tags(struct task *task, const char *format, uint32_t arguments)
{
    struct brief *names = allocate(task, MAX(arguments, 1), sizeof *names), stem = {"arg"};
    struct map used = {0};
    unsigned suffix = 1;
    if (names && !arguments)
        *names = bare_name(format);
    for (uint32_t i = 0; names && i < arguments; i++) {
        struct conversion conversion;
        while ((conversion = next_conversion(&format)).letter == '%') {
        }
        struct span word = word_before(conversion.letter ? conversion.before : span_of(""));
        if (word.length) {
            stem = brief("%.*s", (int)word.length, word.start);
            suffix = 1;
        }
        for (names[i] = stem; map_get(&used, string_key(names[i].text)) != MAP_ABSENT;)
            names[i] = brief("%s_%u", stem.text, suffix++);
        map_put(task, &used, string_key(names[i].text), i);
    }
    map_free(&used);
    return names;
}
