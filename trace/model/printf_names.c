/* Makes up tag names for the arguments of a printf, from the words in its format. See message.h. */
#include "trace/base/text.h"
#include "trace/model/message.h"

enum { MAX_NAME = 40 };

/* The word that leads up to a conversion: "loss" in "loss=%f", "loss: %f" or "loss = (%f". A dot inside a
 * word, as in "p.x", is part of it. */
static struct span word_before(struct span text)
{
    size_t end = text.length;
    while (end > 0 && strchr(" \t=:([{#", text.start[end - 1]))
        end--;

    size_t start = end;
    while (start > 0) {
        char previous = text.start[start - 1];
        bool is_inner_dot =
            previous == '.' && start > 1 && start < end && is_word_byte(text.start[start - 2]);
        if (!is_word_byte(previous) && !is_inner_dot)
            break;
        start--;
    }
    return (struct span){text.start + start, MIN(end - start, MAX_NAME)};
}

/* Moves past the next conversion that takes an argument, and returns the word before it, which may be empty.
 */
static struct span next_argument_word(const char **format)
{
    struct conversion conversion = next_conversion(format);
    while (conversion.letter == '%')
        conversion = next_conversion(format);
    return conversion.letter ? word_before(conversion.before) : span_of("");
}

/* A printf with no arguments is named after the start of its first line. */
static struct brief bare_name(const char *format)
{
    const char *start = format + strspn(format, " \t\n");
    const char *end = start;
    while (*end && *end != '\n' && end - start < MAX_NAME)
        utf8_next(&end);
    return end > start ? brief("%.*s", (int)(end - start), start) : brief("message");
}

struct brief *name_printf_tags(struct task *task, const char *format, uint32_t arguments)
{
    struct brief *names = allocate(task, MAX(arguments, 1), sizeof *names);
    if (!names)
        return NULL;
    if (arguments == 0)
        names[0] = bare_name(format);

    /* An argument with no word of its own takes the last word, and a name that is taken gets a number. */
    struct map taken = {0};
    struct brief stem = {"arg"};
    for (uint32_t i = 0; i < arguments; i++) {
        struct span word = next_argument_word(&format);
        if (word.length > 0)
            stem = brief("%.*s", (int)word.length, word.start);

        /* The map gives each name the last number that was tried after it. */
        uint32_t suffix = map_get(&taken, string_key(stem.text));
        names[i] = stem;
        while (map_get(&taken, string_key(names[i].text)) != MAP_ABSENT)
            names[i] = brief("%s_%u", stem.text, ++suffix);
        map_put(task, &taken, string_key(names[i].text), 0);
        if (suffix != MAP_ABSENT)
            map_put(task, &taken, string_key(stem.text), suffix);
    }
    map_free(&taken);
    return names;
}
