/* Checks that a trace has the coordinates and axes that a filter names, so that a filter which could match
 * nothing gets an error that says why. */
#include "trace/base/wording.h"
#include "trace/model/scan.h"
#include "trace/query/filter.h"

/* Passes if any dispatch knows the coordinate. */
static bool check_coordinate(struct task *task, const struct trace *trace, enum coordinate coordinate)
{
    if (trace->dispatches.count == 0)
        return true;
    bool user_gives_sizes = false;
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct geometry *geometry = &trace->dispatches.items[i].geometry;
        if (coordinate_known(geometry, coordinate))
            return true;
        if (geometry->by_thread)
            user_gives_sizes = true;
    }

    const char *name = coordinate_names[coordinate];
    enum knowledge known = trace->dispatches.items[0].geometry.known;
    if (known == KNOWS_NOTHING)
        return task_fail(task, GPUTRACE_E_INVALID, "the log does not record %s: it has no thread ids", name);
    if (known == KNOWS_GROUP)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the log does not record %s: use group.x to group.z, and i, j and k for the index",
                         name);

    /* A debug buffer lacks its sizes only if no thread logged, and then any filter will do. */
    if (!user_gives_sizes)
        return true;
    bool needs_size =
        known == KNOWS_GROUP_AND_LOCAL ? coordinate == COORD_GROUP : coordinate_is_global(coordinate);
    return task_fail(task, GPUTRACE_E_INVALID, "the file does not record %s: %s", name,
                     phrase(needs_size ? PHRASE_GIVE_SIZE : PHRASE_GIVE_GROUP_SIZE));
}

static bool declares_axis(const struct trace *trace, const char *name)
{
    for (size_t table = 0; table < trace->symbols.count; table++) {
        const struct symbols *symbols = trace->symbols.items[table];
        for (size_t i = 0; i < symbols->tensors.count; i++)
            if (find_axis(&symbols->tensors.items[i].axes, name) >= 0)
                return true;
    }
    return false;
}

static bool has_tag(const struct trace *trace, const char *name)
{
    uint32_t number;
    for (size_t table = 0; table < trace->symbols.count; table++)
        if (tag_number(trace->symbols.items[table], name, &number))
            return true;
    return false;
}

/* `trace` may be NULL. */
static bool has_axis(const struct trace *trace, const char *name)
{
    if (!trace)
        return false;
    if (declares_axis(trace, name))
        return true;

    /* Only the entries would show whether some tensor goes by the default axes, so those names pass. But if a
     * tag has the name, the user probably means the tag, except in a log of tiles. */
    struct axes defaults = default_axes(MAX_LOGGED_AXES);
    if (find_axis(&defaults, name) < 0)
        return false;
    bool has_tiles = trace->dispatches.count > 0 && trace->dispatches.items[0].geometry.known == KNOWS_GROUP;
    return has_tiles || !has_tag(trace, name);
}

static void check_node(struct task *task, const struct node *node, const struct trace *trace,
                       const struct trace *other)
{
    /* When an array is compared with a trace, it is the trace's threads that the filter means. */
    bool is_compared_array = other && trace_is_array(trace);
    if (node->kind == NODE_COORDINATE && !is_compared_array)
        check_coordinate(task, trace, node->which);

    if (node->kind == NODE_AXIS && !has_axis(trace, node->name) && !has_axis(other, node->name))
        task_fail(task, GPUTRACE_E_INVALID,
                  "no field is called %.24s; for a tag's value, write: tag == NAME && value ...", node->name);
}

bool filter_check(struct task *task, const struct filter *filter, const struct trace *trace,
                  const struct trace *other, size_t *error_offset)
{
    for (size_t i = 0; i < filter->nodes.count && task_running(task); i++) {
        const struct node *node = &filter->nodes.items[i];
        check_node(task, node, trace, other);
        if (error_offset && !task_running(task))
            *error_offset = node->start;
    }
    return task_running(task);
}
