/* Groups the threads that differ by call site, has each group or the elements of a tensor split into
 * patterns, and finds the first difference of each part. */
#include "trace/diff/clusters.h"

/* ---- Groups of threads ---- */

static struct ranked_difference rank_first(const struct thread_difference *own, uint64_t pair,
                                           uint64_t thread)
{
    return (struct ranked_difference){
        .present = true,
        .at = {{own->positions[SIDE_A], own->positions[SIDE_B]}},
        .order = {[BY_PAIR] = pair, [BY_STEP] = own->step, [BY_THREAD] = thread}};
}

struct site_total {
    uint64_t site;
    struct ranked_difference first;
};

typedef LIST(struct site_total) site_list;

static int compare_site_totals(const void *a, const void *b)
{
    const struct site_total *x = a;
    const struct site_total *y = b;
    return comes_first(&x->first, &y->first) ? -1 : 1;
}

/* Lists the sites, in the order of their first differences. */
static void list_sites(struct task *task, const struct affected *all, uint64_t pair, site_list *sites)
{
    struct map by_site = {0};
    const struct thread_difference *own = all->firsts.items;
    for (struct run_cursor at = {.set = &all->threads}; run_next(&at) && task_running(task);) {
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++, own++) {
            uint32_t number = map_get(&by_site, own->site);
            if (number == MAP_ABSENT && map_put(task, &by_site, own->site, (uint32_t)sites->count))
                (void)LIST_PUSH(task, sites, (struct site_total){own->site, rank_first(own, pair, thread)});
            else if (number < sites->count && own->step < sites->items[number].first.order[BY_STEP])
                sites->items[number].first = rank_first(own, pair, thread);
        }
    }
    map_free(&by_site);
    LIST_SORT(sites, compare_site_totals);
}

static void gather_group(struct task *task, const struct affected *all, uint64_t site, struct affected *group)
{
    group->dispatch = all->dispatch;
    const struct thread_difference *own = all->firsts.items;
    for (struct run_cursor at = {.set = &all->threads}; run_next(&at) && task_running(task);)
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++, own++)
            if (own->site == site && LIST_PUSH(task, &group->firsts, *own))
                thread_set_add(task, &group->threads, (struct run){thread, thread + 1});
}

bool group_by_site(struct task *task, const struct diff *diff, const struct ranked_difference *first,
                   struct site_groups *groups)
{
    *groups = (struct site_groups){0};
    if (!first->present || diff->affected.count == 0)
        return true;
    const struct affected *all = &diff->affected.items[0];
    uint64_t pair = first->order[BY_PAIR];
    if (all->dispatch != diff->pairs.items[pair].of[SIDE_B])
        return true;
    assert(all->firsts.count == all->threads.count);

    site_list sites = {0};
    list_sites(task, all, pair, &sites);
    groups->threads = all->threads.count;
    for (; groups->count < MIN(sites.count, MAX_CLUSTERS); groups->count++) {
        struct site_group *group = &groups->items[groups->count];
        group->first = sites.items[groups->count].first;
        gather_group(task, all, sites.items[groups->count].site, &group->affected);
    }
    free(sites.items);
    return task_running(task);
}

void site_groups_free(struct site_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        free(groups->items[i].affected.threads.bytes.items);
        free(groups->items[i].affected.firsts.items);
    }
}

/* ---- Clusters ---- */

/* It takes the pattern over. */
static void add_cluster(struct diff *diff, char *pattern, uint64_t count, struct ranked_difference first)
{
    if (diff->cluster_count == MAX_CLUSTERS) {
        free(pattern);
        return;
    }
    diff->clusters[diff->cluster_count++] =
        (struct cluster){.pattern = pattern, .count = count, .first = first};
    diff->unclustered -= count;
}

/* A pattern that is a single conjunction, and fits exactly, leaves nothing to split. */
static bool is_one_piece(const char *pattern, bool exact)
{
    return pattern && exact && !strstr(pattern, " || ");
}

/* Clusters that leave some differences out say less than a pattern that fits them all. */
static void drop_if_worse(struct diff *diff, bool has_exact_pattern)
{
    if (!has_exact_pattern || (diff->cluster_count > 1 && diff->unclustered == 0))
        return;
    while (diff->cluster_count > 0)
        free(diff->clusters[--diff->cluster_count].pattern);
}

/* Whether the first difference lies in a pattern, and is not just a stray one. */
static bool has_leading_pattern(const struct diff *diff)
{
    return diff->cluster_count > 0 && diff->clusters[0].pattern && diff->clusters[0].count > 1;
}

