/* Triton's device_print:  pid (0, 1, 0) idx ( 3,  17) x: 1.000000 */
#include "trace/format/text/log.h"

static bool take_index(const char **cursor, struct tensor_index *index)
{
    uint32_t at;
    while (index->rank < MAX_AXES && take_u32(cursor, &at) && at < INT32_MAX) {
        index->at[index->rank++] = (int32_t)at;
        take_text(cursor, ",");
    }
    return take_text(cursor, ")");
}

static struct span trim_label(const char *start, const char *end)
{
    while (start < end && (*start == ' ' || *start == ':'))
        start++;
    while (end > start && (end[-1] == ' ' || end[-1] == ':'))
        end--;
    return start < end ? (struct span){start, (size_t)(end - start)} : span_of("value");
}

/* A label may hold anything, so the value is found from the end. */
static enum verdict read_value(struct log *log, struct origin *origin, const char *at)
{
    struct tensor_index index = {0};
    struct number number;
    const char *last_word = take_index(&at, &index) ? strrchr(at, ' ') : NULL;
    const char *rest = last_word ? last_word + 1 : NULL;
    if (!rest || !take_number(&rest, &number) || *rest)
        return LINE_BROKEN;
    uint32_t tag = log_tag(log, trim_label(at, last_word));
    for (unsigned axis = 0; axis < MIN(index.rank, 3); axis++)
        origin->inner[axis] = (uint32_t)index.at[axis];
    if (log_number_is_whole(log, tag, &number, rest) && log_begin_record(log, origin))
        log_add(log, &(struct log_entry){tag, 0, KIND_VALUE, number_value(&number), .index = &index});
    return LINE_TAKEN;
}

enum verdict read_triton_line(struct log *log, char *line)
{
    const char *at = starts_with(line, "pid (") ? line : strstr(line, "pid (");
    struct origin origin = {.known = KNOWS_GROUP};
    if (!at || !take_text(&at, "pid (") || !take_triple(&at, origin.outer, ")"))
        return LINE_FOREIGN;
    if (take_text(&at, "idx ("))
        return read_value(log, &origin, at);
    if (log->unended && starts_with("idx (", skip_blanks(at)))
        return LINE_BROKEN;
    uint32_t tag = log_tag(log, trim_label(at, at + strlen(at)));
    if (log_begin_record(log, &origin))
        log_add(log, &(struct log_entry){.tag = tag, .kind = KIND_VALUE});
    return LINE_TAKEN;
}
