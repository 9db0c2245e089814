/* Builds up a log from its parsers' records: interns tags, files and sites, and packs entries into slots. */
#include "trace/format/text/log.h"

#include "trace/base/wording.h"
#include "trace/model/message.h"

#include <math.h>

/* The `decimals` of a tag that has had no value yet. It is below NO_DECIMALS. */
enum { DECIMALS_UNSEEN = -2 };

void log_free(struct log *log)
{
    for (size_t i = 0; i < log->drafts.count; i++) {
        free(log->drafts.items[i].kernel);
        free(log->drafts.items[i].slots.items);
        free(log->drafts.items[i].records.items);
    }
    free(log->drafts.items);
    text_free(&log->note);
    free(log->sites.items);
    free(log->tags.items);
    map_free(&log->draft_by_key);
    map_free(&log->tag_by_key);
    map_free(&log->site_by_key);
    map_free(&log->file_by_name);
}

bool log_fail(struct log *log, const char *format, ...)
{
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return task_fail(log->task, GPUTRACE_E_CORRUPT, "line %" PRIu64 ": %s", log->line, cause);
}

bool log_needs_one_reader(struct log *log)
{
    if (log->is_divided)
        task_fail(log->task, GPUTRACE_E_INVALID, "the log cannot be read in chunks");
    return !log->is_divided;
}

/* ---- Names ---- */

uint32_t log_reserve_tags(struct log *log, uint64_t key, uint32_t count, bool *is_new)
{
    *is_new = false;
    uint32_t first = map_get(&log->tag_by_key, key);
    if (first != MAP_ABSENT)
        return first;

    first = GPUTRACE_FIRST_STRING_TAG + (uint32_t)log->tags.count;
    if (count >= GPUTRACE_TAG_MASK - first)
        log_fail(log, "more than 8 million different tags or messages: read the values with %s",
                 phrase(PHRASE_PATTERN));
    struct log_tag tag = {.key = key, .count = count, .decimals = DECIMALS_UNSEEN};
    for (uint32_t i = 0; i < count && task_running(log->task); i++)
        (void)LIST_PUSH(log->task, &log->tags, tag);
    if (task_running(log->task))
        *is_new = map_put(log->task, &log->tag_by_key, key, first);
    return first;
}

void log_name_tag(struct log *log, uint32_t tag, struct span name, const struct message *message)
{
    char *copy = copy_span(log->task, name);
    if (copy && symbols_name_tag(log->task, log->symbols, tag, copy) && message)
        symbols_add_message(log->task, log->symbols, tag, message);
    free(copy);
}

uint32_t log_tag(struct log *log, struct span name)
{
    bool is_new;
    uint32_t tag = log_reserve_tags(log, bytes_key(name.start, name.length), 1, &is_new);
    if (is_new)
        log_name_tag(log, tag, name, NULL);
    return tag;
}

/* A message that is too long for the entry's own slots gets a tag number to itself, and becomes its format.
 */
uint32_t log_tag_with_message(struct log *log, struct span name, struct span message)
{
    if (message.length <= MAX_INLINE_MESSAGE)
        message.length = 0;
    uint64_t key = bytes_key(name.start, name.length) + 3 * bytes_key(message.start, message.length);
    bool is_new;
    uint32_t tag = log_reserve_tags(log, key, 1, &is_new);
    if (!is_new)
        return tag;

    struct text format = {0};
    append_as_format(&format, message);
    if (format.failed)
        task_out_of_memory(log->task);
    log_name_tag(log, tag, name, &(struct message){.format = (char *)text_string(&format), .count = 1});
    text_free(&format);
    return tag;
}

uint32_t log_printf_tags(struct log *log, const char *format, uint32_t arguments)
{
    struct message message = {.format = (char *)format, .count = MAX(arguments, 1)};
    uint64_t key = ~string_key(format); /* not that of a plain tag with the same text */
    bool is_new;
    uint32_t first = log_reserve_tags(log, key, message.count, &is_new);
    if (!is_new)
        return first;

    struct brief *names = name_printf_tags(log->task, format, arguments);
    for (; names && message.index < message.count; message.index++)
        log_name_tag(log, first + message.index, span_of(names[message.index].text), &message);
    free(names);
    return first;
}

