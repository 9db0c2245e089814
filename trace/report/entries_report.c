/* gputrace dump. Column widths come from the trace's grids and names, so that lines can stream out. */
#include "trace/analysis/fold.h"
#include "trace/query/walk.h"
#include "trace/report/records.h"

enum { DISPATCH, THREAD, GROUP, LOCAL, TAG, ITER, KIND, TYPE, VALUE, SOURCE, MESSAGE, COLUMNS };
enum { MAX_TAG_WIDTH = 32, VALUE_WIDTH = 14, MAX_VALUE_WIDTH = 56 };

static const char *const headings[COLUMNS] = {"dispatch", "thread", "group", "local",  "tag",    "iter",
                                              "kind",     "type",   "value", "source", "message"};

static void widen(int *widths, int column, const char *text)
{
    widths[column] = MAX(widths[column], MAX(display_width(text), (int)strlen(headings[column])));
}

static bool has_messages(const struct trace *trace)
{
    for (size_t i = 0; i < trace->symbols.count; i++)
        if (trace->symbols.items[i]->messages.count)
            return true;
    return false;
}

/* An axis with no size is given room for three digits. */
static struct brief longest_label(const struct symbols *symbols, const struct tag_name *tag)
{
    const struct axes *axes = symbols_axes(symbols, tag->number);
    struct tensor_index index = {.rank = axes ? axes->rank : 0};
    for (unsigned axis = 0; axis < index.rank; axis++)
        index.at[axis] = axes->of[axis].size ? (int32_t)axes->of[axis].size - 1 : 999;
    return brief("%.100s%s", tag->name, axes ? index_text(&index, NULL).text : "");
}

/* A width of 0 hides a column. */
static void choose_widths(const struct trace *trace, bool fold, int widths[COLUMNS])
{
    for (int column = TAG; column < COLUMNS; column++)
        widen(widths, column, column == KIND ? "assert" : column == TYPE ? "f32x4" : "");
    widths[VALUE] = VALUE_WIDTH;
    widths[MESSAGE] = has_messages(trace);
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        uint64_t last = MAX(dispatch_thread_count(trace, dispatch), 1) - 1;
        if (i > 0)
            widen(widths, DISPATCH, "");
        widen(widths, THREAD,
              fold ? brief("%" PRIu64 "-%" PRIu64, last, last).text
                   : thread_column(&dispatch->geometry, last).text);
        if (dispatch->geometry.group_threads && !fold) {
            widen(widths, GROUP, point_text(&dispatch->geometry, last, COORD_GROUP_X).text);
            widen(widths, LOCAL, point_text(&dispatch->geometry, last, COORD_LOCAL_X).text);
        }
    }
    for (size_t i = 0; i < trace->symbols.count; i++)
        for (size_t t = 0; t < trace->symbols.items[i]->tags.count; t++)
            widen(widths, TAG,
                  longest_label(trace->symbols.items[i], &trace->symbols.items[i]->tags.items[t]).text);
    if (trace->dispatches.count && trace->dispatches.items->geometry.known == KNOWS_GROUP) {
        widths[TAG] += (int)strlen("[127,127]");
        widths[LOCAL] = 0;
        widths[THREAD] = fold ? widths[THREAD] : 0;
    }
    for (size_t i = 0; widths[MESSAGE] && i < trace->symbols.count; i++)
        for (size_t f = 0; f < trace->symbols.items[i]->files.count; f++)
            widen(widths, SOURCE,
                  source_line_text((struct source_line){&trace->symbols.items[i]->files.items[f], 999}).text);
    widths[TAG] = MIN(widths[TAG], MAX_TAG_WIDTH);
}

