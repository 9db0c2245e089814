#include "trace/base/wording.h"
#include "trace/format/text/log.h"
#include "trace/model/message.h"

#include <math.h>

enum { DECIMALS_UNSEEN = -2 };

bool log_fail(struct log *log, const char *format, ...)
{
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return task_fail(log->task, GPUTRACE_E_CORRUPT, "line %" PRIu64 ": %s", log->line, cause);
}

/* ---- Names ---- */

uint32_t log_reserve_tags(struct log *log, uint64_t key, uint32_t count, bool *is_new)
{
    uint32_t first = map_get(&log->tag_by_key, key);
    *is_new = false;
    if (first != MAP_ABSENT)
        return first;
    first = GPUTRACE_FIRST_STRING_TAG + (uint32_t)log->tags.count;
    if (count >= GPUTRACE_TAG_MASK - first)
        log_fail(log, "more than 8 million different tags or messages: read the values with %s",
                 phrase(PHRASE_PATTERN));
    for (uint32_t i = 0; i < count && task_running(log->task); i++)
        (void)LIST_PUSH(log->task, &log->tags, (struct log_tag){key, count, DECIMALS_UNSEEN});
    *is_new = task_running(log->task) && map_put(log->task, &log->tag_by_key, key, first);
    return first;
}

uint32_t log_tag(struct log *log, struct span name)
{
    bool is_new;
    uint32_t tag = log_reserve_tags(log, bytes_key(name.start, name.length), 1, &is_new);
    char *copy = is_new ? copy_span(log->task, name) : NULL;
    if (copy)
        symbols_name_tag(log->task, log->symbols, tag, copy);
    free(copy);
    return tag;
}

uint32_t log_printf_tags(struct log *log, const char *format, uint32_t arguments)
{
    bool is_new;
    struct message message = {.format = (char *)format, .count = MAX(arguments, 1)};
    uint32_t first = log_reserve_tags(log, ~string_key(format), message.count, &is_new);
    struct brief *names = is_new ? name_printf_tags(log->task, format, arguments) : NULL;
    for (; names && message.index < message.count; message.index++)
        if (symbols_name_tag(log->task, log->symbols, first + message.index, names[message.index].text))
            symbols_add_message(log->task, log->symbols, first + message.index, &message);
    free(names);
    return first;
}

/* Numbered from 1; 0 is no file. */
static uint32_t file_number(struct log *log, struct span name)
{
    uint64_t key = bytes_key(name.start, name.length);
    uint32_t number = name.length ? map_get(&log->file_by_name, key) : 0;
    if (number != MAP_ABSENT)
        return number;
    struct source_file file = {.name = copy_span(log->task, name)};
    number = file.name && symbols_add_file(log->task, log->symbols, &file)
                 ? (uint32_t)log->symbols->files.count
                 : 0;
    map_put(log->task, &log->file_by_name, key, number);
    free(file.name);
    return number;
}

uint32_t log_site(struct log *log, struct span file, uint32_t line)
{
    if (!line)
        return 0;
    uint64_t key = bytes_key(file.start, file.length) + line;
    uint32_t site = map_get(&log->site_by_key, key);
    if (site != MAP_ABSENT)
        return site;
    if (log->sites.count == GPUTRACE_LOCATION_MASK ||
        !LIST_PUSH(log->task, &log->sites, (struct log_site){file_number(log, file), line, 0}))
        return 0;
    map_put(log->task, &log->site_by_key, key, (uint32_t)log->sites.count);
    return (uint32_t)log->sites.count;
}

/* ---- Records ---- */

struct draft *log_draft(struct log *log, uint64_t launch, enum knowledge known)
{
    uint64_t key = launch << 3 | known;
    uint32_t at = map_get(&log->draft_by_key, key);
    if (at != MAP_ABSENT)
        return &log->drafts.items[at];
    bool ok = map_put(log->task, &log->draft_by_key, key, (uint32_t)log->drafts.count) &&
              LIST_PUSH(log->task, &log->drafts, (struct draft){.launch = launch, .known = known});
    return ok ? LIST_LAST(&log->drafts) : NULL;
}

