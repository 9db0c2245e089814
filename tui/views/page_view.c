/* Fills, draws, scrolls and closes a view that is one page of text. */
#include "tui/views/page_view.h"

static struct page *page_of(struct view *view)
{
    return &((struct page_view *)view)->page;
}

bool page_view_fill(struct view *view, void (*print)(struct printer *printer, const struct view *view))
{
    struct task task = {0};
    struct printer printer = page_printer(&task, page_of(view));
    print(&printer, view);
    if (!printer_finish(&printer)) {
        app_notice(view->app, "%s", task.error.message);
        return false;
    }
    return true;
}

void page_view_destroy(struct view *view)
{
    page_free(page_of(view));
}

void page_view_draw(struct view *view, struct canvas *canvas)
{
    page_draw(page_of(view), canvas, view->app->body);
}

bool page_view_act(struct view *view, enum action action)
{
    struct app *app = view->app;
    if (page_scroll(page_of(view), action, app->body))
        return true;
    if (action == ACT_COPY || action == ACT_MOUSE)
        return false;
    app_back(app);

    enum view_id wanted;
    if (!action_shows_view(action, &wanted))
        return action == ACT_BACK || action == ACT_DRILL;

    /* A page's key only closes this one, but help is always at hand. Another view's goes by way of the view
     * behind, which may give it a meaning of its own. */
    bool wants_a_page = app->view_types[wanted]->draw == page_view_draw;
    if (!wants_a_page || (wanted == VIEW_HELP && view->id != VIEW_HELP))
        app_act(app, action);
    return true;
}

void page_view_copy(struct view *view, struct text *out)
{
    text_add(out, text_string(&page_of(view)->text.text));
}

bool is_over_traces(const struct view *view)
{
    return view->session != NULL;
}

bool is_over_profiles(const struct view *view)
{
    return view->profiles != NULL;
}
