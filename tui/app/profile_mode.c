/* The header, the shared keys and the help of the views of a profile. */
#include "tui/app/profile_mode.h"

#include "trace/report/describe_profile.h"
#include "tui/widgets/scroll.h"
#include "tui/widgets/view_bar.h"

enum { BAR_LINE, TITLE_LINE, SEARCH_LINE, HEADER_LINES };

bool has_two_profiles(const struct view *view)
{
    return view->profiles->count == 2;
}

bool has_several_kernels(const struct view *view)
{
    return view->profiles->profile->kernels.count > 1;
}

/* ---- The header ---- */

static int header_height(const struct app *app)
{
    (void)app;
    return HEADER_LINES;
}

static void draw_title(const struct profile_session *session, struct pen pen)
{
    const struct profile *profile = session->profile;
    struct text title = {0};
    if (session->count == 2)
        text_add(&title, profile == &session->profiles[0] ? " A" : " B");
    text_format(&title, " %s  ", base_name(profile->name));
    if (profile->kernels.count > 1)
        text_format(&title, "[%zu/%zu] ", shown_kernel_number(session) + 1, profile->kernels.count);
    text_add(&title, session->kernel->name);
    pen_take_text(&pen, ROLE_BAR, &title);
    pen_fill(&pen, ROLE_BAR);
}

static bool is_on_show(const struct app *app, enum view_id id)
{
    return app_top(app) == app->views[id];
}

static struct view_bar bar_of_views(const struct app *app)
{
    return (struct view_bar){
        .tabs = {{.name = "Listing", .action = ACT_SHOW_TABLE, .is_current = is_on_show(app, VIEW_PROFILE)},
                 {.name = "Hot spots",
                  .action = ACT_SHOW_FINDINGS,
                  .is_current = is_on_show(app, VIEW_HOT_SPOTS),
                  .is_empty = app->profiles->hot_spots.count == 0},
                 {.name = "Report",
                  .action = ACT_SHOW_REPORT,
                  .is_current = is_on_show(app, VIEW_PROFILE_REPORT)},
                 {.name = "Diff", .action = ACT_SHOW_DIFF, .is_current = is_on_show(app, VIEW_PROFILE_DIFF)}},
        .count = app->profiles->count == 2 ? 4 : 3,
    };
}

static void draw_bar_line(const struct app *app, struct pen pen)
{
    const struct profile_session *session = app->profiles;
    struct view_bar bar = bar_of_views(app);
    struct brief size = kernel_size_text(session->kernel);
    bar.status = size.text;
    draw_view_bar(&bar, pen);
}

static struct brief match_count_text(const struct profile_session *session)
{
    const struct profile_search *search = &session->search;
    size_t before = matches_before(search, session->focus);
    if (before < search->matches.count && search->matches.items[before] == session->focus)
        return brief(" match %s of %s ", brief_count(before + 1).text,
                     brief_count(search->matches.count).text);
    if (search->matches.count == 0)
        return brief(" no match ");
    return brief(" %s ", brief_plural(search->matches.count, "match", "matches").text);
}

static void draw_search_line(const struct app *app, struct pen pen)
{
    const struct profile_session *session = app->profiles;
    const struct profile_search *search = &session->search;
    if (*search->text)
        pen_at_end(&pen, search->matches.count ? ROLE_PLAIN : ROLE_WARNING, match_count_text(session).text);
    if (session->profile->is_cut)
        pen_at_end(&pen, ROLE_WARNING, " the file is cut short ");

    pen_text(&pen, app->prompt_use ? ROLE_ACCENT : ROLE_FAINT, " search: ");
    if (app->prompt_use)
        prompt_draw(&app->prompt, &pen, (struct rect){0});
    else if (*search->text)
        pen_format(&pen, ROLE_STRONG, "%s", search->text);
    else
        pen_text(&pen, ROLE_FAINT, "none");
}

static void draw_header(const struct app *app, struct canvas *canvas, struct rect area)
{
    draw_title(app->profiles, pen_at(canvas, area, TITLE_LINE));
    draw_bar_line(app, pen_at(canvas, area, BAR_LINE));
    draw_search_line(app, pen_at(canvas, area, SEARCH_LINE));
}

