#include "trace/format/binary/npy.h"

#include "trace/base/memory.h"

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 1 << 16, DATA_ALIGNMENT = 64 };

static const char *const type_codes[TYPE_COUNT] = {
    [TYPE_BOOL] = "b1", [TYPE_I8] = "i1",  [TYPE_U8] = "u1",  [TYPE_I16] = "i2",
    [TYPE_U16] = "u2",  [TYPE_I32] = "i4", [TYPE_U32] = "u4", [TYPE_F16] = "f2",
    [TYPE_F32] = "f4",  [TYPE_I64] = "i8", [TYPE_U64] = "u8", [TYPE_F64] = "f8",
};

bool npy_recognises(const uint8_t *bytes, size_t size)
{
    return size >= MAGIC_BYTES && memcmp(bytes, MAGIC, MAGIC_BYTES) == 0;
}

/* ---- The header: a Python dictionary ---- */

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* The text from a key's value on, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, brief("'%s'", key).text);
    at = at ? at : strstr(header, brief("\"%s\"", key).text);
    at = at ? skip_spaces(at + strlen(key) + 2) : "";
    return *at == ':' ? skip_spaces(at + 1) : "";
}

static bool parse_type(struct task *task, const char *text, struct array *array)
{
    if (*text == '[')
        return task_fail(task, GPUTRACE_E_INVALID, "it is a structured array: save one field of it");
    const char *code = text + (*text == '\'' || *text == '"');
    struct brief given = brief("%.*s", (int)MIN(strcspn(code, "'\""), 20), code);
    array->big_endian = *given.text == '>';
    code = given.text + (*given.text && strchr("<>|=", *given.text));
    for (array->type = TYPE_BOOL; array->type < TYPE_COUNT; array->type++)
        if (type_codes[array->type] && strcmp(code, type_codes[array->type]) == 0)
            return true;
    if (*code == 'O')
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "it is an array of pickled Python objects: save numbers, as with astype(\"float32\")");
    return task_fail(task, GPUTRACE_E_INVALID,
                     "its dtype is \"%s\", but only bool, integers and float16, 32 and 64 can be read",
                     given.text);
}

/* Reads numbers and commas up to `closing`. Python 2 put an L after them. */
static const char *parse_shape(const char *at, char closing, struct array *array)
{
    array->count = 1;
    for (array->rank = 0; *(at = skip_spaces(at)) != closing; at += *at == ',') {
        size_t digits = strspn(at, "0123456789");
        if (digits == 0 || digits > 18 || array->rank == MAX_ARRAY_RANK)
            return NULL;
        array->shape[array->rank] = strtoull(at, NULL, 10);
        if (__builtin_mul_overflow(array->count, array->shape[array->rank++], &array->count))
            return NULL;
        at = skip_spaces(at + digits + (at[digits] == 'L'));
    }
    return at + 1;
}

static bool parse_header(struct task *task, const char *header, struct array *array)
{
    const char *order = value_of(header, "fortran_order"), *shape = value_of(header, "shape");
    array->fortran_order = starts_with(order, "True");
    if (!*value_of(header, "descr") || !(array->fortran_order || starts_with(order, "False")) ||
        *shape != '(' || !parse_shape(shape + 1, ')', array))
        return task_fail(task, GPUTRACE_E_CORRUPT, "the header of the NumPy array is damaged");
    return parse_type(task, value_of(header, "descr"), array);
}

bool npy_parse(struct task *task, const uint8_t *bytes, size_t size, struct array *array)
{
    *array = (struct array){0};
    if (size < 12)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the NumPy array is cut short");
    unsigned version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return task_fail(task, GPUTRACE_E_VERSION, "it is a .npy of version %u, and we read 1 to 3", version);
    size_t start = version == 1 ? 10 : 12,
           length = load_u32(bytes + 8) & (version == 1 ? 0xFFFF : UINT32_MAX);
    if (length > size - start)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the NumPy array is cut short in its header");
    char *header = allocate(task, MIN(length, MAX_HEADER_BYTES) + 1, 1);
    bool ok =
        header && parse_header(task, memcpy(header, bytes + start, MIN(length, MAX_HEADER_BYTES)), array);
    free(header);
    array->data = bytes + start + length;
    return ok && (array->count <= (size - start - length) / element_size(array->type) ||
                  task_fail(task, GPUTRACE_E_CORRUPT,
                            "the NumPy array is cut short: it has %zu bytes of data for %s",
                            size - start - length, array_text(array).text));
}

/* ---- Elements ---- */

static uint64_t fortran_place(const struct array *array, uint64_t n)
{
    uint64_t place = 0;
    for (unsigned axis = array->rank; axis-- > 0; n /= array->shape[axis])
        place = place * array->shape[axis] + n % array->shape[axis];
    return place;
}

struct scalar array_element(const struct array *array, uint64_t n)
{
    size_t size = element_size(array->type);
    uint64_t bits = 0;
    memcpy(&bits, array->data + size * (array->fortran_order ? fortran_place(array, n) : n), size);
    bits = array->big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
    return (struct scalar){array->type == TYPE_BOOL ? bits != 0 : bits, array->type};
}

void *array_pack(struct task *task, const struct array *array)
{
    size_t size = element_size(array->type);
    uint8_t *packed = allocate(task, array->count + 1, size);
    if (packed && !array->big_endian && !array->fortran_order)
        return memcpy(packed, array->data, array->count * size);
    for (uint64_t n = 0; packed && n < array->count; n++)
        memcpy(packed + n * size, &(uint64_t){array_element(array, n).bits}, size);
    return packed;
}

/* ---- Writing ---- */

bool npy_write_header(struct output *output, const struct array *array)
{
    if (!type_codes[array->type])
        return task_fail(output->task, GPUTRACE_E_INVALID,
                         "NumPy has no %s: save the bytes, or call them u16", type_infos[array->type].name);
    struct text header = {0};
    text_format(&header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                element_size(array->type) == 1 ? '|' : '<', type_codes[array->type]);
    for (unsigned axis = 0; axis < array->rank; axis++)
        text_format(&header, "%" PRIu64 ", ", array->shape[axis]);
    text_add(&header, ")}");
    int padding = (int)(round_up(10 + header.length + 1, DATA_ALIGNMENT) - (10 + header.length + 1));
    text_format(&header, "%*s\n", padding, "");
    uint16_t length = (uint16_t)header.length;
    bool ok = header.failed
                  ? task_out_of_memory(output->task)
                  : output_write(output, MAGIC "\1", 8) && output_write(output, &length, sizeof length) &&
                        output_write(output, header.bytes, header.length);
    text_free(&header);
    return ok;
}

struct brief array_text(const struct array *array)
{
    struct brief text = brief("%s[", type_infos[array->type].name);
    for (unsigned axis = 0; axis < array->rank; axis++)
        append_to(text.text, sizeof text.text, "%s%" PRIu64, axis ? "," : "", array->shape[axis]);
    append_to(text.text, sizeof text.text, "]");
    return text;
}

bool array_parse_text(const char *text, struct array *array)
{
    *array = (struct array){0};
    for (array->type = TYPE_BOOL; array->type < TYPE_COUNT; array->type++) {
        struct brief lead = brief("%s[", type_infos[array->type].name);
        const char *end =
            starts_with(text, lead.text) ? parse_shape(text + strlen(lead.text), ']', array) : NULL;
        if (end)
            return !*end && array->count <= UINT64_MAX / 8;
    }
    return false;
}
