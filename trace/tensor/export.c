#include "trace/tensor/export.h"

#include <math.h>

enum { ELEMENTS_PER_ITEM = 1 << 16 };

struct exporter {
    const struct tensor *tensor;
    struct placement placement;
    struct dense_slice *dense;
    unsigned components;
    _Atomic uint64_t unwritten;
};

static void export_elements(void *context, size_t item, unsigned worker)
{
    (void)worker;
    struct exporter *exporter = context;
    enum type type = exporter->dense->array.type;
    struct scalar absent = type_is_float(type) ? scalar_round(NAN, type) : (struct scalar){0, type};
    size_t size = element_size(type), unwritten = 0;
    for (uint64_t n = item * ELEMENTS_PER_ITEM;
         n < MIN((item + 1) * ELEMENTS_PER_ITEM, exporter->placement.count); n++) {
        struct entry entry = {0};
        tensor_entry(exporter->tensor, nth_cell(&exporter->placement, n), &entry);
        for (unsigned i = 0; i < exporter->components; i++) {
            struct scalar value = i < entry.value.count ? value_component(&entry.value, i) : absent;
            value = value.type == type ? value : scalar_round(scalar_to_double(value), type);
            memcpy(exporter->dense->data + (n * exporter->components + i) * size, &value.bits, size);
            exporter->dense->written[n * exporter->components + i] = i < entry.value.count;
            unwritten += i >= entry.value.count;
        }
    }
    exporter->unwritten += unwritten;
}

bool export_slice(struct task *task, const struct tensor *tensor, const struct slice *slice,
                  struct dense_slice *dense)
{
    struct exporter exporter = {.tensor = tensor,
                                .placement = slice_placement(slice, &tensor->shape.axes),
                                .dense = dense,
                                .components = MAX(tensor->shape.components, 1)};
    enum type type = tensor_type(&tensor->shape);
    struct array *array = &dense->array;
    *dense = (struct dense_slice){.array = {.type = type == TYPE_BF16 ? TYPE_F32 : type,
                                            .rank = exporter.placement.rank,
                                            .count = exporter.placement.count * exporter.components}};
    memcpy(array->shape, exporter.placement.lengths, sizeof exporter.placement.lengths);
    if (exporter.components > 1)
        array->shape[array->rank++] = exporter.components;
    dense->data = allocate(task, array->count, element_size(array->type));
    dense->written = allocate(task, array->count, 1);
    parallel_for(task, divide_up(exporter.placement.count, ELEMENTS_PER_ITEM), export_elements, &exporter);
    dense->unwritten = exporter.unwritten;
    return task_running(task);
}

void dense_slice_free(struct dense_slice *dense)
{
    free(dense->data);
    free(dense->written);
}
