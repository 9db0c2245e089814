/* Explains each affected dispatch with the first of these that works: all threads; an exact pattern of
 * coordinates, unless it is elaborate and a logged value does as well; a short list of threads; an
 * approximate pattern. Dispatches in which the same threads are affected then share one clause of the filter.
 */
#include "trace/explain/explain.h"

#include "trace/explain/approximate.h"
#include "trace/explain/exact.h"
#include "trace/explain/logged.h"
#include "trace/explain/padding.h"

enum {
    MAX_LISTED_RUNS = 3,
    COST_OF_LISTED_RUN = COST_OF_TERM + 8,
    COST_OF_PLAIN_PAIR = 2 * COST_OF_TERM + 14, /* a dearer pattern may be chance, so the data is tried too */
    MAX_CLAUSES = 3
};

/* ---- Lists of threads ---- */

/* Whether the set is short enough to list. Without thread numbers there are no ranges, only single threads.
 */
static bool can_list(const struct geometry *g, const struct thread_set *set)
{
    if (g->known == KNOWS_NOTHING)
        return false;
    uint64_t items = coordinate_known(g, COORD_THREAD) ? set->runs : set->count;
    return items <= MAX_LISTED_RUNS;
}

static void begin_alternative(struct text *out)
{
    if (out->length > 0)
        text_add(out, " || ");
}

/* Writes the set, as a filter, into text that is empty. */
static void list_threads(const struct geometry *g, const struct thread_set *set, struct text *out)
{
    for (struct run_cursor at = {.set = set}; run_next(&at);) {
        if (!coordinate_known(g, COORD_THREAD)) {
            for (uint64_t thread = at.run.first; thread < at.run.end; thread++) {
                begin_alternative(out);
                text_add(out, box_filter(g, thread, thread).text);
            }
            continue;
        }

        begin_alternative(out);
        if (at.run.end - at.run.first == 1)
            text_format(out, "thread == %" PRIu64, at.run.first);
        else
            text_format(out, "thread in %" PRIu64 "..%" PRIu64, at.run.first, at.run.end - 1);
    }
}

/* ---- One dispatch ---- */

static bool is_worth_searching(const struct explainer *explainer, const struct affected *affected)
{
    return explainer->effort != EFFORT_RANGES && affected->threads.count > 1;
}

static bool may_be_padded(const struct space *space)
{
    const struct geometry *g = space->geometry;
    return !g->by_thread && g->narrow && space->threads == g->threads;
}

static struct space space_for(struct explainer *explainer, const struct affected *affected)
{
    /* An affected thread may have no entry in this trace: it may have been dropped, or be missing in a diff.
     */
    const struct geometry *g = &affected->dispatch->geometry;
    uint64_t threads = dispatch_thread_count(explainer->trace, affected->dispatch);
    threads = MAX(threads, affected->threads.last.end);

    struct space space = {.geometry = g, .threads = threads, .extent = {threads, 1, 1}};
    if (g->threads)
        memcpy(space.extent, g->size, sizeof space.extent);
    if (g->known == KNOWS_GROUP)
        space.names = tile_coordinate_names;

    if (may_be_padded(&space) && is_worth_searching(explainer, affected))
        leave_out_padding(explainer, affected, &space);
    return space;
}

static void adopt_pattern(const struct space *space, const struct pattern *pattern, struct text *text,
                          struct explanation *result)
{
    pattern_text(space, pattern, text);

    /* Hints speak of the ends of the grid and of groups, so they need the real sizes. */
    if (space->geometry->known == KNOWS_ALL)
        result->shapes = pattern_shapes(space, pattern);
    for (int i = 0; i < pattern->count; i++)
        if (coordinate_is_estimated(pattern->terms[i].coordinate))
            result->lanes_estimated = true;
}

static uint64_t seed_in(const struct explainer *explainer, const struct affected *affected)
{
    const struct entry *seed = explainer->seed;
    return seed && seed->dispatch == affected->dispatch ? seed->thread : NO_THREAD;
}

/* Writes the best filter that it finds to `text`, and sets the rest of the result but for its `pattern`. */
static void search(struct explainer *explainer, const struct space *space, const struct affected *affected,
                   struct text *text, struct explanation *result)
{
    struct task *task = explainer->task;
    const struct thread_set *set = &affected->threads;
    bool listable = can_list(space->geometry, set);

