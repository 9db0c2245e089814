/* gputrace preprocess: turns a kernel's string tags into numbers, for a build of the user's own. The names go
 * into a .tags.json beside the new source. */
#include "gpu/compile/preprocess.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/outputs.h"
#include "trace/base/output.h"

static bool write_tags_beside(struct task *task, const char *source_path, const struct symbols *symbols)
{
    char *path = tags_path_beside(task, source_path);
    if (!path)
        return false;

    struct json json = {0};
    symbols_write(&json, symbols);
    json_end_line(&json);
    if (json.text.failed)
        task_out_of_memory(task);
    else
        write_file(task, path, json.text.bytes, json.text.length);
    text_free(&json.text);
    free(path);
    return task_running(task);
}

static void write_result(struct task *task, const struct preprocessed *result, const char *path)
{
    warn_lines(text_string(&result->notes));
    if (is_standard_output(path))
        warn("no .tags.json is written beside standard output, so tags will have no names");
    else if (!write_tags_beside(task, path, &result->symbols))
        return;
    write_file(task, path, text_string(&result->code), result->code.length);
}

static int run_preprocess(struct cli *cli)
{
    struct task *task = &cli->task;
    const char *source_path = operand(cli, 0);
    const char *path = output_path(cli, "out.comp", OUTPUT_TEXT);
    if (!path)
        return EXIT_TROUBLE;
    char *source = read_text_file(task, source_path);
    if (!source)
        return EXIT_TROUBLE;

    struct preprocessed result = {0};
    if (preprocess(task, source_path, source, option_values(cli, OPT_INCLUDE), &result))
        write_result(task, &result, path);
    preprocessed_free(&result);
    free(source);
    return EXIT_CLEAN;
}

const struct command preprocess_command = {
    .summary = "replace a kernel's string tags with numbers, for your own build",
    .run = run_preprocess,
    .syntax.command = "preprocess",
    .syntax.operands = "SOURCE -o OUT",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_OUTPUT, OPT_INCLUDE},
    .syntax.own_help = {{OPT_OUTPUT, "OUT", "the source file to write"}},
    .syntax.details = "Writes a copy of SOURCE that an ordinary compiler accepts: includes are inlined,\n"
                      "and string tags become numbers. SOURCE is GLSL, HLSL, Metal, CUDA, HIP or\n"
                      "OpenCL. A kernel that lacks DBG_PARAM or DBG_BEGIN gets it added.\n"
                      "\n"
                      "A .tags.json is written beside OUT. It holds the tag names, the line map and the\n"
                      "source text, which the other commands read through --tags.",
    .syntax.examples = "  gputrace preprocess k.comp -o out.comp && glslc out.comp -o out.spv\n"
                       "  gputrace preprocess k.metal -o out.metal\n",
};
