/* gputrace tensor: a slice of a tensor, printed as text or JSON, or saved as a NumPy array. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/outputs.h"
#include "cli/commands/tag_scope.h"
#include "trace/report/describe.h"
#include "trace/report/tensor_report.h"
#include "trace/tensor/export.h"

enum { MOST_FREE_AXES_PRINTED = 2 };

/* Reads --view. Without it, text gets the default view, and JSON or a file the whole tensor. */
static bool choose_slice(struct cli *cli, const struct tensor_shape *shape, struct slice *slice)
{
    const char *view = cli_option(cli, OPT_VIEW);
    bool to_file = has_option(cli, OPT_OUTPUT);
    if (!view) {
        *slice = to_file || has_option(cli, OPT_JSON) ? whole_slice(&shape->axes) : default_slice(shape);
        return true;
    }

    unsigned most_free = to_file ? MAX_AXES : MOST_FREE_AXES_PRINTED;
    size_t error_offset = 0;
    if (slice_parse(&cli->task, &shape->axes, view, most_free, slice, &error_offset))
        return true;
    cli->fault = (struct text_fault){.what = "view", .text = view, .offset = error_offset};
    return false;
}

static void save_slice(struct task *task, const struct tensor *tensor, const struct slice *slice,
                       const char *path)
{
    struct dense_slice dense;
    if (export_slice(task, tensor, slice, &dense) && dense_slice_save(task, &dense, path)) {
        warn("wrote %s: %s", output_name(path), array_text(&dense.array).text);
        if (dense.unwritten)
            warn("%s unwritten, and saved as %s",
                 brief_plural(dense.unwritten, "element is", "elements are").text,
                 type_is_float(dense.array.type) ? "NaN" : "0");
    }
    dense_slice_free(&dense);
}

/* Says which entries the tensor could not hold. */
static void warn_of_lost_entries(const struct tensor *tensor)
{
    struct text overflow = {0};
    describe_overflow(tensor->name, &tensor->shape, &overflow);
    if (overflow.length)
        warn("%s", overflow.bytes);
    text_free(&overflow);

    if (tensor->shape.out_of_range)
        warn("%s out of range, and left out: see `gputrace summary`",
             brief_plural(tensor->shape.out_of_range, "entry is", "entries are").text);
}

static void show_slice(struct cli *cli, const struct tensor *tensor)
{
    struct slice slice;
    if (!choose_slice(cli, &tensor->shape, &slice))
        return;

    if (has_option(cli, OPT_OUTPUT))
        save_slice(&cli->task, tensor, &slice, cli_option(cli, OPT_OUTPUT));
    else if (has_option(cli, OPT_JSON))
        print_tensor_json(begin_output(cli), tensor, &slice);
    else
        print_tensor(begin_output(cli), tensor, &slice);
    warn_of_lost_entries(tensor);
}

static void show_tag(struct cli *cli, const struct tag_scope *found)
{
    const struct dispatch *dispatch = dispatch_to_show(cli, found);
    if (!dispatch)
        return;
    struct tensor tensor = {0};
    if (tensor_build(&cli->task, &found->scope, dispatch, found->tag->name, &tensor))
        show_slice(cli, &tensor);
    tensor_free(&tensor);
}

static int run_tensor(struct cli *cli)
{
    if (has_option(cli, OPT_OUTPUT) && !output_path(cli, "x.npy", OUTPUT_BINARY))
        return EXIT_TROUBLE;

    struct tag_scope found;
    if (open_tag(cli, &found))
        show_tag(cli, &found);
    tag_scope_free(&found);
    return warn_of_health(cli, cli->traces[0]);
}

const struct command tensor_command = {
    .summary = "print a slice of a tensor, or save it as a .npy",
    .run = run_tensor,
    .syntax.command = "tensor",
    .syntax.operands = "TRACE [TAG]",
    .syntax.least_operands = 1,
    .syntax.most_operands = 2,
    .syntax.options = {OPT_VIEW, OPT_OUTPUT, OPT_JSON, READING_OPTIONS},
    .syntax.own_help = {{OPT_OUTPUT, "FILE.npy", "save the slice, or the whole tensor, as a NumPy array"}},
    .syntax.details = "Prints a slice of a tensor. A dot is an element that no thread wrote. Any other\n"
                      "tag can be viewed as a tensor too, with the axes iter, z, y and x.\n"
                      "\n"
                      "A view lists the axes: NAME is a whole axis, NAME=START-END is a range that\n"
                      "excludes END, and NAME=INDEX fixes the axis. Of the axes that are not fixed, the\n"
                      "first gives the rows and the second the columns.",
    .syntax.examples = "  gputrace tensor trace.bin acc --view 'iter=0, M=0-8, N'\n"
                       "  gputrace tensor trace.bin acc -o acc.npy\n",
};
