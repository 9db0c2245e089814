/* Whether a filter makes sense for a trace. */
#include "trace/base/wording.h"
#include "trace/model/scan.h"
#include "trace/query/filter.h"

static bool check_coordinate(struct task *task, const struct trace *trace, enum coordinate coordinate)
{
    bool lacking = false;
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        if (coordinate_known(&trace->dispatches.items[i].geometry, coordinate))
            return true;
        lacking |= trace->dispatches.items[i].geometry.by_thread;
    }
    enum knowledge known = trace->dispatches.count ? trace->dispatches.items->geometry.known : KNOWS_ALL;
    if (known >= KNOWS_GROUP)
        return task_fail(task, GPUTRACE_E_INVALID, "the log does not record %s: %s",
                         coordinate_names[coordinate],
                         known == KNOWS_GROUP ? "use group.x to group.z, and i, j and k for the index"
                                              : "it has no thread ids");
    bool needs_size = known == KNOWS_GROUP_AND_LOCAL ? coordinate == COORD_GROUP : coordinate <= COORD_Z;
    return !lacking || task_fail(task, GPUTRACE_E_INVALID, "the file does not record %s: %s",
                                 coordinate_names[coordinate],
                                 phrase(needs_size ? PHRASE_GIVE_SIZE : PHRASE_GIVE_GROUP_SIZE));
}

/* Only the entries show whether some tensor goes by the default axes, so those names pass, unless a tag has
 * one. */
static bool has_axis(const struct trace *trace, const char *name)
{
    struct axes defaults = default_axes(MAX_LOGGED_AXES);
    bool is_tag = false;
    for (size_t table = 0; trace && table < trace->symbols.count; table++) {
        const struct symbols *symbols = trace->symbols.items[table];
        is_tag |= tag_number(symbols, name, &(uint32_t){0});
        for (size_t i = 0; i < symbols->tensors.count; i++)
            if (find_axis(&symbols->tensors.items[i].axes, name) >= 0)
                return true;
    }
    bool tiled = trace && trace->dispatches.count && trace->dispatches.items->geometry.known == KNOWS_GROUP;
    return trace && (tiled || !is_tag) && find_axis(&defaults, name) >= 0;
}

bool filter_check(struct task *task, const struct filter *filter, const struct trace *trace,
                  const struct trace *other, size_t *error_offset)
{
    for (size_t i = 0; i < filter->nodes.count && task_running(task); i++) {
        const struct node *node = &filter->nodes.items[i];
        if (node->kind == NODE_COORDINATE && !(other && trace_is_array(trace)))
            check_coordinate(task, trace, node->which);
        if (node->kind == NODE_AXIS && !has_axis(trace, node->name) && !has_axis(other, node->name))
            task_fail(task, GPUTRACE_E_INVALID,
                      "no field is called %.24s; for a tag's value, write: tag == NAME && value ...",
                      node->name);
        if (error_offset && !task_running(task))
            *error_offset = node->start;
    }
    return task_running(task);
}