    /* A pattern must cost no more than the list would. */
    struct pattern best = {.cost = listable ? COST_OF_LISTED_RUN * (int)set->runs + 1 : COST_OF_NO_PATTERN};
    struct sampled_set sampled;
    if (sample_set(task, space, set, &sampled))
        search_exact(task, space, &sampled, &best);

    bool thorough = explainer->effort == EFFORT_FULL && task_running(task);
    struct fit fit;
    result->exact = true;
    if (thorough && best.cost > COST_OF_PLAIN_PAIR && search_logged_values(explainer, affected, text)) {
        result->hint = "these threads share a logged value: the cause may be in the data, not their position";
    } else if (best.count > 0) {
        adopt_pattern(space, &best, text, result);
    } else if (listable) {
        list_threads(space->geometry, set, text);
    } else if (thorough &&
               search_approximate(task, space, &sampled, seed_in(explainer, affected), &best, &fit)) {
        result->exact = false;
        result->covered = fit.covered;
        result->extra = fit.extra.count;
        adopt_pattern(space, &best, text, result);
    } else {
        result->exact = false;
    }
    for (int axis = 0; axis < 3 && result->shapes && may_be_padded(space); axis++)
        if (has_padding(explainer, affected->dispatch, axis))
            result->shapes |= SHAPE_PADDED << axis;
    sampled_set_free(&sampled);
}

/* Sets all of the result but its `where`. */
static bool explain_dispatch(struct explainer *explainer, const struct affected *affected,
                             struct explanation *result)
{
    const struct thread_set *set = &affected->threads;
    struct space space = space_for(explainer, affected);
    const struct geometry *g = space.geometry;
    bool fills_space = set->count == space.threads && set->count > 1;

    struct text text = {0};
    *result = (struct explanation){0};
    if (fills_space && g->known == KNOWS_ALL) {
        text_add(&text, "thread >= 0");
        result->exact = true;
        result->everywhere = true;
    } else if (fills_space && g->known != KNOWS_NOTHING) {
        /* The grid may have more threads than the log shows. */
        text_add(&text, box_filter(g, 0, space.threads - 1).text);
        result->exact = true;
    } else if (!fills_space && is_worth_searching(explainer, affected)) {
        search(explainer, &space, affected, &text, result);
    } else if (can_list(g, set)) {
        list_threads(g, set, &text);
        result->exact = true;
    }

    result->pattern = text.bytes;
    if (text.failed)
        return task_out_of_memory(explainer->task);
    return task_running(explainer->task);
}

bool split_threads(struct explainer *explainer, const struct affected *affected,
                   const struct thread_set *allowed, uint64_t seed, struct parts *parts)
{
    struct space space = space_for(explainer, affected);
    struct cover cover = {0};
    if (space.geometry->known != KNOWS_NOTHING)
        find_cover_of(explainer->task, &space, &affected->threads, allowed, seed, &cover);
    for (size_t i = 0; i < cover.count; i++) {
        const struct cover_part *part = &cover.parts[i];
        struct text text = {0};
        if (part->pattern.count > 0)
            pattern_text(&space, &part->pattern, &text);
        else
            list_threads(space.geometry, &(struct thread_set){.last = {seed, seed + 1}, .count = 1}, &text);
        add_part(explainer->task, part, &text, parts);
    }
    return task_running(explainer->task);
}

void add_part(struct task *task, const struct cover_part *part, struct text *pattern, struct parts *parts)
{
    if (pattern->failed)
        task_out_of_memory(task);
    parts->items[parts->count++] =
        (struct part){.pattern = pattern->bytes, .count = part->count, .first = part->first};
}

/* ---- Several dispatches ---- */

/* Evenly spaced dispatches in which the same threads are affected. */
struct clause {
    const struct affected *example; /* the first of them */
    uint32_t first, last;           /* their numbers */
    uint32_t stride;                /* 0 while there is only one */
    struct explanation explanation;
};

