/* Gathers hits into findings. Only the threads that were hit are sorted and walked. The walk gives each
 * finding's threads in order, and counts the step of a logged NaN, which its entry does not record. */
#include "trace/analysis/findings.h"

#include "trace/model/hazard.h"
#include "trace/query/walk.h"

/* Findings that can be looked up by key. */
struct finding_set {
    finding_list list;
    struct map by_key;
    char padding[64]; /* keeps workers off each other's cache lines */
};

/* What tells one finding from another. */
struct finding_identity {
    uint64_t key;
    enum kind kind;
    const char *tag;
    struct source_line source;
    bool is_expected;
};

/* A hash of the kind, the tag and the line. Findings tie-break on it, so it must not change. */
static uint64_t finding_key(enum kind kind, uint64_t tag_key, struct source_line source)
{
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t file_key = source.file ? string_key(source.file->name) : 0;
    uint64_t line_and_kind = ((uint64_t)source.line << 4) + kind;
    return tag_key + 31 * file_key + line_and_kind * golden_ratio;
}

/* Where there is no file, only the kernel tells one place from another. This is its part of the key. */
static uint64_t kernel_part_of_key(const struct dispatch *dispatch, struct source_line source)
{
    bool has_true_name = dispatch->kernel && (dispatch->module || dispatch->geometry.by_thread);
    return !source.file && has_true_name ? string_key(dispatch->kernel) : 0;
}

/* Returns NULL on failure. The pointer lasts until the next finding is added. */
static struct finding *find_or_add(struct task *task, struct finding_set *set,
                                   const struct finding_identity *identity)
{
    uint64_t lookup_key = identity->is_expected ? ~identity->key : identity->key;
    uint32_t number = map_get(&set->by_key, lookup_key);
    if (number != MAP_ABSENT)
        return &set->list.items[number];
    if (set->list.count == MAX_TAGS) {
        fail_too_many_tags(task);
        return NULL;
    }

    struct finding empty = {.key = identity->key,
                            .kind = identity->kind,
                            .source = identity->source,
                            .is_expected = identity->is_expected,
                            .first = {.position = NO_POSITION, .thread = NO_THREAD}};
    if (!LIST_PUSH(task, &set->list, empty))
        return NULL;
    struct finding *finding = LIST_LAST(&set->list);
    finding->tag = copy_string(task, identity->tag);
    if (!finding->tag || !map_put(task, &set->by_key, lookup_key, (uint32_t)set->list.count - 1))
        return NULL;
    return finding;
}

/* ---- Hits that were kept ---- */

bool is_logged_minus_infinity(const struct entry *entry)
{
    if (entry->kind != KIND_VALUE && entry->kind != KIND_TENSOR)
        return false;
    bool has_one = false;
    for (unsigned i = 0; i < entry->value.count; i++) {
        struct scalar component = value_component(&entry->value, i);
        if (scalar_is_finite(component))
            continue;
        if (!scalar_is_inf(component) || !scalar_is_negative(component))
            return false;
        has_one = true;
    }
    return has_one;
}

/* Hits are offered in order of dispatch and thread, so only an earlier step, or a more telling value, can
 * displace the first. */
static void offer_first(struct finding *finding, const struct entry *entry, uint64_t step)
{
    bool comes_first = entry->dispatch == finding->first.dispatch && step < finding->step;
    bool holds_minus_infinity = finding->kind == KIND_NAN && is_logged_minus_infinity(&finding->first);
    if (finding->kind == KIND_NAN && holds_minus_infinity != is_logged_minus_infinity(entry))
        comes_first = holds_minus_infinity;
    if (comes_first || finding->first.position == NO_POSITION) {
        finding->first = *entry;
        finding->step = step;
    }
}

static void offer_sample(struct finding *finding, const struct value *value)
{
    if (value->count == 0 || finding->sample_count == FINDING_SAMPLES)
        return;
    for (unsigned i = 0; i < finding->sample_count; i++)
        if (values_identical(&finding->samples[i], value))
            return;
    finding->samples[finding->sample_count++] = *value;
}

