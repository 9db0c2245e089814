/* One entry of a dump, from cells that a spreadsheet may have rewritten. */
#include "trace/base/wording.h"
#include "trace/format/text/dump.h"

#include <math.h>
#include <strings.h>

const char *const column_names[COLUMN_OTHER] = {
    "dispatch", "thread", "x",       "y",     "z",     "tag",  "kind",
    "type",     "value",  "file",    "line",  "iter",  "bits", "index",
    "address",  "bytes",  "message", "group", "local", "axes", "last_thread",
};

/* `word` is in lower case. */
static bool is_word(struct span text, const char *word)
{
    size_t i = 0;
    while (i < text.length && word[i] && (text.start[i] | 32) == (word[i] | 32))
        i++;
    return i == text.length && !word[i];
}

enum column column_named(struct span name, enum column guess)
{
    for (unsigned i = 0, column = guess; i < COLUMN_OTHER; i++, column++)
        if (is_word(name, column_names[column %= COLUMN_OTHER]))
            return column;
    return COLUMN_OTHER;
}

static bool fail_cell(struct log *log, const struct row_reader *reader, enum column column,
                      const char *advice)
{
    const char *text = reader->cells[column].start;
    return log_fail(log, "%s is \"%.60s\": %s", column_names[column], text ? text : "", advice);
}

/* ---- Whole numbers ---- */

/* A spreadsheet may show 5 as 5.0 or 5,00. After three zeros it could be five thousand. */
static const char *skip_zero_decimals(const char *at)
{
    size_t zeros = *at == '.' || *at == ',' ? strspn(at + 1, "0") : 0;
    return zeros && zeros != 3 ? at + 1 + zeros : at;
}

static bool read_whole(struct log *log, const struct row_reader *reader, enum column column, uint32_t *n)
{
    const char *at = reader->cells[column].start;
    return at && ((take_u32(&at, n) && (!*at || !*skip_zero_decimals(at))) ||
                  fail_cell(log, reader, column, "expected a whole number below 2^32, with no separators"));
}

/* "[1,2,3]". Returns how many there are. */
static unsigned read_list(struct log *log, const struct row_reader *reader, enum column column, unsigned most,
                          int32_t *list)
{
    const char *at = reader->cells[column].start;
    unsigned count = 0;
    struct number number;
    if (!at)
        return 0;
    for (at += strspn(at, "[ \n");
         count < most && take_number(&at, &number) && number.scalar.type == TYPE_I32;
         at += strspn(at, ",; \n"))
        list[count++] = (int32_t)number.scalar.bits;
    if (*at != ']')
        fail_cell(log, reader, column, "expected a list such as [1,2,3]");
    return count;
}

static bool read_origin(struct log *log, const struct row_reader *reader, struct origin *origin)
{
    uint32_t dispatch = 0, thread = 0;
    read_whole(log, reader, COLUMN_DISPATCH, &dispatch);
    *origin = (struct origin){.launch = dispatch, .known = KNOWS_NOTHING};
    read_whole(log, reader, COLUMN_ITER, &origin->iter);
    bool has_thread = read_whole(log, reader, COLUMN_THREAD, &thread);
    if (read_whole(log, reader, COLUMN_X, &origin->outer[0])) {
        read_whole(log, reader, COLUMN_Y, &origin->outer[1]);
        read_whole(log, reader, COLUMN_Z, &origin->outer[2]);
        origin->known = has_thread ? KNOWS_NUMBERING : KNOWS_GLOBAL;
        origin->inner[0] = thread;
    } else if (has_thread) {
        origin->known = KNOWS_ALL;
        origin->outer[0] = thread;
    } else if (read_list(log, reader, COLUMN_GROUP, 3, (int32_t *)origin->outer)) {
        bool has_local = read_list(log, reader, COLUMN_LOCAL, 3, (int32_t *)origin->inner);
        origin->known = has_local ? KNOWS_GROUP_AND_LOCAL : KNOWS_GROUP;
    }
    return task_running(log->task);
}

/* ---- Values ---- */