static void print_line(struct printer *printer, const int widths[COLUMNS], const char *const cells[COLUMNS],
                       enum style value_style)
{
    int last = widths[MESSAGE] && *cells[MESSAGE] ? MESSAGE : *cells[SOURCE] ? SOURCE : VALUE;
    for (int column = 0; column <= last; column++) {
        if (!widths[column])
            continue;
        bool to_right = column <= THREAD || column == ITER;
        enum style style = cells == headings || column == TYPE || column == SOURCE ? STYLE_FAINT
                           : column == KIND || column == VALUE                     ? value_style
                                                                                   : STYLE_PLAIN;
        say_padded(printer, style, cells[column],
                   to_right         ? widths[column]
                   : column == last ? 0
                                    : -widths[column]);
        fputs(column == last ? "\n" : "  ", printer->out);
    }
}

static void print_entry(struct printer *printer, int widths[COLUMNS], const struct walk *walk, uint32_t run)
{
    const struct entry *entry = &walk->entry;
    const struct geometry *geometry = &entry->dispatch->geometry;
    struct brief dispatch = brief_unsigned(entry->dispatch->number), iter = brief_unsigned(walk->iter);
    struct brief thread = run > 1 ? brief("%s-%s", thread_label(geometry, entry->thread).text,
                                          thread_label(geometry, entry->thread + run - 1).text)
                                  : (run ? thread_label : thread_column)(geometry, entry->thread);
    struct brief group = point_text(geometry, entry->thread, COORD_GROUP_X),
                 local = point_text(geometry, entry->thread, COORD_LOCAL_X);
    struct brief type = value_type_name(&entry->value), value = entry_value_text(entry),
                 source = source_line_text(entry_source(entry));
    struct text message = {0};
    bool indexed = entry_index(entry, &(struct tensor_index){0});
    describe_message(entry, &message);
    const char *cells[COLUMNS] = {dispatch.text,
                                  thread.text,
                                  group.text,
                                  local.text,
                                  indexed ? entry_label(entry, &(struct brief){""})
                                          : walk->tags.tags.items[walk->tag].name,
                                  iter.text,
                                  kind_names[entry->kind],
                                  entry->value.count ? type.text : "-",
                                  value.text,
                                  source.text,
                                  text_string(&message)};
    widths[TAG] = MIN(MAX(widths[TAG], indexed ? display_width(cells[TAG]) : 0), MAX_TAG_WIDTH);
    widths[VALUE] =
        MIN(MAX(widths[VALUE], (int)strlen(value.text)), MAX_VALUE_WIDTH); /* it cannot be known ahead */
    print_line(printer, widths, cells, finding_kind(entry) == KIND_BLANK ? STYLE_PLAIN : STYLE_BAD);
    printer->line.failed |= message.failed;
    text_free(&message);
}

/* The fields that only some traces have. */
struct extras {
    bool groups, axes;
    struct map declared; /* the tensors whose axes have been written */
};

static struct extras extras_for(const struct trace *trace)
{
    struct extras extras = {.axes = trace_has_tensors(trace)};
    for (size_t i = 0; i < trace->dispatches.count; i++)
        extras.groups |= knows_only_groups(&trace->dispatches.items[i].geometry);
    return extras;
}

static void record_entry_headings(struct records *records, const struct extras *extras, bool fold)
{
    static const char *const keys[] = {"tag",  "kind", "type",  "value",   "file",  "line",
                                       "iter", "bits", "index", "address", "bytes", "message"};
    const char *const optional[] = {extras->groups ? "group" : NULL, extras->groups ? "local" : NULL,
                                    extras->axes ? "axes" : NULL, fold ? "last_thread" : NULL,
                                    fold ? "count" : NULL};
    record_place_headings(records);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        record_heading(records, keys[i]);
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (optional[i])
            record_heading(records, optional[i]);
    record_end_headings(records);
}

static void record_group_and_local(struct records *records, const struct entry *entry)
{
    const struct geometry *geometry = &entry->dispatch->geometry;
    if (records->format != DUMP_CSV) {
        json_group_and_local(&records->json, geometry, entry->thread);
        return;
    }
    record_string(records, "group",
                  knows_only_groups(geometry) ? triple_text(geometry, entry->thread, COORD_GROUP_X).text
                                              : NULL);
    record_string(records, "local",
                  geometry->known == KNOWS_GROUP_AND_LOCAL
                      ? triple_text(geometry, entry->thread, COORD_LOCAL_X).text
                      : NULL);
}

