/* Reads and writes views. A view is a list of items with commas between them, and each item is NAME, NAME=INT
 * or NAME=START-END. Spaces are ignored everywhere. */
#include "trace/tensor/slice.h"

/* A longer word is cut and ends in "...". That keeps the error message short, and makes sure that there is
 * one: what is left of a number cannot pass for a smaller number. */
enum { MAX_WORD_LENGTH = 40 };

struct view_parser {
    struct task *task;
    const struct axes *axes;
    const char *at;    /* the next character */
    const char *blame; /* where an error is said to lie */
};

/* Fails with the cause, and lists the axes. Always returns false. */
static bool refuse(const struct view_parser *parser, struct brief cause)
{
    struct text axes = {0};
    axes_text(parser->axes, &axes);
    task_fail(parser->task, GPUTRACE_E_INVALID, "%s; the axes are %s", cause.text, text_string(&axes));
    text_free(&axes);
    return false;
}

/* Takes the text up to one of the characters in `ends`, without its spaces. */
static struct brief take_until(struct view_parser *parser, const char *ends)
{
    struct brief word = {""};
    size_t length = 0;
    for (; *parser->at && !strchr(ends, *parser->at); parser->at++) {
        bool is_space = *parser->at == ' ' || *parser->at == '\t';
        if (is_space)
            continue;
        if (length < MAX_WORD_LENGTH)
            word.text[length] = *parser->at;
        length++;
    }
    return length > MAX_WORD_LENGTH ? brief("%s...", word.text) : word;
}

/* Reads digits, and moves past them. A huge number becomes UINT32_MAX, which no axis reaches. */
static bool take_number(const char **text, uint64_t *number)
{
    size_t digits = strspn(*text, "0123456789");
    if (digits == 0)
        return false;
    uint64_t value = strtoull(*text, NULL, 10);
    *number = MIN(value, UINT32_MAX);
    *text += digits;
    return true;
}

struct range {
    uint64_t start, end;
    bool is_one_index;
};

/* Reads the whole of "INT" or "START-END". */
static bool read_range(const char *text, struct range *range)
{
    if (!take_number(&text, &range->start))
        return false;
    range->is_one_index = *text == '\0';
    if (range->is_one_index) {
        range->end = range->start + 1;
        return true;
    }

    if (*text != '-')
        return false;
    text++;
    return take_number(&text, &range->end) && *text == '\0';
}

/* Parses what follows an item's "=". */
static bool parse_range(struct view_parser *parser, struct slice_item *item)
{
    const struct dimension *axis = &parser->axes->of[item->axis];
    struct brief given = take_until(parser, ",");
    struct range range;
    if (!read_range(given.text, &range))
        return refuse(parser, brief("%s=%s: expected a whole number, or START-END", axis->name, given.text));
    if (range.end > axis->size)
        return refuse(parser, brief("%s=%s is out of range", axis->name, given.text));
    if (range.start >= range.end)
        return refuse(parser, brief("%s=%s is empty, as a range leaves out its end", axis->name, given.text));

    item->start = (uint32_t)range.start;
    item->end = (uint32_t)range.end;
    item->fixed = range.is_one_index;
    return true;
}

static bool is_listed(const struct slice *slice, unsigned axis)
{
    for (unsigned i = 0; i < slice->count; i++)
        if (slice->items[i].axis == axis)
            return true;
    return false;
}

static bool parse_item(struct view_parser *parser, struct slice *slice)
{
    parser->blame = parser->at + strspn(parser->at, " \t");
    struct brief name = take_until(parser, "=,");
    int axis = find_axis(parser->axes, name.text);
    if (axis < 0 && !*name.text)
        return refuse(parser, brief("expected NAME, NAME=INT or NAME=START-END"));
    if (axis < 0)
        return refuse(parser, brief("no axis is called %s", name.text));
    if (is_listed(slice, (unsigned)axis))
        return refuse(parser, brief("%s is named twice", name.text));

    assert(slice->count < MAX_AXES); /* no axis is listed twice */
    struct slice_item *item = &slice->items[slice->count++];
    *item = (struct slice_item){.axis = (unsigned)axis, .end = parser->axes->of[axis].size};
    if (*parser->at != '=')
        return true;
    parser->at++;
    return parse_range(parser, item);
}

static bool parse_view(struct view_parser *parser, unsigned most_free, struct slice *slice)
{
    const struct axes *axes = parser->axes;
    while (true) {
        if (!parse_item(parser, slice))
            return false;
        if (*parser->at != ',')
            break;
        parser->at++;
    }

    struct slice_layout layout = lay_out_slice(slice, axes);
    if (layout.rank > most_free && layout.items[0])
        return refuse(parser, brief("%u axes are free, but only %u can be shown: fix one, as in %s=0",
                                    layout.rank, most_free, axes->of[layout.items[0]->axis].name));

    parser->blame = parser->at;
    for (unsigned axis = 0; axis < axes->rank; axis++) {
        const char *name = axes->of[axis].name;
        if (!is_listed(slice, axis) && axes->of[axis].size > 1)
            return refuse(parser, brief("%s is missing: add %s or %s=0", name, name, name));
    }
    return true;
}

bool slice_parse(struct task *task, const struct axes *axes, const char *text, unsigned most_free,
                 struct slice *slice, size_t *error_offset)
{
    struct view_parser parser = {.task = task, .axes = axes, .at = text, .blame = text};
    *slice = (struct slice){0};
    if (parse_view(&parser, most_free, slice))
        return true;
    if (error_offset)
        *error_offset = (size_t)(parser.blame - text);
    return false;
}

void slice_text(const struct slice *slice, const struct axes *axes, struct text *out)
{
    for (unsigned i = 0; i < slice->count; i++) {
        const struct slice_item *item = &slice->items[i];
        const struct dimension *axis = &axes->of[item->axis];
        text_format(out, "%s%s", i > 0 ? ", " : "", axis->name);
        if (item->fixed)
            text_format(out, "=%" PRIu32, item->start);
        else if (item->end - item->start < axis->size)
            text_format(out, "=%" PRIu32 "-%" PRIu32, item->start, item->end);
    }
}
