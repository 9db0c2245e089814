/* Turns the cells of one row into an entry. A spreadsheet may have rounded the numbers, recased the words or
 * changed the decimal mark. What can be undone is undone, and what is ambiguous is an error. */
#include "trace/format/text/dump_row.h"

#include "trace/base/wording.h"

#include <math.h>

const char *const column_names[KNOWN_COLUMNS] = {
    [COLUMN_DISPATCH] = "dispatch",
    [COLUMN_THREAD] = "thread",
    [COLUMN_X] = "x",
    [COLUMN_Y] = "y",
    [COLUMN_Z] = "z",
    [COLUMN_TAG] = "tag",
    [COLUMN_KIND] = "kind",
    [COLUMN_TYPE] = "type",
    [COLUMN_VALUE] = "value",
    [COLUMN_FILE] = "file",
    [COLUMN_LINE] = "line",
    [COLUMN_ITER] = "iter",
    [COLUMN_BITS] = "bits",
    [COLUMN_INDEX] = "index",
    [COLUMN_ADDRESS] = "address",
    [COLUMN_BYTES] = "bytes",
    [COLUMN_MESSAGE] = "message",
    [COLUMN_GROUP] = "group",
    [COLUMN_LOCAL] = "local",
    [COLUMN_AXES] = "axes",
    [COLUMN_LAST_THREAD] = "last_thread",
};

/* So many digits after a point or a comma could also be a group of thousands. */
enum { THOUSANDS_DIGITS = 3 };

static bool equals_ignoring_case(struct span text, const char *word)
{
    size_t i = 0;
    while (i < text.length && word[i] && fold_case(text.start[i]) == fold_case(word[i]))
        i++;
    return i == text.length && word[i] == '\0';
}

enum column column_named(struct span name, unsigned guess)
{
    for (unsigned i = 0; i < KNOWN_COLUMNS; i++) {
        enum column column = (guess + i) % KNOWN_COLUMNS;
        if (equals_ignoring_case(name, column_names[column]))
            return column;
    }
    return COLUMN_OTHER;
}

/* NULL if the cell is empty. */
static const char *cell_text(const struct row_reader *reader, enum column column)
{
    return reader->cells[column].start;
}

static bool fail_cell(struct log *log, const struct row_reader *reader, enum column column,
                      const char *advice)
{
    const char *text = cell_text(reader, column);
    return log_fail(log, "%s is \"%.60s\": %s", column_names[column], text ? text : "", advice);
}

/* ---- Whole numbers ---- */

/* A spreadsheet may show 5 as 5.0 or 5,00. But 5.000 could be five thousand. */
static bool is_zero_decimals(const char *at)
{
    if (*at != '.' && *at != ',')
        return false;
    size_t zeros = strspn(at + 1, "0");
    return zeros > 0 && zeros != THOUSANDS_DIGITS && at[1 + zeros] == '\0';
}

/* Returns false if the cell is empty, which leaves `n` alone, or wrong, which fails the task. It runs for
 * many cells of each row, so it is inlined. */
static ALWAYS_INLINE bool read_whole(struct log *log, const struct row_reader *reader, enum column column,
                                     uint32_t *n)
{
    const char *at = cell_text(reader, column);
    if (!at)
        return false;
    if (take_u32(&at, n) && (*at == '\0' || is_zero_decimals(at)))
        return true;
    return fail_cell(log, reader, column, "expected a whole number below 2^32, with no separators");
}

/* Reads "[1,2,3]", and returns how many numbers it has. */
static unsigned read_list(struct log *log, const struct row_reader *reader, enum column column, unsigned most,
                          int32_t *list)
{
    const char *at = cell_text(reader, column);
    if (!at)
        return 0;

    unsigned count = 0;
    struct number number;
    at += strspn(at, "[ \n");
    while (count < most && take_number(&at, &number) && number.scalar.type == TYPE_I32) {
        list[count++] = (int32_t)number.scalar.bits;
        at += strspn(at, ",; \n");
    }
    if (*at != ']')
        fail_cell(log, reader, column, "expected a list such as [1,2,3]");
    return count;
}

