#include "tui/listing.h"

#include "trace/report/stalls_report.h"
#include "tui/page.h"
#include "tui/scroll.h"

enum { PANEL_LINES = 8, WIDTH_FOR_BARS = 72, WIDTH_FOR_SOURCE = 110 };

static const struct hint listing_help[] = {
    {ACT_NEXT, "the next hot spot, hottest first; without samples, the next split or MMA"},
    {ACT_PREVIOUS, "the one before"},
    {ACT_DRILL, "to the instruction that this one waits for, or branches to"},
    {ACT_BACK, "back from there"},
    {ACT_NEXT_DISPATCH, "next kernel"},
    {ACT_PREVIOUS_DISPATCH, "previous kernel"},
    {ACT_REPORT, "full report, with the totals by reason and the key to the bars"},
    {ACT_DIFF, "what changed between two profiles"},
    {ACT_SWAP, "browse the other of the two"},
    {ACT_MOUSE, "mouse on or off, so that text can be copied"},
    {ACT_QUIT, "quit"},
};

struct browser {
    struct task *task;
    const struct profile *profiles, *profile;
    size_t count;
    const struct profiled_kernel *kernel;
    struct insights insights;
    uint64_t peak;

    struct scroll scroll;
    size_t hot_spot, rank, drilled_from;
    struct rect body, lines;
    struct page page; /* shown in place of the listing if it has text */
    const char *notice;
    bool quitting, mouse;
};

/* ---- Moving ---- */

static void go_to(struct browser *browser, size_t at)
{
    scroll_centre(&browser->scroll, at, browser->lines.height);
}

static bool is_remarkable(const struct browser *browser, size_t at)
{
    struct sass sass = sass_parse(browser->kernel->instructions.items[at].text);
    return sass_is_mma(&sass) || split_with(&browser->insights, at);
}

static void step_remark(struct browser *browser, bool forward)
{
    size_t count = browser->kernel->instructions.count, at = browser->scroll.line;
    for (size_t tried = 0; tried < count; tried++) {
        if (is_remarkable(browser, at = (at + (forward ? 1 : count - 1)) % count)) {
            go_to(browser, at);
            return;
        }
    }
    browser->notice = "this kernel has no samples, split vectors or MMAs";
}

static void step_hot_spot(struct browser *browser, bool forward)
{
    size_t at = forward ? next_ranked(browser->kernel, FIGURES, browser->hot_spot) : NO_INSTRUCTION;
    browser->rank = !forward ? MAX(browser->rank, 2) - 1 : at == NO_INSTRUCTION ? 1 : browser->rank + 1;
    for (size_t rank = at == NO_INSTRUCTION ? 0 : browser->rank; rank < browser->rank; rank++)
        at = next_ranked(browser->kernel, FIGURES, at);
    if ((browser->hot_spot = at) == NO_INSTRUCTION)
        step_remark(browser, forward);
    else
        go_to(browser, at);
}

static void show_kernel(struct browser *browser, size_t number)
{
    browser->kernel = &browser->profile->kernels.items[number % browser->profile->kernels.count];
    browser->scroll = (struct scroll){0};
    browser->hot_spot = browser->drilled_from = NO_INSTRUCTION;
    browser->rank = 0;
    insights_free(&browser->insights);
    find_insights(browser->task, browser->kernel, &browser->insights);
    step_hot_spot(browser, true);
    browser->peak = weight_of(browser->kernel->instructions.items[browser->scroll.line].figures);
    browser->notice = NULL;
}

static void drill(struct browser *browser)
{
    size_t at = browser->scroll.line, target = NO_INSTRUCTION;
    unsigned reasons[MAX_REASONS],
        count = rank_reasons(browser->kernel->instructions.items[at].figures, reasons);
    for (unsigned i = 0; i < count && target == NO_INSTRUCTION; i++)
        target = find_cause(browser->kernel, at, reasons[i]);
    target = target == NO_INSTRUCTION ? branch_target(browser->kernel, at) : target;
    if (target == NO_INSTRUCTION) {
        browser->notice = "this instruction waits for nothing that can be traced";
        return;
    }
    browser->drilled_from = at;
    go_to(browser, target);
}

/* ---- Pages ---- */

static void write_help(struct printer *printer)
{
    say(printer, STYLE_STRONG, "In a profile");
    end_line(printer);
    for (size_t i = 0; i < COUNT_OF(listing_help); i++) {
        say(printer, STYLE_ACCENT, "  %-10s ", label_for(listing_help[i].action));
        say(printer, STYLE_PLAIN, "%s", listing_help[i].text);
        end_line(printer);
    }
}

/* The page for an action, or else what there is to say of the selected instruction. The caller frees it. */
static char *write_page(const struct browser *browser, enum action action)
{
    struct transcript transcript;
    struct printer *printer = &transcript.printer;
    struct profile_diff diff = {0};
    if (!transcript_begin(browser->task, true, &transcript))
        return NULL;
    if (action == ACT_HELP)
        write_help(printer);
    else if (action == ACT_REPORT)
        print_profiled_kernel(printer, browser->profile, browser->kernel);
    else if (action != ACT_DIFF)
        explain_instruction(printer, browser->profile, browser->kernel, &browser->insights,
                            browser->scroll.line);
    else if (diff_profiles(browser->task, browser->profiles, &diff))
        print_profile_diff(printer, &diff);
    profile_diff_free(&diff);
    return transcript_end(&transcript);
}