uint32_t log_file(struct log *log, struct span name)
{
    if (name.length == 0)
        return 0;
    uint64_t key = bytes_key(name.start, name.length);
    uint32_t number = map_get(&log->file_by_name, key);
    if (number != MAP_ABSENT)
        return number;

    number = 0;
    struct source_file file = {.name = copy_span(log->task, name)};
    if (file.name && symbols_add_file(log->task, log->symbols, &file))
        number = (uint32_t)log->symbols->files.count;
    map_put(log->task, &log->file_by_name, key, number);
    free(file.name);
    return number;
}

uint32_t log_site_of_call(struct log *log, struct span file, uint32_t line, uint64_t call)
{
    if (line == 0)
        return 0;
    uint64_t key = bytes_key(file.start, file.length) + line + 2 * call;
    uint32_t number = map_get(&log->site_by_key, key);
    if (number != MAP_ABSENT)
        return number;
    if (log->sites.count == GPUTRACE_LOCATION_MASK)
        return 0;

    struct log_site site = {.file = log_file(log, file), .line = line, .call = call};
    if (!LIST_PUSH(log->task, &log->sites, site))
        return 0;
    number = (uint32_t)log->sites.count;
    map_put(log->task, &log->site_by_key, key, number);
    return number;
}

/* ---- Records ---- */

struct draft *log_draft(struct log *log, uint64_t launch, enum knowledge known)
{
    enum { KNOWLEDGE_BITS = 3 };
    static_assert(KNOWLEDGE_COUNT <= 1 << KNOWLEDGE_BITS, "a draft's key has no room for what is known");
    uint64_t key = launch << KNOWLEDGE_BITS | known;
    uint32_t index = map_get(&log->draft_by_key, key);
    if (index != MAP_ABSENT)
        return &log->drafts.items[index];

    if (!map_put(log->task, &log->draft_by_key, key, (uint32_t)log->drafts.count))
        return NULL;
    if (!LIST_PUSH(log->task, &log->drafts, (struct draft){.launch = launch, .known = known}))
        return NULL;
    return LIST_LAST(&log->drafts);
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

    struct draft_record record = {.first_slot = (uint32_t)log->draft->slots.count, .iter = origin->iter};
    memcpy(record.outer, origin->outer, sizeof record.outer);
    memcpy(record.inner, origin->inner, sizeof record.inner);
    return LIST_PUSH(log->task, &log->draft->records, record);
}

bool log_begin_printed_tensor(struct log *log, uint32_t tag)
{
    if (!task_running(log->task))
        return false;
    uint32_t *prints = &log->tags.items[tag - GPUTRACE_FIRST_STRING_TAG].prints;
    return log_begin_record(log,
                            &(struct origin){.launch = COUNTED_LAUNCH + (*prints)++, .known = KNOWS_NOTHING});
}

/* Writes bytes into as many continuation slots as they need, and returns the slot after those. */
static struct slot *add_payload(struct slot *slot, uint32_t role, uint32_t tag, const void *bytes,
                                size_t size)
{
    const size_t room = PAYLOAD_WORDS * sizeof(uint32_t);
    for (size_t done = 0; done < size; done += room) {
        *slot = (struct slot){.label = make_label(tag, role, KIND_MORE)};
        memcpy(slot, (const char *)bytes + done, MIN(size - done, room));
        slot++;
    }
    return slot;
}

/* The other access has a site in place of a location, as the entry itself does. */
static struct slot *add_hazard(struct slot *slot, const struct log_hazard *hazard)
{
    uint32_t accesses = hazard->other_site | hazard->other_access << GPUTRACE_OTHER_ACCESS_SHIFT |
                        hazard->access << GPUTRACE_OWN_ACCESS_SHIFT |
                        GPUTRACE_CAUSE_REPORTED << GPUTRACE_CAUSE_SHIFT;
    const uint32_t operands[PAYLOAD_WORDS] = {0, accesses, hazard->size};
    return add_payload(slot, GPUTRACE_ROLE_OPERANDS, 0, operands, sizeof operands);
}

