/* Goes through a line word by word. A few well-known names say which thread printed it. Any other name that
 * "=" and a number follow is a value:
 *
 *   block 2, thread (3,0,0): partial sum = 1.5, acc[4]=nan v=(1, 2)
 *
 * `name: value` is common in prose too, so it counts only in a line that has a thread or a `name=value`. */
#include "trace/format/text/named_values.h"

#include "trace/model/message.h"

#include <strings.h>

/* ---- The names of threads ---- */

enum id_role {
    ID_THREAD, /* in the grid, unless the line has a group too */
    ID_GLOBAL,
    ID_GROUP,
    ID_LOCAL,
    ID_ROLES
};

/* They match in any case, and with ".x", ".y" or ".z" after them. */
static const struct {
    const char *name;
    enum id_role role;
    unsigned axis;
} id_names[] = {
    {"tid", ID_THREAD, 0},      {"thread", ID_THREAD, 0},   {"thread_id", ID_THREAD, 0},
    {"threadId", ID_THREAD, 0}, {"gid", ID_GLOBAL, 0},      {"global_id", ID_GLOBAL, 0},
    {"block", ID_GROUP, 0},     {"bid", ID_GROUP, 0},       {"block_id", ID_GROUP, 0},
    {"blockId", ID_GROUP, 0},   {"blockIdx", ID_GROUP, 0},  {"group", ID_GROUP, 0},
    {"group_id", ID_GROUP, 0},  {"bx", ID_GROUP, 0},        {"by", ID_GROUP, 1},
    {"bz", ID_GROUP, 2},        {"threadIdx", ID_LOCAL, 0}, {"lid", ID_LOCAL, 0},
    {"local_id", ID_LOCAL, 0},  {"tx", ID_LOCAL, 0},        {"ty", ID_LOCAL, 1},
    {"tz", ID_LOCAL, 2},
};

/* What a line says of its thread. */
struct ids {
    uint32_t at[ID_ROLES][3];
    unsigned axes[ID_ROLES];  /* a bit for each that was given */
    uint32_t names[ID_ROLES]; /* a bit for each of `id_names` that gave one */
};

/* The row of `id_names`, or -1. */
static int find_id_name(struct span name, unsigned *axis)
{
    const char *last = name.start + name.length - 1;
    bool has_axis = name.length > 2 && last[-1] == '.' && strchr("xyz", *last);
    size_t length = has_axis ? name.length - 2 : name.length;
    for (size_t i = 0; i < COUNT_OF(id_names); i++) {
        const char *known = id_names[i].name;
        if (fold_case(*known) == fold_case(*name.start) && strlen(known) == length &&
            strncasecmp(known, name.start, length) == 0) {
            *axis = has_axis ? (unsigned)(*last - 'x') : id_names[i].axis;
            return (int)i;
        }
    }
    return -1;
}

/* Takes "3", or "(3, 0, 0)" with one to three numbers. Returns how many there were. */
static unsigned take_coordinates(const char **cursor, uint32_t numbers[3])
{
    const char *at = skip_blanks(*cursor);
    unsigned count = 0;
    bool is_tuple = opens_list(*at);
    if (is_tuple)
        at++;
    do {
        if (count == 3 || !take_u32(&at, &numbers[count++]))
            return 0;
    } while (is_tuple && take_text(&at, ","));

    if (is_tuple && !take_text(&at, ")") && !take_text(&at, "]"))
        return 0;
    if (!is_tuple && (is_word_byte(*at) || number_goes_on(at)))
        return 0;
    *cursor = at;
    return count;
}

/* Takes what follows a name, if the name is that of a coordinate and this is its value. */
static bool take_id(const char **cursor, struct span name, struct ids *ids)
{
    unsigned axis;
    int row = find_id_name(name, &axis);
    if (row < 0)
        return false;
    const char *at = *cursor;
    bool has_sign = take_text(&at, "=") || take_text(&at, ":");
    bool is_also_a_word = name.length == 2; /* as in "scaled by 2" */
    uint32_t numbers[3];
    unsigned count = take_coordinates(&at, numbers);
    enum id_role role = id_names[row].role;
    if (count == 0 || axis + count > 3 || (is_also_a_word && !has_sign) || ids->axes[role] >> axis & 1)
        return false;

    for (unsigned i = 0; i < count; i++) {
        ids->at[role][axis + i] = numbers[i];
        ids->axes[role] |= 1u << (axis + i);
    }
    ids->names[role] |= 1u << row;
    *cursor = at;
    return true;
}