/* Uses the best coordinates that the row has. */
static bool read_origin(struct log *log, const struct row_reader *reader, struct origin *origin)
{
    uint32_t dispatch = 0;
    read_whole(log, reader, COLUMN_DISPATCH, &dispatch);
    *origin = (struct origin){.launch = dispatch, .known = KNOWS_NOTHING};
    read_whole(log, reader, COLUMN_ITER, &origin->iter);

    uint32_t thread = 0;
    bool has_thread = read_whole(log, reader, COLUMN_THREAD, &thread);
    if (read_whole(log, reader, COLUMN_X, &origin->outer[0])) {
        read_whole(log, reader, COLUMN_Y, &origin->outer[1]);
        read_whole(log, reader, COLUMN_Z, &origin->outer[2]);
        origin->known = has_thread ? KNOWS_NUMBERING : KNOWS_GLOBAL;
        origin->inner[0] = thread;
    } else if (has_thread) {
        origin->known = KNOWS_ALL;
        origin->outer[0] = thread;
    } else if (read_list(log, reader, COLUMN_GROUP, 3, (int32_t *)origin->outer) > 0) {
        bool has_local = read_list(log, reader, COLUMN_LOCAL, 3, (int32_t *)origin->inner) > 0;
        origin->known = has_local ? KNOWS_GROUP_AND_LOCAL : KNOWS_GROUP;
    }
    return task_running(log->task);
}

/* ---- Values ---- */

/* Reads "f32" or "i32x4" into the value's type and count. */
static bool read_type(struct log *log, const struct row_reader *reader, struct value *value)
{
    struct span name = reader->cells[COLUMN_TYPE];
    value->count = 1;
    if (name.length > 2 && fold_case(name.start[name.length - 2]) == 'x') {
        value->count = (unsigned)(name.start[name.length - 1] - '0');
        name.length -= 2;
    }

    /* The usual types are near the end. */
    bool has_valid_count = value->count >= 1 && value->count <= COUNT_OF(value->bits);
    for (enum type type = TYPE_COUNT - 1; has_valid_count && type != TYPE_NONE; type--) {
        if (equals_ignoring_case(name, type_infos[type].name)) {
            value->type = type;
            return true;
        }
    }
    return fail_cell(log, reader, COLUMN_TYPE, "expected a type such as f32, u8 or i32x4");
}

/* Reads a number again with a point for its decimal comma. All the rest of the text must belong to it. */
static bool read_with_decimal_comma(const char *start, const char *comma, struct number *number)
{
    enum { MAX_WHOLE_DIGITS = 60 };
    struct brief with_point = brief("%.*s.%s", (int)MIN(comma - start, MAX_WHOLE_DIGITS), start, comma + 1);
    const char *at = with_point.text;
    return take_number(&at, number) && *at == '\0';
}

/* Takes the next number of a list or, if `is_alone`, a cell's only one, which may have a decimal comma. */
static bool take_component(const char **cursor, bool is_alone, struct number *number)
{
    const char *start = *cursor;
    while (*start == '[' || *start == '"' || *start == ' ' || *start == '\n' ||
           (!is_alone && (*start == ',' || *start == ';')))
        start++;
    *cursor = start;

    if (fold_case(*start) == 't' || fold_case(*start) == 'f')
        return take_boolean(cursor, number);
    if (!take_number(cursor, number))
        return false;
    if (!is_alone)
        return true;
    if (**cursor == ',')
        return read_with_decimal_comma(start, *cursor, number);
    return **cursor == '\0' || **cursor == '"';
}

/* Whether a number that was written with a point or an exponent surely stands for one integer. */
static bool is_exact_integer(const struct number *number)
{
    const double spreadsheet_limit = 1e15; /* it keeps 15 digits */
    bool was_rounded = number->slack > 0.5 && number->exact != 0;
    if (was_rounded || number->decimals == THOUSANDS_DIGITS)
        return false;
    return number->exact == trunc(number->exact) && fabs(number->exact) < spreadsheet_limit;
}

/* Gives the number's bits as an integer type. False if it is no integer, or is out of the type's range. */
static bool fit_integer(const struct number *number, enum type type, uint64_t *bits)
{
    bool is_float = type_is_float(number->scalar.type);
    if (is_float && !is_exact_integer(number))
        return false;

    uint64_t magnitude = is_float ? (uint64_t)fabs(number->exact) : scalar_magnitude(number->scalar);
    bool is_signed = type_infos[type].is_signed;
    uint64_t greatest = is_signed ? type_mask(type) >> 1 : type_mask(type);
    if (number->exact < 0) {
        *bits = -magnitude & type_mask(type);
        return is_signed && magnitude <= greatest + 1;
    }
    *bits = magnitude & type_mask(type);
    return magnitude <= greatest;
}