static bool read_type(struct log *log, const struct row_reader *reader, struct value *value)
{
    struct span name = reader->cells[COLUMN_TYPE];
    bool is_vector = name.length > 2 && (name.start[name.length - 2] | 32) == 'x';
    value->count = is_vector ? (unsigned)(name.start[name.length - 1] - '0') : 1;
    name.length -= is_vector ? 2 : 0;
    for (value->type = TYPE_F64; value->type > TYPE_NONE; value->type--)
        if (is_word(name, type_infos[value->type].name) && value->count - 1 < 4)
            return true;
    return fail_cell(log, reader, COLUMN_TYPE, "expected a type such as f32, u8 or i32x4");
}

/* The next of a list, or a number alone, which may have a decimal comma. */
static bool take_component(const char **cursor, bool alone, struct number *number)
{
    const char *at = *cursor;
    while (*at == '[' || *at == '"' || *at == ' ' || *at == '\n' || (!alone && (*at == ',' || *at == ';')))
        at++;
    *cursor = at;
    if ((*at | 32) == 't' || (*at | 32) == 'f') {
        bool truth = (*at | 32) == 't';
        *number = (struct number){{truth, TYPE_BOOL}, truth, 0, NO_DECIMALS};
        *cursor += strncasecmp(at, truth ? "true" : "false", 5 - truth) == 0 ? 5 - truth : 0;
        return *cursor > at;
    }
    if (!take_number(cursor, number))
        return false;
    if (!alone || **cursor != ',')
        return !alone || !**cursor || **cursor == '"';
    struct brief dotted = brief("%.*s.%s", (int)MIN(*cursor - at, 60), at, *cursor + 1);
    at = dotted.text;
    return take_number(&at, number) && !*at;
}

static bool fit_integer(const struct number *number, enum type type, uint64_t *bits)
{
    struct scalar s = number->scalar;
    if (type_is_float(s.type) && ((number->slack > 0.5 && number->exact != 0) || number->decimals == 3 ||
                                  number->exact != trunc(number->exact) || fabs(number->exact) >= 1e15))
        return false;
    bool negative = number->exact < 0;
    uint64_t magnitude = type_is_float(s.type) ? (uint64_t)fabs(number->exact) : scalar_magnitude(s);
    *bits = (negative ? -magnitude : magnitude) & type_mask(type);
    return negative ? type_infos[type].is_signed && magnitude <= (type_mask(type) >> 1) + 1
                    : magnitude <= type_mask(type) >> type_infos[type].is_signed;
}

/* The bits restore a NaN's payload and the digits that a spreadsheet did not show, but an edited value wins.
 * Those of a double are too long to survive a spreadsheet. */
static bool bits_agree(const struct number *number, struct scalar bits)
{
    if (isnan(number->exact) || bits.type == TYPE_F64)
        return isnan(number->exact) && scalar_is_nan(bits);
    return fabs(scalar_to_double(bits) - number->exact) <= number->slack * (1 + 1e-6);
}

static bool could_be_thousands(const struct row_reader *reader, const struct number *number)
{
    return !reader->decimal_comma && number->decimals == 3 && strchr(reader->cells[COLUMN_VALUE].start, ',');
}

static bool read_components(struct log *log, const struct row_reader *reader, struct value *value)
{
    const char *text = reader->cells[COLUMN_VALUE].start, *bits_text = reader->cells[COLUMN_BITS].start;
    bool alone = value->count == 1;
    for (unsigned i = 0; i < value->count; i++) {
        struct number number, raw;
        struct scalar bits = {0, value->type};
        bool has_bits = bits_text && type_is_float(value->type) && take_component(&bits_text, alone, &raw) &&
                        fit_integer(&raw, TYPE_U64, &bits.bits) && bits.bits <= type_mask(value->type);
        bool has_number = text && take_component(&text, alone, &number);
        if (has_bits && (has_number ? bits_agree(&number, bits) : !scalar_is_finite(bits)))
            value->bits[i] = bits.bits; /* a spreadsheet turns -inf into #NAME? */
        else if (!has_number || (alone && could_be_thousands(reader, &number)))
            return fail_cell(log, reader, COLUMN_VALUE,
                             "expected a number of its type, with no thousands separators");
        else if (value->type == TYPE_NONE)
            *value = number_value(&number);
        else if (type_is_float(value->type))
            value->bits[i] = scalar_round(number.exact, value->type).bits;
        else if (!fit_integer(&number, value->type, &value->bits[i]))
            return fail_cell(
                log, reader, COLUMN_VALUE,
                "that is no integer of its type. If a spreadsheet rounded it, import the column as text");
    }
    return true;
}

