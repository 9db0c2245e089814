/* gputrace grid: one tag's values, laid out as the threads of a dispatch or of one threadgroup are. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/outputs.h"
#include "cli/commands/tag_scope.h"
#include "trace/report/grid_report.h"

/* Gives the size of a dispatch in threads. If the file does not record it, the threads are taken as
 * one row. */
static void measure_dispatch(const struct scope *scope, const struct dispatch *dispatch, uint64_t size[3])
{
    if (dispatch->geometry.threads) {
        memcpy(size, dispatch->geometry.size, sizeof dispatch->geometry.size);
        return;
    }
    warn("the file does not record its grid, so this is one row; give --size WxH[xD]");
    uint64_t threads = dispatch_thread_count(scope->trace, dispatch);
    size[0] = MAX(threads, 1);
    size[1] = 1;
    size[2] = 1;
}

/* Narrows the grid from the whole dispatch to the threadgroup that --group names. */
static bool narrow_to_group(struct cli *cli, const struct geometry *geometry, struct grid *grid)
{
    if (!geometry->group_threads)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "the file does not record its threadgroups: give --group-size WxH[xD]");

    uint64_t groups[3];
    for (size_t axis = 0; axis < 3; axis++)
        groups[axis] = divide_up(grid->size[axis], geometry->group_size[axis]);
    uint64_t last_group = groups[0] * groups[1] * groups[2] - 1;
    uint64_t group = 0;
    if (!option_count(&cli->task, &cli->arguments, OPT_GROUP, 0, last_group, &group))
        return false;

    /* Groups are numbered with x fastest, and those at the far edges may be partial. */
    for (size_t axis = 0; axis < 3; axis++) {
        grid->origin[axis] = group % groups[axis] * geometry->group_size[axis];
        grid->size[axis] = MIN(geometry->group_size[axis], grid->size[axis] - grid->origin[axis]);
        group /= groups[axis];
    }
    return true;
}

/* The window that covers the grid, with a cell for each thread. In it, planes of z lie one below another. */
static struct window window_over(const struct grid *grid, const struct dispatch *dispatch,
                                 const uint64_t dispatch_size[3])
{
    const uint64_t *origin = grid->origin;
    uint64_t plane_height = dispatch_size[1];
    uint64_t last_z = origin[2] + grid->size[2] - 1;
    return (struct window){
        .dispatch = dispatch,
        .width = dispatch_size[0],
        .x = origin[0],
        .y = origin[2] * plane_height + origin[1],
        .x_end = origin[0] + grid->size[0],
        .y_end = last_z * plane_height + origin[1] + grid->size[1],
        .x_scale = 1,
        .y_scale = 1,
    };
}

static void print_tag_grid(struct cli *cli, const struct tag_scope *found)
{
    const struct scope *scope = &found->scope;
    const struct dispatch *dispatch = dispatch_to_show(cli, found);
    if (!dispatch)
        return;
    uint64_t dispatch_size[3];
    measure_dispatch(scope, dispatch, dispatch_size);

    struct raster raster = {0};
    struct grid grid = {.trace = scope->trace, .raster = &raster};
    memcpy(grid.size, dispatch_size, sizeof grid.size);
    if (has_option(cli, OPT_GROUP) && !narrow_to_group(cli, &dispatch->geometry, &grid))
        return;

    struct window window = window_over(&grid, dispatch, dispatch_size);
    if (raster_create(&cli->task, &window, &raster) &&
        raster_draw_values(&cli->task, &raster, scope->trace, scope->selection)) {
        if (has_option(cli, OPT_JSON))
            print_grid_json(begin_output(cli), &grid);
        else
            print_grid(begin_output(cli), &grid);
    }
    raster_free(&raster);
}

static int run_grid(struct cli *cli)
{
    struct tag_scope found;
    if (open_tag(cli, &found))
        print_tag_grid(cli, &found);
    tag_scope_free(&found);
    return warn_of_health(cli, cli->traces[0]);
}

const struct command grid_command = {
    .summary = "print one tag's values, laid out as the grid of threads",
    .run = run_grid,
    .syntax.command = "grid",
    .syntax.operands = "TRACE TAG",
    .syntax.least_operands = 2,
    .syntax.most_operands = 2,
    .syntax.options = {OPT_GROUP, OPT_JSON, READING_OPTIONS},
    .syntax.details = "Prints a cell for each thread, with the last value that it logged under TAG. A\n"
                      "dot is a thread that logged none. It shows the last dispatch that has the tag.\n"
                      "Use --where to pick another dispatch or iteration.",
    .syntax.examples = "  gputrace grid trace.bin prob --group 15\n"
                       "  gputrace grid trace.bin acc --where 'dispatch == 0 && iter == 2'\n",
};