/* Takes the next component from the column of a float's bits. False if it has none that fits the type. */
static bool take_float_bits(const char **cursor, bool is_alone, struct scalar *scalar)
{
    struct number number;
    if (!*cursor || !type_is_float(scalar->type) || !take_component(cursor, is_alone, &number))
        return false;
    return fit_integer(&number, TYPE_U64, &scalar->bits) && scalar->bits <= type_mask(scalar->type);
}

/* The bits restore a NaN's payload, and the digits that a spreadsheet did not show. But a value that was
 * edited wins, and the bits of a double are too long to survive a spreadsheet. `number` is NULL if the value
 * is none. */
static bool should_trust_bits(struct scalar bits, const struct number *number)
{
    if (!number)
        return !scalar_is_finite(bits); /* a spreadsheet turns -inf into #NAME? */
    if (isnan(number->exact))
        return scalar_is_nan(bits);
    return bits.type != TYPE_F64 && number_could_be(number, scalar_to_double(bits));
}

static bool could_be_thousands(const struct row_reader *reader, const struct number *number)
{
    return !reader->decimal_comma && number->decimals == THOUSANDS_DIGITS &&
           strchr(cell_text(reader, COLUMN_VALUE), ',');
}

/* The value has its count, and its type if the row states one. */
static bool read_components(struct log *log, const struct row_reader *reader, struct value *value)
{
    const char *text = cell_text(reader, COLUMN_VALUE);
    const char *bits_text = cell_text(reader, COLUMN_BITS);
    bool is_alone = value->count == 1;
    for (unsigned i = 0; i < value->count; i++) {
        struct scalar bits = {0, value->type};
        struct number number;
        bool has_bits = take_float_bits(&bits_text, is_alone, &bits);
        bool has_number = text && take_component(&text, is_alone, &number);
        if (has_bits && should_trust_bits(bits, has_number ? &number : NULL)) {
            value->bits[i] = bits.bits;
            continue;
        }

        if (!has_number || (is_alone && could_be_thousands(reader, &number)))
            return fail_cell(log, reader, COLUMN_VALUE,
                             "expected a number of its type, with no thousands separators");
        if (value->type == TYPE_NONE)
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

/* The value must start as zeros. */
static bool read_value(struct log *log, const struct row_reader *reader, struct value *value)
{
    if (cell_text(reader, COLUMN_VALUE))
        value->count = 1;
    if (cell_text(reader, COLUMN_TYPE) && !read_type(log, reader, value))
        return false;
    return read_components(log, reader, value);
}

/* ---- Kinds and tags ---- */

static bool read_kind(struct log *log, const struct row_reader *reader, enum kind *kind)
{
    *kind = KIND_VALUE;
    if (!cell_text(reader, COLUMN_KIND))
        return true;
    for (enum kind candidate = KIND_VALUE; candidate < KIND_COUNT; candidate++) {
        if (equals_ignoring_case(reader->cells[COLUMN_KIND], kind_names[candidate])) {
            *kind = candidate;
            return true;
        }
    }
    return fail_cell(log, reader, COLUMN_KIND, "expected a kind such as value, nan or assert");
}

/* Also declares the tag's axes, if the row has them. */
static uint32_t read_tag(struct log *log, const struct row_reader *reader)
{
    struct span name = reader->cells[COLUMN_TAG];
    struct span message = reader->cells[COLUMN_MESSAGE];
    uint32_t tag = message.start ? log_tag_with_message(log, name, message) : log_tag(log, name);

    struct span declaration = reader->cells[COLUMN_AXES];
    struct axes axes;
    if (declaration.start && axes_parse(log->task, declaration.start, declaration.length, &axes))
        symbols_declare(log->task, log->symbols, tag, &axes);
    return tag;
}

/* ---- The row ---- */

/* A dump is written by thread, and each thread's entries of a tag by iteration. Notes a row that breaks that.
 */
static void check_order(struct log *log, struct row_reader *reader, const struct origin *origin, uint32_t tag)
{
    const struct origin *previous = &reader->previous;
    bool has_number = origin->known == KNOWS_NUMBERING || origin->known == KNOWS_ALL;
    if (has_number && origin->launch == previous->launch) {
        bool is_inner = origin->known == KNOWS_NUMBERING;
        uint32_t thread = is_inner ? origin->inner[0] : origin->outer[0];
        uint32_t previous_thread = is_inner ? previous->inner[0] : previous->outer[0];
        bool is_same_series = thread == previous_thread && tag == reader->previous_tag;
        if (thread < previous_thread || (is_same_series && origin->iter < previous->iter))
            log->shuffled = true;
    }
    reader->previous = *origin;
    reader->previous_tag = tag;
    reader->has_previous = true;
}

static bool is_emptied(const struct row_reader *reader, enum column column)
{
    return reader->has_column[column] && !cell_text(reader, column);
}

/* An empty cell would put the entry in another dispatch, or at another thread or iteration. */
static bool check_not_emptied(struct log *log, const struct row_reader *reader, const struct origin *origin)
{
    static const char advice[] = "fill it in, or delete its row or its column";
    if (is_emptied(reader, COLUMN_DISPATCH))
        return fail_cell(log, reader, COLUMN_DISPATCH, advice);
    if (is_emptied(reader, COLUMN_ITER))
        return fail_cell(log, reader, COLUMN_ITER, advice);
    if (is_emptied(reader, COLUMN_KIND))
        return fail_cell(log, reader, COLUMN_KIND, advice);
    if (is_emptied(reader, COLUMN_TYPE) && cell_text(reader, COLUMN_BITS))
        return fail_cell(log, reader, COLUMN_TYPE, advice);
    bool has_position =
        cell_text(reader, COLUMN_X) || cell_text(reader, COLUMN_Y) || cell_text(reader, COLUMN_Z);
    for (enum column axis = COLUMN_X; has_position && axis <= COLUMN_Z; axis++)
        if (is_emptied(reader, axis))
            return fail_cell(log, reader, axis, advice);

    bool is_csv = reader->has_column[COLUMN_TAG];
    if (is_csv && reader->has_previous && origin->launch == reader->previous.launch &&
        origin->known != reader->previous.known)
        return log_fail(log, "this row or the one before has an empty cell for its thread: %s", advice);
    return true;
}

static void add_row(struct log *log, struct row_reader *reader)
{
    struct origin origin;
    struct log_entry entry = {.message = reader->cells[COLUMN_MESSAGE]};
    if (!read_origin(log, reader, &origin) || !check_not_emptied(log, reader, &origin))
        return;
    if (!read_kind(log, reader, &entry.kind) || !read_value(log, reader, &entry.value))
        return;
    uint32_t line = 0;
    read_whole(log, reader, COLUMN_LINE, &line);
    read_whole(log, reader, COLUMN_BYTES, &entry.bytes);

    struct tensor_index index;
    index.rank = read_list(log, reader, COLUMN_INDEX, MAX_AXES, index.at);
    if (index.rank > 0) {
        entry.index = &index;
        if (origin.known == KNOWS_GROUP)
            memcpy(origin.inner, index.at, MIN(index.rank, 3) * sizeof *origin.inner);
    } else if (entry.kind == KIND_TENSOR) {
        fail_cell(log, reader, COLUMN_INDEX, "an element of a tensor needs one, such as [1,2]");
        return;
    }

    entry.site = log_site(log, reader->cells[COLUMN_FILE], line);
    entry.tag = read_tag(log, reader);
    check_order(log, reader, &origin, entry.tag);
    log->numbered = true;
    if (log_begin_record(log, &origin))
        log_add(log, &entry);
}

bool read_row(struct log *log, struct row_reader *reader)
{
    if (!cell_text(reader, COLUMN_TAG))
        return false;
    if (!cell_text(reader, COLUMN_KIND) && !cell_text(reader, COLUMN_VALUE))
        return false;
    if (cell_text(reader, COLUMN_LAST_THREAD))
        return log_fail(log, "this dump was folded, so it lacks most threads' coordinates: %s",
                        phrase(PHRASE_DUMP_UNFOLDED));
    add_row(log, reader);
    return true;
}
