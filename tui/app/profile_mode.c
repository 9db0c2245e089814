/* The title and the help of the views of a profile. A profile is small, so it needs no background jobs. */
#include "tui/app/profile_mode.h"

void profile_session_start(struct profile_session *session)
{
    assert(session->count == 1 || session->count == 2);
    const struct profile *profile = &session->profiles[session->count - 1];
    assert(profile->kernels.count > 0);
    session->profile = profile;
    session->kernel = &profile->kernels.items[0];
    for (size_t i = 1; i < profile->kernels.count; i++)
        if (weight_of(profile->kernels.items[i].totals) > weight_of(session->kernel->totals))
            session->kernel = &profile->kernels.items[i];
}

static int header_height(const struct app *app)
{
    (void)app;
    return 1;
}

static void draw_title(const struct app *app, struct canvas *canvas, struct rect area)
{
    const struct profile_session *session = app->profiles;
    const struct profile *profile = session->profile;
    struct text title = {0};
    if (session->count == 2)
        text_add(&title, profile == &session->profiles[0] ? " A" : " B");
    text_format(&title, " %s  ", base_name(profile->name));
    if (profile->kernels.count > 1)
        text_format(&title, "[%zu/%zu] ", shown_kernel_number(session) + 1, profile->kernels.count);
    text_add(&title, session->kernel->name);

    struct pen pen = pen_at(canvas, area, 0);
    pen_take_text(&pen, ROLE_BAR, &title);
    pen_fill(&pen, ROLE_BAR);
}

/* The keys are those of the keymap, but here they mean other things than in a trace. */
static void print_profile_help(struct printer *printer)
{
    static const struct {
        enum action action;
        const char *help;
    } keys[] = {
        {ACT_NEXT, "the next hot spot, hottest first; without samples, the next split or MMA"},
        {ACT_PREVIOUS, "the one before"},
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
    .draw_header = draw_title,
    .print_help = print_profile_help,
};
