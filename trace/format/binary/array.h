/* A dense array of numbers that lies in someone else's memory, such as a file or a recorded buffer. Every
 * format of arrays is parsed into one of these. */
#pragma once

#include "trace/model/axes.h"
#include "trace/model/value.h"

/* NumPy's own limit. An array of more than MAX_AXES cannot become a trace, but can fill a buffer. */
enum { MAX_ARRAY_RANK = 64 };

struct array {
    enum type type; /* as its elements are read */
    enum fp8 fp8;   /* what they are stored as, if that is not their type */
    bool is_raw;    /* the file gives only their size, so they are read as unsigned integers */
    unsigned rank;
    uint64_t shape[MAX_ARRAY_RANK]; /* outermost first */
    uint64_t count;                 /* of elements: the product of the shape */

    /* The elements, as they lie in the file. */
    const uint8_t *data;
    bool big_endian;
    bool fortran_order; /* the first axis varies fastest, and not the last */
};

/* In bytes. A bool takes one. */
static inline size_t element_size(enum type type)
{
    return divide_up(type_infos[type].bits, 8);
}

/* The bytes that each element takes where it lies. */
static inline size_t array_item_size(const struct array *array)
{
    return array->fp8 ? 1 : element_size(array->type);
}

/* "f32" or "e4m3" */
static inline const char *array_type_name(const struct array *array)
{
    return array->fp8 ? fp8_names[array->fp8] : type_infos[array->type].name;
}

/* Takes such a name. Returns false if there is no such type. */
bool array_set_type(struct array *array, struct span name);

/* Gets `count` elements of an array of floats, from the nth in C order on. */
void array_load_doubles(const struct array *array, uint64_t n, size_t count, double *out);

/* The nth element in C order. */
struct scalar array_element(const struct array *array, uint64_t n);

/* A copy of all the elements, little-endian and in C order, for the caller to free. */
void *array_pack(struct task *task, const struct array *array);

/* The type and the shape, as in "f32[60,64]". */
struct brief array_text(const struct array *array);

/* Reads what array_text() writes. The array gets no data. */
bool array_parse_text(const char *text, struct array *array);

/* Reads a type, perhaps with a shape. With none, the array is one row of as many elements as fit in `bytes`.
 * It fails with a message about --as. */
bool array_parse_layout(struct task *task, const char *text, uint64_t bytes, struct array *array);

/* Reads sizes and commas up to the character `closing`, and sets the rank, the shape and the count. Returns
 * where that ends, or NULL. */
const char *array_parse_shape(const char *at, char closing, struct array *array);
