#include "trace/tensor/slice.h"

struct slice_parser {
    struct task *task;
    const struct axes *axes;
    const char *text, *at, *item;
    size_t *error_offset;
};

static bool refuse(const struct slice_parser *parser, const char *cause)
{
    struct text axes = {0};
    axes_text(parser->axes, &axes);
    task_fail(parser->task, GPUTRACE_E_INVALID, "%s; the axes are %s", cause, text_string(&axes));
    text_free(&axes);
    if (parser->error_offset)
        *parser->error_offset = (size_t)(parser->item - parser->text);
    return false;
}

/* Takes the text up to one of `stops`, without its spaces. */
static struct brief take_until(struct slice_parser *parser, const char *stops)
{
    struct brief word = {""};
    for (size_t length = 0; *parser->at && !strchr(stops, *parser->at); parser->at++)
        if (*parser->at != ' ' && *parser->at != '\t' && length < 40)
            word.text[length++] = *parser->at;
    return word;
}

/* Returns what follows it, or NULL if there is no number. */
static const char *read_number(const char *text, uint64_t *number)
{
    size_t digits = strspn(text, "0123456789");
    *number = digits ? MIN(strtoull(text, NULL, 10), UINT32_MAX) : 0;
    return digits ? text + digits : NULL;
}

static bool parse_extent_of(struct slice_parser *parser, struct slice_item *item)
{
    const struct dimension *axis = &parser->axes->of[item->axis];
    struct brief given = take_until(parser, ",");
    uint64_t start, end = 0;
    const char *rest = read_number(given.text, &start);
    item->fixed = rest && !*rest;
    rest = rest && *rest == '-' ? read_number(rest + 1, &end) : rest;
    end = item->fixed ? start + 1 : end;
    if (!rest || *rest)
        return refuse(parser,
                      brief("%s=%s: expected a whole number, or START-END", axis->name, given.text).text);
    if (end > axis->size)
        return refuse(parser, brief("%s=%s is out of range", axis->name, given.text).text);
    if (start >= end)
        return refuse(parser,
                      brief("%s=%s is empty, as a range leaves out its end", axis->name, given.text).text);
    item->start = (uint32_t)start;
    item->end = (uint32_t)end;
    return true;
}

static bool is_listed(const struct slice *slice, unsigned axis)
{
    for (unsigned i = 0; i < slice->count; i++)
        if (slice->items[i].axis == axis)
            return true;
    return false;
}

static bool parse_item(struct slice_parser *parser, struct slice *slice)
{
    parser->item = parser->at + strspn(parser->at, " \t");
    struct brief name = take_until(parser, "=,");
    int axis = find_axis(parser->axes, name.text);
    if (axis < 0)
        return refuse(parser, *name.text ? brief("no axis is called %s", name.text).text
                                         : "expected NAME, NAME=INT or NAME=START-END");
    if (is_listed(slice, (unsigned)axis))
        return refuse(parser, brief("%s is named twice", name.text).text);
    struct slice_item *item = &slice->items[slice->count++];
    *item = (struct slice_item){(unsigned)axis, 0, parser->axes->of[axis].size, false};
    if (*parser->at != '=')
        return true;
    parser->at++;
    return parse_extent_of(parser, item);
}

bool slice_parse(struct task *task, const struct axes *axes, const char *text, unsigned most_free,
                 struct slice *slice, size_t *error_offset)
{
    struct slice_parser parser = {task, axes, text, text, text, NULL};
    parser.error_offset = error_offset;
    *slice = (struct slice){0};
    do {
        if (!parse_item(&parser, slice))
            return false;
    } while (*parser.at++ == ',');
    struct placement placement = slice_placement(slice, axes);
    if (placement.rank > most_free && placement.items[0])
        return refuse(&parser, brief("%u axes are free, but only %u can be shown: fix one, as in %s=0",
                                     placement.rank, most_free, axes->of[placement.items[0]->axis].name)
                                   .text);
    parser.item = text + strlen(text);
    for (unsigned axis = 0; axis < axes->rank; axis++) {
        const char *name = axes->of[axis].name;
        if (!is_listed(slice, axis) && axes->of[axis].size > 1)
            return refuse(&parser, brief("%s is missing: add %s or %s=0", name, name, name).text);
    }
    return true;
}

void slice_text(const struct slice *slice, const struct axes *axes, struct text *out)
{
    for (const struct slice_item *item = slice->items; item < slice->items + slice->count; item++) {
        text_format(out, "%s%s", item == slice->items ? "" : ", ", axes->of[item->axis].name);
        if (item->fixed)
            text_format(out, "=%" PRIu32, item->start);
        else if (item->end - item->start < axes->of[item->axis].size)
            text_format(out, "=%" PRIu32 "-%" PRIu32, item->start, item->end);
    }
}

struct slice whole_slice(const struct axes *axes)
{
    struct slice slice = {.count = axes->rank};
    for (unsigned axis = 0; axis < axes->rank; axis++)
        slice.items[axis] = (struct slice_item){axis, 0, axes->of[axis].size, false};
    return slice;
}

struct slice default_slice(const struct tensor_shape *shape)
{
    const struct axes *axes = &shape->axes;
    struct slice slice = whole_slice(axes);
    unsigned free_axes = 0;
    for (unsigned axis = 0; axis < axes->rank; axis++) {
        uint32_t latest = MIN(MAX(shape->reached[axis], 1), axes->of[axis].size) - 1,
                 at = is_iteration(&axes->of[axis]) ? latest : 0;
        slice.items[axis] = (struct slice_item){axis, at, at + 1, true};
    }
    for (int iterations = 0; iterations <= 1; iterations++) {
        for (unsigned axis = axes->rank; axis-- > 0 && free_axes < 2;) {
            if (axes->of[axis].size > 1 && is_iteration(&axes->of[axis]) == iterations) {
                slice.items[axis] = whole_slice(axes).items[axis];
                free_axes++;
            }
        }
    }
    return slice;
}

bool slice_transpose(struct slice *slice)
{
    struct slice_item *first = NULL;
    for (struct slice_item *item = slice->items; item < slice->items + slice->count; item++) {
        if (first && !item->fixed) {
            struct slice_item swapped = *first;
            *first = *item;
            *item = swapped;
            return true;
        }
        first = first || item->fixed ? first : item;
    }
    return false;
}

struct placement slice_placement(const struct slice *slice, const struct axes *axes)
{
    struct placement placement = {.count = 1};
    for (const struct slice_item *item = slice->items; item < slice->items + slice->count; item++) {
        uint64_t stride = 1;
        for (unsigned inner = item->axis + 1; inner < axes->rank; inner++)
            stride *= axes->of[inner].size;
        placement.first += item->start * stride;
        if (item->fixed)
            continue;
        placement.count *= placement.lengths[placement.rank] = item->end - item->start;
        placement.strides[placement.rank] = stride;
        placement.items[placement.rank++] = item;
    }
    return placement;
}

uint64_t nth_cell(const struct placement *placement, uint64_t n)
{
    uint64_t cell = placement->first;
    for (unsigned i = placement->rank; i-- > 1; n /= placement->lengths[i])
        cell += n % placement->lengths[i] * placement->strides[i];
    return cell + n * placement->strides[0];
}
