/* Prints entries as lines of text. The widths of the columns are worked out from the trace's grids and names,
 * and not from its entries, so that the lines can stream out. */
#include "trace/report/entry_lines.h"

#include "trace/report/describe.h"
#include "trace/report/value_cell.h"

enum { COLUMN_GAP = 2, MAX_TAG_WIDTH = 32, VALUE_WIDTH = 14, MAX_VALUE_WIDTH = 56 };

/* The room that is left for a line number, or for an index on an axis with no size. */
enum { THREE_DIGITS = 999 };

static const struct column_info {
    const char *heading;
    bool to_right;
    bool is_faint;
    bool marks_findings; /* it takes the style of the entry's value */
} columns[DUMP_COLUMNS] = {
    [DUMP_COLUMN_DISPATCH] = {"dispatch", .to_right = true},
    [DUMP_COLUMN_THREAD] = {"thread", .to_right = true},
    [DUMP_COLUMN_GROUP] = {.heading = "group"},
    [DUMP_COLUMN_LOCAL] = {.heading = "local"},
    [DUMP_COLUMN_TAG] = {.heading = "tag"},
    [DUMP_COLUMN_ITER] = {"iter", .to_right = true},
    [DUMP_COLUMN_KIND] = {"kind", .marks_findings = true},
    [DUMP_COLUMN_TYPE] = {"type", .is_faint = true},
    [DUMP_COLUMN_VALUE] = {"value", .marks_findings = true},
    [DUMP_COLUMN_SOURCE] = {"source", .is_faint = true},
    [DUMP_COLUMN_MESSAGE] = {.heading = "message"},
};

/* ---- Choosing the widths ---- */

/* Shows a column, and makes it wide enough for the text and for its heading. */
static void fit(struct entry_lines *lines, enum dump_column column, const char *text)
{
    int text_width = display_width(text);
    int heading_width = (int)strlen(columns[column].heading);
    lines->widths[column] = MAX(lines->widths[column], MAX(text_width, heading_width));
}

/* A dispatch's last thread has the longest coordinates. */
static void fit_threads(struct entry_lines *lines, const struct trace *trace, const struct dispatch *dispatch)
{
    const struct geometry *geometry = &dispatch->geometry;
    uint64_t thread_count = dispatch_thread_count(trace, dispatch);
    uint64_t last = MAX(thread_count, 1) - 1;
    if (lines->fold) {
        fit(lines, DUMP_COLUMN_THREAD, brief("%" PRIu64 "-%" PRIu64, last, last).text);
        return;
    }
    fit(lines, DUMP_COLUMN_THREAD, thread_column(geometry, last).text);
    if (geometry->group_threads) {
        fit(lines, DUMP_COLUMN_GROUP, point_text(geometry, last, COORD_GROUP_X).text);
        fit(lines, DUMP_COLUMN_LOCAL, point_text(geometry, last, COORD_LOCAL_X).text);
    }
}

/* A tag's name, followed by its last index if it is a tensor. */
static struct brief longest_label(const struct symbols *symbols, const struct tag_name *tag)
{
    const struct axes *axes = symbols_axes(symbols, tag->number);
    if (!axes)
        return brief("%.100s", tag->name);

    struct tensor_index index = {.rank = axes->rank};
    for (unsigned axis = 0; axis < index.rank; axis++)
        index.at[axis] = axes->of[axis].size ? (int32_t)axes->of[axis].size - 1 : THREE_DIGITS;
    return brief("%.100s%s", tag->name, index_text(&index, NULL).text);
}

static bool has_messages(const struct trace *trace)
{
    for (size_t i = 0; i < trace->symbols.count; i++)
        if (trace->symbols.items[i]->messages.count)
            return true;
    return false;
}

static void fit_names(struct entry_lines *lines, const struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->tags.count; i++)
        fit(lines, DUMP_COLUMN_TAG, longest_label(symbols, &symbols->tags.items[i]).text);

    /* Without messages the source comes last, and needs no padding. */
    if (lines->widths[DUMP_COLUMN_MESSAGE] == 0)
        return;
    for (size_t i = 0; i < symbols->files.count; i++) {
        struct source_line source = {.file = &symbols->files.items[i], .line = THREE_DIGITS};
        fit(lines, DUMP_COLUMN_SOURCE, source_line_text(source).text);
    }
}

static void choose_widths(struct entry_lines *lines, const struct trace *trace)
{
    int *widths = lines->widths;
    fit(lines, DUMP_COLUMN_TAG, "");
    fit(lines, DUMP_COLUMN_ITER, "");
    fit(lines, DUMP_COLUMN_KIND, "assert");
    fit(lines, DUMP_COLUMN_TYPE, "f32x4");
    fit(lines, DUMP_COLUMN_SOURCE, "");
    widths[DUMP_COLUMN_VALUE] = VALUE_WIDTH;
    if (trace->dispatches.count > 1)
        fit(lines, DUMP_COLUMN_DISPATCH, "");
    if (has_messages(trace))
        fit(lines, DUMP_COLUMN_MESSAGE, "");

    for (size_t i = 0; i < trace->dispatches.count; i++)
        fit_threads(lines, trace, &trace->dispatches.items[i]);
    for (size_t i = 0; i < trace->symbols.count; i++)
        fit_names(lines, trace->symbols.items[i]);

    /* A log of tiles has no threads. Each entry is known by its group, and by an index after its tag. */
    bool has_tiles = trace->dispatches.count && trace->dispatches.items[0].geometry.known == KNOWS_GROUP;
    if (has_tiles) {
        widths[DUMP_COLUMN_TAG] += (int)strlen("[127,127]");
        widths[DUMP_COLUMN_LOCAL] = 0;
        if (!lines->fold)
            widths[DUMP_COLUMN_THREAD] = 0;
    }
    widths[DUMP_COLUMN_TAG] = MIN(widths[DUMP_COLUMN_TAG], MAX_TAG_WIDTH);
}

