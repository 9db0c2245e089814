/* The commands that look at one tag: stats, hist and grid. */
#include "cli/commands/cli.h"
#include "trace/base/parse.h"

enum { TAGS_SUGGESTED = 12 };

static bool fail_unknown_tag(struct cli *cli, const tag_list *all)
{
    char names[300] = "";
    for (size_t i = 0; i < MIN(all->count, TAGS_SUGGESTED); i++)
        append_to(names, sizeof names, "%s%.40s", i ? ", " : "", all->items[i].name);
    return task_fail(&cli->task, GPUTRACE_E_INVALID, "%s has no tag \"%.60s\"%s%s%s", cli->traces[0]->name,
                     operand(cli, 1), all->count ? ". Its tags are " : ": nothing was recorded", names,
                     all->count > TAGS_SUGGESTED ? ", ..." : "");
}

bool open_tag(struct cli *cli, struct tag_scope *found)
{
    const char *name = operand(cli, 1);
    *found = (struct tag_scope){.unmatched.name = (char *)name};
    if (!open_scope(cli, &(string_list){&name, name != NULL, 1}, &found->scope) ||
        !summarise_tags(&cli->task, &found->scope, &found->tags, NULL))
        return false;
    if (!name)
        return (found->tag = obvious_tag(&cli->task, &found->scope, &found->tags, "say which tag"));
    if ((found->tag = find_tag(&found->tags, name)))
        return true;
    tag_list all;
    if (summarise_tags(&cli->task, &(struct scope){.trace = found->scope.trace}, &all, NULL) &&
        !find_tag(&all, name))
        fail_unknown_tag(cli, &all);
    else if (task_running(&cli->task))
        warn("no entry matches %s", found->scope.filter->text);
    tag_list_free(&all);
    found->tag = &found->unmatched;
    return task_running(&cli->task);
}

static void print_stats(struct cli *cli, const tag_list *tags, const struct tag_summary *tag)
{
    struct printer *printer = begin_output(cli);
    if (cli_option(cli, OPT_JSON)) {
        struct json json = json_begin(printer);
        tag ? json_tag_members(&json, tag) : json_tags(&json, tags);
        json_finish(printer, &json);
    } else {
        tag ? print_tag_details(printer, tag) : print_tag_table(printer, tags->items, tags->count, SIZE_MAX);
    }
}

int command_stats(struct cli *cli)
{
    struct tag_scope found = {0};
    if (operand(cli, 1) ? open_tag(cli, &found)
                        : open_scope(cli, NULL, &found.scope) &&
                              summarise_tags(&cli->task, &found.scope, &found.tags, NULL))
        print_stats(cli, &found.tags, found.tag);
    tag_list_free(&found.tags);
    return warn_about(cli, cli->traces[0]);
}

static bool read_histogram_options(struct cli *cli, struct histogram_options *options)
{
    const char *range = cli_option(cli, OPT_RANGE), *comma = range ? strchr(range, ',') : NULL;
    uint64_t bins = HISTOGRAM_BINS;
    if (!option_count(&cli->task, &cli->arguments, OPT_BINS, 1, MAX_HISTOGRAM_BINS, &bins))
        return false;
    *options =
        (struct histogram_options){.bins = bins, .has_range = range, .logarithmic = cli_option(cli, OPT_LOG)};
    return !range ||
           (comma && parse_finite(brief("%.*s", (int)(comma - range), range).text, &options->lo) &&
            parse_finite(comma + 1, &options->hi) && options->lo < options->hi &&
            (!options->logarithmic || options->lo > 0)) ||
           fail_option(&cli->task, OPT_RANGE, range,
                       options->logarithmic ? "LO,HI with 0 < LO < HI" : "LO,HI with LO < HI, as in -1,1");
}