/* Races are told apart by the lines of both accesses, and by whether those are of one dispatch. This is the
 * other access's part of the key. */
static uint64_t other_line_key(const struct entry *entry)
{
    enum { OTHER_LINE_SHIFT = 40 };
    struct hazard hazard;
    if (!entry_hazard(entry, &hazard))
        return 0;
    if (hazard.cause == GPUTRACE_CAUSE_REPORTED && entry->kind == KIND_BOUNDS)
        return hazard.access == ACCESS_READ; /* such a finding is worded as reads or as writes */
    bool is_between_dispatches = hazard.cause == GPUTRACE_CAUSE_OTHER_DISPATCH;
    return ((uint64_t)hazard.other_source.line << OTHER_LINE_SHIFT) + is_between_dispatches;
}

struct collector {
    struct task *task;
    const uint64_t *hits;
    const uint64_t *expected; /* may be NULL */
    enum kind kind;           /* of all those hits, or KIND_BLANK if each has its own */
    struct finding_set parts[MAX_WORKERS];
};

/* Adds the walk's current entry. */
static bool add_hit(struct collector *collector, struct finding_set *set, const struct walk *walk)
{
    const struct entry *entry = &walk->entry;
    const struct known_tag *tag = &walk->tags.tags.items[walk->tag];
    struct finding_identity identity = {
        .kind = collector->kind == KIND_BLANK ? finding_kind(entry) : collector->kind,
        .tag = tag->name,
        .source = entry_source(entry),
        .is_expected = collector->expected && bit_test(collector->expected, entry->position),
    };
    uint64_t place_key = other_line_key(entry) + kernel_part_of_key(entry->dispatch, identity.source);
    identity.key = finding_key(identity.kind, tag->key + place_key, identity.source);
    struct finding *finding = find_or_add(collector->task, set, &identity);
    if (!finding || !affected_add(collector->task, &finding->affected, entry->dispatch, entry->thread))
        return false;

    finding->count += entry_hits(entry);
    if (value_has_nan(&entry->value))
        finding->nan++;
    if (value_has_inf(&entry->value))
        finding->inf++;
    offer_first(finding, entry, walk->step);
    offer_sample(finding, &entry->value);
    return true;
}

static void collect_part(void *context, struct walk *walk, size_t part)
{
    struct collector *collector = context;
    while (walk_next_in(walk, collector->hits))
        if (!add_hit(collector, &collector->parts[part], walk))
            return;
}

/* The threads of `from` must all come after those of `into`. */
static void merge_later_part(struct task *task, struct finding_set *into, const struct finding_set *from)
{
    for (size_t i = 0; i < from->list.count; i++) {
        const struct finding *part = &from->list.items[i];
        struct finding_identity identity = {.key = part->key,
                                            .kind = part->kind,
                                            .tag = part->tag,
                                            .source = part->source,
                                            .is_expected = part->is_expected};
        struct finding *finding = find_or_add(task, into, &identity);
        if (!finding || !affected_append(task, &finding->affected, &part->affected))
            return;

        finding->count += part->count;
        finding->nan += part->nan;
        finding->inf += part->inf;
        offer_first(finding, &part->first, part->step);
        for (unsigned sample = 0; sample < part->sample_count; sample++)
            offer_sample(finding, &part->samples[sample]);
    }
}

/* The index must hold the thread of the finding's first hit. */
static void add_history(const struct index *index, struct finding *finding)
{
    /* An automatic watch logs as its thread ends, so what comes before in the log did not come before it. */
    if (entry_is_origin(&finding->first))
        return;

    uint32_t row = index_row_of(index, finding->first.position);
    uint32_t earlier = row - index_thread_rows(index, row).first;
    finding->history_count = MIN(earlier, FINDING_HISTORY);
    finding->history_cut = earlier > FINDING_HISTORY;
    memcpy(finding->history, index->positions + row - finding->history_count,
           finding->history_count * sizeof *finding->history);
}

/* Adds the hits of one selection, which may be NULL. `kind` is as in struct collector. */
static void collect_kept_hits(struct task *task, const struct scope *scope, const uint64_t *hits,
                              enum kind kind, struct finding_set *all)
{
    struct trace *trace = scope->trace;
    if (!hits || !task_running(task) || selection_count(trace, hits) == 0)
        return;