void log_add(struct log *log, const struct log_entry *entry)
{
    struct draft *draft = log->draft;
    if (!LIST_RESERVE(log->task, &draft->slots, draft->slots.count + MAX_RECORD_SLOTS))
        return;

    const struct value *value = &entry->value;
    uint32_t words[2 * COUNT_OF(value->bits)] = {0};
    size_t word_count = 0;
    for (unsigned i = 0; i < value->count; i++) {
        words[word_count++] = (uint32_t)value->bits[i];
        if (type_is_wide(value->type))
            words[word_count++] = (uint32_t)(value->bits[i] >> 32);
    }

    uint32_t extra_components = MAX(value->count, 1) - 1;
    struct slot *slot = draft->slots.items + draft->slots.count;
    *slot++ = (struct slot){
        .value = words[0],
        .site = entry->site << GPUTRACE_LOCATION_SHIFT | extra_components << GPUTRACE_COMPONENTS_SHIFT,
        .label = make_label(entry->tag, value->type, stored_kind(entry->kind)),
    };

    const struct tensor_index *index = entry->index;
    if (word_count > 1)
        slot = add_payload(slot, GPUTRACE_ROLE_VALUE, 0, words + 1, (word_count - 1) * sizeof *words);
    if (index)
        slot =
            add_payload(slot, GPUTRACE_ROLE_INDEX, index->rank, index->at, index->rank * sizeof *index->at);
    else if (entry->bytes)
        slot = add_payload(slot, GPUTRACE_ROLE_BYTES, 0, &entry->bytes, sizeof entry->bytes);
    if (entry->hazard)
        slot = add_hazard(slot, entry->hazard);
    if (entry->repeats)
        slot =
            add_payload(slot, GPUTRACE_ROLE_STEP, 0, (uint32_t[]){0, entry->repeats}, 2 * sizeof(uint32_t));
    if (entry->message.length <= MAX_INLINE_MESSAGE)
        slot = add_payload(slot, GPUTRACE_ROLE_TEXT, 0, entry->message.start, entry->message.length);
    draft->slots.count = (size_t)(slot - draft->slots.items);
}

/* ---- What is left out ---- */

void log_skip_lines(struct log *log, uint64_t first, uint64_t count)
{
    if (log->lines_skipped == 0)
        log->first_skipped = first;
    log->lines_skipped += count;
}

void log_unskip_line(struct log *log)
{
    if (log->lines_skipped > 0 && --log->lines_skipped == 0)
        log->first_skipped = 0;
}

void log_note_gap(struct log *log, const struct log_gap *gap)
{
    if (log->gap)
        return;
    log->gap = gap;
    log->gap_line = log->line;
}

void log_note_cut(struct log *log)
{
    log->cut_line = log->line;
}

/* Whether a number that only this follows could have gone on. */
static bool could_continue_number(const char *rest)
{
    return rest[0] == '\0' || (rest[1] == '\0' && (rest[0] == '.' || rest[0] == 'e'));
}

/* Only the tag's earlier values can show how many decimals this one should have. */
bool log_number_is_whole(struct log *log, uint32_t tag, const struct number *number, const char *rest)
{
    if (!task_running(log->task) || !isfinite(number->exact))
        return true;

    int *usual = &log->tags.items[tag - GPUTRACE_FIRST_STRING_TAG].decimals;
    if (log->unended && could_continue_number(rest)) {
        if (number->decimals < *usual) {
            log_note_cut(log);
            return false;
        }
        if (*usual <= 0)
            log->maybe_cut = true;
    }

    if (*usual == DECIMALS_UNSEEN)
        *usual = number->decimals;
    else if (*usual != number->decimals)
        *usual = NO_DECIMALS;
    return true;
}
