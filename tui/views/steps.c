/* The stepper: one thread's way through the source, forwards and backwards, with its call stack, its
 * variables, and one of those across the group. */
#include "trace/causes/starts.h"
#include "trace/report/step_text.h"
#include "trace/report/steps_report.h"
#include "trace/steps/moments.h"
#include "trace/steps/navigate.h"
#include "tui/app/stepping.h"
#include "tui/views/step_panes.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/step_source.h"

struct steps_view {
    struct view view;
    struct step_source source;

    /* Of the step that the rest was last brought up to date for. */
    struct step shown;
    unsigned serial;

    local_list locals;
    struct scroll local_scroll; /* its cursor is on the chosen one */
    struct brief chosen_name; /* "" until the user chooses; till then it is the one that was last assigned */
    uint32_t page;            /* of the pane across the group */
};

static void steps_destroy(struct view *view)
{
    struct steps_view *self = (struct steps_view *)view;
    step_source_free(&self->source);
    free(self->locals.items);
}

static void choose_local(struct steps_view *self, struct step at)
{
    struct step latest = {0};
    self->local_scroll.line = 0;
    for (size_t i = 0; i < self->locals.count; i++) {
        struct step assigned = last_assignment(&self->locals.items[i], at);
        bool is_chosen = strcmp(self->locals.items[i].name, self->chosen_name.text) == 0;
        if (is_chosen || (assigned.thread && (!latest.thread || step_is_before(latest, assigned)))) {
            self->local_scroll.line = i;
            latest = assigned;
        }
        if (is_chosen)
            return;
    }
}

/* Returns NULL until the steps are ready. */
static struct stepping *catch_up(struct steps_view *self)
{
    struct stepping *stepping = ready_stepping(self->view.session);
    if (!stepping || (stepping->serial == self->serial && same_step(stepping->at, self->shown)))
        return stepping;
    self->serial = stepping->serial;
    self->shown = stepping->at;
    self->page = 0;
    step_source_go_to(self->view.app->task, &self->source, stepping->at, stepping->serial);
    list_locals(self->view.app->task, stepping->at, &self->locals);
    choose_local(self, stepping->at);
    return stepping;
}

static const struct local *chosen_local(const struct steps_view *self)
{
    return self->local_scroll.line < self->locals.count ? &self->locals.items[self->local_scroll.line] : NULL;
}

/* ---- Drawing ---- */

static void draw_stack(struct pen *pen, struct step at)
{
    struct call_stack stack = call_stack_at(at);
    struct step_moment moment = moment_of(at);
    pen_text(pen, ROLE_FAINT, stack.is_cut ? " in ... " : " in ");
    for (uint32_t i = stack.count; i-- > 0;) {
        const struct call_frame *frame = &stack.frames[i];
        pen_text(pen, i == 0 ? ROLE_STRONG : ROLE_PLAIN, frame->function);
        pen_format(pen, ROLE_FAINT, ":%" PRIu32 "%s", frame->line.line,
                   frame->is_inlined ? " (inlined)" : "");
        if (i > 0)
            pen_text(pen, ROLE_FAINT, glyph(pen->canvas, " › ", " > "));
    }
    const char *lead = "   pass ";
    for (uint32_t i = 0; moment.is_known && i < moment.depth; i++) {
        if (moment.levels[i].is_loop) {
            pen_format(pen, ROLE_ACCENT, "%s%" PRIu32, lead, moment.levels[i].pass + 1);
            lead = ", ";
        }
    }
}

static void draw_position(struct canvas *canvas, struct rect *area, struct step at)
{
    struct pen pen = take_line(canvas, area);
    pen_at_end(&pen, ROLE_FAINT,
               brief(" step %s of %s ", brief_count(step_number(at)).text,
                     brief_count(at.thread->logged->steps).text)
                   .text);
    pen_format(&pen, ROLE_STRONG, " %s", step_thread_name(at.thread).text);
    draw_stack(&pen, at);

    struct text text = {0};
    uint32_t component;
    pen = take_line(canvas, area);
    if (steps_changed_outputs(at.thread->steps))
        pen_at_end(&pen, ROLE_WARNING, " recording changed the outputs ");
    if (thread_is_cut(at.thread))
        pen_at_end(&pen, ROLE_WARNING, " some steps did not fit ");
    text_add(&text, " ");
    describe_step(at, &text);
    pen_take_text(&pen, find_non_finite(at, &component) ? ROLE_BAD : ROLE_PLAIN, &text);
}