    /* The first part adds straight to the findings that there are. */
    size_t first_new = all->list.count;
    struct collector collector = {
        .task = task, .hits = hits, .expected = scope->expected, .kind = kind, .parts = {*all}};
    struct index index;
    if (index_whole_threads(task, trace, hits, &index))
        walk_in_parallel(task, &index, "gathering findings", collect_part, &collector);
    *all = collector.parts[0];

    for (size_t i = 1; i < MAX_WORKERS; i++) {
        if (task_running(task))
            merge_later_part(task, all, &collector.parts[i]);
        map_free(&collector.parts[i].by_key);
        finding_list_free(&collector.parts[i].list);
    }
    for (size_t i = first_new; i < all->list.count && task_running(task); i++)
        add_history(&index, &all->list.items[i]);
    index_free(&index);
}

/* ---- Hits that were dropped, and limits that were broken ---- */

static bool has_thread(const struct finding *finding, const struct dispatch *dispatch, uint64_t thread)
{
    for (size_t i = 0; i < finding->affected.count; i++)
        if (finding->affected.items[i].dispatch == dispatch)
            return thread_set_next(&finding->affected.items[i].threads, thread) == thread;
    return false;
}

/* A dropped race does not record its other line, so it joins the last race that was kept from its own line.
 * Returns that one's key, or else `own_key`. */
static uint64_t key_of_lost_race(const struct finding_set *set, const struct dispatch *dispatch,
                                 const struct loss *loss, uint64_t own_key)
{
    for (size_t i = set->list.count; i-- > 0;) {
        const struct entry *first = &set->list.items[i].first;
        bool is_same_line = first->tag == loss->tag && first->location == loss->location;
        if (first->kind == KIND_RACE && is_same_line && first->dispatch->module == dispatch->module)
            return set->list.items[i].key;
    }
    return own_key;
}

static void add_lost_hits(struct task *task, struct finding_set *set, const struct dispatch *dispatch,
                          const struct loss *loss)
{
    struct brief spare;
    struct finding_identity identity = {.kind = loss->kind,
                                        .tag = tag_name(dispatch->symbols, loss->tag, &spare),
                                        .source = symbols_locate(dispatch->symbols, loss->location)};
    uint64_t place_key = kernel_part_of_key(dispatch, identity.source);
    identity.key = finding_key(identity.kind, string_key(identity.tag) + place_key, identity.source);
    if (loss->kind == KIND_RACE)
        identity.key = key_of_lost_race(set, dispatch, loss, identity.key);

    struct finding *finding = find_or_add(task, set, &identity);
    if (!finding)
        return;
    bool was_kept_after_all = (loss->flags & LOSS_UNSURE) && has_thread(finding, dispatch, loss->thread);
    if (was_kept_after_all)
        return;
    finding->count = add_saturating(finding->count, loss->count);
    finding->lost = add_saturating(finding->lost, loss->count);
    if (finding->first.dispatch)
        return;

    /* No hit was kept, so the little that is known of this one stands for the first. */
    finding->first = (struct entry){
        .dispatch = dispatch, .thread = loss->thread, .position = NO_POSITION, .tag = loss->tag};
    finding->step = UINT64_MAX;
    if (loss->thread != NO_THREAD)
        affected_add(task, &finding->affected, dispatch, loss->thread);
}

static void add_broken_limit(struct task *task, struct finding_set *set, const struct dispatch *dispatch)
{
    struct finding_identity identity = {
        .key = string_key(dispatch->past_limit), .kind = KIND_BOUNDS, .tag = "device limit"};
    struct finding *finding = find_or_add(task, set, &identity);
    if (!finding)
        return;
    if (finding->count == 0) {
        finding->first.dispatch = dispatch;
        finding->excess = dispatch->past_limit;
    }
    finding->count++;
}

/* Whether a filter, or NULL for none, takes everything of a dispatch. */
static bool covers_dispatch(const struct filter *filter, const struct dispatch *dispatch)
{
    if (!filter)
        return true;
    return filter_uses(filter) == USES_DISPATCH && filter_covers_tag(filter, dispatch, 0);
}

