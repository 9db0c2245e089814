/* Checks that a trace has the coordinates, axes and tags that a filter names, so that a filter which could
 * match nothing gets an error that says why. */
#include "trace/base/wording.h"
#include "trace/model/scan.h"
#include "trace/query/filter_words.h"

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

static void check_node(struct task *task, const struct node *node, const struct trace *trace,
                       const struct trace *other)
{
    /* When an array is compared with a trace, it is the trace's threads that the filter means. */
    bool is_compared_array = other && trace_is_array(trace);
    if (node->kind == NODE_COORDINATE && !is_compared_array)
        check_coordinate(task, trace, node->which);

    if (node->kind == NODE_AXIS && !scope_has_axis((struct name_scope){trace, other}, node->name))
        task_fail(task, GPUTRACE_E_INVALID, "no field is called %.24s, and no axis or tag", node->name);
}

bool filter_check(struct task *task, struct filter *filter, const struct trace *trace,
                  const struct trace *other, size_t *error_offset)
{
    filter_bind(task, filter, (struct name_scope){trace, other}, error_offset);
    for (size_t i = 0; i < filter->nodes.count && task_running(task); i++) {
        const struct node *node = &filter->nodes.items[i];
        check_node(task, node, trace, other);
        if (error_offset && !task_running(task))
            *error_offset = node->start;
    }
    return task_running(task);
}
