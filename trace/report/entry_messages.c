/* A printf logs an entry for each argument. This prints its message at the first of them that it is given. */
#include "trace/report/entry_messages.h"

#include "trace/model/message.h"

bool trace_has_printfs(const struct trace *trace)
{
    for (size_t i = 0; i < trace->symbols.count; i++) {
        const struct symbols *symbols = trace->symbols.items[i];
        for (size_t j = 0; j < symbols->messages.count; j++)
            if (symbols->messages.items[j].operands == TYPE_NONE)
                return true;
    }
    return false;
}

/* The arguments of a call are in consecutive rows, less those that were not logged. */
static bool continues_call(const struct entry_messages *last, const struct walk *walk,
                           const struct message *message)
{
    if (walk->thread_serial != last->thread_serial || walk->entry.tag - message->index != last->first_tag)
        return false;
    return message->index > last->index && walk->row - last->row <= message->index - last->index;
}

/* The author's line ends and tabs are kept, and a message that lacks a line end gets one. */
static void add_lines(struct text *out, const char *text)
{
    do {
        text = text_add_safely_until(out, text, "\n\t");
        text_append(out, *text == '\t' ? "\t" : "\n", 1);
        if (*text == '\t' && !text[1])
            text_add(out, "\n");
    } while (*text && *++text);
}

void entry_messages_add(struct entry_messages *messages, const struct walk *walk, struct text *out)
{
    const struct entry *entry = &walk->entry;
    const struct message *message = symbols_message(entry->dispatch->symbols, entry->tag);
    if (!message || message->operands != TYPE_NONE || kind_is_finding(entry->kind))
        return;

    bool is_printed = continues_call(messages, walk, message);
    messages->thread_serial = walk->thread_serial;
    messages->row = walk->row;
    messages->first_tag = entry->tag - message->index;
    messages->index = message->index;
    if (is_printed)
        return;

    text_clear(&messages->message);
    entry_message(entry, &messages->message);
    add_lines(out, text_string(&messages->message));
    out->failed = out->failed || messages->message.failed;
}
