/* The chain of causes behind one value, with the source of the selected link. Enter steps through from there.
 */
#include "trace/report/chain_report.h"
#include "trace/report/step_text.h"
#include "tui/app/stepping.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/page.h"
#include "tui/widgets/source.h"

struct why_view {
    struct view view;
    struct scroll scroll;
    struct chain chain;
    unsigned question; /* the number of the one that the chain answers */
};

static void why_destroy(struct view *view)
{
    free(((struct why_view *)view)->chain.links.items);
}

/* Returns the selected link, or NULL if there is no chain. */
static const struct chain_link *catch_up(struct why_view *self)
{
    const struct stepping *stepping = ready_stepping(self->view.session);
    if (!stepping || !stepping->question.step.thread)
        return NULL;
    if (stepping->questions != self->question) {
        self->question = stepping->questions;
        self->scroll = (struct scroll){0};
        free(self->chain.links.items);
        explain_value(self->view.app->task, stepping->question, stepping->good, &self->chain);
    }
    return self->scroll.line < self->chain.links.count ? &self->chain.links.items[self->scroll.line] : NULL;
}

/* ---- Drawing ---- */

static void draw_links(struct why_view *self, struct canvas *canvas, struct rect area)
{
    const struct chain *chain = &self->chain;
    int thread_width = 0, line_width = 0;
    for (size_t i = 0; i < chain->links.count; i++) {
        struct step step = chain->links.items[i].step.ref.step;
        thread_width = MAX(thread_width, display_width(brief_unsigned(step.thread->logged->number).text));
        line_width = MAX(line_width, display_width(brief_unsigned(step_site(step)->line.line).text));
    }
    uint64_t end = scroll_lay_out(&self->scroll, area, chain->links.count);
    for (uint64_t i = self->scroll.top; i < end; i++) {
        const struct chain_link *link = &chain->links.items[i];
        struct step step = link->step.ref.step;
        bool is_new_thread = i == self->scroll.top || link[-1].step.ref.step.thread != step.thread;
        struct pen pen = scroll_pen(&self->scroll, canvas, i);
        pen_left(&pen, ROLE_STRONG,
                 is_new_thread ? brief("thread %" PRIu64, step.thread->logged->number).text : "",
                 thread_width + (int)strlen("thread  "));
        pen_left(&pen, ROLE_ACCENT, brief(":%" PRIu32, step_site(step)->line.line).text, line_width + 2);
        pen_text(&pen, ROLE_WARNING, link->step.grounds == GROUNDS_GUESS ? "? " : "  ");

        struct text text = {0};
        describe_link(link, &text);
        pen_take_text(&pen, role_for_style(link_style(link)), &text);
    }
}

static void print_details(struct printer *printer, const struct chain *chain, const struct chain_link *link)
{
    struct step step = link->step.ref.step;
    struct text text = {0};
    say(printer, STYLE_STRONG, "%s, step %s: ", step_thread_name(step.thread).text,
        brief_count(step_number(step)).text);
    describe_link(link, &text);
    print_built(printer, NULL, link_style(link), &text);
    for (uint32_t n = 0; describe_link_detail(link, n, &text); n++) {
        say_spaces(printer, 2);
        print_built(printer, NULL, STYLE_PLAIN, &text);
    }
    for (uint32_t n = 0;
         describe_chain_remark(chain, n, "P follows what differs from a thread that is right.", &text); n++)
        print_built(printer, NULL, STYLE_FAINT, &text);
    text_free(&text);
}

static void why_draw(struct view *view, struct canvas *canvas)
{
    enum { DETAILS_HEIGHT = 5 };
    struct why_view *self = (struct why_view *)view;
    const struct chain_link *link = catch_up(self);
    if (!link && ready_stepping(view->session))
        draw_message(
            canvas, view->app->body,
            "this thread stored nothing to ask about; I steps through it, and W there asks about any value");
    else if (!link)
        draw_no_steps(view, canvas);
    if (!link)
        return;

    struct rect area = view->app->body;
    int height = (int)MIN(self->chain.links.count + 1, (size_t)MAX(area.height * 5 / 9, 2));
    draw_links(self, canvas,
               draw_pane(canvas, take_top(&area, height), "Why", "from the effect to its causes"));

    struct task task = {0};
    struct page page = {0};
    struct printer printer = page_printer(&task, &page);
    print_details(&printer, &self->chain, link);
    struct rect details =
        draw_pane(canvas, take_top(&area, MAX(DETAILS_HEIGHT, area.height / 3)), "Details", NULL);
    if (printer_finish(&printer))
        page_draw_start(&page, canvas, details);
    page_free(&page);

    struct source_line line = step_site(link->step.ref.step)->line;
    draw_source(canvas, draw_pane(canvas, area, line.file ? line.file->name : "Source", NULL), line);
}

/* ---- Input ---- */

static bool why_act(struct view *view, enum action action)
{
    struct why_view *self = (struct why_view *)view;
    const struct chain_link *link = catch_up(self);
    struct stepping *stepping = &view->session->stepping;
    if (!link)
        return false;
    if (action == ACT_DRILL || action == ACT_SHOW_STEPS || action == ACT_SHOW_SOURCE) {
        stepping->at = link->step.ref.step;
        hand_over(view, VIEW_STEPS);
    } else if (action == ACT_SHOW_WHY && self->scroll.line > 0) {
        stepping->question = link->step.ref;
        stepping->questions++;
    } else if (action == ACT_GOOD_THREAD) {
        ask_for_good_thread(view->session);
    } else {
        return scroll_act(&self->scroll, action, self->chain.links.count);
    }
    return true;
}

static void why_click(struct view *view, int x, int y)
{
    struct why_view *self = (struct why_view *)view;
    if (catch_up(self) && scroll_click(&self->scroll, x, y, self->chain.links.count) == CLICK_AGAIN)
        why_act(view, ACT_DRILL);
}

/* ---- Telling what it shows ---- */

static void why_copy(struct view *view, struct text *out)
{
    struct why_view *self = (struct why_view *)view;
    struct task task = {0};
    struct page page = {0};
    struct printer printer = page_printer(&task, &page);
    if (catch_up(self))
        print_chain(&printer, &self->chain);
    if (printer_finish(&printer))
        text_add(out, text_string(&page.text.text));
    page_free(&page);
}

static bool why_line_to_edit(struct view *view, struct source_line *line)
{
    const struct chain_link *link = catch_up((struct why_view *)view);
    if (link)
        *line = step_site(link->step.ref.step)->line;
    return link && line->file && line->file != &step_program(link->step.ref.step)->made;
}

const struct view_type why_view = {
    .size = sizeof(struct why_view),
    .destroy = why_destroy,
    .open = start_stepping,
    .opens_on_top = true,
    .ask = ask_for_steps,
    .draw = why_draw,
    .act = why_act,
    .click = why_click,
    .copy = why_copy,
    .line_to_edit = why_line_to_edit,
    .follow_focus = restart_stepping,
    .ignores_filter = true,
    .hints = {{ACT_DRILL, "step here", NULL},
              {ACT_GOOD_THREAD, "good thread", NULL},
              {ACT_EDIT, "edit", NULL},
              {ACT_SHOW_WHY, "go on from here", NULL},
              {ACT_COPY, "copy", NULL},
              {ACT_BACK, "back", NULL}},
};
