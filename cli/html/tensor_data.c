/* Chooses the tensors for a page, and writes them for tensor.js to read. The tags of dbg_tensor come first,
 * and share the budget of elements evenly. Ordinary tags, laid out by thread, get what is left. A tensor that
 * is too large for its share is cut down to a box. */
#include "cli/html/tensor_data.h"

#include "cli/html/elements.h"
#include "cli/html/omissions.h"
#include "trace/report/describe.h"
#include "trace/report/tensor_report.h"

/* No more ordinary tags are added once the page has PAGE_TENSORS tensors of a trace. */
enum { PAGE_TENSORS = 24, ORDINARY_TAG_ELEMENTS = 1 << 18 };

struct tensor_writer {
    struct task *task;
    struct scope scope;
    struct json *json;
    struct text *omissions;
    uint64_t budget; /* the elements that are left; each component of a vector is one */
    size_t tags_tried;
};

/* ---- Cutting a tensor down ---- */

static uint32_t length_of(const struct slice_item *item)
{
    return item->end - item->start;
}

/* The longest of the axes that the view fixes, or of those that it leaves free. -1 if none can
 * be shortened. */
static int longest_axis(const struct slice *box, const struct slice *view, bool fixed)
{
    int longest = -1;
    uint32_t longest_length = 1;
    for (unsigned axis = 0; axis < box->count; axis++) {
        if (view->items[axis].fixed == fixed && length_of(&box->items[axis]) > longest_length) {
            longest = (int)axis;
            longest_length = length_of(&box->items[axis]);
        }
    }
    return longest;
}

/* Halves an axis of the box. It then starts as early as it can while still holding the index `wanted`. */
static void halve_axis(struct slice_item *item, uint32_t wanted)
{
    uint32_t length = (uint32_t)divide_up(length_of(item), 2);
    item->start = wanted >= length ? wanted + 1 - length : 0;
    item->end = item->start + length;
}

static uint64_t elements_in(const struct slice *box, const struct tensor_shape *shape)
{
    return lay_out_slice(box, &shape->axes).count * MAX(shape->components, 1);
}

/* The box of a tensor that fits in `share` elements. The axes that the default view fixes shrink first,
 * around what that view shows, and then the longer of the two that it draws. */
static struct slice box_to_keep(const struct tensor_shape *shape, uint64_t share)
{
    struct slice box = whole_slice(&shape->axes);
    struct slice view = default_slice(shape);
    while (elements_in(&box, shape) > MAX(share, MAX_COMPONENTS)) {
        int axis = longest_axis(&box, &view, true);
        if (axis < 0)
            axis = longest_axis(&box, &view, false);
        assert(axis >= 0);
        halve_axis(&box.items[axis], view.items[axis].start);
    }
    return box;
}

/* ---- One tensor ---- */

static void write_box(struct json *json, const struct slice *box)
{
    json_open(json, "kept", '[');
    for (unsigned axis = 0; axis < box->count; axis++) {
        json_open(json, NULL, '[');
        json_unsigned(json, NULL, box->items[axis].start);
        json_unsigned(json, NULL, box->items[axis].end);
        json_close(json, ']');
    }
    json_close(json, ']');
}

/* The page opens on the default view, with its free axes cut to the box. */
static void write_first_view(struct json *json, const struct tensor_shape *shape, const struct slice *box)
{
    struct slice view = default_slice(shape);
    for (unsigned axis = 0; axis < box->count; axis++)
        if (!view.items[axis].fixed)
            view.items[axis] = box->items[axis];

    struct text text = {0};
    slice_text(&view, &shape->axes, &text);
    json_built(json, "view", &text);
}

static void note_cut(struct tensor_writer *writer, const struct tensor *tensor, const struct slice *box)
{
    struct text kept = {0};
    slice_text(box, &tensor->shape.axes, &kept);
    note_omission(writer->omissions, writer->scope.trace, "\"%s\", apart from the slice %s", tensor->name,
                  text_string(&kept));
    text_free(&kept);
}

