/* Patterns over a tensor's axes. Its elements stand in for the threads of a grid, so the search is the same.
 */
#include "trace/explain/pattern.h"
#include "trace/query/filter.h"

enum { MAX_SEARCHED_AXES = 4, MAX_LISTED_ELEMENTS = 3, COST_OF_NOTHING = 1000 };

struct grid_of_elements {
    struct geometry geometry;
    struct brief names[MAX_AXES];
    const char *names_by_coordinate[COORD_COUNT];
};

/* A fourth axis is had by dividing z into groups. Returns false if there are more. */
static bool lay_out(const struct element_set *set, struct grid_of_elements *grid)
{
    static const enum coordinate coordinates[] = {COORD_X, COORD_Y, COORD_LOCAL_Z, COORD_GROUP_Z};
    struct geometry *g = &grid->geometry;
    unsigned used = 0;
    *grid = (struct grid_of_elements){.geometry = {.size = {1, 1, 1}, .group_size = {1, 1, 1}}};
    for (unsigned axis = set->axes->rank; axis-- > 0;) {
        const struct dimension *dimension = &set->axes->of[axis];
        grid->names[axis] = set->indexed ? filter_axis_name(dimension->name) : brief("%s", dimension->name);
        if (dimension->size == 1 || used++ >= MAX_SEARCHED_AXES)
            continue;
        grid->names_by_coordinate[coordinates[used - 1]] = grid->names[axis].text;
        g->size[MIN(used - 1, 2)] *= dimension->size;
        g->group_size[2] = used == 3 ? dimension->size : g->group_size[2];
    }
    return used <= MAX_SEARCHED_AXES && geometry_complete(g);
}

static void list_elements(const struct element_set *set, const struct grid_of_elements *grid,
                          struct text *out)
{
    for (struct run_cursor at = {.set = set->cells}; run_next(&at);) {
        for (uint64_t cell = at.run.first; cell < at.run.end; cell++) {
            struct tensor_index index = unflatten_index(set->axes, cell);
            const char *joint = out->length ? " || " : "";
            for (unsigned axis = 0; axis < index.rank; axis++) {
                if (set->axes->of[axis].size == 1)
                    continue;
                text_format(out, "%s%s == %" PRId32, joint, grid->names[axis].text, index.at[axis]);
                joint = " && ";
            }
        }
    }
}

/* Returns whether what it wrote is exact. */
static bool search_elements(struct task *task, const struct space *space, const struct thread_set *set,
                            struct text *out)
{
    struct run_cursor members = {.set = set}, others = {.set = set, .complement_end = space->threads};
    struct sample inside = {0}, outside = {0};
    struct pattern best = {.cost = COST_OF_NOTHING};
    if (sample_threads(task, space, members, set->count, &inside) &&
        sample_threads(task, space, others, space->threads - set->count, &outside)) {
        search_exact(task, space, members, &inside, &outside, &best);
        if (best.cost > COST_OF_TERM + 10)
            search_exact(task, space, others, &outside, &inside, &best);
    }
    bool exact = best.count > 0;
    if (exact || (set->count > MAX_LISTED_ELEMENTS && task_running(task) &&
                  search_approximate(task, space, set, &inside, &outside, &best, &(struct outcome){0}))) {
        text_add(out, exact ? "" : "approximately ");
        pattern_text(space, &best, out);
    }
    free(inside.points.items);
    free(outside.points.items);
    return exact;
}

static void replace_where(struct task *task, const char *lead, struct explanation *explanation)
{
    struct text where = {0};
    text_format(&where, *lead && strstr(explanation->elements, " || ") ? "%s(%s)" : "%s%s", lead,
                explanation->elements);
    if (where.failed)
        task_out_of_memory(task);
    bool worth_keeping = explanation->exact && !explanation->everywhere;
    free(explanation->where);
    free(worth_keeping ? NULL : explanation->pattern);
    *explanation = (struct explanation){.where = where.bytes,
                                        .pattern = copy_string(task, explanation->elements),
                                        .exact = true,
                                        .hint = explanation->hint,
                                        .elements = explanation->elements,
                                        .by_thread = worth_keeping ? explanation->pattern : NULL};
}

bool explain_elements(struct task *task, const struct element_set *set, struct explanation *explanation)
{
    struct grid_of_elements grid;
    struct text text = {0};
    uint64_t count = set->cells->count;
    if (count == 0 || count == axes_volume(set->axes))
        return true;
    bool exact = lay_out(set, &grid) && count > 1;
    const uint64_t *size = grid.geometry.size;
    struct space space = {
        &grid.geometry, grid.geometry.threads, {size[0], size[1], size[2]}, grid.names_by_coordinate};
    exact = exact && search_elements(task, &space, set->cells, &text);
    if (!exact && count <= MAX_LISTED_ELEMENTS) {
        list_elements(set, &grid, &text);
        exact = true;
    }
    explanation->elements = text.bytes;
    if (text.failed)
        return task_out_of_memory(task);
    if (exact && set->lead && text.bytes)
        replace_where(task, set->lead, explanation);
    return task_running(task);
}
