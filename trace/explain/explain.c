#include "trace/explain/pattern.h"

enum {
    MAX_LISTED_RUNS = 3,
    COST_OF_RUN = COST_OF_TERM + 8,
    COST_OF_NOTHING = 1000,
    COST_OF_PLAIN_PAIR = 2 * COST_OF_TERM + 14, /* anything dearer may be chance, so look at the data too */
    MAX_CLAUSES = 3
};

/* ---- The threads that count ---- */

static void widen_extent(const struct geometry *geometry, uint64_t thread, uint64_t extent[3])
{
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = MAX(extent[axis], coordinate_of(geometry, thread, COORD_X + axis) + 1);
}

/* Only the last group along an axis can show padding. */
static bool may_widen(const struct geometry *g, uint64_t group, const uint64_t extent[3])
{
    for (int axis = 0; axis < 3; group /= g->groups[axis++])
        if (extent[axis] < g->size[axis] && group % g->groups[axis] == g->groups[axis] - 1)
            return true;
    return false;
}

/* The far corner of the threads that logged ordinary values. The last groups arrive last, so going backwards
 * usually reaches the corner of an unpadded grid at once. */
static void measure_extent(struct explainer *explainer, const struct dispatch *dispatch)
{
    const struct geometry *g = &dispatch->geometry;
    uint64_t *extent = memset(explainer->extent, 0, sizeof explainer->extent), last_group = UINT64_MAX;
    bool at_edge = true;
    struct block block;
    explainer->measured = dispatch;
    for (uint32_t number = dispatch_blocks(dispatch);
         number-- > 0 && memcmp(extent, g->size, sizeof g->size) != 0;) {
        if (!task_running(explainer->task) ||
            !block_load(explainer->trace, dispatch->first_block + number, NULL, &block))
            continue;
        FOR_EACH_ENTRY (i, &block) {
            if (block.raw[i].group != last_group) {
                last_group = block.raw[i].group;
                at_edge = may_widen(g, last_group, extent);
            }
            if (at_edge && !kind_is_finding(slot_kind(block_slot(&block, i))))
                widen_extent(g, thread_at(dispatch, block.position + i), extent);
        }
    }
}

/* Threads that pad the last groups and return at once would only add `&& x < 1000` to every pattern. They are
 * left out, unless the affected threads reach among them or are all that remain. */
static void leave_out_padding(struct explainer *explainer, const struct affected *affected,
                              struct space *space)
{
    const struct geometry *g = space->geometry;
    if (explainer->measured != affected->dispatch)
        measure_extent(explainer, affected->dispatch);
    uint64_t extent[3], reached[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        bool padded = explainer->extent[axis] > g->size[axis] - g->group_size[axis];
        extent[axis] = padded ? explainer->extent[axis] : g->size[axis];
    }
    if (memcmp(extent, g->size, sizeof extent) == 0 ||
        affected->threads.count == extent[0] * extent[1] * extent[2])
        return;
    for (struct run_cursor at = {.set = &affected->threads}; run_next(&at);)
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++)
            widen_extent(g, thread = MIN(at.run.end - 1, thread - thread % g->size[0] + g->size[0] - 1),
                         reached);
    for (int axis = 0; axis < 3; axis++)
        space->extent[axis] = reached[axis] <= extent[axis] ? extent[axis] : g->size[axis];
}

static struct space space_for(struct explainer *explainer, const struct affected *affected)
{
    const struct geometry *g = &affected->dispatch->geometry;
    uint64_t threads =
        MAX(dispatch_thread_count(explainer->trace, affected->dispatch), affected->threads.last.end);
    struct space space = {
        g, threads, {threads, 1, 1}, g->known == KNOWS_GROUP ? tile_coordinate_names : NULL};
    if (g->threads)
        memcpy(space.extent, g->size, sizeof space.extent);
    if (!g->by_thread && g->narrow && threads == g->threads && affected->threads.count > 1 &&
        explainer->effort > EFFORT_RANGES)
        leave_out_padding(explainer, affected, &space);
    return space;
}

/* ---- One dispatch ---- */

