/* Gets the elements of an array in any byte order and axis order, and prints and parses its shape. */
#include "trace/format/binary/array.h"

#include "trace/base/memory.h"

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

struct scalar array_element(const struct array *array, uint64_t n)
{
    size_t size = element_size(array->type);
    uint64_t offset = array->fortran_order ? fortran_offset(array, n) : n;
    uint64_t bits = 0;
    memcpy(&bits, array->data + size * offset, size);

    if (array->big_endian)
        bits = __builtin_bswap64(bits) >> (64 - 8 * size);
    if (array->type == TYPE_BOOL && bits != 0)
        bits = 1;
    return (struct scalar){bits, array->type};
}

void *array_pack(struct task *task, const struct array *array)
{
    size_t size = element_size(array->type);
    uint8_t *packed = allocate(task, array->count + 1, size);
    if (!packed)
        return NULL;
    if (!array->big_endian && !array->fortran_order)
        return memcpy(packed, array->data, array->count * size);

    for (uint64_t n = 0; n < array->count; n++) {
        uint64_t bits = array_element(array, n).bits;
        memcpy(packed + n * size, &bits, size);
    }
    return packed;
}

/* ---- Text ---- */

struct brief array_text(const struct array *array)
{
    struct brief text = brief("%s[", type_infos[array->type].name);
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

bool array_parse_text(const char *text, struct array *array)
{
    *array = (struct array){0};
    for (enum type type = TYPE_BOOL; type < TYPE_COUNT; type++) {
        struct brief opening = brief("%s[", type_infos[type].name);
        if (!starts_with(text, opening.text))
            continue;

        array->type = type;
        const char *end = array_parse_shape(text + strlen(opening.text), ']', array);
        bool bytes_fit = array->count <= UINT64_MAX / sizeof(uint64_t);
        return end && !*end && bytes_fit;
    }
    return false;
}
