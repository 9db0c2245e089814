/* A .safetensors file is the length of a header in 64 bits, the header, and then the elements. The header is
 * a JSON object that gives each tensor's dtype, shape and range of bytes under its name. */
#include "trace/format/binary/safetensors.h"

#include "trace/format/binary/array_trace.h"
#include "trace/model/metadata.h"

#include <math.h>

enum { HEADER_AT = 8, MAX_HEADER_BYTES = 100000000 /* the format's own limit */ };

bool safetensors_recognises(const uint8_t *bytes, size_t size)
{
    if (size < HEADER_AT + 2 || load_u32(bytes + 4) != 0 || load_u32(bytes) > MAX_HEADER_BYTES)
        return false;
    return load_u32(bytes) >= 2 && bytes[HEADER_AT] == '{' && strchr("\"} \n", bytes[HEADER_AT + 1]) &&
           bytes[HEADER_AT + 1] != '\0';
}

static bool read_dtype(const char *dtype, struct array *array)
{
    static const char *const names[][2] = {
        {"BOOL", "bool"}, {"U8", "u8"},   {"I8", "i8"},   {"U16", "u16"},      {"I16", "i16"},
        {"U32", "u32"},   {"I32", "i32"}, {"U64", "u64"}, {"I64", "i64"},      {"F16", "f16"},
        {"BF16", "bf16"}, {"F32", "f32"}, {"F64", "f64"}, {"F8_E4M3", "e4m3"}, {"F8_E5M2", "e5m2"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(dtype, names[i][0]) == 0)
            return array_set_type(array, span_of(names[i][1]));
    return false;
}

/* cJSON's numbers are doubles, which hold any size or offset that a file can have. */
static bool read_whole_number(const cJSON *item, uint64_t *number)
{
    double x = cJSON_GetNumberValue(item);
    if (!(x >= 0 && x <= 0x1p53 && x == floor(x)))
        return false;
    *number = (uint64_t)x;
    return true;
}

static bool read_shape(const cJSON *shape, struct array *array)
{
    const cJSON *item;
    array->count = 1;
    cJSON_ArrayForEach (item, shape) {
        uint64_t size;
        if (array->rank == MAX_ARRAY_RANK || !read_whole_number(item, &size) ||
            __builtin_mul_overflow(array->count, size, &array->count))
            return false;
        array->shape[array->rank++] = size;
    }
    return cJSON_IsArray(shape);
}

/* `claimed` counts the bytes of the tensors so far. They must not overlap, or a small file could hold any
 * number of elements. */
static bool read_tensor(struct task *task, struct trace *trace, const cJSON *tensor, struct span data,
                        uint64_t *claimed)
{
    struct array array = {0};
    const char *dtype = metadata_string(tensor, "dtype");
    const cJSON *offsets = cJSON_GetObjectItemCaseSensitive(tensor, "data_offsets");
    uint64_t start;
    uint64_t end;
    if (!dtype || !read_shape(cJSON_GetObjectItemCaseSensitive(tensor, "shape"), &array) ||
        !read_whole_number(cJSON_GetArrayItem(offsets, 0), &start) ||
        !read_whole_number(cJSON_GetArrayItem(offsets, 1), &end) || start > end)
        return task_fail(task, GPUTRACE_E_CORRUPT, "its dtype, shape or data_offsets is damaged");
    if (!read_dtype(dtype, &array))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "its dtype is %.20s, which cannot be read: save it as float32", dtype);
    if (end > data.length)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the file is cut short before the end of its data");

    size_t size = array_item_size(&array);
    *claimed += end - start;
    if ((end - start) % size != 0 || (end - start) / size != array.count || *claimed > data.length)
        return task_fail(task, GPUTRACE_E_CORRUPT, "its data_offsets do not fit %s", array_text(&array).text);
    array.data = (const uint8_t *)data.start + start;
    if (!add_array(task, trace, &array, tensor->string))
        return false;

    /* This member is our own. The Python package adds it to the files that it makes in memory. */
    const char *axes = metadata_string(tensor, "gputrace_axes");
    return !axes || name_array_axes(task, trace, axes);
}

bool safetensors_read(struct task *task, struct trace *trace)
{
    const char *bytes = (const char *)trace->input.bytes;
    size_t header_bytes = load_u32(bytes);
    if (header_bytes > trace->input.size - HEADER_AT)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the safetensors file is cut short in its header");
    cJSON *header = metadata_parse(task, bytes + HEADER_AT, header_bytes);
    if (!header)
        return task_blame(task, "the header of the safetensors file");

    struct span data = {bytes + HEADER_AT + header_bytes, trace->input.size - HEADER_AT - header_bytes};
    uint64_t claimed = 0;
    for (const cJSON *tensor = header->child; tensor && task_running(task); tensor = tensor->next)
        if (strcmp(tensor->string, "__metadata__") != 0 && !read_tensor(task, trace, tensor, data, &claimed))
            task_blame(task, brief("tensor \"%.100s\"", tensor->string).text);
    cJSON_Delete(header);
    if (task_running(task) && trace->dispatches.count == 0)
        return task_fail(task, GPUTRACE_E_INVALID, "the safetensors file holds no tensors");
    return task_running(task);
}
