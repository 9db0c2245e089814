/* Only what is on screen is looked up, so a pane costs the same however long the threads ran. */
#include "tui/views/step_panes.h"

#include "trace/report/step_text.h"
#include "trace/steps/moments.h"
#include "tui/widgets/layout.h"

enum { MAX_SCALARS_SHOWN = 8, HISTORY_LENGTH = 8, CELL_WIDTH = 10, CELL_DIGITS = 4, LABEL_WIDTH = 6 };

static struct scalar held_scalar(const struct writer *writer)
{
    return writer->store.step.thread ? ref_scalar(writer->store) : (struct scalar){0};
}

static struct brief held_text(const struct writer *writer, int digits)
{
    if (held_scalar(writer).type != TYPE_NONE)
        return scalar_rounded_text(held_scalar(writer), digits);
    return brief("%s", writer->origin == ORIGIN_UNWRITTEN ? "unset" : "?");
}

/* ---- Locals ---- */

/* Returns whether all that it wrote is finite. */
static bool add_local_value(const struct local *local, struct step at, struct text *out)
{
    enum { DIGITS = 7 };
    const struct step_types *types = &step_program(at)->types;
    uint32_t scalars = step_type(types, local->type)->scalars;
    bool is_finite = true;
    if (scalars == 0 || local->is_shared) {
        text_format(out, "%s%s", local->is_shared ? "shared " : "", step_type_name(types, local->type).text);
        return true;
    }
    text_add(out, scalars > 1 ? "(" : "");
    for (uint32_t i = 0; i < MIN(scalars, MAX_SCALARS_SHOWN); i++) {
        struct writer writer = local_writer(local, at, i);
        is_finite = is_finite && scalar_is_finite(held_scalar(&writer));
        text_add(out, i ? ", " : "");
        text_add(out, held_text(&writer, scalars > 1 ? CELL_DIGITS : DIGITS).text);
    }
    text_add(out, scalars > MAX_SCALARS_SHOWN ? ", ..." : "");
    text_add(out, scalars > 1 ? ")" : "");
    return is_finite;
}

/* An assignment to a part of it is shown with that part's name. */
static void draw_history(struct pen *pen, const struct local *local, struct step at)
{
    struct step step = last_assignment(local, at);
    uint32_t scalars = step_type(&step_program(at)->types, local->type)->scalars;
    if (step.thread && step_scalars(step) == scalars)
        step = assignment_before(local, step);
    for (int i = 0; i < HISTORY_LENGTH && step.thread && pen_room(pen) > 0 && scalars > 0; i++) {
        struct text text = {0};
        text_format(&text, " %s ", glyph(pen->canvas, "←", "<-"));
        if (step_scalars(step) != scalars)
            describe_step(step, &text);
        else if (scalars == 1)
            text_add(&text, held_text(&(struct writer){.store.step = step}, CELL_DIGITS).text);
        else
            add_step_value((struct value_ref){.step = step, .component = WHOLE_VALUE}, &text);
        pen_take_text(pen, ROLE_FAINT, &text);
        step = assignment_before(local, step);
    }
}

static void draw_local(struct pen *pen, const struct local *local, struct step at, const struct step *twin)
{
    struct text own = {0}, other = {0};
    bool is_finite = add_local_value(local, at, &own);
    if (twin && twin->thread && !local->is_shared)
        add_local_value(local, *twin, &other);
    bool differs = other.length > 0 && strcmp(text_string(&own), text_string(&other)) != 0;

    enum role role = local->is_shared ? ROLE_TYPE : ROLE_PLAIN;
    pen_take_text(pen, is_finite ? role : ROLE_BAD, &own);
    if (differs)
        pen_format(pen, ROLE_GOOD, "  good %s", text_string(&other));
    text_free(&other);
    if (!local->is_shared)
        draw_history(pen, local, at);
}

void draw_locals(struct canvas *canvas, struct rect area, const local_list *locals, struct scroll *scroll,
                 struct step at, struct thread_steps *good)
{
    enum { MAX_NAME_WIDTH = 16 };
    struct step twin = good ? aligned_step(at, good) : (struct step){0};
    struct brief note = {""};
    if (good)
        note = brief("%s %.80s", twin.thread ? "beside" : "not reached by", step_thread_name(good).text);
    area = draw_pane(canvas, area, "Variables", good ? note.text : NULL);

    int width = 0;
    for (size_t i = 0; i < locals->count; i++)
        width = MAX(width, MIN(display_width(locals->items[i].name), MAX_NAME_WIDTH));
    uint64_t end = scroll_lay_out(scroll, area, locals->count);
    for (uint64_t i = scroll->top; i < end; i++) {
        struct pen pen = scroll_pen(scroll, canvas, i);
        bool is_fresh = same_step(last_assignment(&locals->items[i], at), at);
        pen_left(&pen, is_fresh ? ROLE_ACCENT : ROLE_STRONG, locals->items[i].name, width + 1);
        draw_local(&pen, &locals->items[i], at, good ? &twin : NULL);
    }
}

/* ---- Across the group ---- */

struct cell_grid {
    const struct local *local;
    struct step at;
    struct step_moment moment;
    uint32_t component; /* of a local that is no scalar: the one that was last assigned */
    uint32_t count, own;
};

