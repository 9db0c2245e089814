#include "cli/html/page.h"
#include "trace/tensor/export.h"

static void json_base64(struct json *json, const char *key, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    json_literal(json, key, "\"");
    for (size_t at = 0; at < size; at += 3) {
        uint8_t three[3] = {0};
        memcpy(three, bytes + at, MIN(size - at, 3));
        uint32_t bits = (uint32_t)three[0] << 16 | (uint32_t)three[1] << 8 | three[2];
        char four[] = {digits[bits >> 18], digits[bits >> 12 & 63], digits[bits >> 6 & 63],
                       digits[bits & 63]};
        text_append(&json->text, four, MIN(size - at, 3) + 1);
    }
    text_add(&json->text, "\"");
}

/* A bit for each, lowest first; it overwrites the flags. */
static void json_flags(struct json *json, const char *key, uint8_t *flags, size_t count)
{
    for (size_t i = 0; i < count; i++)
        flags[i / 8] = (uint8_t)((i % 8 ? flags[i / 8] : 0) | flags[i] << i % 8);
    json_base64(json, key, flags, divide_up(count, 8));
}

/* It gives up the axes that the default view fixes, keeping what that shows, and then the longer of the two
 * that it draws. */
static struct slice part_to_keep(const struct tensor_shape *shape, uint64_t budget)
{
    struct slice kept = whole_slice(&shape->axes), shown = default_slice(shape);
    while (slice_placement(&kept, &shape->axes).count * MAX(shape->components, 1) > MAX(budget, 4)) {
        unsigned cut = 0;
        uint64_t most = 0;
        for (unsigned axis = 0; axis < kept.count; axis++) {
            uint64_t length = kept.items[axis].end - kept.items[axis].start,
                     excess = length > 1 ? length << (shown.items[axis].fixed ? 32 : 0) : 0;
            cut = excess > most ? axis : cut;
            most = MAX(most, excess);
        }
        struct slice_item *item = &kept.items[cut];
        uint32_t length = (item->end - item->start + 1) / 2, wanted = shown.items[cut].start + 1;
        item->start = wanted > length ? wanted - length : 0;
        item->end = item->start + length;
    }
    return kept;
}

static void add_text(struct json *json, const char *key, struct text *text)
{
    json_string(json, key, text_string(text));
    json->text.failed |= text->failed;
    text_free(text);
}

static void describe_tensor(struct json *json, const struct tensor *tensor, const struct slice *kept)
{
    struct slice shown = default_slice(&tensor->shape);
    struct text text = {0};
    json_tensor_shape(json, tensor->name, &tensor->shape);
    json_bool(json, "indexed", tensor->shape.indexed);
    json_unsigned(json, "components", MAX(tensor->shape.components, 1));
    json_open(json, "kept", '[');
    for (unsigned axis = 0; axis < kept->count; axis++) {
        json_literal(json, NULL,
                     brief("[%" PRIu32 ",%" PRIu32 "]", kept->items[axis].start, kept->items[axis].end).text);
        shown.items[axis] = shown.items[axis].fixed ? shown.items[axis] : kept->items[axis];
    }
    json_close(json, ']');
    slice_text(&shown, &tensor->shape.axes, &text);
    add_text(json, "view", &text);
    describe_overflow(tensor->name, &tensor->shape, &text);
    add_text(json, "note", &text);
}

/* Returns how many elements it took. */
static uint64_t add_tensor(struct page *page, const struct tensor *tensor, uint64_t budget)
{
    struct slice kept = part_to_keep(&tensor->shape, budget);
    struct dense_slice dense;
    struct text part = {0};
    if (export_slice(page->task, tensor, &kept, &dense)) {
        json_open(&page->json, NULL, '{');
        describe_tensor(&page->json, tensor, &kept);
        json_string(&page->json, "type", type_infos[dense.array.type].name);
        json_base64(&page->json, "data", dense.data, dense.array.count * element_size(dense.array.type));
        json_flags(&page->json, "flags", dense.written, dense.array.count);
        json_close(&page->json, '}');
    }
    slice_text(&kept, &tensor->shape.axes, &part);
    if (slice_placement(&kept, &tensor->shape.axes).count < axes_volume(&tensor->shape.axes))
        omit(page, "%s: all of \"%s\" but %s", base_name(tensor->scope.trace->name), tensor->name,
             text_string(&part));
    text_free(&part);
    dense_slice_free(&dense);
    return dense.array.count;
}

static uint64_t add_tag(struct page *page, const struct scope *scope, const char *name, uint64_t budget)
{
    struct tensor tensor = {0};
    size_t dispatches;
    uint64_t taken = 0;
    const struct dispatch *dispatch = last_dispatch_with(page->task, scope, name, &dispatches);
    if (dispatch && tensor_arrange(page->task, scope, dispatch, name, &tensor) && tensor.cells)
        taken = add_tensor(page, &tensor, budget);
    else
        omit(page, "%s: \"%s\", which has too many elements to hold", base_name(scope->trace->name), name);
    if (taken && dispatches > 1)
        omit(page, "%s: \"%s\" in the %s before dispatch %" PRIu32, base_name(scope->trace->name), name,
             brief_plural(dispatches - 1, "dispatch", "dispatches").text, dispatch->number);
    tensor_free(&tensor);
    return taken;
}

static bool is_drawable(const struct tag_summary *tag, bool indexed)
{
    return tag_is_arrangeable(tag) && tag_is_tensor(tag) == indexed;
}

void add_tensors(struct page *page, const struct scope *scope, const tag_list *tags, uint64_t budget)
{
    size_t waiting = 0, added = 0, skipped = 0;
    struct index index = {0};
    struct scope indexed_scope = *scope;
    for (size_t i = 0; i < tags->count; i++)
        waiting += is_drawable(&tags->items[i], true);
    json_open(&page->json, "tensors", '[');
    for (int indexed = 1; indexed >= 0; indexed--) {
        for (const struct tag_summary *tag = tags->items;
             tag && tag < tags->items + tags->count && task_running(page->task); tag++) {
            if (!is_drawable(tag, indexed))
                continue;
            uint64_t share = indexed ? budget / MAX(waiting, 1) : MIN(budget, ORDINARY_TAG_ELEMENTS);
            bool fits =
                indexed || (added < PAGE_TENSORS && share >= MIN(tag->entries.count, ORDINARY_TAG_ELEMENTS));
            if (fits && !indexed && !indexed_scope.index &&
                index_whole_threads(page->task, scope->trace, scope->selection, &index))
                indexed_scope.index = &index;
            uint64_t taken = fits ? add_tag(page, &indexed_scope, tag->name, share) : 0;
            budget -= MIN(taken, budget);
            waiting -= (size_t)indexed;
            added += fits;
            skipped += !fits;
        }
    }
    json_close(&page->json, ']');
    if (skipped)
        omit(page, "%s: the pictures of %s", base_name(scope->trace->name),
             brief_plural(skipped, "ordinary tag", "ordinary tags").text);
    index_free(&index);
}