/* Uses the best coordinates that the line has, and notes which those were. */
static struct origin origin_of(struct log *log, const struct ids *ids)
{
    enum id_role thread = ids->axes[ID_LOCAL] && !ids->axes[ID_THREAD] ? ID_LOCAL : ID_THREAD;
    struct origin origin = {.known = KNOWS_NOTHING};
    if (ids->axes[ID_GROUP] && !ids->axes[ID_GLOBAL]) {
        enum id_role local = ids->axes[ID_LOCAL] ? ID_LOCAL : ID_THREAD;
        origin.known = ids->axes[local] ? KNOWS_GROUP_AND_LOCAL : KNOWS_GROUP;
        memcpy(origin.outer, ids->at[ID_GROUP], sizeof origin.outer);
        memcpy(origin.inner, ids->at[local], sizeof origin.inner);
        log->id_names_used |= ids->names[ID_GROUP] | ids->names[local];
        return origin;
    }

    if (ids->axes[ID_GLOBAL])
        thread = ID_GLOBAL;
    if (ids->axes[thread]) {
        origin.known = ids->axes[thread] == 1 ? KNOWS_ALL : KNOWS_GLOBAL;
        memcpy(origin.outer, ids->at[thread], sizeof origin.outer);
        log->id_names_used |= ids->names[thread];
    }
    return origin;
}

void describe_named_values(const struct log *log, struct text *out)
{
    text_add(out, "lines were read as name=value");
    if (!log->id_names_used)
        text_add(out, ", with no thread ids");
    const char *joint = ", with the thread from ";
    FOR_EACH_BIT (row, log->id_names_used) {
        text_format(out, "%s%s", joint, id_names[row].name);
        joint = " and ";
    }
}

/* ---- Values ---- */

/* Takes a name such as "sum", "p.x" or "acc[3][k]". */
static struct span take_name(const char **cursor, bool with_subscripts)
{
    enum { MAX_SUBSCRIPT = 32 };
    const char *at = *cursor;
    for (;;) {
        while (is_word_byte(*at) || (*at == '.' && is_letter(at[1])))
            at++;
        const char *closer =
            with_subscripts && *at == '[' ? memchr(at, ']', strnlen(at, MAX_SUBSCRIPT)) : NULL;
        if (!closer)
            break;
        at = closer + 1;
    }
    struct span name = {*cursor, (size_t)(at - *cursor)};
    *cursor = at;
    return name;
}

enum value_result { VALUE_NONE, VALUE_MALFORMED, VALUE_TAKEN };

/* Takes what follows a name, if that is "=" or ": " and then a number or a list. */
static enum value_result take_value(struct log *log, struct named_reader *reader, const char **cursor,
                                    struct named_value *value)
{
    const char *at = *cursor;
    value->after_colon = take_text(&at, ": ");
    if (!value->after_colon && !take_text(&at, "="))
        return VALUE_NONE;
    at = skip_blanks(at);
    if (starts_with(at, "tensor(") || starts_with(at, "array("))
        at = strchr(at, '(') + 1;

    const char *start = at;
    bool is_taken;
    if (opens_list(*at)) {
        value->list = at;
        is_taken = scan_list(log->task, &reader->list, &at);
        start += strspn(start, "[({ ");
    } else {
        is_taken = take_whole_number(&at, &value->number) && !(*at && strchr("-/:", *at) && is_digit(at[1]));
    }
    *cursor = at;
    value->rest = at;
    if (is_taken)
        return VALUE_TAKEN;
    return starts_like_number(start) ? VALUE_MALFORMED : VALUE_NONE;
}

struct scanned_line {
    struct ids ids;
    bool has_assignment; /* of a single number, with "=" */
    bool has_malformed;  /* some value starts like a number, and does not go on as one */
    bool has_unread_non_finite;
};

static bool is_non_finite_word(struct span word)
{
    struct number number;
    const char *end = word.start;
    return !is_digit(*end) && take_number(&end, &number) && end >= word.start + word.length;
}