static enum action click_header(const struct app *app, int x, int y)
{
    if (y == SEARCH_LINE)
        return ACT_FILTER;
    struct view_bar bar = bar_of_views(app);
    struct brief size = kernel_size_text(app->profiles->kernel);
    bar.status = size.text;
    return y == BAR_LINE ? view_bar_click(&bar, app->body.width, x) : ACT_NONE;
}

/* ---- The keys that the views share ---- */

static void apply_search(void *context, struct prompt *prompt, bool finished)
{
    struct app *app = context;

    /* Enter leaves the focus where it is, since the user may have scrolled on from the match. */
    if (!finished || strcmp(prompt->text, app->profiles->search.text) != 0)
        search_profile(app->task, app->profiles, prompt->text);
}

/* A new search starts empty, as in a pager. */
static void open_search(struct app *app)
{
    static const struct prompt_use use = {
        .label = "search",
        .help = "Try an opcode, a register, an offset or a source line",
        .apply = apply_search,
    };
    struct profile_session *session = app->profiles;
    app_back_to_first(app);
    session->search.origin = session->focus;
    search_profile(app->task, session, "");
    app_open_prompt(app, &use, app, "");
}

static void clear_search(struct app *app)
{
    app->profiles->search.origin = app->profiles->focus;
    search_profile(app->task, app->profiles, "");
}

/* A page lies on the listing, whichever view it was opened from. */
static void open_page(struct app *app, enum view_id id)
{
    app_back_to_first(app);
    app_open(app, id);
}

static void act_on_both_profiles(struct app *app, enum action action)
{
    struct profile_session *session = app->profiles;
    if (session->count != 2) {
        app_notice(app, "this needs two profiles: gputrace-tui A B");
    } else if (action == ACT_SHOW_DIFF) {
        open_page(app, VIEW_PROFILE_DIFF);
    } else {
        size_t other = session->profile == &session->profiles[0] ? 1 : 0;
        profile_session_show(app->task, session, &session->profiles[other], shown_kernel_number(session));
    }
}

static void step_kernel(struct app *app, bool forward)
{
    struct profile_session *session = app->profiles;
    size_t number = step_round(shown_kernel_number(session), session->profile->kernels.count, forward);
    profile_session_show(app->task, session, session->profile, number);
}

static void act(struct app *app, enum action action)
{
    switch (action) {
    case ACT_FILTER: open_search(app); break;
    case ACT_CLEAR: clear_search(app); break;
    case ACT_NEXT_DISPATCH:
    case ACT_PREVIOUS_DISPATCH: step_kernel(app, action == ACT_NEXT_DISPATCH); break;
    case ACT_SHOW_TABLE: app_back_to_first(app); break;
    case ACT_SHOW_FINDINGS: app_toggle(app, VIEW_HOT_SPOTS); break;
    case ACT_SHOW_REPORT: open_page(app, VIEW_PROFILE_REPORT); break;
    case ACT_SHOW_DIFF:
    case ACT_SWAP: act_on_both_profiles(app, action); break;
    default: break;
    }
}

/* The keys are those of the keymap, but here they mean other things than in a trace. */
static void print_profile_help(struct printer *printer)
{
    static const struct {
        enum action action;
        const char *help;
    } keys[] = {
        {ACT_NEXT, "the next match; with no search, the next hot spot, split or MMA"},
        {ACT_PREVIOUS, "the one before"},
        {ACT_FILTER, "search the instructions, their offsets and their source"},
        {ACT_CLEAR, "end the search"},
        {ACT_SHOW_FINDINGS, "list of hot spots"},
        {ACT_DRILL, "to the instruction that this one waits for, or branches to"},
        {ACT_BACK, "back from there"},
        {ACT_NEXT_DISPATCH, "next kernel"},
        {ACT_PREVIOUS_DISPATCH, "previous kernel"},
        {ACT_SHOW_REPORT, "full report, with the totals by reason and the key to the bars"},
        {ACT_SHOW_DIFF, "what changed between two profiles"},
        {ACT_SWAP, "browse the other of the two"},
        {ACT_MOUSE, "mouse on or off, so that text can be copied"},
        {ACT_QUIT, "quit"},
    };
    say(printer, STYLE_STRONG, "In a profile");
    end_line(printer);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        print_key_help(printer, label_for(keys[i].action), keys[i].help);
}

const struct mode profile_mode = {
    .header_height = header_height,
    .draw_header = draw_header,
    .print_help = print_profile_help,
    .click_header = click_header,
    .act = act,
};
