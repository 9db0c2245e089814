/* The lines are counted once for a file and a group. A line that only some of the group ran stands out. */
#include "tui/widgets/step_source.h"

#include "trace/report/step_text.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/source.h"

struct source_row {
    struct span text;
    bool has_code;
    uint32_t threads, last_counted; /* the second is one more than a local index */
    struct step assignment;         /* for the frame that is being drawn */
};

void step_source_free(struct step_source *source)
{
    free(source->rows);
    source->rows = NULL;
    source->row_count = 0;
}

/* NULL if the site is in another file. A jump has no line of its own. */
static struct source_row *row_of(const struct step_source *source, const struct step_site *site)
{
    bool is_here =
        site->line.file == source->file && site->line.line - 1 < source->row_count && site->kind != SITE_JUMP;
    return is_here ? &source->rows[site->line.line - 1] : NULL;
}

static void split_lines(struct task *task, struct step_source *source)
{
    const char *text = source->file ? source->file->text : NULL;
    size_t count = 1;
    for (const char *at = text; at && *at; at++)
        count += *at == '\n';
    source->rows = text ? allocate(task, count, sizeof *source->rows) : NULL;
    for (const char *at = text; source->rows && *at; at += *at == '\n') {
        source->rows[source->row_count++].text = (struct span){at, strcspn(at, "\r\n")};
        at += strcspn(at, "\n");
    }
}

static void count_threads(struct step_source *source, struct steps *steps)
{
    const struct step_program *program = &steps->program;
    for (size_t site = 0; site < program->sites.count; site++)
        if (row_of(source, &program->sites.items[site]))
            row_of(source, &program->sites.items[site])->has_code = true;

    for (uint32_t local = 0; local < steps->group_threads; local++) {
        const struct thread_steps *thread = steps_thread(steps, source->group + local);
        for (uint32_t range = 0; range < thread->range_count; range++) {
            const struct step_segment *segment = &program->segments.items[thread->ranges[range].segment];
            for (uint32_t i = 0; i < segment->site_count; i++) {
                struct source_row *row = row_of(source, &program->sites.items[segment->first_site + i]);
                if (!row || row->last_counted == local + 1)
                    continue;
                row->last_counted = local + 1;
                row->threads++;
            }
        }
    }
}

void step_source_go_to(struct task *task, struct step_source *source, struct step step, unsigned serial)
{
    struct source_line line = step_site(step)->line;
    if (source->serial != serial || source->file != line.file || source->group != group_start(step.thread)) {
        step_source_free(source);
        source->serial = serial;
        source->file = line.file;
        source->group = group_start(step.thread);
        split_lines(task, source);
        count_threads(source, step.thread->steps);
        source->scroll.area.height = 0;
    }
    source->scroll.line = MIN(MAX(line.line, 1), MAX(source->row_count, 1)) - 1;
}

/* ---- Drawing ---- */

static void find_assignments(struct step_source *source, struct step at, uint64_t end)
{
    const struct step_program *program = step_program(at);
    for (uint64_t line = source->scroll.top; line < end; line++)
        source->rows[line].assignment = (struct step){0};
    for (uint32_t i = 0; i < program->sites.count; i++) {
        const struct step_site *site = &program->sites.items[i];
        struct source_row *row = row_of(source, site);
        if (!row || site->line.line <= source->scroll.top || site->line.line > end ||
            (!site_writes(site) && !site->name))
            continue;
        struct step step = i == at.site ? at : latest_at_site(at, i);
        if (step.thread && is_assignment(step) &&
            (!row->assignment.thread || step_is_before(row->assignment, step)))
            row->assignment = step;
    }
}

/* The value takes the end of the line, and the code gives way to it if need be. */
static void draw_assignment(struct pen *pen, const struct source_row *row)
{
    struct text text = {0};
    uint32_t component;
    describe_step(row->assignment, &text);
    int width = MIN(display_width(text_string(&text)),
                    MAX(pen_room(pen) - code_width(row->text) - 2, pen_room(pen) / 3));
    struct pen value = *pen;
    value.x = pen->end - width;
    pen->end = value.x - 1;
    pen_take_text(&value, find_non_finite(row->assignment, &component) ? ROLE_BAD : ROLE_ACCENT, &text);
}

/* The cursor's line is kept away from the edges, so that what comes next can be seen. */
static uint64_t lay_out(struct step_source *source, struct rect area)
{
    struct scroll *scroll = &source->scroll;
    uint64_t margin = (uint64_t)MIN(area.height / 4, 4);
    bool is_near_edge =
        scroll->line < scroll->top + margin || scroll->line + margin >= scroll->top + (uint64_t)area.height;
    if (scroll->area.height == 0 || is_near_edge)
        scroll_centre(scroll, scroll->line, area.height);
    return scroll_lay_out(scroll, area, source->row_count);
}

void draw_step_source(struct step_source *source, struct canvas *canvas, struct rect area, struct step at)
{
    if (source->row_count == 0) {
        draw_message(canvas, area, "the module names this file, but does not hold its text");
        return;
    }
    uint64_t end = lay_out(source, area);
    find_assignments(source, at, end);
    uint32_t group_threads = at.thread->steps->group_threads;
    int count_width = display_width(brief_unsigned(group_threads).text);
    struct code_style style = {0};
    start_code_at(&style, source->file, source->rows[source->scroll.top].text.start);
    for (uint64_t i = source->scroll.top; i < end; i++) {
        const struct source_row *row = &source->rows[i];
        bool is_current = step_site(at)->line.line == i + 1;
        struct pen pen = pen_at(canvas, area, (int)(i - source->scroll.top));
        if (i == source->scroll.line) {
            pen.flags = CELL_SELECTED;
            struct pen background = pen;
            pen_fill(&background, ROLE_PLAIN);
        }
        enum role count_role = row->threads == group_threads ? ROLE_FAINT : ROLE_WARNING;
        pen_right(&pen, count_role, row->has_code ? brief_unsigned(row->threads).text : "", count_width + 1);

        struct code_line line = {.text = row->text, .number = (uint32_t)i + 1};
        draw_gutter(&pen, &line, true, is_current ? glyph(canvas, "▶", ">") : NULL, ROLE_ACCENT);
        if (row->assignment.thread)
            draw_assignment(&pen, row);
        style.role = is_current ? ROLE_STRONG : ROLE_PLAIN;
        draw_code_line(&pen, &line, &style);
    }
}
