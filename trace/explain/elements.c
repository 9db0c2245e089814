/* Explains a set of a tensor's elements by its axes. The tensor is dressed up as a grid, with an element for
 * each thread and an axis for each of some coordinates, so that the searches for threads can be used. */
#include "trace/explain/approximate.h"
#include "trace/explain/exact.h"
#include "trace/explain/explain.h"
#include "trace/query/filter.h"

enum { MAX_LISTED_ELEMENTS = 3 };

/* The coordinates that stand for the axes, innermost first. Dividing z into groups makes a fourth. */
static const enum coordinate axis_coordinates[] = {COORD_X, COORD_Y, COORD_LOCAL_Z, COORD_GROUP_Z};

struct element_grid {
    struct geometry geometry;
    struct brief axis_names[MAX_AXES];
    const char *coordinate_names[COORD_COUNT]; /* they point into `axis_names` */
};

static void name_axes(const struct element_set *set, struct element_grid *grid)
{
    for (unsigned axis = 0; axis < set->axes->rank; axis++) {
        const char *name = set->axes->of[axis].name;
        grid->axis_names[axis] = set->indexed ? filter_axis_name(name) : brief("%s", name);
    }
}

/* Gives a coordinate to each axis that is longer than one. Returns false if there are too many. */
static bool lay_out_grid(const struct axes *axes, struct element_grid *grid)
{
    struct geometry *g = &grid->geometry;
    *g = (struct geometry){.size = {1, 1, 1}, .group_size = {1, 1, 1}};

    size_t used = 0;
    for (unsigned axis = axes->rank; axis-- > 0;) {
        uint32_t size = axes->of[axis].size;
        if (size == 1)
            continue;
        if (used == COUNT_OF(axis_coordinates))
            return false;

        enum coordinate coordinate = axis_coordinates[used];
        grid->coordinate_names[coordinate] = grid->axis_names[axis].text;
        g->size[MIN(used, 2)] *= size;
        if (coordinate == COORD_LOCAL_Z)
            g->group_size[2] = size;
        used++;
    }
    return geometry_complete(g);
}

/* Writes a filter that names each element, such as `M == 1 && N == 2 || M == 3 && N == 0`. */
static void list_elements(const struct element_set *set, const struct element_grid *grid, struct text *out)
{
    for (struct run_cursor at = {.set = set->cells}; run_next(&at);) {
        for (uint64_t cell = at.run.first; cell < at.run.end; cell++) {
            struct tensor_index index = unflatten_index(set->axes, cell);
            const char *separator = out->length > 0 ? " || " : "";
            for (unsigned axis = 0; axis < index.rank; axis++) {
                if (set->axes->of[axis].size == 1)
                    continue;
                text_format(out, "%s%s == %" PRId32, separator, grid->axis_names[axis].text, index.at[axis]);
                separator = " && ";
            }
        }
    }
}

static struct space space_of(const struct element_grid *grid)
{
    const struct geometry *g = &grid->geometry;
    return (struct space){
        .geometry = g,
        .threads = g->threads,
        .extent = {g->size[0], g->size[1], g->size[2]},
        .names = grid->coordinate_names,
    };
}

/* Writes an exact pattern, or else an approximate one if the set is too long to list. Returns whether it
 * wrote an exact one. */
static bool search_elements(struct task *task, const struct element_grid *grid, const struct element_set *set,
                            struct text *out)
{
    const struct thread_set *cells = set->cells;
    struct space space = space_of(grid);
    struct pattern best = {.cost = COST_OF_NO_PATTERN};
    struct sampled_set sampled;
    if (sample_set(task, &space, cells, &sampled))
        search_exact(task, &space, &sampled, &best);

    bool exact = best.count > 0;
    bool wants_approximation = !exact && cells->count > MAX_LISTED_ELEMENTS && task_running(task);
    struct fit fit;
    if (exact) {
        pattern_text(&space, &best, out);
    } else if (wants_approximation && search_approximate(task, &space, &sampled, set->seed, &best, &fit)) {
        text_add(out, APPROXIMATELY);
        pattern_text(&space, &best, out);
    }
    sampled_set_free(&sampled);
    return exact;
}

/* Makes the pattern of elements the explanation's main one. That of threads is kept if it says anything. */
static void prefer_elements(struct task *task, const char *lead, struct explanation *explanation)
{
    struct text where = {0};
    if (*lead && strstr(explanation->elements, " || "))
        text_format(&where, "%s(%s)", lead, explanation->elements);
    else
        text_format(&where, "%s%s", lead, explanation->elements);
    if (where.failed)
        task_out_of_memory(task);

    struct explanation result = {
        .where = where.bytes,
        .pattern = copy_string(task, explanation->elements),
        .exact = true,
        .shapes = explanation->shapes,
        .hint = explanation->hint,
        .elements = explanation->elements,
    };
    if (explanation->exact && !explanation->everywhere)
        result.by_thread = explanation->pattern;
    else
        free(explanation->pattern);
    free(explanation->where);
    *explanation = result;
}

bool explain_elements(struct task *task, const struct element_set *set, struct explanation *explanation)
{
    uint64_t count = set->cells->count;
    if (count == 0 || count == axes_volume(set->axes))
        return true;

    struct element_grid grid = {0};
    name_axes(set, &grid);
    struct text text = {0};
    bool exact = false;
    if (count > 1 && lay_out_grid(set->axes, &grid))
        exact = search_elements(task, &grid, set, &text);
    if (!exact && count <= MAX_LISTED_ELEMENTS) {
        list_elements(set, &grid, &text);
        exact = true;
    }

    explanation->elements = text.bytes;
    if (text.failed)
        return task_out_of_memory(task);
    if (exact && set->lead && text.bytes)
        prefer_elements(task, set->lead, explanation);
    return task_running(task);
}

bool split_elements(struct task *task, const struct element_set *set, struct parts *parts)
{
    struct element_grid grid = {0};
    name_axes(set, &grid);
    if (!lay_out_grid(set->axes, &grid))
        return true;
    struct space space = space_of(&grid);
    struct cover cover;
    find_cover_of(task, &space, set->cells, set->cells, set->seed, &cover);

    struct element_set seed_alone = *set;
    seed_alone.cells = &(struct thread_set){.last = {set->seed, set->seed + 1}, .count = 1};
    for (size_t i = 0; i < cover.count; i++) {
        struct text text = {0};
        if (cover.parts[i].pattern.count > 0)
            pattern_text(&space, &cover.parts[i].pattern, &text);
        else
            list_elements(&seed_alone, &grid, &text);
        add_part(task, &cover.parts[i], &text, parts);
    }
    return task_running(task);
}