static void add_findings_without_entries(struct task *task, struct finding_set *set,
                                         const struct filter *filter, const struct dispatch *dispatch)
{
    if (dispatch->past_limit && covers_dispatch(filter, dispatch))
        add_broken_limit(task, set, dispatch);
    for (size_t i = 0; i < dispatch->losses.count && task_running(task); i++) {
        const struct loss *loss = &dispatch->losses.items[i];
        if (kind_is_finding(loss->kind) && filter_covers_tag(filter, dispatch, loss->tag))
            add_lost_hits(task, set, dispatch, loss);
    }
}

/* ---- The list ---- */

static void finding_free(struct finding *finding)
{
    free(finding->tag);
    affected_free(&finding->affected);
    explanation_free(&finding->explanation);
}

static bool is_nan_origin(const struct finding *finding)
{
    return finding->kind == KIND_NAN && finding->nan > 0 && entry_is_origin(&finding->first);
}

/* A NaN that one thread stores as an integer and another reads back looks like a new one to the second. So a
 * NaN in the bits of an integer is listed only if its dispatch has none of any other origin. */
static void drop_repeated_nans(struct task *task, finding_list *findings)
{
    struct map explained = {0}; /* by the number of a dispatch */
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        if (!is_nan_origin(finding) || entry_is_unpacked(&finding->first))
            continue;
        for (size_t n = 0; n < finding->affected.count; n++)
            map_put(task, &explained, finding->affected.items[n].dispatch->number, 0);
    }

    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        bool is_repeat = is_nan_origin(finding) && entry_is_unpacked(&finding->first);
        for (size_t n = 0; is_repeat && n < finding->affected.count; n++)
            is_repeat = map_get(&explained, finding->affected.items[n].dispatch->number) != MAP_ABSENT;
        if (is_repeat)
            finding_free(finding);
        else
            findings->items[kept++] = *finding;
    }
    findings->count = kept;
    map_free(&explained);
}

/* Findings that are less likely to be the bug come later, whenever they happened. */
static unsigned demotion(const struct finding *finding)
{
    if (finding->is_expected)
        return 2;
    return finding->kind == KIND_NAN && is_logged_minus_infinity(&finding->first);
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *x = a;
    const struct finding *y = b;
    if (demotion(x) != demotion(y))
        return compare_u64(demotion(x), demotion(y));
    if (x->first.dispatch != y->first.dispatch)
        return compare_u64(x->first.dispatch->number, y->first.dispatch->number);

    /* An automatic watch counts its steps in operations and not in calls, so the two cannot be compared. It
     * comes first, since it saw the cause of whatever the calls saw. */
    bool x_is_origin = entry_is_origin(&x->first);
    if (x_is_origin != entry_is_origin(&y->first))
        return x_is_origin ? -1 : 1;

    if (x->step != y->step)
        return compare_u64(x->step, y->step);
    if (x->first.thread != y->first.thread)
        return compare_u64(x->first.thread, y->first.thread);
    if (x->first.position != y->first.position)
        return compare_u64(x->first.position, y->first.position);
    return compare_u64(x->key, y->key);
}

bool collect_findings(struct task *task, const struct scope *scope, const struct hit_selections *hits,
                      finding_list *findings)
{
    struct trace *trace = scope->trace;
    struct finding_set all = {0};
    collect_kept_hits(task, scope, hits->own, KIND_BLANK, &all);
    collect_kept_hits(task, scope, hits->out_of_range, KIND_BOUNDS, &all);
    collect_kept_hits(task, scope, hits->conflicts, KIND_RACE, &all);
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++)
        add_findings_without_entries(task, &all, scope->filter, &trace->dispatches.items[i]);

    map_free(&all.by_key);
    *findings = all.list;
    if (task_running(task))
        drop_repeated_nans(task, findings);
    if (task_running(task))
        LIST_SORT(findings, compare_findings);
    return task_running(task);
}

void finding_list_free(finding_list *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
    *findings = (finding_list){0};
}
