/* gputrace demo and gputrace preprocess. */
#include "cli/commands/launch_options.h"
#include "demo/demo.h"
#include "trace/base/output.h"
#include "trace/format/binary/saved.h"

#include <sys/stat.h>

static int list_demos(struct cli *cli)
{
    struct printer *printer = begin_output(cli);
    for (const struct demo *demo = demos; demo->name; demo++) {
        say_padded(printer, STYLE_STRONG, demo->name, -13);
        say(printer, STYLE_PLAIN, "%s", demo->about);
        end_line(printer);
    }
    warn("run one with `gputrace demo NAME -o TRACE`, or explore it with `gputrace-tui --demo NAME`");
    return EXIT_CLEAN;
}

int command_demo(struct cli *cli)
{
    if (!operand(cli, 0) && !cli_option(cli, OPT_OUTPUT) && !cli_option(cli, OPT_FIXED))
        return list_demos(cli);
    const struct demo *demo = find_demo(&cli->task, operand(cli, 0));
    const char *path = demo ? output_path(cli, "trace.bin", true) : NULL;
    struct demo_options options = {cli_option(cli, OPT_DEVICE), cli_option(cli, OPT_COMPILER),
                                   cli_option(cli, OPT_FIXED), chosen_watches(cli)};
    gputrace_error fallback;
    if (!path || !(cli->traces[0] = demo_trace(&cli->task, demo, &options, &fallback)))
        return EXIT_TROUBLE;
    if (fallback.status != GPUTRACE_OK)
        warn("%s; using a bundled recording of the same kernel", fallback.message);
    trace_save(&cli->task, cli->traces[0], NULL, path);
    return EXIT_CLEAN;
}

static bool same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool write_tags_beside(struct task *task, const char *path, const struct symbols *symbols)
{
    struct json json = {0};
    symbols_write(&json, symbols);
    json_end_line(&json);
    char *tags_path = json.text.failed ? NULL : tags_path_beside(task, path);
    bool ok =
        tags_path ? write_file(task, tags_path, json.text.bytes, json.text.length) : task_out_of_memory(task);
    free(tags_path);
    text_free(&json.text);
    return ok;
}

int command_preprocess(struct cli *cli)
{
    struct task *task = &cli->task;
    const char *source = operand(cli, 0), *path = output_path(cli, "out.comp", false);
    if (path && same_file(source, path))
        task_fail(task, GPUTRACE_E_INVALID, "-o %s would overwrite the source: name another file", path);
    char *text = path && task_running(task) ? read_text_file(task, source) : NULL;
    struct preprocessed result = {0};
    if (text && preprocess(task, source, text, &cli->arguments.values[OPT_INCLUDE], &result)) {
        warn_lines(text_string(&result.notes));
        if (strcmp(path, "-") == 0)
            warn("no .tags.json is written beside standard output, so tags will have no names");
        if (strcmp(path, "-") == 0 || write_tags_beside(task, path, &result.symbols))
            write_file(task, path, text_string(&result.code), result.code.length);
    }
    preprocessed_free(&result);
    free(text);
    return EXIT_CLEAN;
}