static struct ranked_difference first_of_thread(const struct site_group *group, uint64_t thread)
{
    uint64_t before = 0;
    struct run_cursor at = {.set = &group->affected.threads};
    while (run_next(&at) && at.run.end <= thread)
        before += at.run.end - at.run.first;
    return rank_first(&group->affected.firsts.items[before + thread - at.run.first],
                      group->first.order[BY_PAIR], thread);
}

static bool is_later(const struct diff *diff, const struct site_group *group)
{
    return comes_first(&diff->first, &group->first);
}

/* A thread that went wrong earlier is not in a later group, though it may have that bug too. */
static struct parts split_group(struct explainer *explainer, const struct site_group *group,
                                const struct diff *diff)
{
    struct parts parts = {0};
    const struct affected *allowed = is_later(diff, group) ? &diff->affected.items[0] : &group->affected;
    split_threads(explainer, &group->affected, &allowed->threads, group->first.order[BY_THREAD], &parts);
    return parts;
}

static void add_parts(const struct site_group *group, struct parts parts, struct diff *diff)
{
    for (size_t i = 0; i < parts.count; i++)
        add_cluster(diff, parts.items[i].pattern, parts.items[i].count,
                    first_of_thread(group, parts.items[i].first));
}

static size_t count_terms(const char *pattern)
{
    size_t terms = 1;
    for (const char *at = pattern; (at = strstr(at, " && ")); at++)
        terms++;
    return terms;
}

/* A later group's own pattern may have a term that only leaves out the threads of an earlier one. */
static void add_group(struct explainer *explainer, const struct site_group *group, struct diff *diff)
{
    struct parts parts = {0};
    if (is_later(diff, group))
        parts = split_group(explainer, group, diff);

    /* With one part that holds them all, the slow searches are not needed. */
    struct explainer for_group = *explainer;
    if (parts.count == 1 && parts.items[0].count == group->affected.threads.count)
        for_group.effort = MIN(explainer->effort, EFFORT_PATTERNS);
    struct explanation own = {0};
    explain(&for_group, &(affected_list){.items = (struct affected *)&group->affected, .count = 1}, &own);
    bool is_whole = is_one_piece(own.pattern, own.exact);
    if (!is_whole && !is_later(diff, group))
        parts = split_group(explainer, group, diff);

    bool is_simpler = is_whole && parts.count == 1 && parts.items[0].pattern &&
                      count_terms(parts.items[0].pattern) < count_terms(own.pattern);
    if (is_simpler || (!is_whole && parts.count > 0)) {
        add_parts(group, parts, diff);
    } else {
        for (size_t i = 0; i < parts.count; i++)
            free(parts.items[i].pattern);
        add_cluster(diff, own.exact ? own.pattern : NULL, group->affected.threads.count, group->first);
        if (own.exact)
            own.pattern = NULL;
    }
    explanation_free(&own);
}

bool cluster_threads(struct explainer *explainer, const struct site_groups *groups, struct diff *diff)
{
    struct explanation *whole = &diff->explanation;
    diff->unclustered = groups->threads;
    if (groups->count > 1) {
        for (size_t i = 0; i < groups->count && diff->cluster_count < MAX_CLUSTERS; i++)
            add_group(explainer, &groups->items[i], diff);
    } else if (groups->count == 1 && !is_one_piece(whole->pattern, whole->exact)) {
        add_parts(&groups->items[0], split_group(explainer, &groups->items[0], diff), diff);
        drop_if_worse(diff, whole->exact);
    }

    /* With no pattern for them all, that of the first difference is the one to show. */
    if (!whole->pattern && has_leading_pattern(diff)) {
        whole->pattern = copy_string(explainer->task, diff->clusters[0].pattern);
        whole->covered = diff->clusters[0].count;
    }
    return task_running(explainer->task);
}

bool cluster_elements(struct task *task, struct tensor_diff *state, const struct element_set *elements)
{
    struct diff *diff = state->diff;
    struct explanation *whole = &diff->explanation;
    bool is_exact = whole->elements && !starts_with(whole->elements, APPROXIMATELY);
    bool fills_tensor = elements->cells->count == axes_volume(elements->axes);
    if (fills_tensor || is_one_piece(whole->elements, is_exact) || elements->seed == NO_CELL)
        return true;

    struct parts parts = {0};
    split_elements(task, elements, &parts);
    diff->unclustered = elements->cells->count;
    diff->clusters_are_elements = true;
    for (size_t i = 0; i < parts.count; i++)
        add_cluster(diff, parts.items[i].pattern, parts.items[i].count,
                    difference_in_cell(state, parts.items[i].first));
    drop_if_worse(diff, is_exact);

    if (!whole->elements && has_leading_pattern(diff))
        trace_set_once(task, &whole->elements, APPROXIMATELY "%s", diff->clusters[0].pattern);
    return task_running(task);
}