static void print_tag_histograms(struct cli *cli, const struct tag_scope *found,
                                 const struct histogram_options *options)
{
    const struct tag_summary *tag = found->tag;
    struct histogram entries = {0}, device = {0};
    bool use_entries = tag->entries.count || !tag->histogram;
    if (!tag->entries.count && !tag->histogram && tag->device)
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "\"%.100s\" has only statistics: see `gputrace stats`, or add dbg_histogram to the kernel",
                  tag->name);
    else if (!use_entries && (options->bins != HISTOGRAM_BINS || options->logarithmic ||
                              (options->has_range && !(tag->histogram->flags & HISTOGRAM_NO_RANGE))))
        warn("\"%s\" was binned on the device, so its bins and range cannot be changed", tag->name);

    if (task_running(&cli->task) &&
        (!use_entries || histogram_of_entries(&cli->task, found->scope.trace, found->scope.selection, tag,
                                              options, &entries)) &&
        (!tag->histogram || histogram_of_device(&cli->task, tag->histogram, options, &device))) {
        if (cli_option(cli, OPT_JSON))
            print_histograms_json(begin_output(cli), use_entries ? &entries : NULL,
                                  tag->histogram ? &device : NULL);
        else
            print_histograms(begin_output(cli), tag->name, use_entries ? &entries : NULL,
                             tag->histogram ? &device : NULL);
    }
    histogram_free(&entries);
    histogram_free(&device);
}

int command_hist(struct cli *cli)
{
    struct tag_scope found = {0};
    struct histogram_options options;
    if (read_histogram_options(cli, &options) && open_tag(cli, &found))
        print_tag_histograms(cli, &found, &options);
    tag_list_free(&found.tags);
    return warn_about(cli, cli->traces[0]);
}

const struct dispatch *dispatch_to_show(struct cli *cli, const struct tag_scope *found)
{
    const struct tag_summary *tag = found->tag;
    size_t count;
    if ((tag->device || tag->histogram) && !tag->entries.count) {
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "\"%.100s\" was gathered on the device, so it has no value for each thread", tag->name);
        return NULL;
    }
    const struct dispatch *last = last_dispatch_with(&cli->task, &found->scope, tag->name, &count);
    if (count > 1)
        warn("this is dispatch %" PRIu32 ", the last of %zu; pick another with --where 'dispatch == N'",
             last->number, count);
    return !task_running(&cli->task) ? NULL : last ? last : LIST_LAST(&found->scope.trace->dispatches);
}

static bool choose_box(struct cli *cli, const struct dispatch *dispatch, const uint64_t whole[3],
                       struct grid *grid)
{
    const struct geometry *geometry = &dispatch->geometry;
    memcpy(grid->size, whole, sizeof grid->size);
    if (!cli_option(cli, OPT_GROUP))
        return true;
    if (!geometry->group_threads)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "the file does not record its threadgroups: give --group-size WxH[xD]");
    uint64_t group = 0, groups[3];
    for (size_t axis = 0; axis < 3; axis++)
        groups[axis] = divide_up(whole[axis], geometry->group_size[axis]);
    if (!option_count(&cli->task, &cli->arguments, OPT_GROUP, 0, groups[0] * groups[1] * groups[2] - 1,
                      &group))
        return false;
    for (size_t axis = 0; axis < 3; group /= groups[axis++]) {
        grid->origin[axis] = group % groups[axis] * geometry->group_size[axis];
        grid->size[axis] = MIN(geometry->group_size[axis], whole[axis] - grid->origin[axis]);
    }
    return true;
}

static void print_tag_grid(struct cli *cli, const struct scope *scope, const struct dispatch *dispatch)
{
    uint64_t whole[3] = {MAX(dispatch_thread_count(scope->trace, dispatch), 1), 1, 1};
    if (dispatch->geometry.threads)
        memcpy(whole, dispatch->geometry.size, sizeof whole);
    else
        warn("the file does not record its grid, so this is one row; give --size WxH[xD]");

    struct raster raster = {0};
    struct grid grid = {.trace = scope->trace, .raster = &raster};
    if (!choose_box(cli, dispatch, whole, &grid))
        return;
    const uint64_t *origin = grid.origin, *size = grid.size;
    struct window window = {dispatch,
                            whole[0],
                            origin[0],
                            origin[2] * whole[1] + origin[1],
                            origin[0] + size[0],
                            (origin[2] + size[2] - 1) * whole[1] + origin[1] + size[1],
                            1,
                            1};
    if (raster_create(&cli->task, &window, &raster) &&
        raster_draw_values(&cli->task, &raster, scope->trace, scope->selection))
        (cli_option(cli, OPT_JSON) ? print_grid_json : print_grid)(begin_output(cli), &grid);
    raster_free(&raster);
}

int command_grid(struct cli *cli)
{
    struct tag_scope found = {0};
    const struct dispatch *dispatch = open_tag(cli, &found) ? dispatch_to_show(cli, &found) : NULL;
    if (dispatch)
        print_tag_grid(cli, &found.scope, dispatch);
    tag_list_free(&found.tags);
    return warn_about(cli, cli->traces[0]);
}
