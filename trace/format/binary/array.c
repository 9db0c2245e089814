/* Gets the elements of an array in any byte order and axis order, and prints and parses its shape. */
#include "trace/format/binary/array.h"

#include "trace/base/memory.h"
#include "trace/base/wording.h"

enum { MAX_SIZE_DIGITS = 18 /* so that a size fits 64 bits */ };

/* ---- Elements ---- */

/* Where the nth element in C order lies in Fortran order. */
static uint64_t fortran_offset(const struct array *array, uint64_t n)
{
    uint64_t offset = 0;
    for (unsigned axis = array->rank; axis-- > 0;) {
        offset = offset * array->shape[axis] + n % array->shape[axis];
        n /= array->shape[axis];
    }
    return offset;
}

static uint64_t stored_bits(const struct array *array, uint64_t n)
{
    size_t size = array_item_size(array);
    uint64_t offset = array->fortran_order ? fortran_offset(array, n) : n;
    uint64_t bits = 0;
    memcpy(&bits, array->data + size * offset, size);
    return array->big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
}

struct scalar array_element(const struct array *array, uint64_t n)
{
    uint64_t bits = stored_bits(array, n);
    if (array->fp8)
        return scalar_from_fp8((uint8_t)bits, array->fp8);
    if (array->type == TYPE_BOOL && bits != 0)
        bits = 1;
    return (struct scalar){bits, array->type};
}

static uint32_t load_u16(const uint8_t *bytes)
{
    uint16_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* As scalar_to_double() does, but with no branch. In an f32's place, its bits mean 2^112 times too little. */
static double half_as_double(uint32_t bits)
{
    uint32_t moved = (bits & 0x8000) << 16 | (bits & 0x7FFF) << 13;
    uint32_t top_exponent = (bits & 0x7C00) == 0x7C00 ? 0x7F800000 : 0;
    return (double)float_from_bits(moved | top_exponent) * 0x1p112;
}

VECTORISED void array_load_doubles(const struct array *array, uint64_t n, size_t count, double *restrict out)
{
    const uint8_t *restrict bytes = array->data + n * array_item_size(array);
    if (array->big_endian || array->fortran_order || array->fp8) {
        for (size_t i = 0; i < count; i++)
            out[i] = scalar_to_double(array_element(array, n + i));
    } else if (array->type == TYPE_F32) {
        for (size_t i = 0; i < count; i++)
            out[i] = float_from_bits(load_u32(bytes + 4 * i));
    } else if (array->type == TYPE_BF16) {
        for (size_t i = 0; i < count; i++)
            out[i] = float_from_bits(load_u16(bytes + 2 * i) << 16);
    } else if (array->type == TYPE_F16) {
        for (size_t i = 0; i < count; i++)
            out[i] = half_as_double(load_u16(bytes + 2 * i));
    } else {
        memcpy(out, bytes, count * sizeof *out);
    }
}

void *array_pack(struct task *task, const struct array *array)
{
    size_t size = array_item_size(array);
    uint8_t *packed = allocate(task, array->count + 1, size);
    if (!packed)
        return NULL;
    if (!array->big_endian && !array->fortran_order)
        return memcpy(packed, array->data, array->count * size);

    for (uint64_t n = 0; n < array->count; n++) {
        uint64_t bits = stored_bits(array, n);
        memcpy(packed + n * size, &bits, size);
    }
    return packed;
}

/* ---- Text ---- */

struct brief array_text(const struct array *array)
{
    struct brief text = brief("%s[", array_type_name(array));
    for (unsigned axis = 0; axis < array->rank; axis++)
        append_to(text.text, sizeof text.text, "%s%" PRIu64, axis > 0 ? "," : "", array->shape[axis]);
    append_to(text.text, sizeof text.text, "]");
    return text;
}

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

const char *array_parse_shape(const char *at, char closing, struct array *array)
{
    array->rank = 0;
    array->count = 1;
    at = skip_spaces(at);
    while (*at != closing) {
        size_t digits = strspn(at, "0123456789");
        if (digits == 0 || digits > MAX_SIZE_DIGITS || array->rank == MAX_ARRAY_RANK)
            return NULL;
        uint64_t size = strtoull(at, NULL, 10);
        array->shape[array->rank++] = size;
        if (__builtin_mul_overflow(array->count, size, &array->count))
            return NULL;

        at += digits;
        if (*at == 'L') /* as Python 2 wrote long integers */
            at++;
        at = skip_spaces(at);
        if (*at == ',')
            at = skip_spaces(at + 1);
    }
    return at + 1;
}

bool array_set_type(struct array *array, struct span name)
{
    for (enum type type = TYPE_BOOL; type < TYPE_COUNT; type++) {
        if (span_is(name, type_infos[type].name)) {
            array->type = type;
            array->fp8 = NOT_FP8;
            return true;
        }
    }
    for (enum fp8 fp8 = FP8_E4M3; fp8 < FP8_KINDS; fp8++) {
        if (span_is(name, fp8_names[fp8])) {
            array->type = TYPE_F16;
            array->fp8 = fp8;
            return true;
        }
    }
    return false;
}

bool array_parse_text(const char *text, struct array *array)
{
    *array = (struct array){0};
    struct span name = {text, strcspn(text, "[")};
    if (text[name.length] != '[' || !array_set_type(array, name))
        return false;
    const char *end = array_parse_shape(text + name.length + 1, ']', array);
    return end && !*end && array->count <= UINT64_MAX / sizeof(uint64_t);
}

bool array_parse_layout(struct task *task, const char *text, uint64_t bytes, struct array *array)
{
    *array = (struct array){.rank = 1};
    if (array_set_type(array, span_of(text))) {
        array->count = bytes / array_item_size(array);
        array->shape[0] = array->count;
        return true;
    }
    if (array_parse_text(text, array) && array->rank <= MAX_AXES)
        return true;
    return task_fail(
        task, GPUTRACE_E_INVALID,
        "%s \"%.60s\": expected a type such as f32, bf16 or e4m3, perhaps with a shape, as in f16[45,64]",
        phrase(PHRASE_LAYOUT), text);
}