static void steps_draw(struct view *view, struct canvas *canvas)
{
    enum { WIDE = 120 };
    struct steps_view *self = (struct steps_view *)view;
    struct stepping *stepping = catch_up(self);
    if (!stepping) {
        draw_no_steps(view, canvas);
        return;
    }
    struct rect source = view->app->body, locals, across, rule;
    draw_position(canvas, &source, stepping->at);
    if (source.width >= WIDE) {
        across = take_bottom(&source, source.height / 4);
        locals = source;
        source = take_column(canvas, &locals, locals.width * 5 / 8);
        rule = rule_beside(source);
    } else {
        across = take_bottom(&source, source.height * 4 / 9);
        locals = take_column(canvas, &across, across.width - 47);
        rule = rule_beside(locals);
    }

    const struct source_file *file = self->source.file;
    draw_step_source(&self->source, canvas,
                     draw_pane(canvas, source, file ? file->name : "Source", "threads that ran each line"),
                     stepping->at);
    draw_locals(canvas, locals, &self->locals, &self->local_scroll, stepping->at, stepping->good);
    if (chosen_local(self))
        draw_across(canvas, across, chosen_local(self), stepping->at, self->page);
    else
        draw_pane(canvas, across, "Lanes", NULL);
    join_rules(canvas, rule);
}

/* ---- Input ---- */

static void go_to(struct view *view, struct step step, const char *if_none)
{
    struct stepping *stepping = &view->session->stepping;
    if (!step.thread) {
        app_notice(view->app, "%s%s", if_none,
                   thread_is_cut(stepping->at.thread) ? ", among the steps that fit" : "");
        return;
    }
    if (step.thread == stepping->at.thread &&
        (gap_between(stepping->at, step) || gap_between(step, stepping->at)))
        app_notice(view->app, "steps %" PRIu32 " to %" PRIu32 " did not fit, and were passed over",
                   step.thread->gap_start, step.thread->logged->resumed_step - 1);
    stepping->at = step;
}

static bool act_on_strides(struct view *view, enum action action, struct step at)
{
    static const struct {
        enum action forward, back;
        enum stride stride;
    } strides[] = {{ACT_RIGHT, ACT_LEFT, STRIDE_OVER},
                   {ACT_SWEEP, ACT_SWEEP_BACK, STRIDE_INTO},
                   {ACT_STEP_OUT, ACT_STEP_OUT_BACK, STRIDE_OUT},
                   {ACT_INSTRUCTION, ACT_INSTRUCTION_BACK, STRIDE_INSTRUCTION}};
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        if (action != strides[i].forward && action != strides[i].back)
            continue;
        const char *if_none =
            action == strides[i].forward ? "the thread ends here" : "the thread starts here";
        go_to(view, take_stride(at, strides[i].stride, action == strides[i].forward),
              strides[i].stride == STRIDE_OUT ? "there is no caller to go to" : if_none);
        return true;
    }
    return false;
}

static bool act_on_locals(struct steps_view *self, enum action action, struct step at)
{
    const struct local *local = chosen_local(self);
    if (action != ACT_NEXT_TAG && action != ACT_PREVIOUS_TAG && action != ACT_NEXT_CHANGE &&
        action != ACT_PREVIOUS_CHANGE)
        return false;
    if (!local) {
        app_notice(self->view.app, "no variable has a value yet");
        return true;
    }
    if (action == ACT_NEXT_TAG || action == ACT_PREVIOUS_TAG)
        self->local_scroll.line =
            step_round(self->local_scroll.line, self->locals.count, action == ACT_NEXT_TAG);
    else
        go_to(&self->view, next_change(local, at, action == ACT_NEXT_CHANGE),
              brief("this thread makes no %s change to %.60s",
                    action == ACT_NEXT_CHANGE ? "later" : "earlier", local->name)
                  .text);
    self->chosen_name = brief("%s", chosen_local(self)->name);
    self->page = 0;
    return true;
}

static void go_to_parting(struct view *view, const struct stepping *stepping)
{
    if (!stepping->good) {
        ask_for_good_thread(view->session);
        return;
    }
    struct step parting = next_parting(stepping->at, stepping->good);
    if (!parting.thread)
        parting = next_parting(first_step_of(stepping->at.thread, 0), stepping->good);
    go_to(view, parting, "the two threads take the same way throughout");
}

/* It is about the chosen variable if the user chose one, and otherwise about this step or the last
 * assignment. */
static void ask_why(struct steps_view *self, struct stepping *stepping)
{
    const struct local *local = chosen_local(self);
    bool is_chosen = local && strcmp(local->name, self->chosen_name.text) == 0;
    struct step step = stepping->at;
    if (local && (is_chosen || step_site(step)->type == 0))
        step = last_assignment(local, step);
    if (!step.thread || step_site(step)->type == 0) {
        app_notice(self->view.app, "there is no value of this thread's to ask about here");
        return;
    }
    stepping->question = notable_scalar(step, stepping->good);
    stepping->questions++;
    hand_over(&self->view, VIEW_WHY);
}