static void record_axes(struct records *records, struct extras *extras, const struct walk *walk)
{
    const struct axes *axes = symbols_axes(walk->entry.dispatch->symbols, walk->entry.tag);
    if (!axes || map_get(&extras->declared, walk->tag) != MAP_ABSENT) {
        record_gap(records);
        return;
    }
    struct text text = {0};
    axes_text(axes, &text);
    record_string(records, "axes", text_string(&text));
    records->json.text.failed |= text.failed;
    text_free(&text);
    map_put(records->printer->task, &extras->declared, walk->tag, 0);
}

static void record_access(struct records *records, const struct entry *entry)
{
    uint32_t bytes[3];
    if (entry_payload(entry, GPUTRACE_ROLE_BYTES, bytes)) {
        record_number(records, "address", true, entry->value.bits[0]);
        record_number(records, "bytes", true, bytes[0]);
    } else {
        record_gap(records);
        record_gap(records);
    }
}

/* `run` is 0 unless folding. */
static void record_entry(struct records *records, struct extras *extras, const struct walk *walk,
                         uint32_t run)
{
    const struct entry *entry = &walk->entry;
    struct source_line source = entry_source(entry);
    struct value bits = entry->value;
    bits.type = TYPE_U64;

    record_begin(records);
    record_place(records, entry->dispatch, entry->thread);
    record_string(records, "tag", walk->tags.tags.items[walk->tag].name);
    record_string(records, "kind", kind_names[entry->kind]);
    record_string(records, "type", entry->value.count ? value_type_name(&entry->value).text : NULL);
    record_value(records, "value", &entry->value);
    record_string(records, "file", source.file ? source.file->name : NULL);
    record_number(records, "line", source.line, source.line);
    record_number(records, "iter", true, walk->iter);
    if (type_is_float(entry->value.type))
        record_value(records, "bits", &bits);
    else
        record_gap(records);
    record_index(records, entry);
    record_access(records, entry);
    struct text message = {0};
    if (describe_message(entry, &message))
        record_string(records, "message", text_string(&message));
    else
        record_gap(records);
    records->json.text.failed |= message.failed;
    text_free(&message);
    if (extras->groups)
        record_group_and_local(records, entry);
    if (extras->axes)
        record_axes(records, extras, walk);
    if (run) {
        record_number(records, "last_thread", coordinate_known(&entry->dispatch->geometry, COORD_THREAD),
                      entry->thread + run - 1);
        record_number(records, "count", true, run);
    }
    record_end(records);
}

void print_entries(struct printer *printer, const struct scope *scope, const struct index *index,
                   enum dump_format format, bool fold)
{
    uint32_t *runs = fold ? fold_runs(printer->task, index, scope->selection) : NULL;
    if (fold && !runs)
        return;
    struct records records = records_begin(printer, format);
    int widths[COLUMNS] = {0};
    struct extras extras = extras_for(scope->trace);
    record_entry_headings(&records, &extras, fold);
    if (format == DUMP_TEXT && index->count) {
        choose_widths(scope->trace, fold, widths);
        print_line(printer, widths, headings, STYLE_FAINT);
    }

    struct walk walk = walk_begin(printer->task, index);
    task_begin_phase(printer->task, "writing", index->count);
    while (printer_ok(printer) && walk_next_in(&walk, scope->selection)) {
        uint32_t run = fold ? runs[walk.row] : 0;
        if (fold && run == 0)
            continue;
        if (format == DUMP_TEXT)
            print_entry(printer, widths, &walk, run);
        else
            record_entry(&records, &extras, &walk, run);
    }
    walk_free(&walk);
    map_free(&extras.declared);
    records_finish(&records);
    free(runs);
}
