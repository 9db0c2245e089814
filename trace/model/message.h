/* The text that goes with an entry: its printf, or the operation that made a NaN. */
#pragma once

#include "trace/model/entry.h"

/* One %-item of a format, in the dialect of debugPrintfEXT: %d, %lu, %8.3f, %v4f. */
struct conversion {
    struct span before; /* the plain text that leads up to it */
    char flags[6];
    int width, precision; /* -1 if not given */
    char letter;          /* 0 at the end of the format */
};

/* Moves past the next conversion. "%%" counts as one, with the letter %. */
struct conversion next_conversion(const char **format);

/* A name for each argument, or one for a bare message: "loss=%f v=(%f, %f)" gives loss, v and v_1. The caller
 * frees them. */
struct brief *name_printf_tags(struct task *task, const char *format, uint32_t arguments);

/* Another argument of the same printf. False if the entry is of none, or that one was not kept. */
bool entry_argument(const struct entry *entry, uint32_t index, struct entry *argument);
/* Appends the entry's message. False if it has none. */
bool entry_message(const struct entry *entry, struct text *out);

/* Whether an automatic watch logged it. */
static inline bool entry_is_origin(const struct entry *entry)
{
    const struct message *message = symbols_message(entry->dispatch->symbols, entry->tag);
    return message && message->operands != TYPE_NONE;
}

/* Of a NaN that was loaded, and not computed. */
static inline bool entry_is_arrival(const struct entry *entry)
{
    return entry_is_origin(entry) &&
           starts_with(symbols_message(entry->dispatch->symbols, entry->tag)->format, "arrives");
}
