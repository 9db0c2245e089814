/* A .npy file is a magic string, a version, the length of a header, the header, and then the elements. The
 * header is a Python dictionary with three known keys, so it is searched for them and not parsed whole. */
#include "trace/format/binary/npy.h"

#include "trace/base/memory.h"
#include "trace/format/binary/array_trace.h"

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_BYTES = 6,
    VERSION_AT = 6,
    HEADER_LENGTH_AT = 8,
    V1_HEADER_AT = 10, /* version 1 has 16 bits for the length */
    V2_HEADER_AT = 12, /* and the later ones 32 */
    LATEST_VERSION = 3,
    MAX_HEADER_BYTES = 1 << 16,
    MAX_DTYPE_LENGTH = 20,
    DATA_ALIGNMENT = 64
};

/* A dtype is a character for the byte order, and then one of these. */
static const char *const type_codes[TYPE_COUNT] = {
    [TYPE_BOOL] = "b1", [TYPE_I8] = "i1",  [TYPE_U8] = "u1",  [TYPE_I16] = "i2",
    [TYPE_U16] = "u2",  [TYPE_I32] = "i4", [TYPE_U32] = "u4", [TYPE_F16] = "f2",
    [TYPE_F32] = "f4",  [TYPE_I64] = "i8", [TYPE_U64] = "u8", [TYPE_F64] = "f8",
};

/* ---- Reading ---- */

bool npy_recognises(const uint8_t *bytes, size_t size)
{
    return size >= MAGIC_BYTES && memcmp(bytes, MAGIC, MAGIC_BYTES) == 0;
}

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* The header from a key's value on, or "" if it lacks the key. */
static const char *value_of(const char *header, const char *key)
{
    const char *quoted = strstr(header, brief("'%s'", key).text);
    if (!quoted)
        quoted = strstr(header, brief("\"%s\"", key).text);
    if (!quoted)
        return "";

    const char *colon = skip_spaces(quoted + strlen(key) + strlen("''"));
    return *colon == ':' ? skip_spaces(colon + 1) : "";
}

static bool parse_dtype(struct task *task, const char *text, struct array *array)
{
    if (*text == '[')
        return task_fail(task, GPUTRACE_E_INVALID, "it is a structured array: save one field of it");
    if (*text == '\'' || *text == '"')
        text++;
    struct brief dtype = brief("%.*s", (int)MIN(strcspn(text, "'\""), MAX_DTYPE_LENGTH), text);

    const char *code = dtype.text;
    array->big_endian = *code == '>';
    if (*code && strchr("<>|=", *code))
        code++;
    for (enum type type = 0; type < TYPE_COUNT; type++) {
        if (type_codes[type] && strcmp(code, type_codes[type]) == 0) {
            array->type = type;
            return true;
        }
    }

    /* NumPy has no bf16 or fp8 of its own, so ml_dtypes has them saved as items of that size. */
    array->is_raw = strcmp(code, "V1") == 0 || strcmp(code, "f1") == 0 || strcmp(code, "V2") == 0;
    if (array->is_raw) {
        array->type = code[1] == '1' ? TYPE_U8 : TYPE_U16;
        return true;
    }

    if (*code == 'O')
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "it is an array of pickled Python objects: save numbers, as with astype(\"float32\")");
    return task_fail(task, GPUTRACE_E_INVALID,
                     "its dtype is \"%s\", but only bool, integers and float16, 32 and 64 can be read",
                     dtype.text);
}

static bool parse_header(struct task *task, const char *header, struct array *array)
{
    const char *dtype = value_of(header, "descr");
    const char *order = value_of(header, "fortran_order");
    const char *shape = value_of(header, "shape");

    array->fortran_order = starts_with(order, "True");
    bool has_order = array->fortran_order || starts_with(order, "False");
    bool has_shape = *shape == '(' && array_parse_shape(shape + 1, ')', array);
    if (!*dtype || !has_order || !has_shape)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the header of the NumPy array is damaged");
    return parse_dtype(task, dtype, array);
}

bool npy_parse(struct task *task, const uint8_t *bytes, size_t size, struct array *array)
{
    *array = (struct array){0};
    if (size < V2_HEADER_AT)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the NumPy array is cut short");
    unsigned version = bytes[VERSION_AT];
    if (version < 1 || version > LATEST_VERSION)
        return task_fail(task, GPUTRACE_E_VERSION, "it is a .npy of version %u, and we read 1 to %d", version,
                         LATEST_VERSION);

    size_t start = V2_HEADER_AT;
    size_t length = load_u32(bytes + HEADER_LENGTH_AT);
    if (version == 1) {
        start = V1_HEADER_AT;
        length &= UINT16_MAX;
    }
    if (length > size - start)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the NumPy array is cut short in its header");

    char *header = copy_span(task, (struct span){(const char *)bytes + start, MIN(length, MAX_HEADER_BYTES)});
    bool parsed = header && parse_header(task, header, array);
    free(header);
    if (!parsed)
        return false;

    size_t data_bytes = size - start - length;
    array->data = bytes + start + length;
    if (array->count > data_bytes / array_item_size(array))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "the NumPy array is cut short: it has %zu bytes of data for %s", data_bytes,
                         array_text(array).text);
    return true;
}

bool npy_read(struct task *task, struct trace *trace)
{
    struct array array;
    if (!npy_parse(task, trace->input.bytes, trace->input.size, &array))
        return false;
    return add_array(task, trace, &array, NULL);
}

/* ---- Writing, always as version 1.0 ---- */

static void format_header(const struct array *array, struct text *header)
{
    char byte_order = array_item_size(array) == 1 ? '|' : '<';
    bool is_raw = array->is_raw || array->fp8 || array->type == TYPE_BF16;
    struct brief code = is_raw ? brief("V%zu", array_item_size(array)) : brief("%s", type_codes[array->type]);
    text_format(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (", byte_order, code.text);
    for (unsigned axis = 0; axis < array->rank; axis++)
        text_format(header, "%" PRIu64 ", ", array->shape[axis]);
    text_add(header, ")}");

    /* Spaces and a line break pad it, so that the data is aligned. */
    size_t unpadded = V1_HEADER_AT + header->length + strlen("\n");
    text_format(header, "%*s\n", (int)(round_up(unpadded, DATA_ALIGNMENT) - unpadded), "");
}

bool npy_write_header(struct output *output, const struct array *array)
{
    static const uint8_t version[2] = {1, 0};
    struct text header = {0};
    format_header(array, &header);
    if (header.failed) {
        task_out_of_memory(output->task);
    } else {
        uint16_t length = (uint16_t)header.length;
        output_write(output, MAGIC, MAGIC_BYTES);
        output_write(output, version, sizeof version);
        output_write(output, &length, sizeof length);
        output_write(output, header.bytes, header.length);
    }
    text_free(&header);
    return task_running(output->task);
}
