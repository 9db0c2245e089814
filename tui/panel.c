/* What goes with the selected entry: its tag's figures, its thread's history and its source. */
#include "trace/model/hazard.h"
#include "tui/app.h"

#include <math.h>

enum { TAB_WIDTH = 4, PANEL_DIGITS = 5, HISTORY_LOOKBACK = 16 };

void draw_message(struct canvas *canvas, struct rect area, const char *message)
{
    struct pen pen = pen_at(canvas, area, MIN(2, area.height - 1));
    pen_format(&pen, ROLE_FAINT, "  %s", message);
}

struct brief fitted_value(const struct entry *entry, int width)
{
    struct brief text = entry_value_text(entry);
    struct hazard hazard;
    if (entry_hazard(entry, &hazard) && hazard.other_thread != NO_THREAD)
        return brief("%s%s%" PRIu64, hazard.rank ? brief("[%.20s] ", text.text).text : "",
                     width >= 24 ? "with thread " : "with ", hazard.other_thread);
    const struct value *value = &entry->value;
    for (int digits = 7; (int)strlen(text.text) > width && digits > 0 && type_is_float(value->type);
         digits--) {
        text = (struct brief){""};
        for (unsigned i = 0; i < value->count; i++)
            append_to(text.text, sizeof text.text, "%s%s%s",
                      value->count == 1 ? ""
                      : i               ? ", "
                                        : "(",
                      scalar_rounded_text(value_component(value, i), digits).text,
                      value->count > 1 && i + 1 == value->count ? ")" : "");
    }
    for (char *nan; (nan = strstr(text.text, "nan"));)
        nan[0] = nan[2] = 'N';
    return text;
}

/* ---- Source ---- */

static void draw_source_line(struct pen *pen, struct source_line source, size_t indent, bool is_focus)
{
    struct span line = source_text(source);
    if (!line.start)
        return;
    struct text text = {0};
    for (size_t i = MIN(indent, strspn(line.start, " \t")); i < MIN(line.length, 1000); i++)
        text_append(&text, line.start[i] == '\t' ? "    " : line.start + i,
                    line.start[i] == '\t' ? TAB_WIDTH : 1);
    pen_format(pen, is_focus ? ROLE_ACCENT : ROLE_FAINT, "%5" PRIu32 " %s ", source.line,
               is_focus ? glyph(pen->canvas, "▶", ">") : " ");
    pen_built(pen, is_focus ? ROLE_STRONG : ROLE_PLAIN, &text);
}

void draw_source(struct canvas *canvas, struct rect area, struct source_line focus)
{
    if (!source_text(focus).start) {
        struct pen pen = pen_at(canvas, area, 0);
        pen_format(&pen, ROLE_FAINT,
                   focus.line ? " %s (the trace has no source text)" : " the file records no lines",
                   source_line_text(focus).text);
        return;
    }
    uint32_t before = (uint32_t)MAX(area.height - 1, 0) * 2 / 3 + (area.height == 2),
             first = focus.line - MIN(before, focus.line - 1);
    size_t indent = SIZE_MAX;
    for (int i = 0; i < area.height; i++) {
        struct span line = source_text((struct source_line){focus.file, first + (uint32_t)i});
        if (line.start && strspn(line.start, " \t") < line.length)
            indent = MIN(indent, strspn(line.start, " \t"));
    }
    for (int i = 0; i < area.height; i++) {
        struct pen pen = pen_at(canvas, area, i);
        draw_source_line(&pen, (struct source_line){focus.file, first + (uint32_t)i}, indent,
                         first + (uint32_t)i == focus.line);
    }
}

/* ---- The tag ---- */

static const struct spark *find_spark(const struct app *app, const char *tag)
{
    for (size_t i = 0; i < MIN(app->table.spark_count, SPARKS_KEPT); i++)
        if (app->table.sparks[i].key == string_key(tag))
            return &app->table.sparks[i];
    return NULL;
}

static void keep_spark(struct app *app, const struct product *product)
{
    if (!product || find_spark(app, product->request.tag))
        return;
    struct spark *spark = &app->table.sparks[app->table.spark_count++ % SPARKS_KEPT];
    *spark = (struct spark){.key = string_key(product->request.tag)};
    for (size_t i = 0; i < product->histogram.bin_count; i++)
        spark->heights[i] = (uint8_t)ceil(8 * (double)product->histogram.bins[i] /
                                          (double)MAX(histogram_peak(&product->histogram), 1));
}

