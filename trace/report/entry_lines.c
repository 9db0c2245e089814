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
} columns[DUMP_COLUMNS] = {
    [DUMP_COLUMN_DISPATCH] = {"dispatch", .to_right = true},
    [DUMP_COLUMN_THREAD] = {"thread", .to_right = true},
    [DUMP_COLUMN_GROUP] = {.heading = "group"},
    [DUMP_COLUMN_LOCAL] = {.heading = "local"},
    [DUMP_COLUMN_TAG] = {.heading = "tag"},
    [DUMP_COLUMN_ITER] = {"iter", .to_right = true},
    [DUMP_COLUMN_KIND] = {.heading = "kind"},
    [DUMP_COLUMN_TYPE] = {.heading = "type"},
    [DUMP_COLUMN_VALUE] = {.heading = "value"},
    [DUMP_COLUMN_SOURCE] = {.heading = "source"},
    [DUMP_COLUMN_MESSAGE] = {.heading = "message"},
};

/* ---- Choosing the widths ---- */

/* Shows a column, and makes it wide enough for the text and for its heading. */
static void fit(struct entry_lines *lines, enum dump_column column, const char *text)
{
    int text_width = display_width(text);
    int heading_width = (int)strlen(columns[column].heading);
    lines->widths.of[column] = MAX(lines->widths.of[column], MAX(text_width, heading_width));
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
    if (lines->widths.of[DUMP_COLUMN_MESSAGE] == 0)
        return;
    for (size_t i = 0; i < symbols->files.count; i++) {
        struct source_line source = {.file = &symbols->files.items[i], .line = THREE_DIGITS};
        fit(lines, DUMP_COLUMN_SOURCE, source_line_text(source).text);
    }
}

static void choose_widths(struct entry_lines *lines, const struct trace *trace)
{
    int *widths = lines->widths.of;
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
    lines->widths.of[column] = MAX(lines->widths.of[column], MIN(width, limit));
}

struct entry_lines entry_lines_begin(const struct trace *trace, bool fold, bool colour)
{
    struct entry_lines lines = {.fold = fold, .colour = colour};
    choose_widths(&lines, trace);
    return lines;
}

void entry_lines_free(struct entry_lines *lines)
{
    row_pieces_free(&lines->pieces);
    text_free(&lines->message);
}

/* ---- Printing ---- */

/* The last cell of a line is not padded. */
static void end_with_cell(const struct entry_lines *lines, enum style style, const char *text,
                          struct text *out)
{
    text_add_styled(out, lines->colour ? style : STYLE_PLAIN, text);
    text_add(out, "\n");
}

static void add_cell(const struct entry_lines *lines, enum dump_column column, enum style style,
                     const char *text, struct text *out)
{
    int width = lines->widths.of[column];
    if (width == 0)
        return;
    int spare = MAX(width - display_width(text), 0);
    if (columns[column].to_right)
        text_add_spaces(out, spare);
    text_add_styled(out, lines->colour ? style : STYLE_PLAIN, text);
    text_add_spaces(out, COLUMN_GAP + (columns[column].to_right ? 0 : spare));
}

void entry_lines_add_headings(const struct entry_lines *lines, struct text *out)
{
    enum dump_column last = lines->widths.of[DUMP_COLUMN_MESSAGE] ? DUMP_COLUMN_MESSAGE : DUMP_COLUMN_SOURCE;
    for (enum dump_column column = 0; column < last; column++)
        add_cell(lines, column, STYLE_FAINT, columns[column].heading, out);
    end_with_cell(lines, STYLE_FAINT, columns[last].heading, out);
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

static void add_thread(struct entry_lines *lines, const struct walk *walk, uint32_t run, struct text *out)
{
    struct text *piece = thread_piece(&lines->pieces, walk, run);
    if (add_piece(out, piece))
        return;
    const struct entry *entry = &walk->entry;
    const struct geometry *geometry = &entry->dispatch->geometry;
    size_t start = out->length;
    add_cell(lines, DUMP_COLUMN_DISPATCH, STYLE_PLAIN, brief_unsigned(entry->dispatch->number).text, out);
    add_cell(lines, DUMP_COLUMN_THREAD, STYLE_PLAIN, threads_text(lines, entry, run).text, out);
    add_cell(lines, DUMP_COLUMN_GROUP, STYLE_PLAIN, point_text(geometry, entry->thread, COORD_GROUP_X).text,
             out);
    add_cell(lines, DUMP_COLUMN_LOCAL, STYLE_PLAIN, point_text(geometry, entry->thread, COORD_LOCAL_X).text,
             out);
    keep_piece(piece, out, start);
}

static void add_tag(struct entry_lines *lines, const struct walk *walk, struct text *out)
{
    const char *tag = walk->tags.tags.items[walk->tag].name;
    struct tensor_index index;
    struct brief spare;
    if (entry_index(&walk->entry, &index)) {
        tag = entry_label(&walk->entry, &spare);
        widen(lines, DUMP_COLUMN_TAG, display_width(tag), MAX_TAG_WIDTH);
    }
    add_cell(lines, DUMP_COLUMN_TAG, STYLE_PLAIN, tag, out);
}

static void add_kind_and_type(const struct entry_lines *lines, const struct entry *entry, enum style style,
                              struct text *out)
{
    add_cell(lines, DUMP_COLUMN_KIND, style, kind_names[entry->kind], out);
    add_cell(lines, DUMP_COLUMN_TYPE, STYLE_FAINT,
             entry->value.count ? value_type_name(&entry->value).text : "-", out);
}

/* The line ends with the last of its value, its source and its message that there is. */
static void add_value_and_rest(struct entry_lines *lines, const struct entry *entry, const char *source,
                               struct text *out)
{
    enum style style = entry_value_style(entry);
    struct brief value = entry_value_text(entry);
    widen(lines, DUMP_COLUMN_VALUE, (int)strlen(value.text), MAX_VALUE_WIDTH);
    text_clear(&lines->message);
    if (lines->widths.of[DUMP_COLUMN_MESSAGE])
        describe_message(entry, &lines->message);
    out->failed = out->failed || lines->message.failed;

    if (!*source && lines->message.length == 0) {
        end_with_cell(lines, style, value.text, out);
        return;
    }
    add_cell(lines, DUMP_COLUMN_VALUE, style, value.text, out);
    if (lines->message.length == 0) {
        end_with_cell(lines, STYLE_FAINT, source, out);
        return;
    }
    add_cell(lines, DUMP_COLUMN_SOURCE, STYLE_FAINT, source, out);
    end_with_cell(lines, STYLE_PLAIN, lines->message.bytes, out);
}

void entry_lines_add(struct entry_lines *lines, const struct walk *walk, uint32_t run, struct text *out)
{
    const struct entry *entry = &walk->entry;
    add_thread(lines, walk, run, out);
    add_tag(lines, walk, out);
    add_cell(lines, DUMP_COLUMN_ITER, STYLE_PLAIN, brief_unsigned(walk->iter).text, out);

    struct site_pieces *site = site_pieces(&lines->pieces, entry);
    if (site->before_value.length == 0) {
        add_kind_and_type(lines, entry, STYLE_PLAIN, &site->before_value);
        text_add(&site->after_value, source_line_text(entry_source(entry)).text);
        out->failed = out->failed || site->before_value.failed || site->after_value.failed;
    }
    if (entry_value_style(entry) == STYLE_PLAIN)
        add_piece(out, &site->before_value);
    else
        add_kind_and_type(lines, entry, entry_value_style(entry), out);
    add_value_and_rest(lines, entry, text_string(&site->after_value), out);
}