/* ---- Keys ---- */

static void act_on_listing(struct browser *browser, enum action action)
{
    size_t number = (size_t)(browser->kernel - browser->profile->kernels.items);
    if (scroll_act(&browser->scroll, action, browser->kernel->instructions.count, browser->lines.height))
        return;
    if ((action == ACT_DIFF || action == ACT_SWAP) && browser->count < 2) {
        browser->notice = "this needs two profiles: gputrace-tui A B";
        return;
    }
    switch (action) {
    case ACT_NEXT:
    case ACT_PREVIOUS: step_hot_spot(browser, action == ACT_NEXT); break;
    case ACT_DRILL: drill(browser); break;
    case ACT_BACK:
        go_to(browser,
              browser->drilled_from == NO_INSTRUCTION ? browser->scroll.line : browser->drilled_from);
        break;
    case ACT_NEXT_DISPATCH: show_kernel(browser, number + 1); break;
    case ACT_PREVIOUS_DISPATCH: show_kernel(browser, number + browser->profile->kernels.count - 1); break;
    case ACT_SWAP:
        browser->profile = &browser->profiles[browser->profile == browser->profiles];
        show_kernel(browser, number);
        break;
    case ACT_HELP:
    case ACT_REPORT:
    case ACT_DIFF: browser->page = (struct page){.text = write_page(browser, action)}; break;
    case ACT_MOUSE:
        browser->mouse = !browser->mouse;
        browser->notice = browser->mouse ? "mouse on" : "mouse off: text can be selected and copied";
        break;
    case ACT_QUIT: browser->quitting = true; break;
    default: break;
    }
}

static void act(struct browser *browser, enum action action)
{
    if (!browser->page.text) {
        act_on_listing(browser, action);
    } else if (action != ACT_NONE && !page_scroll(&browser->page, action, browser->body)) {
        free(browser->page.text);
        browser->page.text = NULL;
        browser->quitting = action == ACT_QUIT;
    }
}

static void handle(struct browser *browser, struct event event)
{
    browser->quitting |= event.kind == EVENT_QUIT;
    if (event.kind != EVENT_KEY)
        return;
    browser->notice = NULL;
    if (event.key == K_WHEEL_UP || event.key == K_WHEEL_DOWN) {
        for (int i = 0; i < WHEEL_LINES; i++)
            act(browser, event.key == K_WHEEL_UP ? ACT_UP : ACT_DOWN);
    } else if (event.key != K_CLICK) {
        act(browser, action_for(event.key));
    } else if (!browser->page.text && rect_holds(browser->lines, event.x, event.y)) {
        browser->scroll.line = MIN(browser->scroll.top + (uint64_t)(event.y - browser->lines.y),
                                   browser->kernel->instructions.count - 1);
    }
}

/* ---- Drawing ---- */

static void draw_title(const struct browser *browser, struct pen pen)
{
    const struct profile *profile = browser->profile;
    struct text text = {0};
    text_format(&text, " %s%s  ",
                browser->count < 2             ? ""
                : profile == browser->profiles ? "A "
                                               : "B ",
                base_name(profile->name));
    if (profile->kernels.count > 1)
        text_format(&text, "[%td/%zu] ", browser->kernel - profile->kernels.items + 1,
                    profile->kernels.count);
    text_add(&text, browser->kernel->name);
    pen_built(&pen, ROLE_BAR, &text);
    pen_fill(&pen, ROLE_BAR);
}

static void draw_totals(const struct browser *browser, struct pen pen)
{
    const uint64_t *totals = browser->kernel->totals;
    unsigned reasons[MAX_REASONS];
    pen_format(&pen, ROLE_PLAIN, " %s", kernel_size_text(browser->kernel).text);
    pen_text(&pen, ROLE_WARNING, browser->profile->is_cut ? ", cut short" : "");
    for (unsigned i = 0, count = rank_reasons(totals, reasons); i < count; i++) {
        struct brief key =
            brief("  %c %s %s", reason_info(reasons[i]).letter, browser->profile->reasons[reasons[i]],
                  share_text(stalled(totals, reasons[i]), weight_of(totals)).text);
        if ((int)strlen(key.text) > pen_room(&pen))
            break;
        pen_text(&pen, (enum role)reason_style(reasons[i]), key.text);
    }
}

