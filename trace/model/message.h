/* The message that goes with an entry: the text of its printf, or the operation that made a NaN. A kernel
 * logs only the values; the format is in the symbols, and the two are put together here. */
#pragma once

#include "trace/model/entry.h"

/* One conversion of a format, in the dialect of debugPrintfEXT: %d, %lu, %8.3f, %v4f. */
struct conversion {
    struct span before;   /* the plain text that leads up to it */
    char flags[6];        /* such as "-" or "0" */
    int width, precision; /* -1 if not given */
    unsigned components;  /* 4 for %v4f; 1 for a scalar */
    bool is_long;
    char letter; /* 0 at the end of the format. It is x for %ul, as the validation layer has it */
};

/* Parses the next conversion and moves past it. "%%" counts as one, with the letter %. */
struct conversion next_conversion(const char **format);

/* How many values a format takes. */
uint32_t count_conversions(const char *format);

/* Appends text to a format, so that it prints as it is. */
void append_as_format(struct text *format, struct span text);

/* Appends a format with its conversions filled in. One that has no value gets a "?". */
void format_values(const char *format, const struct value *values, size_t count, struct text *out);

/* Makes up a tag name for each argument of a printf, from the words of its format: "loss=%f v=(%f, %f)" gives
 * loss, v and v_1. A format with no arguments gets one name. The caller frees the array. */
struct brief *name_printf_tags(struct task *task, const char *format, uint32_t arguments);

/* Finds another argument of the printf call that logged `entry`. Returns false if no printf logged it, or if
 * that argument was not kept. */
bool entry_argument(const struct entry *entry, uint32_t index, struct entry *argument);

/* Appends the entry's message. Returns false if it has none. */
bool entry_message(const struct entry *entry, struct text *out);

/* Whether an automatic watch logged the entry, at the operation where the trouble began. */
static inline bool entry_is_origin(const struct entry *entry)
{
    const struct message *message = symbols_message(entry->dispatch->symbols, entry->tag);
    return message && message->operands != TYPE_NONE;
}

/* Whether it is such an origin, and the value was loaded from memory, not computed. */
static inline bool entry_is_arrival(const struct entry *entry)
{
    if (!entry_is_origin(entry))
        return false;
    return starts_with(symbols_message(entry->dispatch->symbols, entry->tag)->format, "arrives");
}

/* The format of such an origin that is a cast from an integer, and not known to be of a load. */
#define UNPACKED_FORMAT "arrives in the bits of an integer"

static inline bool entry_is_unpacked(const struct entry *entry)
{
    return entry_is_origin(entry) &&
           strcmp(symbols_message(entry->dispatch->symbols, entry->tag)->format, UNPACKED_FORMAT) == 0;
}