/* Reads the word at the cursor, and its value if it has one. */
static void scan_word(struct log *log, struct named_reader *reader, const char **cursor,
                      struct scanned_line *scanned)
{
    const char *start = *cursor;
    struct span word = take_name(cursor, false);
    if (is_digit(*start) || take_id(cursor, word, &scanned->ids))
        return;

    const char *at = start;
    struct named_value value = {.name = take_name(&at, true)};
    enum value_result result = take_value(log, reader, &at, &value);
    if (result == VALUE_TAKEN) {
        scanned->has_assignment |= !value.after_colon && !value.list;
        (void)LIST_PUSH(log->task, &reader->values, value);
    } else if (result == VALUE_MALFORMED) {
        scanned->has_malformed = true;
    } else {
        scanned->has_unread_non_finite |= is_non_finite_word(word);
    }
    *cursor = at;
}

bool mentions_non_finite(const char *line)
{
    for (const char *at = line; *at;) {
        if (!is_word_byte(*at))
            at++;
        else if (is_non_finite_word(take_name(&at, false)))
            return true;
    }
    return strstr(line, "1.#") != NULL;
}

/* ---- The record ---- */

/* Makes the single numbers the arguments of one printf, so that a filter's @name finds any from another.
 * Returns the first one's tag. */
static uint32_t tag_numbers(struct log *log, struct named_reader *reader)
{
    uint32_t count = 0;
    text_clear(&reader->format);
    for (size_t i = 0; i < reader->values.count; i++) {
        const struct named_value *value = &reader->values.items[i];
        if (value->list)
            continue;
        text_add(&reader->format, count++ > 0 ? " " : "");
        append_as_format(&reader->format, value->name);
        text_add(&reader->format, "=%s");
    }
    if (reader->format.failed)
        task_out_of_memory(log->task);
    if (count == 0 || reader->format.failed)
        return 0;

    bool is_new;
    struct message message = {.format = reader->format.bytes, .count = count};
    uint32_t first = log_reserve_tags(log, 2 * string_key(message.format), count, &is_new);
    for (size_t i = 0; is_new && i < reader->values.count; i++) {
        if (reader->values.items[i].list)
            continue;
        log_name_tag(log, first + message.index, reader->values.items[i].name, &message);
        message.index++;
    }
    return first;
}

static void add_record(struct log *log, struct named_reader *reader, const struct ids *ids)
{
    uint32_t tag = tag_numbers(log, reader);
    const struct named_value *last = LIST_LAST(&reader->values);
    size_t numbers = 0;
    for (size_t i = 0; i < reader->values.count; i++)
        numbers += !reader->values.items[i].list;
    if (!last->list && !log_number_is_whole(log, tag + (uint32_t)numbers - 1, &last->number, last->rest))
        return;
    struct origin origin = origin_of(log, ids);
    if (!log_begin_record(log, &origin))
        return;

    /* The arguments of a printf must lie side by side, so the lists come after them all. */
    for (const struct named_value *value = reader->values.items; value <= last; value++)
        if (!value->list)
            log_add(log, &(struct log_entry){
                             .tag = tag++, .kind = KIND_VALUE, .value = number_value(&value->number)});
    for (const struct named_value *value = reader->values.items; value <= last; value++) {
        const char *at = value->list;
        if (at && scan_list(log->task, &reader->list, &at))
            log_add_list(log, &reader->list,
                         (struct log_entry){.tag = log_tag(log, value->name), .kind = KIND_VALUE});
    }
}

enum line_result read_named_values(struct log *log, struct named_reader *reader, const char *line)
{
    struct scanned_line scanned = {0};
    reader->values.count = 0;
    for (const char *at = line; *at && task_running(log->task);) {
        if (is_word_byte(*at))
            scan_word(log, reader, &at, &scanned);
        else
            at++;
    }

    bool has_thread = !all_zero((const uint8_t *)scanned.ids.axes, sizeof scanned.ids.axes);
    if (reader->values.count == 0 || (!has_thread && !scanned.has_assignment))
        return LINE_FOREIGN;
    add_record(log, reader, &scanned.ids);
    if (scanned.has_malformed || scanned.has_unread_non_finite)
        return LINE_PARTLY_TAKEN;
    return LINE_TAKEN;
}

void named_reader_free(struct named_reader *reader)
{
    free(reader->values.items);
    free(reader->list.elements.items);
    text_free(&reader->format);
}