/* One that is being made is left to finish, or a cursor moving across tags would never see any. */
void ask_for_spark(struct app *app, const struct entry *entry)
{
    const struct product *in_hand = app->workshop.in_hand;
    struct brief spare;
    struct request request = {
        .stage = STAGE_SPARK, .side = app->side, .tag = entry_tag_name(entry, &spare), .bins = SPARK_BINS};
    keep_spark(app, app_product(app, STAGE_SPARK));
    if (in_hand && in_hand->request.stage == STAGE_SPARK)
        workshop_ask(&app->workshop, &in_hand->request);
    else if (!find_spark(app, request.tag))
        keep_spark(app, workshop_ask(&app->workshop, &request));
}

static void draw_spark(const struct app *app, struct pen *pen, const char *tag)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", ".", ".", ":", ":", "i", "i", "I", "#"};
    const struct spark *spark = find_spark(app, tag);
    for (size_t i = 0; spark && i < SPARK_BINS; i++)
        pen_text(pen, ROLE_ACCENT, glyph(pen->canvas, blocks[spark->heights[i]], plain[spark->heights[i]]));
}

static void draw_figure(struct pen *pen, const char *label, struct scalar figure)
{
    if (figure.type == TYPE_NONE)
        return;
    pen_format(pen, ROLE_FAINT, " %s ", label);
    pen_format(pen, ROLE_PLAIN, "%s ", scalar_rounded_text(figure, PANEL_DIGITS).text);
}

/* `lines` are three, which may all be the same one. */
static void draw_tag(const struct app *app, const struct tag_summary *tag, struct pen *const lines[3])
{
    const struct moments *moments = &tag->entries;
    pen_format(lines[0], ROLE_STRONG, " %s", tag->name);
    pen_format(lines[0], ROLE_FAINT, "  %s x%s ", tag_type_text(tag).text, brief_count(moments->count).text);
    if (moments->nan)
        pen_format(lines[0], ROLE_BAD, " NaN %s ", brief_count(moments->nan).text);
    if (moments->inf)
        pen_format(lines[0], ROLE_BAD, " Inf %s ", brief_count(moments->inf).text);
    draw_figure(lines[1], "min", moments->min);
    draw_figure(lines[1], "max", moments->max);
    draw_figure(lines[1], "mean", moments_mean(moments));
    pen_text(lines[2], ROLE_PLAIN, " ");
    if (pen_room(lines[2]) >= SPARK_BINS)
        draw_spark(app, lines[2], tag->name);
}

/* ---- The thread ---- */

/* As many of the entries up to the selected one as fit on a line. */
static void draw_history_line(struct pen *pen, const struct index *index, uint32_t row,
                              const struct entry *entry)
{
    uint32_t start = index_thread_rows(index, row).first, first = row + 1;
    pen_format(pen, ROLE_STRONG, " %s: ", thread_name(&entry->dispatch->geometry, entry->thread).text);
    struct text text = {0};
    for (int room = pen_room(pen) - 4; first > start && row - first + 1 < HISTORY_LOOKBACK; first--) {
        struct entry earlier = entry_in_row(index, first - 1);
        text_clear(&text);
        describe_entry(&earlier, &text);
        if ((room -= display_width(text_string(&text)) + 3) < 0 && first <= row)
            break;
    }
    pen_text(pen, ROLE_FAINT, first > start ? "... " : "");
    for (uint32_t at = first; at <= row; at++) {
        struct entry earlier = entry_in_row(index, at);
        text_clear(&text);
        describe_entry(&earlier, &text);
        pen_text(pen, ROLE_FAINT, at > first ? " > " : "");
        pen_built(pen, value_role(&earlier), &text);
    }
    text_free(&text);
}

