#include "tui/keys.h"

const struct binding_row keymap[] = {
    {"Moving", "Up k", {K_UP, 'k'}, ACT_UP, "up"},
    {NULL, "Down j", {K_DOWN, 'j'}, ACT_DOWN, "down"},
    {NULL, "Left", {K_LEFT}, ACT_LEFT, "left"},
    {NULL, "Right", {K_RIGHT}, ACT_RIGHT, "right"},
    {NULL, "PgUp", {K_PAGE_UP}, ACT_PAGE_UP, "a page up"},
    {NULL, "PgDn", {K_PAGE_DOWN, ' '}, ACT_PAGE_DOWN, "a page down"},
    {NULL, "Home", {K_HOME}, ACT_FIRST, "to the start"},
    {NULL, "End", {K_END}, ACT_LAST, "to the end"},
    {NULL, "Enter", {K_ENTER}, ACT_DRILL, "drill in: a cell or bin to its entries, an entry to its thread"},
    {NULL, "Esc", {K_ESCAPE}, ACT_BACK, "back to the table"},
    {"Finding", "n", {'n'}, ACT_NEXT, "next finding or difference"},
    {NULL, "N", {'N'}, ACT_PREVIOUS, "previous finding or difference"},
    {NULL, "b", {'b'}, ACT_BREAKPOINT, "next thread that hit a breakpoint"},
    {NULL, "e", {'e'}, ACT_EXPLAIN, "filter by the pattern that explains the finding or the diff"},
    {"Filtering", "/", {'/'}, ACT_FILTER, "edit the filter; it applies as you type"},
    {NULL, "a", {'a'}, ACT_ASSERTS, "assertions only"},
    {NULL, "]", {']'}, ACT_NEXT_DISPATCH, "next dispatch"},
    {NULL, "[", {'['}, ACT_PREVIOUS_DISPATCH, "previous dispatch"},
    {NULL, "c", {'c'}, ACT_CLEAR, "clear the filters"},
    {"Views", "g", {'g'}, ACT_GRID, "grid of threads; in the diff, of errors"},
    {NULL, "h", {'h'}, ACT_HISTOGRAM, "histogram"},
    {NULL, "s", {'s'}, ACT_STATS, "statistics"},
    {NULL, "t", {'t'}, ACT_TENSOR, "tensor"},
    {NULL, "p", {'p'}, ACT_PIVOT, "pivot: a row for each thread, a column for each tag"},
    {NULL, "d", {'d'}, ACT_DIFF, "diff of two traces"},
    {NULL, "M", {'M'}, ACT_ACCESS, "a memory request, as lanes against sectors or banks"},
    {NULL, "f", {'f'}, ACT_REPORT, "full report of the findings or the diff"},
    {NULL, "i", {'i'}, ACT_DISPATCH_INFO, "the dispatch's labels, constants and bindings"},
    {NULL, "x", {'x'}, ACT_SWAP, "explore the other of two traces"},
    {"Table", "o", {'o'}, ACT_SORT, "order by thread, tag, value or line"},
    {NULL, "r", {'r'}, ACT_REVERSE, "reverse the order"},
    {"Grid, tensor and histogram", "Tab", {K_TAB}, ACT_NEXT_TAG, "next tag"},
    {NULL, "Shift-Tab", {K_BACK_TAB}, ACT_PREVIOUS_TAG, "previous tag"},
    {NULL, "+", {'+', '='}, ACT_ZOOM_IN, "zoom in; more bins"},
    {NULL, "-", {'-'}, ACT_ZOOM_OUT, "zoom out; fewer bins"},
    {NULL, "v", {'v'}, ACT_NUMBERS, "numbers or heat map; the device's histogram or the entries'"},
    {NULL, "w", {'w'}, ACT_ONE_GROUP, "one threadgroup or the whole dispatch"},
    {NULL, "z", {'z'}, ACT_NEXT_PLANE, "next plane of a 3-D grid"},
    {NULL, "l", {'l'}, ACT_LOG_VALUES, "linear or logarithmic values"},
    {NULL, "L", {'L'}, ACT_LOG_COUNTS, "linear or logarithmic counts"},
    {"Tensor", ":", {':'}, ACT_EDIT_VIEW, "edit the view, as in iter=0, M, N=0-16"},
    {NULL, ">", {'>', '.'}, ACT_SWEEP, "step along the fixed axis that is underlined"},
    {NULL, "<", {'<', ','}, ACT_SWEEP_BACK, "step back along it"},
    {NULL, ";", {';'}, ACT_NEXT_AXIS, "underline the next fixed axis"},
    {NULL, "T", {'T'}, ACT_TRANSPOSE, "transpose"},
    {"Program", "m", {'m'}, ACT_MOUSE, "mouse on or off, so that text can be copied"},
    {NULL, "?", {'?'}, ACT_HELP, "this help"},
    {NULL, "q", {'q'}, ACT_QUIT, "quit"},
    {0},
};

enum action action_for(int key)
{
    for (const struct binding_row *row = keymap; row->label; row++)
        if (row->keys[0] == key || row->keys[1] == key)
            return row->action;
    return ACT_NONE;
}

const char *label_for(enum action action)
{
    const struct binding_row *row = keymap;
    while (row->label && row->action != action)
        row++;
    return row->label;
}

void print_keymap(FILE *out, bool colour)
{
    for (const struct binding_row *row = keymap; row->label; row++) {
        if (row->section)
            fprintf(out, colour ? "%s\033[1m%s\033[0m\n" : "%s%s:\n", row == keymap ? "" : "\n",
                    row->section);
        fprintf(out, colour ? "  \033[36m%-10s\033[0m %s\n" : "  %-10s %s\n", row->label, row->help);
    }
}

void draw_hint(struct pen *pen, struct hint hint)
{
    const char *label = label_for(hint.action);
    if (2 + (int)(strlen(label) + strlen(hint.text)) < pen_room(pen)) {
        pen_format(pen, ROLE_ACCENT, " %s", label);
        pen_format(pen, ROLE_PLAIN, " %s ", hint.text);
    }
}

void draw_standing_hints(struct pen *pen)
{
    struct pen end = *pen;
    end.x = pen->end = MAX(pen->end - (int)strlen(" ? help  q quit  "), pen->x);
    draw_hint(&end, (struct hint){ACT_HELP, "help"});
    draw_hint(&end, (struct hint){ACT_QUIT, "quit"});
}