/* Widens a column from this line on, for text that could not be foreseen. */
static void widen(struct entry_lines *lines, enum dump_column column, int width, int limit)
{
    lines->widths[column] = MAX(lines->widths[column], MIN(width, limit));
}

/* ---- Printing ---- */

/* The last column of a line that has anything in it. */
static enum dump_column last_column(const struct entry_lines *lines, const char *const cells[DUMP_COLUMNS])
{
    if (lines->widths[DUMP_COLUMN_MESSAGE] && *cells[DUMP_COLUMN_MESSAGE])
        return DUMP_COLUMN_MESSAGE;
    return *cells[DUMP_COLUMN_SOURCE] ? DUMP_COLUMN_SOURCE : DUMP_COLUMN_VALUE;
}

static void print_line(const struct entry_lines *lines, const char *const cells[DUMP_COLUMNS],
                       enum style usual_style, enum style value_style)
{
    enum dump_column last = last_column(lines, cells);
    for (enum dump_column column = 0; column <= last; column++) {
        int width = lines->widths[column];
        if (width == 0)
            continue;

        enum style style = usual_style;
        if (columns[column].is_faint)
            style = STYLE_FAINT;
        else if (columns[column].marks_findings)
            style = value_style;

        if (column == last) {
            say_padded(lines->printer, style, cells[column], 0);
            end_line(lines->printer);
        } else {
            say_padded(lines->printer, style, cells[column], columns[column].to_right ? width : -width);
            say_spaces(lines->printer, COLUMN_GAP);
        }
    }
}

struct entry_lines entry_lines_begin(struct printer *printer, const struct trace *trace, bool fold)
{
    struct entry_lines lines = {.printer = printer, .fold = fold};
    choose_widths(&lines, trace);

    const char *headings[DUMP_COLUMNS];
    for (enum dump_column column = 0; column < DUMP_COLUMNS; column++)
        headings[column] = columns[column].heading;
    print_line(&lines, headings, STYLE_FAINT, STYLE_FAINT);
    return lines;
}

static struct brief threads_text(const struct entry_lines *lines, const struct entry *entry, uint32_t run)
{
    const struct geometry *geometry = &entry->dispatch->geometry;
    if (!lines->fold)
        return thread_column(geometry, entry->thread);
    if (run == 1)
        return thread_label(geometry, entry->thread);
    return brief("%s-%s", thread_label(geometry, entry->thread).text,
                 thread_label(geometry, entry->thread + run - 1).text);
}

void entry_lines_add(struct entry_lines *lines, const struct walk *walk, uint32_t run)
{
    const struct entry *entry = &walk->entry;
    const struct geometry *geometry = &entry->dispatch->geometry;
    struct brief dispatch = brief_unsigned(entry->dispatch->number);
    struct brief threads = threads_text(lines, entry, run);
    struct brief group = point_text(geometry, entry->thread, COORD_GROUP_X);
    struct brief local = point_text(geometry, entry->thread, COORD_LOCAL_X);
    struct brief iter = brief_unsigned(walk->iter);
    struct brief type = value_type_name(&entry->value);
    struct brief source = source_line_text(entry_source(entry));

    struct brief value = entry_value_text(entry);
    widen(lines, DUMP_COLUMN_VALUE, (int)strlen(value.text), MAX_VALUE_WIDTH);

    const char *tag = walk->tags.tags.items[walk->tag].name;
    struct tensor_index index;
    struct brief spare;
    if (entry_index(entry, &index)) {
        tag = entry_label(entry, &spare);
        widen(lines, DUMP_COLUMN_TAG, display_width(tag), MAX_TAG_WIDTH);
    }

    struct text message = {0};
    describe_message(entry, &message);

    const char *const cells[DUMP_COLUMNS] = {
        [DUMP_COLUMN_DISPATCH] = dispatch.text,
        [DUMP_COLUMN_THREAD] = threads.text,
        [DUMP_COLUMN_GROUP] = group.text,
        [DUMP_COLUMN_LOCAL] = local.text,
        [DUMP_COLUMN_TAG] = tag,
        [DUMP_COLUMN_ITER] = iter.text,
        [DUMP_COLUMN_KIND] = kind_names[entry->kind],
        [DUMP_COLUMN_TYPE] = entry->value.count ? type.text : "-",
        [DUMP_COLUMN_VALUE] = value.text,
        [DUMP_COLUMN_SOURCE] = source.text,
        [DUMP_COLUMN_MESSAGE] = text_string(&message),
    };
    print_line(lines, cells, STYLE_PLAIN, entry_value_style(entry));

    if (message.failed)
        task_out_of_memory(lines->printer->task);
    text_free(&message);
}