static void write_tensor(struct tensor_writer *writer, const struct tensor *tensor, uint64_t share)
{
    const struct tensor_shape *shape = &tensor->shape;
    struct json *json = writer->json;
    struct slice box = box_to_keep(shape, share);
    struct text note = {0};
    describe_overflow(tensor->name, shape, &note);

    json_open(json, NULL, '{');
    json_tensor_shape(json, tensor->name, shape);
    write_box(json, &box);
    write_first_view(json, shape, &box);
    json_built(json, "note", &note);
    write_elements(writer->task, json, tensor, &box);
    json_close(json, '}');

    if (lay_out_slice(&box, &shape->axes).count < axes_volume(&shape->axes))
        note_cut(writer, tensor, &box);
    uint64_t elements = elements_in(&box, shape);
    writer->budget -= MIN(elements, writer->budget);
}

/* Adds what the last dispatch with this tag logged under it, in at most `share` elements. */
static void add_tag(struct tensor_writer *writer, const char *name, uint64_t share)
{
    const struct trace *trace = writer->scope.trace;
    struct tensor tensor = {0};
    size_t dispatches;
    const struct dispatch *last = last_dispatch_with(writer->task, &writer->scope, name, &dispatches);
    if (last && tensor_arrange(writer->task, &writer->scope, last, name, &tensor) && tensor.cells) {
        write_tensor(writer, &tensor, share);
        if (dispatches > 1)
            note_omission(writer->omissions, trace, "\"%s\" in the %s before dispatch %" PRIu32, name,
                          brief_plural(dispatches - 1, "dispatch", "dispatches").text, last->number);
    } else {
        note_omission(writer->omissions, trace, "\"%s\", which has too many elements to hold", name);
    }
    tensor_free(&tensor);
    writer->tags_tried++;
}

/* ---- Sharing the budget ---- */

/* What one tensor does not use of its share goes to those after it. */
static void add_tensor_tags(struct tensor_writer *writer, const tag_list *tags)
{
    size_t waiting = 0;
    for (size_t i = 0; i < tags->count; i++)
        if (tag_is_tensor(&tags->items[i]))
            waiting++;

    for (size_t i = 0; i < tags->count && waiting > 0 && task_running(writer->task); i++) {
        if (tag_is_tensor(&tags->items[i])) {
            add_tag(writer, tags->items[i].name, writer->budget / waiting);
            waiting--;
        }
    }
}

/* These need an index of the entries to find their iterations. It is built once, for the first that fits. */
static void add_ordinary_tags(struct tensor_writer *writer, const tag_list *tags, struct index *index)
{
    struct scope *scope = &writer->scope;
    size_t skipped = 0;
    for (size_t i = 0; i < tags->count && task_running(writer->task); i++) {
        const struct tag_summary *tag = &tags->items[i];
        if (tag_is_tensor(tag) || !tag_has_tensor_values(tag))
            continue;
        uint64_t needed = MIN(tag->entries.count, ORDINARY_TAG_ELEMENTS);
        if (writer->tags_tried >= PAGE_TENSORS || writer->budget < needed) {
            skipped++;
            continue;
        }
        if (!scope->index && index_whole_threads(writer->task, scope->trace, scope->selection, index))
            scope->index = index;
        add_tag(writer, tag->name, MIN(writer->budget, ORDINARY_TAG_ELEMENTS));
    }

    if (skipped)
        note_omission(writer->omissions, scope->trace, "the heat maps of %s",
                      brief_plural(skipped, "ordinary tag", "ordinary tags").text);
}

void add_tensors(struct task *task, const struct scope *scope, const tag_list *tags, uint64_t budget,
                 struct json *json, struct text *omissions)
{
    struct tensor_writer writer = {
        .task = task,
        .scope = *scope,
        .json = json,
        .omissions = omissions,
        .budget = budget,
    };
    struct index index = {0};
    json_open(json, "tensors", '[');
    add_tensor_tags(&writer, tags);
    add_ordinary_tags(&writer, tags, &index);
    json_close(json, ']');
    index_free(&index);
}
