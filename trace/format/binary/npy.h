/* NumPy's .npy files, versions 1 to 3. */
#pragma once

#include "trace/base/output.h"
#include "trace/model/axes.h"
#include "trace/model/value.h"

enum { MAX_ARRAY_RANK = 64 };

struct array {
    enum type type;
    unsigned rank;
    uint64_t shape[MAX_ARRAY_RANK], count;

    /* As read. They point into the file. */
    const uint8_t *data;
    bool big_endian, fortran_order;
};

/* A bool takes a byte. */
static inline size_t element_size(enum type type)
{
    return divide_up(type_infos[type].bits, 8);
}

bool npy_recognises(const uint8_t *bytes, size_t size);
bool npy_parse(struct task *task, const uint8_t *bytes, size_t size, struct array *array);
/* The nth element in C order. */
struct scalar array_element(const struct array *array, uint64_t n);
/* All of them, little-endian and in C order, for the caller to free. */
void *array_pack(struct task *task, const struct array *array);

/* Its elements must follow, packed. NumPy has no bf16. */
bool npy_write_header(struct output *output, const struct array *array);
/* "f32[60,64]" */
struct brief array_text(const struct array *array);
bool array_parse_text(const char *text, struct array *array);