/* Returns the number of lines used. */
static int draw_history_list(struct canvas *canvas, struct rect area, const struct index *index, uint32_t row,
                             const struct entry *entry)
{
    struct row_range rows = index_thread_rows(index, row);
    struct pen pen = pen_at(canvas, take_top(&area, 1), 0);
    struct text text = {0};
    text_add(&text, " ");
    describe_thread(entry->dispatch, entry->thread, &text);
    pen_built(&pen, ROLE_STRONG, &text);

    struct scroll scroll;
    scroll_centre(&scroll, row - rows.first, area.height);
    scroll_reveal(&scroll, rows.end - rows.first, area.height);
    int line = 0;
    for (uint32_t at = rows.first + (uint32_t)scroll.top; line < area.height && at < rows.end; at++, line++) {
        struct entry other = entry_in_row(index, at);
        struct brief spare;
        pen = pen_at(canvas, area, line);
        pen_format(&pen, at == row ? ROLE_ACCENT : ROLE_FAINT, "%5s %s ",
                   other.location ? brief_unsigned(entry_source(&other).line).text : "",
                   at == row ? glyph(canvas, "▶", ">") : " ");
        pen_field(&pen, at == row ? ROLE_STRONG : ROLE_PLAIN, entry_label(&other, &spare), -14);
        pen_format(&pen, value_role(&other), " %s", fitted_value(&other, pen_room(&pen) - 1).text);
    }
    return line + 1;
}

static void draw_usual_cause(const struct app *app, struct canvas *canvas, struct rect *area)
{
    const struct finding *finding = app_finding(app);
    const char *hint = finding && finding->first.position == app->focus ? finding->explanation.hint : NULL;
    draw_wrapped(canvas, area, ROLE_WARNING, hint ? hint : "");
    take_top(area, hint != NULL);
}

static void draw_entry_message(struct canvas *canvas, struct rect *area, const struct entry *entry)
{
    struct text text = {0};
    text_add(&text, " ");
    if (describe_message(entry, &text)) {
        struct pen pen = pen_at(canvas, take_top(area, area->height > 8 ? 2 : 1), 0);
        pen_built(&pen, value_role(entry), &text);
    }
    text_free(&text);
}

/* Its value is only an index, so the room goes to what happened, and to both lines. */
static void draw_hazard(struct canvas *canvas, struct rect area, const struct entry *entry,
                        const struct hazard *hazard)
{
    struct source_line other = symbols_locate(entry->dispatch->symbols, hazard->other_location);
    struct text text = {0};
    describe_message(entry, &text);
    draw_wrapped(canvas, &area, ROLE_BAD, text_string(&text));
    text_free(&text);
    take_top(&area, area.height > 8);
    if (other.line && hazard->other_location != entry->location) {
        draw_source(canvas, take_bottom(&area, area.height / 2), other);
        take_bottom(&area, area.height > 3);
    }
    draw_source(canvas, area, entry_source(entry));
}

void draw_entry_panel(struct app *app, struct canvas *canvas, struct rect area, const struct entry *entry)
{
    struct hazard hazard;
    if (entry_hazard(entry, &hazard)) {
        draw_hazard(canvas, area, entry, &hazard);
        return;
    }
    const struct product *indexed = app_indexed(app);
    struct brief spare;
    const struct tag_summary *tag =
        indexed ? find_tag(&indexed->summary.tags, entry_tag_name(entry, &spare)) : NULL;
    bool tall = area.height > 8;
    if (tag) {
        uint32_t row = index_row_of(&indexed->index, entry->position);
        struct pen pens[3] = {pen_at(canvas, area, 0), pen_at(canvas, area, 1), pen_at(canvas, area, 2)};
        draw_tag(app, tag, (struct pen *[]){&pens[0], &pens[tall ? 1 : 0], &pens[tall ? 2 : 0]});
        take_top(&area, tall ? 4 : 2);
        draw_entry_message(canvas, &area, entry);
        if (tall) {
            draw_usual_cause(app, canvas, &area);
            struct rect list = {area.x, area.y, area.width, area.height / 2};
            take_top(&area, draw_history_list(canvas, list, &indexed->index, row, entry) + 1);
        } else {
            draw_history_line(&pens[1], &indexed->index, row, entry);
        }
    }
    if (tall && entry_source(entry).file) {
        struct pen pen = pen_at(canvas, take_top(&area, 1), 0);
        pen_format(&pen, ROLE_STRONG, " %s", entry_source(entry).file->name);
    }
    draw_source(canvas, area, entry_source(entry));
}
