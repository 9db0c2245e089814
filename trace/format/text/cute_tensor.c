/* A heading gives the tensor's layout, as shape:stride. The first mode runs down the lines and the second
 * along them. A third and a fourth repeat that, between rules of "-" and "=".
 *
 *   acc: gmem_ptr[32b](0x7f0000000000) o (_2,_3):(_1,_2):
 *     1.00e+00  2.00e+00  3.00e+00
 *     4.00e+00       nan  6.00e+00 */
#include "trace/format/text/cute_tensor.h"

#define LAYOUT_OPENER " o "

enum { MAX_MODES = 4 };

/* ---- The heading ---- */

/* Reads "(_2,(_3,4))" or "_8". A mode that is itself a tuple is printed flat, so its sizes are multiplied. */
static bool read_shape(const char *at, struct axes *axes)
{
    uint64_t sizes[MAX_MODES] = {1, 1, 1, 1};
    unsigned mode = 0;
    int depth = 0;
    do {
        uint32_t size;
        if (take_u32(&at, &size)) {
            sizes[mode] = MIN(sizes[mode] * size, INT32_MAX);
            continue;
        }
        char c = *at++;
        if (c == '\0' || !strchr("(),_", c) || (c == ',' && depth == 1 && ++mode == MAX_MODES))
            return false;
        depth += (c == '(') - (c == ')');
    } while (*at != ':');

    *axes = default_axes(mode + 1);
    for (unsigned axis = 0; axis < axes->rank; axis++)
        axes->of[axis].size = (uint32_t)sizes[axis];
    return depth == 0 && axes_volume(axes) > 0 && axes_volume(axes) < INT32_MAX;
}

/* Where the last layout of a composition starts, or NULL. */
static const char *find_layout(const char *line)
{
    const char *last = NULL;
    for (const char *at = strstr(line, LAYOUT_OPENER); at; at = strstr(at + 1, LAYOUT_OPENER))
        last = at + strlen(LAYOUT_OPENER);
    return last;
}

static const char *start_of_word(const char *line, const char *end)
{
    while (end > line && (is_word_byte(end[-1]) || end[-1] == '.'))
        end--;
    return end;
}

enum line_result read_cute_heading(struct log *log, struct cute_reader *reader, const char *line)
{
    const char *pointer = strstr(line, "ptr[");
    const char *layout = pointer ? find_layout(pointer) : NULL;
    if (!layout || !ends_with(layout, ":") || !read_shape(layout, &reader->axes))
        return LINE_FOREIGN;
    if (!log_needs_one_reader(log))
        return LINE_TAKEN;

    const char *start = start_of_word(line, pointer);
    const char *name_end = start;
    while (name_end > line && strchr(" \t:=", name_end[-1]))
        name_end--;
    const char *name = start_of_word(line, name_end);
    text_clear(&reader->name);
    if (name < name_end && !is_digit(*name)) {
        text_append(&reader->name, name, (size_t)(name_end - name));
        start = name;
    } else {
        text_add(&reader->name, "tensor");
    }
    text_clear(&reader->prefix);
    text_append(&reader->prefix, line, (size_t)(start - line));

    number_list_clear(&reader->all);
    reader->is_open = true;
    reader->first_line = log->line;
    reader->line_count = 1;
    return LINE_TAKEN;
}

/* ---- The rows ---- */

/* The index of the element that is printed nth. */
static struct tensor_index printed_index(const struct axes *axes, uint64_t n)
{
    static const unsigned fastest_first[MAX_MODES] = {1, 0, 2, 3};
    struct tensor_index index = {.rank = axes->rank};
    for (unsigned i = 0; i < MAX_MODES; i++) {
        unsigned axis = fastest_first[i];
        if (axis >= axes->rank)
            continue;
        index.at[axis] = (int32_t)(n % axes->of[axis].size);
        n /= axes->of[axis].size;
    }
    return index;
}

static bool read_tensor_row(struct log *log, struct cute_reader *reader, const char *at)
{
    size_t width = reader->axes.rank > 1 ? reader->axes.of[1].size : 1;
    if (!scan_list(log->task, &reader->row, &at) || *at || reader->row.elements.count != width)
        return false;
    for (size_t i = 0; i < width; i++) {
        struct list_element element = {.number = reader->row.elements.items[i].number,
                                       .index = printed_index(&reader->axes, reader->all.elements.count)};
        if (!LIST_PUSH(log->task, &reader->all.elements, element))
            return false;
    }
    return true;
}

bool continue_cute_tensor(struct log *log, struct cute_reader *reader, const char *line)
{
    static const struct log_gap broken_tensor = {"a tensor has a row that does not fit its shape",
                                                 ", so it is left out"};
    const char *at = skip_blanks(line + match_but_for_digits(line, text_string(&reader->prefix)));
    bool is_rule = at[strspn(at, "-=")] == '\0';
    if (!is_rule && !read_tensor_row(log, reader, at)) {
        reader->is_open = false;
        log_skip_lines(log, reader->first_line, reader->line_count);
        log_note_gap(log, &broken_tensor);
        return false;
    }

    reader->line_count++;
    if (reader->all.elements.count < axes_volume(&reader->axes))
        return true;
    reader->is_open = false;
    if (reader->name.failed || reader->prefix.failed)
        task_out_of_memory(log->task);
    uint32_t tag = log_tag(log, span_of(text_string(&reader->name)));
    if (log_begin_printed_tensor(log, tag))
        log_add_list(log, &reader->all, (struct log_entry){.tag = tag, .kind = KIND_TENSOR});
    return true;
}

void cute_reader_finish(struct log *log, struct cute_reader *reader)
{
    if (reader->is_open)
        log_note_cut(log);
    free(reader->row.elements.items);
    free(reader->all.elements.items);
    text_free(&reader->name);
    text_free(&reader->prefix);
}
