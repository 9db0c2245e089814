#include "demo/demo.h"
#include "trace/access/request.h"
#include "trace/base/parse.h"
#include "trace/base/wording.h"
#include "trace/open/open.h"
#include "trace/profile/open_profile.h"
#include "tui/app.h"
#include "tui/listing.h"

#include <unistd.h>

enum { PROGRESS_MILLISECONDS = 100, KEYS_PER_FRAME = 256 };

struct settings {
    const char *operands[2];
    size_t operand_count;
    bool demo, help, version;
    const char *filter;
    uint64_t warp;
    struct open_options open;
    struct tolerance tolerance;
};

static void print_help(void)
{
    fputs("Usage: gputrace-tui TRACE | A B | --demo [NAME]\n\n"
          "Explores a trace or a profile, or the diff of two. - is standard input.\n\nOptions:\n"
          "  --demo [NAME]          softmax, or another that `gputrace demo` lists, and its fixed variant\n"
          "  --where FILTER         start with this filter\n"
          "  --size WxH[xD]         the grid in threads, if the file does not record it\n"
          "  --group-size WxH[xD]   the threadgroup size, likewise\n"
          "  --tags FILE            tag names (NAME.tags.json beside NAME.bin)\n"
          "  --pattern PATTERN      a text log's lines, as in 't={thread} {tag}={value}'\n"
          "  --dispatch N           of a recording: which dispatch\n"
          "  --binding BINDING      which of its bindings, as N, SET:N or a name\n"
          "  --as TYPE[SHAPE]       its type and shape, as in 'f16[45,64]'\n"
          "  --before               what it held before the dispatch, not after\n"
          "  --atol X               the diff passes a pair if |a-b| <= atol + rtol*|b|\n"
          "  --rtol X               see --atol\n"
          "  --ulp N                or if it is within N units in the last place\n"
          "  --warp N               threads to a memory request\n"
          "  --version              show the version\n"
          "  -h, --help             show this help\n\nExamples:\n"
          "  gputrace-tui --demo gemm\n"
          "  gputrace-tui good.bin bad.bin --rtol 1e-5\n\n",
          stdout);
    print_keymap(stdout, false);
}

/* Returns what was expected, or NULL if the value is good. */
static const char *set_option(struct settings *settings, const char *name, const char *value)
{
    if (strcmp(name, "--where") == 0)
        return (settings->filter = value) && strlen(value) < MAX_FILTER_BYTES
                   ? NULL
                   : "a filter of under 1024 bytes";
    if (strcmp(name, "--tags") == 0)
        return (settings->open.tags_path = value) ? NULL : "a file";
    if (strcmp(name, "--pattern") == 0)
        return (settings->open.pattern = value) ? NULL : "a pattern such as 't={thread} {tag}={value}'";
    if (strcmp(name, "--binding") == 0)
        return (settings->open.binding.binding = value) ? NULL : "a binding, such as 2";
    if (strcmp(name, "--as") == 0)
        return (settings->open.binding.layout = value) ? NULL : "a type and a shape, such as f16[45,64]";
    if (strcmp(name, "--dispatch") == 0)
        return (settings->open.binding.has_dispatch =
                    value && parse_count(value, &settings->open.binding.dispatch))
                   ? NULL
                   : "a whole number";
    if (strcmp(name, "--size") == 0)
        return value && parse_extent(value, settings->open.size) ? NULL : "a size such as 64x64";
    if (strcmp(name, "--group-size") == 0)
        return value && parse_extent32(value, settings->open.group_size) ? NULL : "a size such as 16x16";
    if (strcmp(name, "--warp") == 0)
        return value && parse_count(value, &settings->warp) && settings->warp - 1 < MAX_WARP ? NULL
                                                                                             : "1 to 128";
    if (strcmp(name, "--ulp") == 0)
        return value && parse_count(value, &settings->tolerance.ulp) ? NULL : "a whole number";
    double *tolerance = strcmp(name, "--atol") == 0   ? &settings->tolerance.absolute
                        : strcmp(name, "--rtol") == 0 ? &settings->tolerance.relative
                                                      : NULL;
    if (tolerance)
        return value && parse_finite(value, tolerance) && *tolerance >= 0 ? NULL : "a number, 0 or more";
    return "one of the options in `gputrace-tui --help`";
}

static bool take_flag(struct settings *settings, const char *word)
{
    bool *flag = strcmp(word, "--demo") == 0                              ? &settings->demo
                 : strcmp(word, "--before") == 0                          ? &settings->open.binding.before
                 : strcmp(word, "--version") == 0                         ? &settings->version
                 : strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 ? &settings->help
                                                                          : NULL;
    return flag && (*flag = true);
}

static bool parse_settings(struct task *task, char **words, struct settings *settings)
{
    bool options_ended = false;
    for (const char *word; (word = *words++);) {
        if (options_ended || word[0] != '-' || !word[1]) {
            if (settings->operand_count == COUNT_OF(settings->operands))
                return task_fail(task, GPUTRACE_E_INVALID,
                                 "too many arguments: give one trace, or two to compare");
            settings->operands[settings->operand_count++] = word;
        } else if (!(options_ended = strcmp(word, "--") == 0) && !take_flag(settings, word)) {
            const char *equals = strchr(word, '=');
            struct brief name = brief("%.*s", (int)MIN(strcspn(word, "="), 60), word);
            const char *expected = set_option(settings, name.text, equals ? equals + 1 : *words++);
            if (expected)
                return task_fail(task, GPUTRACE_E_INVALID, "%s: expected %s", name.text, expected);
        }
    }
    return settings->help || settings->version ||
           (settings->demo ? settings->operand_count < 2 : settings->operand_count > 0) ||
           task_fail(task, GPUTRACE_E_INVALID, "usage: gputrace-tui TRACE | A B | --demo [NAME]");
}

