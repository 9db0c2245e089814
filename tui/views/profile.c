/* The listing of a profiled kernel: each instruction with its share of the samples, a bar of stall reasons
 * and the arrows of its branches. Its cursor is the session's focus. A wide screen has the hot spots beside
 * it. */
#include "trace/report/describe_profile.h"
#include "trace/report/instruction_report.h"
#include "tui/views/profile_parts.h"
#include "tui/widgets/jump_margin.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/scroll.h"

enum {
    WIDTH_FOR_BARS = 64,
    WIDTH_FOR_LONG_BARS = 100,
    WIDTH_FOR_PANE = 120,
    LEAST_PANE_WIDTH = 34,
    MOST_PANE_WIDTH = 44,
    WIDTH_PER_LANE = 18 /* of the listing, for each lane of its margin */
};

struct listing {
    struct view view;
    struct scroll scroll; /* a line is an instruction */
    struct scroll pane;   /* a line is a hot spot */
};

static size_t instruction_count(const struct view *view)
{
    return view->profiles->kernel->instructions.count;
}

/* ---- Drawing ---- */

static int bar_width_in(int width)
{
    if (width >= WIDTH_FOR_LONG_BARS)
        return BAR_CELLS;
    return width >= WIDTH_FOR_BARS ? BAR_CELLS / 2 : 0;
}

static void draw_instruction(struct pen pen, const struct profile_session *session,
                             const struct jump_margin *margin, size_t at)
{
    const struct instruction *instruction = &session->kernel->instructions.items[at];
    draw_samples(&pen, session, at, bar_width_in(pen_room(&pen)));
    draw_searched(&pen, session, ROLE_FAINT, offset_text(instruction).text);
    pen_text(&pen, ROLE_FAINT, instruction->starts_block ? ": " : "  ");
    draw_jump_margin(&pen, margin, at);
    draw_instruction_text(pen, session, at);
}

static void draw_instructions(struct listing *listing, struct canvas *canvas, struct rect area)
{
    const struct profile_session *session = listing->view.profiles;
    struct scroll *scroll = &listing->scroll;
    bool has_jumped = scroll->line != session->focus;
    if (has_jumped || area.height != scroll->area.height)
        scroll_centre(scroll, session->focus, area.height);

    struct jump_margin margin =
        fit_jump_margin(&session->jumps, (unsigned)area.width / WIDTH_PER_LANE, session->focus);
    uint64_t end = scroll_lay_out(scroll, area, instruction_count(&listing->view));
    for (uint64_t line = scroll->top; line < end; line++)
        draw_instruction(scroll_pen(scroll, canvas, line), session, &margin, line);
}

/* The hot spot that is in focus has a mark, but no highlight, since keys do not move in the pane. */
static void draw_hot_spot_pane(struct listing *listing, struct canvas *canvas, struct rect area)
{
    const struct profile_session *session = listing->view.profiles;
    struct scroll *pane = &listing->pane;
    struct pen heading = take_heading_line(canvas, &area);
    pen_text(&heading, ROLE_STRONG, hot_spots_name(session));

    pane->line = session->hot_spot;
    uint64_t end = scroll_lay_out(pane, area, session->hot_spots.count);
    for (uint64_t line = pane->top; line < end; line++) {
        struct pen pen = pen_at(canvas, area, (int)(line - pane->top));
        bool is_in_focus = session->hot_spots.items[line].instruction == session->focus;
        pen_text(&pen, ROLE_ACCENT, is_in_focus ? glyph(canvas, "▶", ">") : " ");
        draw_hot_spot(pen, session, line);
    }
}

static void listing_draw(struct view *view, struct canvas *canvas)
{
    struct listing *listing = (struct listing *)view;
    if (!task_running(view->app->task))
        return; /* the kernel could not be analysed */

    struct rect area = draw_profile_frame(view, canvas);
    listing->pane.area = (struct rect){0};
    if (area.width >= WIDTH_FOR_PANE && view->profiles->hot_spots.count) {
        struct split split = split_area(area, MIN(MAX(area.width / 4, LEAST_PANE_WIDTH), MOST_PANE_WIDTH), 0);
        draw_split_rule(canvas, &split);
        draw_hot_spot_pane(listing, canvas, split.panel);
        area = split.main;
    }
    draw_instructions(listing, canvas, area);
}

/* ---- Input ---- */

/* In a kernel with no samples they are in the order of the code, and the next is the next from the focus. */
static size_t nearest_spot(const struct profile_session *session, bool forward)
{
    const hot_spot_list *spots = &session->hot_spots;
    size_t passed = 0;
    while (passed < spots->count && spots->items[passed].instruction < session->focus + (forward ? 1 : 0))
        passed++;
    return (forward ? passed : passed + spots->count - 1) % spots->count;
}

