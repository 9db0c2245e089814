/* Keys and the actions that they stand for. One table drives the handling of keys, the help screen, --help
 * and the test of the manual. Views see only actions, never keys. */
#pragma once

#include "trace/report/printer.h"
#include "tui/core/term.h"
#include "tui/core/view_list.h"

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
    ACT_EDIT_SLICE,
    ACT_SWEEP,
    ACT_SWEEP_BACK,
    ACT_NEXT_AXIS,
    ACT_TRANSPOSE,
    ACT_EDIT_FILTER,
    ACT_GO_TO_THREAD,
    ACT_SET_SHAPE,
    ACT_SET_TOLERANCE,
    ACT_WRITER,
    ACT_MOMENT,
    ACT_STEP_OUT,
    ACT_STEP_OUT_BACK,
    ACT_INSTRUCTION,
    ACT_INSTRUCTION_BACK,
    ACT_NEXT_CHANGE,
    ACT_PREVIOUS_CHANGE,
    ACT_GOOD_THREAD,
    ACT_PARTING,
    ACT_EDIT,
    ACT_RERUN,
    ACT_COPY,
    ACT_SAVE,
    ACT_MOUSE,
    ACT_QUIT,

/* ACT_SHOW_GRID and so on: one for each view. */
#define SHOW_ACTION(name, type, title, key, help) ACT_SHOW_##name,
    FOR_EACH_VIEW(SHOW_ACTION)
#undef SHOW_ACTION
};

/* A row of the keymap. One with no keys is the heading of a section, or else stands for a view with no key.
 */
struct key_binding {
    char label[12]; /* the keys, as the help names them */
    int keys[2];
    enum action action;
    const char *help;
    const char *heading;
};

extern const struct key_binding keymap[];
extern const size_t keymap_size;

/* ACT_NONE if the key has no meaning. */
enum action action_for(int key);

/* The action must have a key. */
const char *label_for(enum action action);
const char *help_for(enum action action);

/* Whether the action opens a view. If it does, sets *view. */
bool action_shows_view(enum action action, enum view_id *view);

/* Prints one key's line of the help. */
void print_key_help(struct printer *printer, const char *label, const char *help);

/* Prints every key, by section. `after_heading` follows the name of each. */
void print_keymap(struct printer *printer, const char *after_heading);
