/* The keymap, in the order in which the help lists it. */
#include "tui/core/keys.h"

#define VIEW_BINDING(name, type, title, key, text) {{key}, {key}, ACT_SHOW_##name, .help = (text)},

// clang-format off
const struct key_binding keymap[] = {
    {.heading = "Moving"},
    {"Up k", {K_UP, 'k'}, ACT_UP, .help = "up"},
    {"Down j", {K_DOWN, 'j'}, ACT_DOWN, .help = "down"},
    {"Left", {K_LEFT}, ACT_LEFT, .help = "left"},
    {"Right", {K_RIGHT}, ACT_RIGHT, .help = "right"},
    {"PgUp", {K_PAGE_UP}, ACT_PAGE_UP, .help = "a page up"},
    {"PgDn", {K_PAGE_DOWN, ' '}, ACT_PAGE_DOWN, .help = "a page down"},
    {"Home", {K_HOME}, ACT_FIRST, .help = "to the start"},
    {"End", {K_END}, ACT_LAST, .help = "to the end"},
    {"Enter", {K_ENTER}, ACT_DRILL, .help = "drill in: a cell or bin to its entries, an entry to its thread"},
    {"Esc", {K_ESCAPE}, ACT_BACK, .help = "back to the table"},

    {.heading = "Finding"},
    {"n", {'n'}, ACT_NEXT, .help = "next finding or difference"},
    {"N", {'N'}, ACT_PREVIOUS, .help = "previous finding or difference"},
    {"b", {'b'}, ACT_BREAKPOINT, .help = "next thread that hit a breakpoint"},
    {"e", {'e'}, ACT_EXPLAIN, .help = "filter by the pattern that explains the finding or the diff"},

    {.heading = "Filtering"},
    {"/", {'/'}, ACT_FILTER, .help = "edit the filter; it applies as you type"},
    {"a", {'a'}, ACT_ASSERTS, .help = "assertions only"},
    {"]", {']'}, ACT_NEXT_DISPATCH, .help = "next dispatch"},
    {"[", {'['}, ACT_PREVIOUS_DISPATCH, .help = "previous dispatch"},
    {"c", {'c'}, ACT_CLEAR, .help = "clear the filters"},

    {.heading = "Views"},
    FOR_EACH_VIEW(VIEW_BINDING)
    {"x", {'x'}, ACT_SWAP, .help = "explore the other of two traces"},

    {.heading = "Table"},
    {"o", {'o'}, ACT_SORT, .help = "order by thread, tag, value or line"},
    {"r", {'r'}, ACT_REVERSE, .help = "reverse the order"},

    {.heading = "Grid, tensor and histogram"},
    {"Tab", {K_TAB}, ACT_NEXT_TAG, .help = "next tag"},
    {"Shift-Tab", {K_BACK_TAB}, ACT_PREVIOUS_TAG, .help = "previous tag"},
    {"+", {'+', '='}, ACT_ZOOM_IN, .help = "zoom in; more bins"},
    {"-", {'-'}, ACT_ZOOM_OUT, .help = "zoom out; fewer bins"},
    {"v", {'v'}, ACT_NUMBERS, .help = "numbers or heat map; the device's histogram or the entries'"},
    {"w", {'w'}, ACT_ONE_GROUP, .help = "one threadgroup or the whole dispatch"},
    {"z", {'z'}, ACT_NEXT_PLANE, .help = "next plane of a 3-D grid"},
    {"l", {'l'}, ACT_LOG_VALUES, .help = "linear or logarithmic values"},
    {"L", {'L'}, ACT_LOG_COUNTS, .help = "linear or logarithmic counts"},

    {.heading = "Tensor"},
    {":", {':'}, ACT_EDIT_SLICE, .help = "edit the view, as in iter=0, M, N=0-16"},
    {">", {'>', '.'}, ACT_SWEEP, .help = "step along the fixed axis that is underlined"},
    {"<", {'<', ','}, ACT_SWEEP_BACK, .help = "step back along it"},
    {";", {';'}, ACT_NEXT_AXIS, .help = "underline the next fixed axis"},
    {"T", {'T'}, ACT_TRANSPOSE, .help = "transpose"},

    {.heading = "Program"},
    {"m", {'m'}, ACT_MOUSE, .help = "mouse on or off, so that text can be copied"},
    {"?", {'?'}, ACT_SHOW_HELP, .help = "this help"},
    {"q", {'q'}, ACT_QUIT, .help = "quit"},
};
// clang-format on

const size_t keymap_size = COUNT_OF(keymap);

enum action action_for(int key)
{
    assert(key != 0);
    for (size_t i = 0; i < keymap_size; i++)
        if (keymap[i].keys[0] == key || keymap[i].keys[1] == key)
            return keymap[i].action;
    return ACT_NONE;
}

const char *label_for(enum action action)
{
    for (size_t i = 0; i < keymap_size; i++)
        if (keymap[i].action == action && keymap[i].keys[0])
            return keymap[i].label;
    assert(!"the action has no key");
    return "";
}

bool action_shows_view(enum action action, enum view_id *view)
{
#define SHOW_ACTION(name, type, title, key, help) [VIEW_##name] = ACT_SHOW_##name,
    static const enum action shows[VIEW_COUNT] = {FOR_EACH_VIEW(SHOW_ACTION)};
    for (enum view_id id = 0; id < VIEW_COUNT; id++) {
        if (shows[id] == action) {
            *view = id;
            return true;
        }
    }
    return false;
}

void print_key_help(struct printer *printer, const char *label, const char *help)
{
    say(printer, STYLE_ACCENT, "  %-10s", label);
    say(printer, STYLE_PLAIN, " %s", help);
    end_line(printer);
}

void print_keymap(struct printer *printer, const char *after_heading)
{
    for (size_t i = 0; i < keymap_size; i++) {
        const struct key_binding *binding = &keymap[i];
        if (binding->heading) {
            if (i > 0)
                end_line(printer);
            say(printer, STYLE_STRONG, "%s%s", binding->heading, after_heading);
            end_line(printer);
        } else if (binding->keys[0]) {
            print_key_help(printer, binding->label, binding->help);
        }
    }
}