/* Forward, it comes round to the hottest again; backward, it stops there. */
static void step_hot_spot(struct view *view, bool forward)
{
    struct profile_session *session = view->profiles;
    if (session->hot_spots.count == 0)
        app_notice(view->app, "this kernel has no samples, split vectors or MMAs");
    else if (!peak_weight(session))
        visit_hot_spot(session, nearest_spot(session, forward));
    else if (forward)
        visit_hot_spot(session, (session->hot_spot + 1) % session->hot_spots.count);
    else
        visit_hot_spot(session, MAX(session->hot_spot, 1) - 1);
}

static void step(struct view *view, bool forward)
{
    const struct profile_search *search = &view->profiles->search;
    if (!*search->text)
        step_hot_spot(view, forward);
    else if (search->matches.count)
        step_to_match(view->profiles, forward);
    else
        app_notice(view->app, "nothing in this kernel matches; %s ends the search", label_for(ACT_CLEAR));
}

/* What an instruction waits for, going by its commonest stall that can be traced, or else where it branches
 * to. */
static size_t cause_or_target(const struct profiled_kernel *kernel, size_t at)
{
    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(kernel->instructions.items[at].figures, reasons);
    for (unsigned i = 0; i < count; i++) {
        size_t cause = find_cause(kernel, at, reasons[i]);
        if (cause != NO_INSTRUCTION)
            return cause;
    }
    return branch_target(kernel, at);
}

static void jump_to_cause(struct view *view)
{
    struct profile_session *session = view->profiles;
    size_t target = cause_or_target(session->kernel, session->focus);
    if (target == NO_INSTRUCTION) {
        app_notice(view->app, "this instruction waits for nothing that can be traced");
        return;
    }
    session->jumped_from = session->focus;
    session->focus = target;
}

static bool move_cursor(struct listing *listing, enum action action)
{
    if (!scroll_act(&listing->scroll, action, instruction_count(&listing->view)))
        return false;
    listing->view.profiles->focus = listing->scroll.line;
    return true;
}

static bool listing_act(struct view *view, enum action action)
{
    struct profile_session *session = view->profiles;
    switch (action) {
    case ACT_NEXT:
    case ACT_PREVIOUS: step(view, action == ACT_NEXT); break;
    case ACT_DRILL: jump_to_cause(view); break;
    case ACT_BACK:
        if (session->jumped_from != NO_INSTRUCTION)
            session->focus = session->jumped_from;
        break;
    default: return move_cursor((struct listing *)view, action);
    }
    return true;
}

static void listing_click(struct view *view, int x, int y)
{
    struct listing *listing = (struct listing *)view;
    struct profile_session *session = view->profiles;
    if (scroll_click(&listing->pane, x, y, session->hot_spots.count) != CLICK_MISSED)
        visit_hot_spot(session, listing->pane.line);
    else if (scroll_click(&listing->scroll, x, y, instruction_count(view)) != CLICK_MISSED)
        session->focus = listing->scroll.line;
}

/* ---- Its life. It is the first view and outlasts the others, so it has the kernel analysed for all. ---- */

static void listing_create(struct view *view)
{
    struct profile_session *session = view->profiles;
    profile_session_show(view->app->task, session, session->profile, shown_kernel_number(session));
}

static void listing_destroy(struct view *view)
{
    profile_session_release(view->profiles);
}

static bool has_search(const struct view *view)
{
    return *view->profiles->search.text;
}

static bool lacks_search(const struct view *view)
{
    return !has_search(view);
}

static bool steps_to_hot_spots(const struct view *view)
{
    return lacks_search(view) && peak_weight(view->profiles);
}

static bool steps_to_splits(const struct view *view)
{
    return lacks_search(view) && !peak_weight(view->profiles);
}

const struct view_type profile_view = {
    .size = sizeof(struct listing),
    .create = listing_create,
    .destroy = listing_destroy,
    .draw = listing_draw,
    .act = listing_act,
    .click = listing_click,
    .hints = {{ACT_NEXT, "next match", has_search},
              {ACT_CLEAR, "end search", has_search},
              {ACT_NEXT, "next hot spot", steps_to_hot_spots},
              {ACT_NEXT, "next split or MMA", steps_to_splits},
              {ACT_DRILL, "cause", NULL},
              {ACT_FILTER, "search", lacks_search},
              {ACT_NEXT_DISPATCH, "next kernel", has_several_kernels},
              {ACT_SHOW_REPORT, "report", NULL},
              {ACT_SHOW_DIFF, "diff", has_two_profiles}},
};
