/* Reads the entry of each cell of a slice, on every core, and packs the values into one array. */
#include "trace/tensor/export.h"

#include <math.h>

enum { CELLS_PER_ITEM = 1 << 16 };

struct exporter {
    const struct tensor *tensor;
    struct slice_layout layout;
    unsigned components; /* elements of the array for each cell */
    struct dense_slice *dense;
    _Atomic uint64_t unwritten;
};

/* Only a tensor of mixed types or of bf16 has values to convert, and its array's type is a float. */
static struct scalar convert(struct scalar value, enum type type)
{
    if (value.type == type)
        return value;
    return scalar_round(scalar_to_double(value), type);
}

static void export_cells(void *context, size_t item, unsigned worker)
{
    (void)worker;
    struct exporter *exporter = context;
    struct dense_slice *dense = exporter->dense;
    enum type type = dense->array.type;
    size_t size = element_size(type);
    struct scalar absent = type_is_float(type) ? scalar_round(NAN, type) : (struct scalar){0, type};

    uint64_t end = MIN((item + 1) * CELLS_PER_ITEM, exporter->layout.count);
    uint64_t unwritten = 0;
    for (uint64_t n = item * CELLS_PER_ITEM; n < end; n++) {
        struct entry entry = {0}; /* with no components, if the cell is unwritten */
        tensor_entry(exporter->tensor, nth_cell(&exporter->layout, n), &entry);
        for (unsigned i = 0; i < exporter->components; i++) {
            uint64_t element = n * exporter->components + i;
            bool written = i < entry.value.count;
            struct scalar value = written ? convert(value_component(&entry.value, i), type) : absent;
            memcpy(dense->data + element * size, &value.bits, size);
            dense->written[element] = written;
            if (!written)
                unwritten++;
        }
    }
    exporter->unwritten += unwritten;
}

static void describe_array(const struct exporter *exporter, struct array *array)
{
    enum type type = tensor_type(&exporter->tensor->shape);
    array->type = type == TYPE_BF16 ? TYPE_F32 : type;
    array->count = exporter->layout.count * exporter->components;
    array->rank = exporter->layout.rank;
    memcpy(array->shape, exporter->layout.lengths, sizeof exporter->layout.lengths);
    if (exporter->components > 1)
        array->shape[array->rank++] = exporter->components;
}

bool export_slice(struct task *task, const struct tensor *tensor, const struct slice *slice,
                  struct dense_slice *dense)
{
    assert(tensor->cells);
    struct exporter exporter = {.tensor = tensor,
                                .layout = lay_out_slice(slice, &tensor->shape.axes),
                                .components = MAX(tensor->shape.components, 1),
                                .dense = dense};
    *dense = (struct dense_slice){0};
    describe_array(&exporter, &dense->array);
    dense->data = allocate(task, dense->array.count, element_size(dense->array.type));
    dense->written = allocate(task, dense->array.count, 1);
    if (!dense->data || !dense->written)
        return false;

    parallel_for(task, divide_up(exporter.layout.count, CELLS_PER_ITEM), export_cells, &exporter);
    dense->unwritten = exporter.unwritten;
    return task_running(task);
}

void dense_slice_free(struct dense_slice *dense)
{
    free(dense->data);
    free(dense->written);
}

bool dense_slice_save(struct task *task, const struct dense_slice *dense, const char *path)
{
    struct output output;
    if (output_open(task, path, &output) && npy_write_header(&output, &dense->array))
        output_write(&output, dense->data, dense->array.count * element_size(dense->array.type));
    return output_close(&output);
}