static void draw_instruction(const struct browser *browser, struct pen pen, size_t at)
{
    const struct profiled_kernel *kernel = browser->kernel;
    const struct instruction *instruction = &kernel->instructions.items[at];
    const uint64_t *figures = instruction->figures;
    int width = pen_room(&pen);
    if (browser->peak) {
        struct stacked_bar bar = stack_reasons(figures, browser->peak);
        pen_field(&pen, ROLE_PLAIN, share_text(weight_of(figures), weight_of(kernel->totals)).text, 6);
        pen_text(&pen, ROLE_PLAIN, " ");
        for (int cell = 0; width >= WIDTH_FOR_BARS && cell < BAR_CELLS; cell++)
            pen_format(&pen, (enum role)bar.styles[cell], "%c", bar.letters[cell]);
    }
    pen_format(&pen, ROLE_FAINT, " %s%s ", offset_text(instruction).text,
               instruction->starts_block ? ":" : " ");
    if (width >= WIDTH_FOR_SOURCE && instruction->file)
        pen_right(&pen, ROLE_FAINT, brief(" %.40s ", place_text(instruction).text).text);
    if (split_with(&browser->insights, at))
        pen_right(&pen, ROLE_WARNING, " split ");
    if (figures[FIGURE_SECTORS + EXCESS] || figures[FIGURE_WAVEFRONTS + EXCESS])
        pen_right(&pen, ROLE_BAD, " excess ");
    pen_field(&pen, browser->peak && weight_of(figures) >= browser->peak / 4 + 1 ? ROLE_STRONG : ROLE_PLAIN,
              instruction->text, -pen_room(&pen));
}

static void draw_listing(struct browser *browser, struct canvas *canvas)
{
    struct scroll *scroll = &browser->scroll;
    struct rect lines = browser->body;
    draw_totals(browser, pen_at(canvas, take_top(&lines, 1), 0));
    struct rect panel = take_bottom(&lines, MIN(PANEL_LINES, lines.height / 2));
    if (lines.height != browser->lines.height)
        scroll_centre(scroll, scroll->line, lines.height);
    browser->lines = lines;
    scroll_reveal(scroll, browser->kernel->instructions.count, lines.height);
    for (size_t at = scroll->top;
         at < MIN(browser->kernel->instructions.count, scroll->top + (size_t)lines.height); at++)
        draw_instruction(browser, list_pen(canvas, lines, (int)(at - scroll->top), at == scroll->line), at);

    struct pen rule = pen_at(canvas, take_top(&panel, 1), 0);
    pen_repeat(&rule, ROLE_FAINT, glyph(canvas, "─", "-"), 2);
    if (scroll->line == browser->hot_spot)
        pen_format(&rule, ROLE_STRONG, " hot spot %zu ", browser->rank);
    pen_repeat(&rule, ROLE_FAINT, glyph(canvas, "─", "-"), pen_room(&rule));
    struct page facts = {.text = write_page(browser, ACT_NONE)};
    if (facts.text)
        page_draw(&facts, canvas, panel);
    free(facts.text);
}

static void draw_hints(const struct browser *browser, struct pen pen)
{
    if (browser->notice) {
        pen_format(&pen, ROLE_WARNING, " %s", browser->notice);
        return;
    }
    draw_standing_hints(&pen);
    if (browser->page.text) {
        draw_hint(&pen, (struct hint){ACT_BACK, "listing"});
        return;
    }
    draw_hint(&pen, (struct hint){ACT_NEXT, browser->peak ? "next hot spot" : "next split or MMA"});
    draw_hint(&pen, (struct hint){ACT_DRILL, "cause"});
    draw_hint(&pen, (struct hint){ACT_REPORT, "report"});
    if (browser->profile->kernels.count > 1)
        draw_hint(&pen, (struct hint){ACT_NEXT_DISPATCH, "next kernel"});
    if (browser->count > 1)
        draw_hint(&pen, (struct hint){ACT_DIFF, "diff"});
}

static void draw(struct browser *browser, struct canvas *canvas)
{
    browser->body = (struct rect){0, 0, canvas->width, canvas->height};
    draw_title(browser, pen_at(canvas, take_top(&browser->body, 1), 0));
    draw_hints(browser, pen_at(canvas, take_bottom(&browser->body, 1), 0));
    if (browser->page.text)
        page_draw(&browser->page, canvas, browser->body);
    else
        draw_listing(browser, canvas);
}

/* That with the most samples. */
static size_t busiest_kernel(const struct profile *profile)
{
    size_t best = 0;
    for (size_t i = 1; i < profile->kernels.count; i++)
        best = weight_of(profile->kernels.items[i].totals) > weight_of(profile->kernels.items[best].totals)
                   ? i
                   : best;
    return best;
}

void browse_profiles(struct task *task, const struct profile *profiles, size_t count)
{
    struct browser browser = {task, profiles, &profiles[count - 1], count, .mouse = true};
    struct canvas canvas = {0};
    show_kernel(&browser, busiest_kernel(browser.profile));
    if (count > 1)
        act(&browser, ACT_DIFF);
    while (!browser.quitting && task_running(task)) {
        term_begin_frame(&canvas);
        term_use_mouse(browser.mouse);
        if (!is_too_small(&canvas))
            draw(&browser, &canvas);
        term_show(&canvas);
        handle(&browser, term_next_event(-1));
    }
    canvas_free(&canvas);
    insights_free(&browser.insights);
    free(browser.page.text);
}