static bool load_demo(struct task *task, const char *name, struct app *app)
{
    static char banner[sizeof(gputrace_error) + 64];
    const struct demo *demo = find_demo(task, name);
    struct trace **traces = app->workshop.stock.traces;
    gputrace_error fallback;
    if (!demo)
        return false;
    fprintf(stderr, "Running %s, with its bug and without...\r", demo->name);
    bool ok = (traces[SIDE_A] = demo_trace(task, demo, &(struct demo_options){.fixed = true}, &fallback)) &&
              (traces[SIDE_B] = demo_trace(task, demo, &(struct demo_options){.fixed = false}, &fallback));
    fprintf(stderr, "%60s\r", "");
    if (ok && fallback.status != GPUTRACE_OK) {
        snprintf(banner, sizeof banner, "showing a bundled recording: %s", fallback.message);
        app->banner = banner;
    }
    return ok;
}

static bool load_traces(struct task *task, const struct settings *settings, struct app *app)
{
    for (size_t i = 0; i < settings->operand_count; i++) {
        const char *path = settings->operands[i];
        if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
            return task_fail(task, GPUTRACE_E_INVALID,
                             "standard input is a terminal: pipe a trace in, or name a file");
        if (!(app->workshop.stock.traces[2 - settings->operand_count + i] =
                  trace_open(task, path, &settings->open)))
            return false;
    }
    const struct trace *shown = app->workshop.stock.traces[SIDE_B];
    app->banner = shown->is_text && shown->notes.count ? *LIST_LAST(&shown->notes) : NULL;
    return true;
}

static bool set_first_filter(struct task *task, const char *text, struct app *app)
{
    size_t offset;
    struct filter *filter = filter_parse(task, text, &offset);
    bool ok =
        filter && filter_check(task, filter, app_trace(app), app->workshop.stock.traces[SIDE_A], &offset);
    filter_free(filter);
    snprintf(app->filters.typed, sizeof app->filters.typed, "%s", text);
    app->opened = true;
    return ok || task_blame(task, brief("--where, column %zu", offset + 1).text);
}

/* Keys that are already waiting are handled before the next frame is sent, so a held key never lags. */
static void run(struct task *task, struct app *app)
{
    struct canvas canvas = {0};
    for (int unshown = 0; !app->quitting && task_running(task);) {
        term_begin_frame(&canvas);
        term_use_mouse(app->mouse);
        app_lay_out(app, &canvas);
        app_ask(app);
        app_draw(app, &canvas);
        struct event event = unshown++ < KEYS_PER_FRAME ? term_next_event(0) : (struct event){0};
        if (event.kind == EVENT_NONE) {
            term_show(&canvas);
            unshown = 0;
            event = term_next_event(app->workshop.in_hand ? PROGRESS_MILLISECONDS : -1);
        }
        app_handle(app, event);

        const struct product *indexed = app->workshop.stock.products[STAGE_TRACE_A + app->side];
        if (indexed && indexed->task.failed)
            task_fail(task, indexed->task.error.status, "%s", indexed->task.error.message);
    }
    canvas_free(&canvas);
}

static void explore_traces(struct task *task, const struct settings *settings)
{
    static struct app app; /* too large for a small stack */
    app_start(&app);
    app.workshop.wake = term_wake;
    app.workshop.stock.tolerance = settings->tolerance;
    app.access.warp = (unsigned)settings->warp;
    app.view = settings->operand_count == 2 ? &diff_view : &table_view;
    if ((settings->demo ? load_demo(task, settings->operands[0], &app) : load_traces(task, settings, &app)) &&
        (!settings->filter || set_first_filter(task, settings->filter, &app)) && term_open(task))
        run(task, &app);
    term_close();
    app_free(&app);
    trace_free(app.workshop.stock.traces[SIDE_A]);
    trace_free(app.workshop.stock.traces[SIDE_B]);
}

static void explore_profiles(struct task *task, const struct settings *settings)
{
    struct profile profiles[COUNT_OF(settings->operands)] = {0};
    for (size_t i = 0; i < settings->operand_count && task_running(task); i++)
        profile_open(task, settings->operands[i], settings->open.opened, &profiles[i]);
    if (task_running(task) && term_open(task))
        browse_profiles(task, profiles, settings->operand_count);
    term_close();
    for (size_t i = 0; i < COUNT_OF(profiles); i++)
        profile_free(&profiles[i]);
}

static void explore(struct task *task, struct settings settings)
{
    struct input first = {0};
    settings.open.opened = &first;
    if (!term_prepare(task))
        return;
    if (!settings.demo && !settings.open.pattern && peek_at_profile(settings.operands[0], &first))
        explore_profiles(task, &settings);
    else
        explore_traces(task, &settings);
    input_close(&first);
}

int main(int argc, char **argv)
{
    struct task task = {0};
    struct settings settings = {0};
    setlocale(LC_CTYPE, "");
    use_command_line_wording();
    if (parse_settings(&task, argv + (argc > 0), &settings)) {
        if (settings.help)
            print_help();
        else if (settings.version)
            puts("gputrace-tui " GPUTRACE_VERSION);
        else
            explore(&task, settings);
    }
    if (!task.failed)
        return 0;
    fputs("gputrace-tui: ", stderr);
    print_safely(stderr, task.error.message);
    fputc('\n', stderr);
    return 2;
}