/* With fewer digits if that keeps its exponent in view. */
static struct brief cell_text(const struct writer *writer)
{
    struct brief text = held_text(writer, CELL_DIGITS);
    return strlen(text.text) < CELL_WIDTH ? text : held_text(writer, CELL_DIGITS - 2);
}

/* Returns whether another thread stores to it, with no barrier to say if that comes before or after. */
static bool draw_cell(struct pen *pen, const struct cell_grid *grid, uint32_t index)
{
    struct steps *steps = grid->at.thread->steps;
    struct step step =
        grid->local->is_shared
            ? grid->at
            : step_at_moment(steps_thread(steps, group_start(grid->at.thread) + index), &grid->moment);
    struct writer writer = {0};
    if (step.thread)
        writer = local_writer(grid->local, step, grid->local->is_shared ? index : grid->component);

    bool is_unordered = writer.origin == ORIGIN_RACE;
    enum role role = is_unordered ? ROLE_WARNING : ROLE_PLAIN;
    if (!scalar_is_finite(held_scalar(&writer)))
        role = ROLE_BAD;
    else if (!writer.store.step.thread)
        role = ROLE_FAINT;
    pen->flags = index == grid->own ? CELL_SELECTED : 0;
    pen_right(pen, role, step.thread ? cell_text(&writer).text : "-", CELL_WIDTH - 1);
    pen->flags = 0;
    pen_text(pen, ROLE_WARNING, is_unordered ? "~" : " ");
    return is_unordered;
}

/* Likewise, of any that it draws. */
static bool draw_cells(struct canvas *canvas, struct rect area, const struct cell_grid *grid, uint32_t page)
{
    uint32_t columns = 1;
    while ((int)columns * 2 * CELL_WIDTH + LABEL_WIDTH <= area.width)
        columns *= 2;
    uint32_t rows = (uint32_t)divide_up(grid->count, columns), height = (uint32_t)MAX(area.height, 1);
    uint32_t pages = (uint32_t)MAX(divide_up(rows, height), 1);
    uint32_t top = (MIN(grid->own, grid->count - 1) / columns / height + page) % pages * height;
    bool has_unordered = false;
    for (uint32_t row = top; row < MIN(rows, top + height); row++) {
        struct pen pen = pen_at(canvas, area, (int)(row - top));
        pen_right(&pen, ROLE_FAINT, brief_unsigned((uint64_t)row * columns).text, LABEL_WIDTH - 1);
        pen_text(&pen, ROLE_PLAIN, " ");
        for (uint32_t i = row * columns; i < MIN(grid->count, (row + 1) * columns); i++)
            has_unordered = draw_cell(&pen, grid, i) || has_unordered;
    }
    return has_unordered;
}

static uint32_t count_present(const struct cell_grid *grid)
{
    struct steps *steps = grid->at.thread->steps;
    uint32_t present = 0;
    for (uint32_t i = 0; i < steps->group_threads; i++)
        present +=
            step_at_moment(steps_thread(steps, group_start(grid->at.thread) + i), &grid->moment).thread !=
            NULL;
    return present;
}

/* The element of shared memory that the thread touched last, within a few lines. */
static uint32_t last_touched(const struct local *local, struct step step)
{
    enum { MAX_STEPS_BACK = 256 };
    for (int i = 0; i < MAX_STEPS_BACK && step.thread; i++, step = step_before(step)) {
        struct address address = site_accesses(step_site(step)) ? access_address(step) : (struct address){0};
        if (address.is_known && address.variable == local->variable)
            return assigned_component(local, step);
    }
    return NO_INDEX;
}

void draw_across(struct canvas *canvas, struct rect area, const struct local *local, struct step at,
                 uint32_t page)
{
    const struct step_types *types = &step_program(at)->types;
    struct cell_grid grid = {.local = local, .at = at, .moment = moment_of(at)};
    struct text title = {0};
    struct brief note;
    text_add(&title, local->name);
    if (local->is_shared) {
        grid.count = step_type(types, local->type)->scalars;
        grid.own = last_touched(local, at);
        note = brief("after %s", brief_plural(step_barriers(at), "barrier", "barriers").text);
    } else {
        struct step assigned = last_assignment(local, at);
        grid.count = at.thread->steps->group_threads;
        grid.own = thread_local_index(at.thread);
        grid.component = assigned.thread ? assigned_component(local, assigned) : 0;
        add_component_name(types, local->type, grid.component, &title);
        text_add(&title, " by lane");
        note = brief("%" PRIu32 " of %" PRIu32 " are here", count_present(&grid), grid.count);
    }
    struct rect inside = draw_pane(canvas, area, text_string(&title), note.text);
    if (grid.own == NO_INDEX)
        grid.own = grid.count;
    if (grid.count > 0 && draw_cells(canvas, inside, &grid, grid.own == grid.count ? page + 1 : page)) {
        const char *meaning = area.width > 80 ? "another thread stores there, in no order" : "unordered";
        draw_pane(canvas, area, text_string(&title), brief("%s; ~ %s", note.text, meaning).text);
    }
    text_free(&title);
}