static void step_lane(struct view *view, struct step at, bool forward)
{
    struct steps *steps = at.thread->steps;
    step_to_thread(view->session, steps_thread(steps, (uint32_t)step_round(thread_index(at.thread),
                                                                           steps->thread_count, forward)));
}

static bool steps_act(struct view *view, enum action action)
{
    struct steps_view *self = (struct steps_view *)view;
    struct stepping *stepping = catch_up(self);
    if (!stepping)
        return false;
    struct step at = stepping->at;
    struct source_line cursor = {.file = self->source.file, .line = (uint32_t)self->source.scroll.line + 1};
    switch (action) {
    case ACT_FIRST: go_to(view, statement_end(first_step_of(at.thread, 0)), ""); break;
    case ACT_LAST: go_to(view, final_step(at.thread), ""); break;
    case ACT_DRILL:
        go_to(view, run_to_line(at, cursor), "this thread runs that line at no other time");
        break;
    case ACT_NEXT:
        go_to(view, next_non_finite(at, true), "this thread meets no later NaN or infinity");
        break;
    case ACT_PREVIOUS:
        go_to(view, next_non_finite(at, false), "this thread meets no earlier NaN or infinity");
        break;
    case ACT_ZOOM_IN:
    case ACT_ZOOM_OUT: step_lane(view, at, action == ACT_ZOOM_IN); break;
    case ACT_GO_TO_THREAD: ask_for_stepped_thread(view->session); break;
    case ACT_GOOD_THREAD: ask_for_good_thread(view->session); break;
    case ACT_PARTING: go_to_parting(view, stepping); break;
    case ACT_NEXT_PLANE: self->page++; break;
    case ACT_SHOW_WHY: ask_why(self, stepping); break;
    default:
        return act_on_strides(view, action, at) || act_on_locals(self, action, at) ||
               scroll_act(&self->source.scroll, action, self->source.row_count);
    }
    return true;
}

static void steps_click(struct view *view, int x, int y)
{
    struct steps_view *self = (struct steps_view *)view;
    if (!catch_up(self))
        return;
    if (scroll_click(&self->local_scroll, x, y, self->locals.count) != CLICK_MISSED)
        self->chosen_name = brief("%s", chosen_local(self)->name);
    else if (scroll_click(&self->source.scroll, x, y, self->source.row_count) == CLICK_AGAIN)
        steps_act(view, ACT_DRILL);
}

/* ---- Telling what it shows ---- */

static void steps_copy(struct view *view, struct text *out)
{
    const struct stepping *stepping = ready_stepping(view->session);
    if (!stepping)
        return;
    text_format(out, "%s, step %" PRIu32 ": ", step_thread_name(stepping->at.thread).text,
                step_number(stepping->at));
    describe_step(stepping->at, out);
    text_format(out, " at %s", source_line_text(step_site(stepping->at)->line).text);
}

static bool steps_line_to_edit(struct view *view, struct source_line *line)
{
    struct steps_view *self = (struct steps_view *)view;
    const struct stepping *stepping = catch_up(self);
    if (!stepping || !self->source.file || self->source.file == &step_program(stepping->at)->made)
        return false;
    *line = (struct source_line){.file = self->source.file, .line = (uint32_t)self->source.scroll.line + 1};
    return true;
}

const struct view_type steps_view = {
    .size = sizeof(struct steps_view),
    .destroy = steps_destroy,
    .open = start_stepping,
    .opens_on_top = true,
    .ask = ask_for_steps,
    .draw = steps_draw,
    .act = steps_act,
    .click = steps_click,
    .copy = steps_copy,
    .line_to_edit = steps_line_to_edit,
    .follow_focus = restart_stepping,
    .ignores_filter = true,
    .hints = {{ACT_RIGHT, "over", NULL},
              {ACT_SWEEP, "into", NULL},
              {ACT_SHOW_WHY, "why", NULL},
              {ACT_NEXT_TAG, "variable", NULL},
              {ACT_NEXT, "NaN", NULL},
              {ACT_STEP_OUT, "out", NULL},
              {ACT_NEXT_CHANGE, "change", NULL},
              {ACT_DRILL, "to cursor", NULL},
              {ACT_ZOOM_IN, "thread", NULL},
              {ACT_GOOD_THREAD, "good thread", NULL},
              {ACT_PARTING, "parting", NULL}},
};
