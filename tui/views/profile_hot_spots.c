/* The list of a kernel's hot spots, the hottest first. Its cursor is the session's hot spot. */
#include "tui/views/profile_parts.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/scroll.h"

struct hot_spots_view {
    struct view view;
    struct scroll scroll;
};

static bool hot_spots_open(struct view *view)
{
    struct profile_session *session = view->profiles;
    if (session->hot_spots.count == 0) {
        app_notice(view->app, "this kernel has no samples, split vectors or MMAs");
        return false;
    }
    visit_hot_spot(session, session->hot_spot);
    return true;
}

static void hot_spots_draw(struct view *view, struct canvas *canvas)
{
    struct scroll *scroll = &((struct hot_spots_view *)view)->scroll;
    const struct profile_session *session = view->profiles;
    if (session->hot_spots.count == 0) {
        draw_message(canvas, view->app->body, "this kernel has no samples, split vectors or MMAs");
        return;
    }
    scroll->line = session->hot_spot;
    uint64_t end = scroll_lay_out(scroll, draw_profile_frame(view, canvas), session->hot_spots.count);
    for (uint64_t line = scroll->top; line < end; line++)
        draw_hot_spot(scroll_pen(scroll, canvas, line), session, line);
}

static bool hot_spots_act(struct view *view, enum action action)
{
    struct scroll *scroll = &((struct hot_spots_view *)view)->scroll;
    struct profile_session *session = view->profiles;
    if (action == ACT_DRILL) {
        app_back(view->app);
        return true;
    }
    if (action == ACT_NEXT || action == ACT_PREVIOUS)
        action = action == ACT_NEXT ? ACT_DOWN : ACT_UP;
    if (session->hot_spots.count == 0 || !scroll_act(scroll, action, session->hot_spots.count))
        return false;
    visit_hot_spot(session, scroll->line);
    return true;
}

static void hot_spots_click(struct view *view, int x, int y)
{
    struct scroll *scroll = &((struct hot_spots_view *)view)->scroll;
    enum click click = scroll_click(scroll, x, y, view->profiles->hot_spots.count);
    if (click == CLICK_SELECTED)
        visit_hot_spot(view->profiles, scroll->line);
    else if (click == CLICK_AGAIN)
        app_back(view->app);
}

const struct view_type hot_spots_view = {
    .size = sizeof(struct hot_spots_view),
    .open = hot_spots_open,
    .draw = hot_spots_draw,
    .act = hot_spots_act,
    .click = hot_spots_click,
    .hints = {{ACT_DRILL, "show in the listing", NULL},
              {ACT_SHOW_REPORT, "report", NULL},
              {ACT_NEXT_DISPATCH, "next kernel", has_several_kernels}},
};
