/* Packs the elements of a box of a tensor, on every core, and writes them in base64. tensor.js
 * unpacks them. */
#include "cli/html/elements.h"

#include "trace/format/binary/npy.h"

/* A multiple of 64, so that no two workers share a word of `present`. */
enum { CELLS_PER_ITEM = 1 << 16 };

struct packer {
    const struct tensor *tensor;
    struct slice_layout slice_layout;
    unsigned components;
    size_t size;
    uint8_t type_count;
    uint8_t type_numbers[TYPE_COUNT]; /* where each type is in "types" */

    uint8_t *data;
    uint64_t *present;
    uint8_t *cell_types;
};

/* The padding at the end is left out, which JavaScript's atob() allows. */
static void json_base64(struct json *json, const char *key, const uint8_t *bytes, size_t size)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    json_literal(json, key, "\"");
    for (size_t at = 0; at < size; at += 3) {
        size_t count = MIN(size - at, 3);
        uint8_t three[3] = {0};
        memcpy(three, bytes + at, count);
        uint32_t bits = (uint32_t)three[0] << 16 | (uint32_t)three[1] << 8 | three[2];
        char four[4] = {alphabet[bits >> 18], alphabet[bits >> 12 & 63], alphabet[bits >> 6 & 63],
                        alphabet[bits & 63]};
        text_append(&json->text, four, count + 1);
    }
    text_add(&json->text, "\"");
}

/* Writes "types", and notes in the packer how many there are and how large the largest is. */
static void list_types(struct json *json, struct packer *packer)
{
    json_open(json, "types", '[');
    for (enum type type = 0; type < TYPE_COUNT; type++) {
        bool is_used = packer->tensor->shape.types & (1u << type);
        if (type == TYPE_NONE || !is_used)
            continue;
        json_string(json, NULL, type_infos[type].name);
        packer->type_numbers[type] = packer->type_count;
        packer->type_count++;
        packer->size = MAX(packer->size, element_size(type));
    }
    json_close(json, ']');
}

static void pack_cells(void *context, size_t item, unsigned worker)
{
    (void)worker;
    struct packer *packer = context;
    uint64_t end = MIN((item + 1) * CELLS_PER_ITEM, packer->slice_layout.count);
    for (uint64_t n = item * CELLS_PER_ITEM; n < end; n++) {
        struct entry entry;
        if (!tensor_entry(packer->tensor, nth_cell(&packer->slice_layout, n), &entry))
            continue;
        packer->cell_types[n] = packer->type_numbers[entry.value.type];
        for (unsigned i = 0; i < MIN(entry.value.count, packer->components); i++) {
            uint64_t component = n * packer->components + i;
            memcpy(packer->data + component * packer->size, &entry.value.bits[i], packer->size);
            bit_set(packer->present, component);
        }
    }
}

void write_elements(struct task *task, struct json *json, const struct tensor *tensor,
                    const struct slice *box)
{
    struct packer packer = {
        .tensor = tensor,
        .slice_layout = lay_out_slice(box, &tensor->shape.axes),
        .components = MAX(tensor->shape.components, 1),
        .size = 1,
    };
    list_types(json, &packer);
    json_unsigned(json, "components", packer.components);
    json_unsigned(json, "size", packer.size);

    uint64_t cells = packer.slice_layout.count;
    uint64_t components = cells * packer.components;
    packer.data = allocate(task, components, packer.size);
    packer.present = bits_allocate(task, components);
    packer.cell_types = allocate(task, cells, 1);
    if (task_running(task) && parallel_for(task, divide_up(cells, CELLS_PER_ITEM), pack_cells, &packer)) {
        json_base64(json, "data", packer.data, components * packer.size);
        json_base64(json, "present", (const uint8_t *)packer.present, divide_up(components, 8));
        if (packer.type_count > 1)
            json_base64(json, "cell_types", packer.cell_types, cells);
    }
    free(packer.data);
    free(packer.present);
    free(packer.cell_types);
}
