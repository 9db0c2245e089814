/* The listing of a profiled kernel: each instruction with its share of the samples and a bar of stall
 * reasons, above what there is to say of the selected one. */
#include "trace/report/describe_profile.h"
#include "trace/report/instruction_report.h"
#include "tui/app/profile_mode.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/page.h"
#include "tui/widgets/scroll.h"

enum { PANEL_LINES = 8, SHARE_WIDTH = 6, WIDTH_FOR_BARS = 72, WIDTH_FOR_SOURCE = 110 };

struct listing {
    struct view view;
    struct insights insights; /* of the kernel on show */
    uint64_t peak;            /* the weight of its hottest instruction; 0 if it has no samples */
    struct scroll scroll;     /* a line is an instruction */

    size_t hot_spot;      /* the instruction that n or N went to last, or NO_INSTRUCTION */
    size_t hot_spot_rank; /* 1 for the hottest */
    size_t jumped_from;   /* where Enter was last pressed, or NO_INSTRUCTION */
};

static const struct profiled_kernel *kernel_of(const struct listing *listing)
{
    return listing->view.profiles->kernel;
}

/* ---- Moving ---- */

static void go_to(struct listing *listing, size_t instruction)
{
    scroll_centre(&listing->scroll, instruction, listing->scroll.area.height);
}

/* In a listing with no samples, these are what is worth a look. */
static void step_to_split_or_mma(struct listing *listing, bool forward)
{
    const struct profiled_kernel *kernel = kernel_of(listing);
    size_t at = listing->scroll.line;
    for (size_t tried = 0; tried < kernel->instructions.count; tried++) {
        at = step_round(at, kernel->instructions.count, forward);
        struct sass sass = sass_parse(kernel->instructions.items[at].text);
        if (sass_is_mma(&sass) || split_with(&listing->insights, at)) {
            go_to(listing, at);
            return;
        }
    }
    app_notice(listing->view.app, "this kernel has no samples, split vectors or MMAs");
}

/* NO_INSTRUCTION if fewer than `rank` have samples. */
static size_t hot_spot_of_rank(const struct profiled_kernel *kernel, size_t rank)
{
    size_t at = NO_INSTRUCTION;
    for (size_t i = 0; i < rank; i++) {
        at = next_ranked(kernel, FIGURES, at);
        if (at == NO_INSTRUCTION)
            break;
    }
    return at;
}

/* Forward, it comes round to the hottest again; backward, it stops there. */
static void step_hot_spot(struct listing *listing, bool forward)
{
    const struct profiled_kernel *kernel = kernel_of(listing);
    size_t next = forward ? next_ranked(kernel, FIGURES, listing->hot_spot) : NO_INSTRUCTION;
    if (next != NO_INSTRUCTION) {
        listing->hot_spot_rank++;
        listing->hot_spot = next;
    } else {
        listing->hot_spot_rank = forward ? 1 : MAX(listing->hot_spot_rank, 2) - 1;
        listing->hot_spot = hot_spot_of_rank(kernel, listing->hot_spot_rank);
    }

    if (listing->hot_spot == NO_INSTRUCTION)
        step_to_split_or_mma(listing, forward);
    else
        go_to(listing, listing->hot_spot);
}

/* Starts on the session's kernel, at its hottest instruction. */
static void take_up_kernel(struct listing *listing)
{
    const struct profiled_kernel *kernel = kernel_of(listing);
    insights_free(&listing->insights);
    find_insights(listing->view.app->task, kernel, &listing->insights);
    listing->hot_spot = NO_INSTRUCTION;
    listing->hot_spot_rank = 0;
    listing->jumped_from = NO_INSTRUCTION;
    go_to(listing, 0);
    step_hot_spot(listing, true);
    listing->peak = weight_of(kernel->instructions.items[listing->scroll.line].figures);
    *listing->view.app->notice = '\0'; /* nobody asked for a hot spot, so the lack of one is no news */
}

