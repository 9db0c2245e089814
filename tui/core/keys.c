/* The keymap, in the order in which the help lists it. */
#include "tui/core/keys.h"

#define VIEW_BINDING(name, type, title, key, text) {{key}, {key}, ACT_SHOW_##name, .help = (text)},

// clang-format off
const struct key_binding keymap[] = {
    {.heading = "Moving"},
    {"Up k", {K_UP, 'k'}, ACT_UP, .help = "up"},
    {"Down j", {K_DOWN, 'j'}, ACT_DOWN, .help = "down"},
    {"Left", {K_LEFT}, ACT_LEFT, .help = "left; when stepping, back one line, passing over calls"},
    {"Right", {K_RIGHT}, ACT_RIGHT, .help = "right; when stepping, forward one line"},
    {"PgUp", {K_PAGE_UP}, ACT_PAGE_UP, .help = "a page up"},
    {"PgDn", {K_PAGE_DOWN, ' '}, ACT_PAGE_DOWN, .help = "a page down"},
    {"Home", {K_HOME}, ACT_FIRST, .help = "to the start"},
    {"End", {K_END}, ACT_LAST, .help = "to the end"},
    {"Enter", {K_ENTER}, ACT_DRILL, .help = "drill in: a cell or bin to its entries, an entry to its thread"},
    {"Esc", {K_ESCAPE}, ACT_BACK, .help = "back one view, and in the end to the table"},
    {"G", {'G'}, ACT_GO_TO_THREAD, .help = "go to a thread, without filtering"},

    {.heading = "Edit, run, look"},
    {"E", {'E'}, ACT_EDIT, .help = "open this line in $EDITOR"},
    {"R", {'R'}, ACT_RERUN, .help = "run the --run command again, or else reload"},
    {"y", {'y'}, ACT_COPY, .help = "copy what is selected to the clipboard"},
    {"X", {'X'}, ACT_SAVE, .help = "save this view as CSV, or its tag as .npy"},

    {.heading = "Finding"},
    {"n", {'n'}, ACT_NEXT, .help = "next finding, difference, match or, when stepping, NaN"},
    {"N", {'N'}, ACT_PREVIOUS, .help = "previous finding, difference or match"},
    {"b", {'b'}, ACT_BREAKPOINT, .help = "next thread that hit a breakpoint"},
    {"e", {'e'}, ACT_EXPLAIN, .help = "filter by the pattern of the finding or the diff"},

    {.heading = "Filtering"},
    {"/", {'/'}, ACT_FILTER, .help = "edit the filter, or search code or dispatches"},
    {"&", {'&'}, ACT_EDIT_FILTER, .help = "edit the filter, in any view"},
    {"a", {'a'}, ACT_ASSERTS, .help = "assertions only"},
    {"]", {']'}, ACT_NEXT_DISPATCH, .help = "next dispatch"},
    {"[", {'['}, ACT_PREVIOUS_DISPATCH, .help = "previous dispatch"},
    {"c", {'c'}, ACT_CLEAR, .help = "clear the filters"},

    {.heading = "Views"},
    FOR_EACH_VIEW(VIEW_BINDING)
    {"x", {'x'}, ACT_SWAP, .help = "explore the other of two traces"},
    {"~", {'~'}, ACT_SET_TOLERANCE, .help = "edit the diff's tolerance"},
    {"#", {'#'}, ACT_SET_SHAPE, .help = "set the grid of a dump, or the type and shape of a binding"},

    {.heading = "Entries and dispatches"},
    {"o", {'o'}, ACT_SORT, .help = "order by the next column"},
    {"r", {'r'}, ACT_REVERSE, .help = "reverse the order"},
    {"u", {'u'}, ACT_WRITER, .help = "go to the dispatch that wrote an input"},
    {"B", {'B'}, ACT_MOMENT, .help = "show a recorded binding before or after its dispatch"},

    {.heading = "Grid, tensor and histogram"},
    {"Tab", {K_TAB}, ACT_NEXT_TAG, .help = "next tag, binding, variable or cluster of differences"},
    {"Shift-Tab", {K_BACK_TAB}, ACT_PREVIOUS_TAG, .help = "the previous one"},
    {"+", {'+', '='}, ACT_ZOOM_IN, .help = "zoom in; more bins; when stepping, the next thread"},
    {"-", {'-'}, ACT_ZOOM_OUT, .help = "zoom out; fewer bins; the previous thread"},
    {"v", {'v'}, ACT_NUMBERS, .help = "switch numbers and heat map, or the two kinds of histogram"},
    {"w", {'w'}, ACT_ONE_GROUP, .help = "show one threadgroup, or the whole dispatch"},
    {"z", {'z'}, ACT_NEXT_PLANE, .help = "next plane of a 3-D grid, or page of lanes"},
    {"l", {'l'}, ACT_LOG_VALUES, .help = "linear or logarithmic values"},
    {"L", {'L'}, ACT_LOG_COUNTS, .help = "linear or logarithmic counts"},

    {.heading = "Tensor"},
    {":", {':'}, ACT_EDIT_SLICE, .help = "edit the view, as in iter=0, M, N=0-16"},
    {">", {'>', '.'}, ACT_SWEEP, .help = "next index of the underlined axis; in the source, next entry"},
    {"<", {'<', ','}, ACT_SWEEP_BACK, .help = "step back"},
    {";", {';'}, ACT_NEXT_AXIS, .help = "underline the next fixed axis"},
    {"T", {'T'}, ACT_TRANSPOSE, .help = "transpose"},

    {.heading = "Stepping"},
    {"}", {'}'}, ACT_STEP_OUT, .help = "run to the end of this function"},
    {"{", {'{'}, ACT_STEP_OUT_BACK, .help = "go back to where this function was called"},
    {")", {')'}, ACT_INSTRUCTION, .help = "forward one instruction"},
    {"(", {'('}, ACT_INSTRUCTION_BACK, .help = "back one instruction"},
    {"J", {'J'}, ACT_NEXT_CHANGE, .help = "to the next change of the chosen variable"},
    {"K", {'K'}, ACT_PREVIOUS_CHANGE, .help = "to the previous change of that variable"},
    {"P", {'P'}, ACT_GOOD_THREAD, .help = "put a good thread beside this one"},
    {"|", {'|'}, ACT_PARTING, .help = "to the next branch at which those two threads diverge"},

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

static const struct key_binding *binding_for(enum action action)
{
    size_t at = 0;
    while (keymap[at].action != action || !keymap[at].keys[0]) {
        at++;
        assert(at < keymap_size);
    }
    return &keymap[at];
}

const char *label_for(enum action action)
{
    return binding_for(action)->label;
}

const char *help_for(enum action action)
{
    return binding_for(action)->help;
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