bool log_begin_record(struct log *log, const struct origin *origin)
{
    if (!task_running(log->task))
        return false;
    if (!log->draft || log->draft->launch != origin->launch || log->draft->known != origin->known)
        log->draft = log_draft(log, origin->launch, origin->known);
    if (!log->draft)
        return false;
    if (log->draft->slots.count > INT32_MAX)
        return log_fail(log, "a dispatch has more than 2^31 entries: split the log");
    struct mark mark = {.first_slot = (uint32_t)log->draft->slots.count, .iter = origin->iter};
    memcpy(mark.outer, origin->outer, sizeof mark.outer);
    memcpy(mark.inner, origin->inner, sizeof mark.inner);
    return LIST_PUSH(log->task, &log->draft->marks, mark);
}

static struct slot *add_payload(struct slot *slot, uint32_t role, uint32_t tag, const void *bytes,
                                size_t size)
{
    for (size_t at = 0; at < size; at += 12, slot++) {
        *slot = (struct slot){.label = make_label(tag, role, KIND_MORE)};
        memcpy(slot, (const char *)bytes + at, MIN(size - at, 12));
    }
    return slot;
}

void log_add(struct log *log, const struct log_entry *entry)
{
    struct draft *draft = log->draft;
    if (!LIST_RESERVE(log->task, &draft->slots, draft->slots.count + MAX_RECORD_SLOTS))
        return;
    const struct value *value = &entry->value;
    uint32_t words[8] = {0};
    size_t count = 0;
    for (unsigned i = 0; i < value->count; i++) {
        words[count++] = (uint32_t)value->bits[i];
        if (value->type >= TYPE_I64)
            words[count++] = (uint32_t)(value->bits[i] >> 32);
    }
    struct slot *slot = draft->slots.items + draft->slots.count;
    *slot++ = (struct slot){0, words[0],
                            entry->site << GPUTRACE_LOCATION_SHIFT | (MAX(value->count, 1) - 1)
                                                                         << GPUTRACE_COMPONENTS_SHIFT,
                            make_label(entry->tag, value->type, entry->kind)};
    if (count > 1)
        slot = add_payload(slot, GPUTRACE_ROLE_VALUE, 0, words + 1, (count - 1) * sizeof *words);
    if (entry->index)
        slot = add_payload(slot, GPUTRACE_ROLE_INDEX, entry->index->rank, entry->index->at,
                           entry->index->rank * sizeof(int32_t));
    else if (entry->bytes)
        slot = add_payload(slot, GPUTRACE_ROLE_BYTES, 0, &entry->bytes, sizeof entry->bytes);
    if (entry->message.length <= MAX_INLINE_MESSAGE)
        slot = add_payload(slot, GPUTRACE_ROLE_TEXT, 0, entry->message.start, entry->message.length);
    draft->slots.count = (size_t)(slot - draft->slots.items);
}

/* ---- What was left out ---- */

void log_skip_line(struct log *log)
{
    if (log->lines_skipped++ == 0)
        log->first_skipped = log->line;
}

void log_note_cut(struct log *log)
{
    log->cut_line = log->line;
}

/* Only the tag's earlier values can show how long this one should be. */
bool log_number_is_whole(struct log *log, uint32_t tag, const struct number *number, const char *rest)
{
    if (!task_running(log->task) || !isfinite(number->exact))
        return true;
    int *usual = &log->tags.items[tag - GPUTRACE_FIRST_STRING_TAG].decimals;
    bool in_doubt = log->unended && (!*rest || (!rest[1] && strchr(".e", *rest)));
    if (in_doubt && number->decimals < *usual) {
        log_note_cut(log);
        return false;
    }
    log->maybe_cut |= in_doubt && *usual <= 0;
    *usual = *usual == DECIMALS_UNSEEN || *usual == number->decimals ? number->decimals : NO_DECIMALS;
    return true;
}

void log_free(struct log *log)
{
    for (size_t i = 0; i < log->drafts.count; i++) {
        free(log->drafts.items[i].kernel);
        free(log->drafts.items[i].slots.items);
        free(log->drafts.items[i].marks.items);
    }
    free(log->drafts.items);
    free(log->sites.items);
    free(log->tags.items);
    map_free(&log->draft_by_key);
    map_free(&log->tag_by_key);
    map_free(&log->site_by_key);
    map_free(&log->file_by_name);
}