static bool read_value(struct log *log, const struct row_reader *reader, struct value *value)
{
    value->count = reader->cells[COLUMN_VALUE].start != NULL;
    return (!reader->cells[COLUMN_TYPE].start || read_type(log, reader, value)) &&
           read_components(log, reader, value);
}

/* ---- The rest ---- */

static bool read_kind(struct log *log, const struct row_reader *reader, enum kind *kind)
{
    for (*kind = KIND_VALUE; *kind < KIND_COUNT; ++*kind)
        if (!reader->cells[COLUMN_KIND].start || is_word(reader->cells[COLUMN_KIND], kind_names[*kind]))
            return true;
    return fail_cell(log, reader, COLUMN_KIND, "expected a kind such as value, nan or assert");
}

/* A message too long for the entry's own slots gets a tag number to itself. */
static uint32_t tag_with_message(struct log *log, struct span name, struct span message)
{
    const char *own = message.length > MAX_INLINE_MESSAGE ? message.start : "";
    bool is_new;
    uint32_t tag =
        log_reserve_tags(log, bytes_key(name.start, name.length) + 3 * string_key(own), 1, &is_new);
    if (!is_new)
        return tag;
    struct text format = {0};
    for (text_add(&format, ""); *own; own++)
        text_append(&format, *own == '%' ? "%%" : own, *own == '%' ? 2 : 1);
    if (format.failed)
        task_out_of_memory(log->task);
    else if (symbols_name_tag(log->task, log->symbols, tag, name.start))
        symbols_add_message(log->task, log->symbols, tag,
                            &(struct message){.format = (char *)text_string(&format), .count = 1});
    text_free(&format);
    return tag;
}

static void check_order(struct log *log, struct row_reader *reader, const struct origin *origin, uint32_t tag)
{
    const struct origin *last = &reader->previous;
    bool by_number = origin->known == KNOWS_NUMBERING;
    int order = by_number ? compare_u64(origin->inner[0], last->inner[0])
                          : compare_u64(origin->outer[0], last->outer[0]);
    if (origin->launch == last->launch && (by_number || origin->known == KNOWS_ALL))
        log->shuffled |=
            order < 0 || (order == 0 && tag == reader->previous_tag && origin->iter < last->iter);
    reader->previous = *origin;
    reader->previous_tag = tag;
}

bool read_row(struct log *log, struct row_reader *reader)
{
    const struct span *cells = reader->cells;
    if (!cells[COLUMN_TAG].start || !(cells[COLUMN_KIND].start || cells[COLUMN_VALUE].start))
        return false;
    if (cells[COLUMN_LAST_THREAD].start)
        return log_fail(log, "this dump was folded, so it lacks most threads' coordinates: %s",
                        phrase(PHRASE_DUMP_UNFOLDED));
    struct origin origin;
    struct tensor_index index;
    struct log_entry entry = {.message = cells[COLUMN_MESSAGE]};
    struct axes axes;
    uint32_t line = 0;
    if (!read_origin(log, reader, &origin) || !read_kind(log, reader, &entry.kind) ||
        !read_value(log, reader, &entry.value))
        return true;
    read_whole(log, reader, COLUMN_LINE, &line);
    read_whole(log, reader, COLUMN_BYTES, &entry.bytes);
    index.rank = read_list(log, reader, COLUMN_INDEX, MAX_AXES, index.at);
    if (entry.kind == KIND_TENSOR && !index.rank)
        return fail_cell(log, reader, COLUMN_INDEX, "an element of a tensor needs one, such as [1,2]");
    if (origin.known == KNOWS_GROUP)
        memcpy(origin.inner, index.at, MIN(index.rank, 3) * sizeof *origin.inner);
    entry.index = index.rank ? &index : NULL;
    entry.site = log_site(log, cells[COLUMN_FILE], line);
    entry.tag = entry.message.start ? tag_with_message(log, cells[COLUMN_TAG], entry.message)
                                    : log_tag(log, cells[COLUMN_TAG]);
    if (cells[COLUMN_AXES].start &&
        axes_parse(log->task, cells[COLUMN_AXES].start, cells[COLUMN_AXES].length, &axes))
        symbols_declare(log->task, log->symbols, entry.tag, &axes);
    check_order(log, reader, &origin, entry.tag);
    log->numbered = true;
    if (log_begin_record(log, &origin))
        log_add(log, &entry);
    return true;
}
