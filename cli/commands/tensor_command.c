/* gputrace tensor */
#include "cli/commands/cli.h"
#include "trace/tensor/export.h"

#include <unistd.h>

static void save_slice(struct cli *cli, const struct tensor *tensor, const struct slice *slice,
                       const char *path)
{
    struct dense_slice dense;
    struct output output;
    if (export_slice(&cli->task, tensor, slice, &dense)) {
        if (output_open(&cli->task, path, &output) && npy_write_header(&output, &dense.array))
            output_write(&output, dense.data, dense.array.count * element_size(dense.array.type));
        if (output_close(&output))
            warn("wrote %s: %s", strcmp(path, "-") ? path : "standard output", array_text(&dense.array).text);
    }
    if (task_running(&cli->task) && dense.unwritten)
        warn("%s unwritten, and saved as %s",
             brief_plural(dense.unwritten, "element is", "elements are").text,
             type_is_float(dense.array.type) ? "NaN" : "0");
    dense_slice_free(&dense);
}

static void warn_about_shape(const struct tensor *tensor)
{
    struct text text = {0};
    describe_overflow(tensor->name, &tensor->shape, &text);
    if (text.length)
        warn("%s", text.bytes);
    if (tensor->shape.strays)
        warn("%s out of range, and left out: see `gputrace summary`",
             brief_plural(tensor->shape.strays, "entry is", "entries are").text);
    text_free(&text);
}

static void show_tensor(struct cli *cli, const struct tensor *tensor, const char *path)
{
    const char *view = cli_option(cli, OPT_VIEW);
    bool json = cli_option(cli, OPT_JSON);
    struct slice slice = path || json ? whole_slice(&tensor->shape.axes) : default_slice(&tensor->shape);
    if (view &&
        !slice_parse(&cli->task, &tensor->shape.axes, view, path ? MAX_AXES : 2, &slice, &cli->bad_offset)) {
        cli->bad_filter = view;
        return;
    }
    if (path)
        save_slice(cli, tensor, &slice, path);
    else
        (json ? print_tensor_json : print_tensor)(begin_output(cli), tensor, &slice);
    warn_about_shape(tensor);
}

int command_tensor(struct cli *cli)
{
    struct tag_scope found = {0};
    struct tensor tensor = {0};
    const char *path = cli_option(cli, OPT_OUTPUT) ? output_path(cli, "x.npy", true) : NULL;
    const struct dispatch *dispatch =
        task_running(&cli->task) && open_tag(cli, &found) ? dispatch_to_show(cli, &found) : NULL;
    if (dispatch && tensor_build(&cli->task, &found.scope, dispatch, found.tag->name, &tensor))
        show_tensor(cli, &tensor, path);
    tensor_free(&tensor);
    tag_list_free(&found.tags);
    return warn_about(cli, cli->traces[0]);
}
