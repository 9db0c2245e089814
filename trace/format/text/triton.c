/* Reads lines such as these, which give a group, perhaps an index into its tile, a label, and perhaps a
 * value:
 *
 *   pid (0, 1, 0) idx ( 3,  17) x: 1.000000
 *   pid (0, 1, 0) reached the end */
#include "trace/format/text/triton.h"

#define GROUP_OPENER "pid ("
#define INDEX_OPENER "idx ("

/* Takes "3, 17)". */
static bool take_index(const char **cursor, struct tensor_index *index)
{
    uint32_t n;
    while (index->rank < MAX_AXES && take_u32(cursor, &n) && n < INT32_MAX) {
        index->at[index->rank++] = (int32_t)n;
        take_text(cursor, ",");
    }
    return take_text(cursor, ")");
}

struct span trim_label(const char *start, const char *end)
{
    while (start < end && (*start == ' ' || *start == ':'))
        start++;
    while (end > start && (end[-1] == ' ' || end[-1] == ':'))
        end--;
    return start < end ? (struct span){start, (size_t)(end - start)} : span_of("value");
}

/* Reads on from the index. A label may hold anything, so the value is found from the end of the line. */
static enum line_result read_element(struct log *log, struct origin *origin, const char *at)
{
    struct tensor_index index = {0};
    if (!take_index(&at, &index))
        return LINE_BROKEN;
    const char *last_space = strrchr(at, ' ');
    if (!last_space)
        return LINE_BROKEN;
    const char *rest = last_space + 1;
    struct number number;
    if (!take_number(&rest, &number) || *rest)
        return LINE_BROKEN;

    place_in_tile(origin, &index);
    uint32_t tag = log_tag(log, trim_label(at, last_space));
    if (log_number_is_whole(log, tag, &number, rest) && log_begin_record(log, origin))
        log_add(log, &(struct log_entry){
                         .tag = tag, .kind = KIND_VALUE, .value = number_value(&number), .index = &index});
    return LINE_TAKEN;
}

enum line_result read_triton_line(struct log *log, const char *line)
{
    /* Most lines have no prefix, and then no search is needed. */
    const char *at = starts_with(line, GROUP_OPENER) ? line : strstr(line, GROUP_OPENER);
    if (!at)
        return LINE_FOREIGN;
    at += strlen(GROUP_OPENER);
    struct origin origin = {.known = KNOWS_GROUP};
    if (!take_triple(&at, origin.outer, ")"))
        return LINE_FOREIGN;

    if (take_text(&at, INDEX_OPENER))
        return read_element(log, &origin, at);
    bool is_cut_before_index = log->unended && starts_with(INDEX_OPENER, skip_blanks(at));
    if (is_cut_before_index)
        return LINE_BROKEN;

    uint32_t tag = log_tag(log, trim_label(at, at + strlen(at)));
    if (log_begin_record(log, &origin))
        log_add(log, &(struct log_entry){.tag = tag, .kind = KIND_VALUE});
    return LINE_TAKEN;
}