/* Without thread numbers, only single threads can be named. */
static bool can_list(const struct geometry *g, const struct thread_set *set)
{
    return g->known != KNOWS_NOTHING &&
           (coordinate_known(g, COORD_THREAD) ? set->runs : set->count) <= MAX_LISTED_RUNS;
}

static void list_runs(const struct geometry *g, const struct thread_set *set, struct text *out)
{
    const char *joint = "";
    for (struct run_cursor at = {.set = set}; run_next(&at); joint = " || ") {
        if (!coordinate_known(g, COORD_THREAD))
            for (uint64_t thread = at.run.first; thread < at.run.end; thread++, joint = " || ")
                text_format(out, "%s%s", joint, box_filter(g, thread, thread).text);
        else if (at.run.end - at.run.first == 1)
            text_format(out, "%sthread == %" PRIu64, joint, at.run.first);
        else
            text_format(out, "%sthread in %" PRIu64 "..%" PRIu64, joint, at.run.first, at.run.end - 1);
    }
}

static void adopt_pattern(const struct space *space, const struct pattern *pattern, struct text *text,
                          struct explanation *result)
{
    pattern_text(space, pattern, text);
    result->hint = space->geometry->known == KNOWS_ALL ? pattern_hint(space, pattern) : NULL;
    for (int i = 0; i < pattern->count; i++)
        result->lanes_estimated |= pattern->terms[i].coordinate >= COORD_SUBGROUP;
}

static void search(struct explainer *explainer, const struct space *space, const struct affected *affected,
                   struct text *text, struct explanation *result)
{
    struct task *task = explainer->task;
    const struct thread_set *set = &affected->threads;
    struct run_cursor members = {.set = set}, others = {.set = set, .complement_end = space->threads};
    struct sample inside = {0}, outside = {0};
    struct pattern best = {.cost = can_list(space->geometry, set) ? COST_OF_RUN * (int)set->runs + 1
                                                                  : COST_OF_NOTHING};
    if (sample_threads(task, space, members, set->count, &inside) &&
        sample_threads(task, space, others, space->threads - set->count, &outside)) {
        search_exact(task, space, members, &inside, &outside, &best);
        if (best.cost > COST_OF_TERM + 10)
            search_exact(task, space, others, &outside, &inside, &best);
    }

    bool thorough = explainer->effort == EFFORT_FULL && task_running(task);
    struct outcome outcome;
    result->exact = true;
    if (thorough && best.cost > COST_OF_PLAIN_PAIR && search_logged_values(explainer, affected, text)) {
        result->hint = "these threads share a logged value: the cause may be in the data, not their position";
    } else if (best.count > 0) {
        adopt_pattern(space, &best, text, result);
    } else if (can_list(space->geometry, set)) {
        list_runs(space->geometry, set, text);
    } else if (thorough && search_approximate(task, space, set, &inside, &outside, &best, &outcome)) {
        *result = (struct explanation){.covered = outcome.covered, .extra = outcome.extra};
        adopt_pattern(space, &best, text, result);
    } else {
        result->exact = false;
    }
    free(inside.points.items);
    free(outside.points.items);
}

static bool explain_dispatch(struct explainer *explainer, const struct affected *affected,
                             struct explanation *result)
{
    const struct thread_set *set = &affected->threads;
    struct space space = space_for(explainer, affected);
    struct text text = {0};
    const struct geometry *g = space.geometry;
    bool fills_grid = set->count == space.threads && set->count > 1;
    *result = (struct explanation){.exact = can_list(g, set) || (fills_grid && g->known != KNOWS_NOTHING),
                                   .everywhere = fills_grid && g->known == KNOWS_ALL};
    if (result->everywhere)
        text_add(&text, "thread >= 0");
    else if (fills_grid && result->exact) /* there may be more threads than the log shows */
        text_add(&text, box_filter(g, 0, space.threads - 1).text);
    else if (set->count > 1 && !fills_grid && explainer->effort > EFFORT_RANGES)
        search(explainer, &space, affected, &text, result);
    else if (result->exact)
        list_runs(g, set, &text);
    result->pattern = text.bytes;
    return text.failed ? task_out_of_memory(explainer->task) : task_running(explainer->task);
}