/* Adds the next affected dispatch to the clause, if it belongs there. */
static bool extend_clause(struct clause *clause, const struct affected *next)
{
    uint32_t distance = next->dispatch->number - clause->last;
    if (clause->stride && distance != clause->stride)
        return false;

    /* A logged value was checked for one dispatch, and need not select the same threads in another. */
    if (strchr(clause->explanation.pattern, '@'))
        return false;
    const struct geometry *ours = &clause->example->dispatch->geometry;
    const struct geometry *theirs = &next->dispatch->geometry;
    if (!geometry_alike(ours, theirs) || ours->subgroup_size != theirs->subgroup_size)
        return false;
    if (!thread_sets_equal(&clause->example->threads, &next->threads))
        return false;

    clause->stride = distance;
    clause->last = next->dispatch->number;
    return true;
}

/* Adds a condition to the conjunction that begins at offset `start` of the text. */
static void append_conjunct(struct text *out, size_t start, const char *condition)
{
    if (out->length == start)
        text_add(out, condition);
    else if (strstr(condition, " || "))
        text_format(out, " && (%s)", condition);
    else
        text_format(out, " && %s", condition);
}

/* Leaves out whatever would be true of all the trace's `dispatches`, or of all their threads. */
static void clause_text(const struct clause *clause, size_t dispatches, struct text *out)
{
    size_t start = out->length;
    uint32_t stride = MAX(clause->stride, 1);
    bool spans_trace = clause->first < stride && clause->last + stride >= dispatches;
    if (clause->first == clause->last && dispatches > 1)
        text_format(out, "dispatch == %" PRIu32, clause->first);
    else if (!spans_trace)
        text_format(out, "dispatch in %" PRIu32 "..%" PRIu32, clause->first, clause->last);

    if (stride > 1)
        append_conjunct(out, start,
                        brief("dispatch %% %" PRIu32 " == %" PRIu32, stride, clause->first % stride).text);
    if (!clause->explanation.everywhere || out->length == start)
        append_conjunct(out, start, clause->explanation.pattern);
}

/* Returns whether the clauses describe every affected dispatch exactly. If not, they are those so far. */
static bool gather_clauses(struct explainer *explainer, const affected_list *affected,
                           struct clause clauses[MAX_CLAUSES], size_t *count)
{
    for (size_t i = 0; i < affected->count; i++) {
        const struct affected *next = &affected->items[i];
        if (*count > 0 && extend_clause(&clauses[*count - 1], next))
            continue;
        if (*count == MAX_CLAUSES)
            return false;

        struct clause *clause = &clauses[*count];
        *clause =
            (struct clause){.example = next, .first = next->dispatch->number, .last = next->dispatch->number};
        *count += 1;
        if (!explain_dispatch(explainer, next, &clause->explanation))
            return false;
        if (!clause->explanation.exact || !clause->explanation.pattern)
            return false;
    }
    return true;
}

bool explain(struct explainer *explainer, const affected_list *affected, struct explanation *explanation)
{
    task_begin_phase(explainer->task, "explaining", 0);
    struct clause clauses[MAX_CLAUSES];
    size_t count = 0;
    struct text where = {0};
    if (gather_clauses(explainer, affected, clauses, &count)) {
        for (size_t i = 0; i < count; i++) {
            begin_alternative(&where);
            clause_text(&clauses[i], explainer->trace->dispatches.count, &where);
        }
    }

    *explanation = count > 0 ? clauses[0].explanation : (struct explanation){0};
    explanation->where = where.bytes;
    for (size_t i = 1; i < count; i++)
        explanation_free(&clauses[i].explanation);

    if (where.failed)
        return task_out_of_memory(explainer->task);
    return task_running(explainer->task);
}

void add_hint(struct task *task, const struct evidence *evidence, struct explanation *explanation)
{
    if (!explanation->hint)
        explanation->hint = hint_for(task, explanation->shapes, evidence);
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
    if (explanation->where) {
        text_add(out, explanation->where);
    } else if (explanation->pattern) {
        /* The pattern is about the first affected dispatch alone. */
        if (affected->count > 1)
            text_format(out, "dispatch == %" PRIu32, affected->items[0].dispatch->number);
        append_conjunct(out, start, explanation->pattern);
    }
    return out->length > start;
}