static void show_kernel(struct listing *listing, const struct profile *profile, size_t number)
{
    struct profile_session *session = listing->view.profiles;
    session->profile = profile;
    session->kernel = &profile->kernels.items[number % profile->kernels.count];
    take_up_kernel(listing);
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

static void jump_to_cause(struct listing *listing)
{
    size_t target = cause_or_target(kernel_of(listing), listing->scroll.line);
    if (target == NO_INSTRUCTION) {
        app_notice(listing->view.app, "this instruction waits for nothing that can be traced");
        return;
    }
    listing->jumped_from = listing->scroll.line;
    go_to(listing, target);
}

/* ---- Drawing ---- */

static void draw_totals(const struct listing *listing, struct pen pen)
{
    const struct profile *profile = listing->view.profiles->profile;
    const uint64_t *totals = kernel_of(listing)->totals;
    pen_format(&pen, ROLE_PLAIN, " %s", kernel_size_text(kernel_of(listing)).text);
    if (profile->is_cut)
        pen_text(&pen, ROLE_WARNING, ", cut short");

    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(totals, reasons);
    for (unsigned i = 0; i < count; i++) {
        unsigned reason = reasons[i];
        struct brief share = share_text(stalled(totals, reason), weight_of(totals));
        struct brief text =
            brief("  %c %s %s", reason_info(reason).letter, profile->reasons[reason], share.text);
        if ((int)strlen(text.text) > pen_room(&pen))
            break;
        pen_text(&pen, role_for_style(reason_style(reason)), text.text);
    }
}

static void draw_samples(const struct listing *listing, struct pen *pen, const uint64_t *figures,
                         bool with_bar)
{
    struct brief share = share_text(weight_of(figures), weight_of(kernel_of(listing)->totals));
    pen_right(pen, ROLE_PLAIN, share.text, SHARE_WIDTH);
    pen_text(pen, ROLE_PLAIN, " ");
    if (!with_bar)
        return;
    struct stacked_bar bar = stack_reasons(figures, listing->peak);
    for (int cell = 0; cell < BAR_CELLS; cell++)
        pen_format(pen, role_for_style(bar.styles[cell]), "%c", bar.letters[cell]);
}

static void draw_instruction(const struct listing *listing, struct pen pen, size_t at)
{
    const struct instruction *instruction = &kernel_of(listing)->instructions.items[at];
    const uint64_t *figures = instruction->figures;
    int width = pen_room(&pen);
    if (listing->peak)
        draw_samples(listing, &pen, figures, width >= WIDTH_FOR_BARS);
    pen_format(&pen, ROLE_FAINT, " %s%s ", offset_text(instruction).text,
               instruction->starts_block ? ":" : " ");

    if (width >= WIDTH_FOR_SOURCE && instruction->file)
        pen_at_end(&pen, ROLE_FAINT, brief(" %.40s ", instruction_source_text(instruction).text).text);
    if (split_with(&listing->insights, at))
        pen_at_end(&pen, ROLE_WARNING, " split ");
    if (figures[FIGURE_SECTORS + EXCESS] || figures[FIGURE_WAVEFRONTS + EXCESS])
        pen_at_end(&pen, ROLE_BAD, " excess ");

    bool is_hot = listing->peak && weight_of(figures) > listing->peak / 4;
    pen_left(&pen, is_hot ? ROLE_STRONG : ROLE_PLAIN, instruction->text, pen_room(&pen));
}

static void draw_panel(const struct listing *listing, struct canvas *canvas, struct rect area)
{
    const struct profile_session *session = listing->view.profiles;
    struct pen rule = take_line(canvas, &area);
    pen_repeat(&rule, ROLE_FAINT, glyph(canvas, "─", "-"), 2);
    if (listing->scroll.line == listing->hot_spot)
        pen_format(&rule, ROLE_STRONG, " hot spot %zu ", listing->hot_spot_rank);
    draw_rule(&rule);

    struct page page = {0};
    struct printer printer = page_printer(listing->view.app->task, &page);
    explain_instruction(&printer, session->profile, session->kernel, &listing->insights,
                        listing->scroll.line);
    if (printer_finish(&printer))
        page_draw(&page, canvas, area);
    page_free(&page);
}

static void listing_draw(struct view *view, struct canvas *canvas)
{
    struct listing *listing = (struct listing *)view;
    struct scroll *scroll = &listing->scroll;
    struct rect area = view->app->body;
    draw_totals(listing, take_line(canvas, &area));
    struct rect panel = take_bottom(&area, MIN(PANEL_LINES, area.height / 2));

    if (area.height != scroll->area.height)
        scroll_centre(scroll, scroll->line, area.height);
    uint64_t end = scroll_lay_out(scroll, area, kernel_of(listing)->instructions.count);
    for (uint64_t line = scroll->top; line < end; line++)
        draw_instruction(listing, scroll_pen(scroll, canvas, line), line);
    draw_panel(listing, canvas, panel);
}

/* ---- Input ---- */

static bool has_two_profiles(const struct view *view)
{
    return view->profiles->count == 2;
}

static void act_on_both_profiles(struct listing *listing, enum action action)
{
    const struct profile_session *session = listing->view.profiles;
    if (!has_two_profiles(&listing->view)) {
        app_notice(listing->view.app, "this needs two profiles: gputrace-tui A B");
    } else if (action == ACT_SHOW_DIFF) {
        app_open(listing->view.app, VIEW_PROFILE_DIFF);
    } else {
        size_t other = session->profile == &session->profiles[0] ? 1 : 0;
        show_kernel(listing, &session->profiles[other], shown_kernel_number(session));
    }
}

static bool listing_act(struct view *view, enum action action)
{
    struct listing *listing = (struct listing *)view;
    const struct profile_session *session = view->profiles;
    switch (action) {
    case ACT_NEXT:
    case ACT_PREVIOUS: step_hot_spot(listing, action == ACT_NEXT); break;
    case ACT_DRILL: jump_to_cause(listing); break;
    case ACT_BACK:
        go_to(listing, listing->jumped_from != NO_INSTRUCTION ? listing->jumped_from : listing->scroll.line);
        break;
    case ACT_NEXT_DISPATCH:
    case ACT_PREVIOUS_DISPATCH:
        show_kernel(listing, session->profile,
                    step_round(shown_kernel_number(session), session->profile->kernels.count,
                               action == ACT_NEXT_DISPATCH));
        break;
    case ACT_SHOW_REPORT: app_open(view->app, VIEW_PROFILE_REPORT); break;
    case ACT_SHOW_DIFF:
    case ACT_SWAP: act_on_both_profiles(listing, action); break;
    default: return scroll_act(&listing->scroll, action, session->kernel->instructions.count);
    }
    return true;
}

static void listing_click(struct view *view, int x, int y)
{
    struct listing *listing = (struct listing *)view;
    scroll_click(&listing->scroll, x, y, kernel_of(listing)->instructions.count);
}

static void listing_create(struct view *view)
{
    take_up_kernel((struct listing *)view);
}

static void listing_destroy(struct view *view)
{
    insights_free(&((struct listing *)view)->insights);
}

static bool has_samples(const struct view *view)
{
    return ((const struct listing *)view)->peak > 0;
}

static bool lacks_samples(const struct view *view)
{
    return !has_samples(view);
}

static bool has_several_kernels(const struct view *view)
{
    return view->profiles->profile->kernels.count > 1;
}

const struct view_type profile_view = {
    .size = sizeof(struct listing),
    .create = listing_create,
    .destroy = listing_destroy,
    .draw = listing_draw,
    .act = listing_act,
    .click = listing_click,
    .hints = {{ACT_NEXT, "next hot spot", has_samples},
              {ACT_NEXT, "next split or MMA", lacks_samples},
              {ACT_DRILL, "cause", NULL},
              {ACT_SHOW_REPORT, "report", NULL},
              {ACT_NEXT_DISPATCH, "next kernel", has_several_kernels},
              {ACT_SHOW_DIFF, "diff", has_two_profiles}},
};