/* ---- Several dispatches ---- */

/* Evenly spaced dispatches in which the same threads are affected. */
struct clause {
    const struct affected *model;
    uint32_t first, last, stride;
    struct explanation explanation;
};

static bool extend_clause(struct clause *clause, const struct affected *next)
{
    uint32_t number = next->dispatch->number;
    const struct geometry *mine = &clause->model->dispatch->geometry, *theirs = &next->dispatch->geometry;
    if ((clause->stride && number - clause->last != clause->stride) ||
        strchr(clause->explanation.pattern, '@') || !geometry_alike(mine, theirs) ||
        mine->subgroup_size != theirs->subgroup_size ||
        !thread_sets_equal(&clause->model->threads, &next->threads))
        return false;
    clause->stride = number - clause->last;
    clause->last = number;
    return true;
}

static void append_conjunct(struct text *out, size_t start, const char *text)
{
    bool loose = strstr(text, " || ") && out->length > start;
    text_format(out, "%s%s%s%s", out->length > start ? " && " : "", loose ? "(" : "", text, loose ? ")" : "");
}

static void clause_text(const struct clause *clause, size_t dispatches, struct text *out)
{
    size_t start = out->length;
    uint32_t stride = MAX(clause->stride, 1);
    if (clause->first == clause->last && dispatches > 1)
        append_conjunct(out, start, brief("dispatch == %" PRIu32, clause->first).text);
    else if (clause->first >= stride || clause->last + stride < dispatches)
        append_conjunct(out, start,
                        brief("dispatch in %" PRIu32 "..%" PRIu32, clause->first, clause->last).text);
    if (stride > 1)
        append_conjunct(out, start,
                        brief("dispatch %% %" PRIu32 " == %" PRIu32, stride, clause->first % stride).text);
    if (!clause->explanation.everywhere || out->length == start)
        append_conjunct(out, start, clause->explanation.pattern);
}

/* Returns whether the clauses cover every dispatch exactly. */
static bool gather_clauses(struct explainer *explainer, const affected_list *affected, struct clause *clauses,
                           size_t *count)
{
    for (size_t i = 0; i < affected->count; i++) {
        const struct affected *next = &affected->items[i];
        if (*count > 0 && extend_clause(&clauses[*count - 1], next))
            continue;
        if (*count == MAX_CLAUSES)
            return false;
        struct clause *clause = &clauses[(*count)++];
        *clause =
            (struct clause){.model = next, .first = next->dispatch->number, .last = next->dispatch->number};
        if (!explain_dispatch(explainer, next, &clause->explanation) || !clause->explanation.exact ||
            !clause->explanation.pattern)
            return false;
    }
    return true;
}

bool explain(struct explainer *explainer, const affected_list *affected, struct explanation *explanation)
{
    struct clause clauses[MAX_CLAUSES];
    size_t count = 0;
    struct text where = {0};
    task_begin_phase(explainer->task, "explaining", 0);
    bool exact = gather_clauses(explainer, affected, clauses, &count);
    for (size_t i = 0; exact && i < count; i++) {
        text_add(&where, i ? " || " : "");
        clause_text(&clauses[i], explainer->trace->dispatches.count, &where);
    }
    *explanation = count ? clauses[0].explanation : (struct explanation){0};
    explanation->where = where.bytes;
    for (size_t i = 1; i < count; i++)
        explanation_free(&clauses[i].explanation);
    return where.failed ? task_out_of_memory(explainer->task) : task_running(explainer->task);
}

void explanation_free(struct explanation *explanation)
{
    free(explanation->where);
    free(explanation->pattern);
    free(explanation->elements);
    free(explanation->by_thread);
    *explanation = (struct explanation){0};
}

bool explanation_filter(const struct explanation *explanation, const affected_list *affected,
                        struct text *out)
{
    size_t start = out->length;
    if (!explanation->where && explanation->pattern && affected->count > 1)
        text_format(out, "dispatch == %" PRIu32, affected->items[0].dispatch->number);
    if (explanation->where || explanation->pattern)
        append_conjunct(out, start, explanation->where ? explanation->where : explanation->pattern);
    return out->length > start;
}
