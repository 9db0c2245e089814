/* One table says what every key does. It drives dispatch, the help screen, --help and the manual's test. */
#pragma once

#include "tui/term.h"

enum action {
    ACT_NONE,
    ACT_UP,
    ACT_DOWN,
    ACT_LEFT,
    ACT_RIGHT,
    ACT_PAGE_UP,
    ACT_PAGE_DOWN,
    ACT_FIRST,
    ACT_LAST,
    ACT_DRILL,
    ACT_BACK,
    ACT_FILTER,
    ACT_CLEAR,
    ACT_ASSERTS,
    ACT_EXPLAIN,
    ACT_NEXT,
    ACT_PREVIOUS,
    ACT_BREAKPOINT,
    ACT_REPORT,
    ACT_DISPATCH_INFO,
    ACT_GRID,
    ACT_HISTOGRAM,
    ACT_STATS,
    ACT_TENSOR,
    ACT_PIVOT,
    ACT_DIFF,
    ACT_ACCESS,
    ACT_SWAP,
    ACT_NEXT_TAG,
    ACT_PREVIOUS_TAG,
    ACT_NEXT_DISPATCH,
    ACT_PREVIOUS_DISPATCH,
    ACT_SORT,
    ACT_REVERSE,
    ACT_ZOOM_IN,
    ACT_ZOOM_OUT,
    ACT_NUMBERS,
    ACT_ONE_GROUP,
    ACT_NEXT_PLANE,
    ACT_LOG_VALUES,
    ACT_LOG_COUNTS,
    ACT_EDIT_VIEW,
    ACT_SWEEP,
    ACT_SWEEP_BACK,
    ACT_NEXT_AXIS,
    ACT_TRANSPOSE,
    ACT_MOUSE,
    ACT_HELP,
    ACT_QUIT
};

struct binding_row {
    const char *section; /* starts a new one, or NULL */
    const char *label;   /* NULL ends the table */
    int keys[2];
    enum action action;
    const char *help;
};

extern const struct binding_row keymap[];

enum action action_for(int key);
const char *label_for(enum action action);
void print_keymap(FILE *out, bool colour);

struct hint {
    enum action action;
    const char *text;
};

/* Nothing if it does not fit. */
void draw_hint(struct pen *pen, struct hint hint);
/* Help and quit, at the right end. It takes that room from the pen. */
void draw_standing_hints(struct pen *pen);
