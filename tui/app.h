/* The explorer's state. Keys change it; each frame then asks for products and draws what is ready. */
#pragma once

#include "trace/analysis/pivot.h"
#include "trace/report/describe.h"
#include "tui/heatmap.h"
#include "tui/keys.h"
#include "tui/page.h"
#include "tui/prompt.h"
#include "tui/scroll.h"
#include "tui/workshop.h"

enum { ALL_DISPATCHES = -1, SPARKS_KEPT = 32 };

struct app;

struct view {
    void (*enter)(struct app *app); /* optional, like `ask` and `click` */
    void (*ask)(struct app *app);   /* for products, once the trace is indexed */
    void (*draw)(struct app *app, struct canvas *canvas);
    bool (*act)(struct app *app, enum action action); /* false leaves it to app_act() */
    void (*click)(struct app *app, int x, int y);
    struct hint hints[12];
};

extern const struct view table_view, thread_view, grid_view, histogram_view, stats_view, tensor_view,
    pivot_view, diff_view, access_view, pager_view;

/* The effective filter is all of these. */
struct filters {
    char typed[MAX_FILTER_BYTES];
    char drilled[MAX_FILTER_BYTES]; /* the cell or bin that was drilled into */
    bool asserts_only;
    long dispatch;
};

struct spark {
    uint64_t key;
    uint8_t heights[SPARK_BINS]; /* 0 to 8 */
};

struct app {
    struct workshop workshop;
    enum side side; /* the trace on show */
    const struct view *view;
    struct rect body;
    bool quitting, mouse;
    char notice[512]; /* until the next key */
    const char *banner;

    struct prompt prompt;
    struct filters filters, applied_filters;
    struct text filter_text;
    const struct view *drilled_from;

    /* What the views share: the entry in focus, and the tag and finding in question. */
    uint32_t focus;
    bool opened;
    char *tag;
    size_t finding;

    struct {
        struct scroll scroll;
        uint64_t shown_key; /* of the filter and order that the cursor was placed for */
        uint32_t shown_focus;
        enum sort_key sort;
        bool descending;
        struct rect lines;
        int column_ends[SORT_KEY_COUNT];
        struct spark sparks[SPARKS_KEPT];
        size_t spark_count;
    } table;
    struct {
        struct scroll scroll;
        const struct view *parent;
        struct rect lines;
    } thread;
    struct {
        struct heatmap map;
        bool errors;
    } grid;
    struct {
        struct heatmap map;
        struct dispatch sheet; /* the slice, as a grid for the map */
        const struct dispatch *preferred;
        struct axes axes; /* that the slice was fitted to */
        struct slice slice;
        char view[MAX_FILTER_BYTES]; /* the slice as text */
        unsigned swept;              /* among its items */
    } tensor;
    struct {
        struct scroll scroll;
        int doublings;
        bool log_values, log_counts, from_device;
        struct rect lines;
    } histogram;
    struct {
        struct scroll scroll;
        struct rect lines;
    } stats;
    struct {
        struct pivot pivot;
        struct pivot_place {
            uint32_t row, iter; /* the row starts a thread */
        } cursor, top;
        uint32_t column, first_column;
        uint64_t filter_key;
        int cell_width;
        bool ready;
    } pivot;
    struct {
        struct scroll scroll;
        struct heatmap map;
        uint64_t filter_key;
        struct rect lines;
    } diff;
    struct {
        unsigned warp; /* from --warp, or 0 */
    } access;
    struct {
        struct page page;
        const struct view *parent;
    } pager;
};

/* app.c */
void app_start(struct app *app);
void app_free(struct app *app);
void app_handle(struct app *app, struct event event);
void app_ask(struct app *app);
void app_show(struct app *app, const struct view *view);
void app_notice(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);
void app_set_tag(struct app *app, const char *name);

/* Shows the table, narrowed by a further filter, at `position` if that is not NO_POSITION. Frees the text. */
void app_drill(struct app *app, struct text *filter, uint32_t position);

/* A request with the side and the filter filled in. */
struct request app_request(const struct app *app, enum stage stage);

/* The product of a stage for the trace on show, which may answer an earlier filter. */
const struct product *app_product(const struct app *app, enum stage stage);

static inline struct trace *app_trace(const struct app *app)
{
    return app->workshop.stock.traces[app->side];
}

/* The index and summary; NULL until they are ready. */
static inline const struct product *app_indexed(const struct app *app)
{
    return workshop_latest(&app->workshop, STAGE_TRACE_A + app->side);
}

static inline bool app_in_diff(const struct app *app)
{
    return app->view == &diff_view || (app->view == &grid_view && app->grid.errors);
}

/* navigate.c: the actions that mean the same in every view. */
void app_act(struct app *app, enum action action);
void app_go_to_finding(struct app *app, size_t number);
const struct finding *app_finding(const struct app *app);

/* frame.c: everything around the view. Layout comes first, since what a view asks for depends on its size. */
void app_lay_out(struct app *app, const struct canvas *canvas);
void app_draw(struct app *app, struct canvas *canvas);
/* The trace must have one. */
const struct dispatch *dispatch_in_view(const struct app *app);

/* app.c: a click on the line that is already selected drills in. */
void scroll_click(struct app *app, struct scroll *scroll, struct rect lines, int x, int y, uint64_t count);

/* panel.c */
void draw_entry_panel(struct app *app, struct canvas *canvas, struct rect area, const struct entry *entry);
void ask_for_spark(struct app *app, const struct entry *entry);
void draw_source(struct canvas *canvas, struct rect area, struct source_line focus);
void draw_message(struct canvas *canvas, struct rect area, const char *message);

/* A value, in full if it fits the width and rounded if not, with NaN spelt to catch the eye. */
struct brief fitted_value(const struct entry *entry, int width);

static inline enum role value_role(const struct entry *entry)
{
    return finding_kind(entry) == KIND_BLANK ? ROLE_PLAIN : ROLE_BAD;
}

/* tensor.c: takes the text as the view, or else sets the prompt's error. */
void tensor_apply_view(struct app *app, struct prompt *prompt);

/* access.c: opens or closes the view, on the access that is nearest the focus. */
void show_access(struct app *app);

/* pager.c */
void show_help(struct app *app);
void show_report(struct app *app);
void show_dispatch(struct app *app);

/* diff.c: asks for both traces' indexes, then the diff. */
const struct diff *ask_for_diff(struct app *app);
const struct diff *app_diff(const struct app *app);
bool diff_step(struct app *app, bool forward);
void diff_follow_cursor(const struct app *app, struct heatmap *map);
void diff_go_to_cell(struct app *app, const struct heatmap *map);
