/* The bottom line: where the user is, and the keys that lead on from there. It always ends in help and quit.
 */
#include "tui/app/app.h"
#include "tui/widgets/layout.h"

enum { MAX_CRUMBS = 12, MOST_NOTICE_LINES = 4 };

/* Nothing if it does not fit. */
static void draw_hint(struct pen *pen, const char *key, const char *text, bool works)
{
    if (display_width(brief(" %s %s ", key, text).text) > pen_room(pen))
        return;
    pen_format(pen, works ? ROLE_ACCENT : ROLE_FAINT, " %s", key);
    pen_format(pen, works ? ROLE_PLAIN : ROLE_FAINT, " %s ", text);
}

/* A key that has a twin for the way back is shown with that. */
static const char *hint_label(const struct canvas *canvas, enum action action)
{
    switch (action) {
    case ACT_RIGHT: return glyph(canvas, "←→", "Left/Right");
    case ACT_DOWN: return glyph(canvas, "↑↓", "Up/Down");
    case ACT_SWEEP: return "<>";
    default: return label_for(action);
    }
}

/* ---- The breadcrumb ---- */

struct crumbs {
    struct brief items[MAX_CRUMBS]; /* the last ones, if there are more */
    size_t count;
};

/* Empties the text. */
static void add_crumb(struct crumbs *crumbs, struct text *text)
{
    if (text->length == 0)
        return;
    if (crumbs->count == MAX_CRUMBS)
        memmove(crumbs->items, crumbs->items + 1, --crumbs->count * sizeof *crumbs->items);
    crumbs->items[crumbs->count++] = brief("%s", text->bytes);
    text_clear(text);
}

/* Every view lies on the first, so that is named only while it is on show. */
static void gather_crumbs(const struct app *app, struct crumbs *crumbs)
{
    struct text text = {0};
    for (size_t i = app->stack.count > 1 ? 1 : 0; i < app->stack.count; i++) {
        const struct view *view = app->stack.items[i].view;
        text_add(&text, view_title(view));
        add_crumb(crumbs, &text);
        if (view->type->locate)
            view->type->locate(view, &text);
        add_crumb(crumbs, &text);
    }
    if (app->mode->locate)
        app->mode->locate(app, &text);
    add_crumb(crumbs, &text);
    text_free(&text);
}

/* It loses its start if it needs more than `room`. */
static void draw_breadcrumb(const struct app *app, struct pen *pen, int room)
{
    struct crumbs crumbs = {0};
    gather_crumbs(app, &crumbs);
    const char *joint = glyph(pen->canvas, " › ", " / ");
    size_t first = crumbs.count;
    while (first > 0) {
        room -= display_width(crumbs.items[first - 1].text) + display_width(joint);
        if (room < 0)
            break;
        first--;
    }
    if (first == crumbs.count)
        return;
    pen_text(pen, ROLE_FAINT, first > 0 ? glyph(pen->canvas, " … ", " .. ") : " ");
    for (size_t i = first; i < crumbs.count; i++) {
        pen_text(pen, ROLE_FAINT, i > first ? joint : "");
        pen_text(pen, i + 1 == crumbs.count ? ROLE_STRONG : ROLE_PLAIN, crumbs.items[i].text);
    }
    pen_text(pen, ROLE_FAINT, glyph(pen->canvas, " │", " |"));
}

/* ---- The rest of the line ---- */

static void draw_notice(const struct app *app, struct pen pen)
{
    if (display_width(app->notice) < pen_room(&pen)) {
        pen_format(&pen, ROLE_WARNING, " %s", app->notice);
        return;
    }
    struct rect body = app->body;
    struct rect area = take_bottom(&body, MIN(wrapped_height(app->notice, body.width), MOST_NOTICE_LINES));
    for (int line = 0; line < area.height; line++) {
        struct pen eraser = pen_at(pen.canvas, area, line);
        pen_fill(&eraser, ROLE_PLAIN);
    }
    draw_wrapped(pen.canvas, &area, ROLE_WARNING, app->notice);
}

static void draw_prompt_hints(const struct prompt_use *use, struct pen pen)
{
    draw_hint(&pen, "Enter", "done", true);
    draw_hint(&pen, use->waits_for_enter ? "Esc" : "^G", "cancel", true);
    if (use->complete) {
        draw_hint(&pen, "Tab", "complete", true);
        draw_hint(&pen, glyph(pen.canvas, "↑↓", "Up"), "history", true);
    }
    if (!use->complete || display_width(use->help) < pen_room(&pen))
        pen_format(&pen, ROLE_FAINT, " %s", use->help);
}

static void draw_view_hints(const struct app *app, struct pen pen)
{
    const struct view *view = app_top(app);
    draw_breadcrumb(app, &pen, pen_room(&pen) * 9 / 20);
    for (size_t i = 0; i < MAX_HINTS && view->type->hints[i].text; i++) {
        const struct hint *hint = &view->type->hints[i];
        if (!hint->applies || hint->applies(view))
            draw_hint(&pen, hint_label(pen.canvas, hint->action), hint->text, true);
    }
}

void app_draw_hint_bar(const struct app *app, struct canvas *canvas)
{
    struct rect line = {.y = app->body.y + app->body.height, .width = canvas->width, .height = 1};
    struct pen end = pen_at(canvas, take_right(&line, (int)strlen(" ? help  q quit ")), 0);
    bool keys_are_text = app->prompt_use != NULL;
    draw_hint(&end, label_for(ACT_SHOW_HELP), "help", !keys_are_text);
    draw_hint(&end, label_for(ACT_QUIT), "quit", !keys_are_text);

    struct pen pen = pen_at(canvas, line, 0);
    if (*app->notice)
        draw_notice(app, pen);
    else if (app->prompt_use)
        draw_prompt_hints(app->prompt_use, pen);
    else
        draw_view_hints(app, pen);
}
