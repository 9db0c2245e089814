/* Gathers hits into findings. Only the threads that were hit are sorted and walked, which is what tells a
 * logged NaN's step and gives each finding's threads in order. */
#include "trace/analysis/summary.h"
#include "trace/model/hazard.h"
#include "trace/query/walk.h"

struct collection {
    finding_list list;
    struct map by_key;
    char padding[64];
};

struct collector {
    struct task *task;
    const uint64_t *hits;
    enum kind kind; /* of all those hits; KIND_BLANK if each tells its own */
    struct collection parts[MAX_WORKERS];
};

static uint64_t finding_key(enum kind kind, uint64_t tag_key, struct source_line source)
{
    uint64_t file_key = source.file ? string_key(source.file->name) : 0;
    return tag_key + 31 * file_key + ((uint64_t)source.line << 4 | kind) * UINT64_C(0x9E3779B97F4A7C15);
}

static struct finding *find_or_add(struct task *task, struct collection *collection, uint64_t key,
                                   enum kind kind, const char *tag, struct source_line source)
{
    uint32_t at = map_get(&collection->by_key, key);
    if (at != MAP_ABSENT)
        return &collection->list.items[at];
    if (collection->list.count == MAX_TAGS) {
        fail_too_many_tags(task);
        return NULL;
    }
    struct finding finding = {
        .key = key, .kind = kind, .source = source, .first = {.position = NO_POSITION, .thread = NO_THREAD}};
    if (!LIST_PUSH(task, &collection->list, finding))
        return NULL;
    struct finding *added = LIST_LAST(&collection->list);
    added->tag = copy_string(task, tag);
    return added->tag && map_put(task, &collection->by_key, key, (uint32_t)collection->list.count - 1) ? added
                                                                                                       : NULL;
}

/* Hits come in order of dispatch and thread, so only an earlier step can displace the first. */
static void offer_first(struct finding *finding, const struct entry *entry, uint64_t step)
{
    if (finding->first.position == NO_POSITION ||
        (entry->dispatch == finding->first.dispatch && step < finding->step)) {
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

/* Races are told apart by both their lines. */
static uint64_t partner_key(const struct entry *entry)
{
    struct hazard hazard;
    return entry_hazard(entry, &hazard)
               ? (uint64_t)symbols_locate(entry->dispatch->symbols, hazard.other_location).line << 40
               : 0;
}

static void collect_part(void *context, struct walk *walk, size_t part)
{
    struct collector *collector = context;
    while (walk_next_in(walk, collector->hits)) {
        const struct entry *entry = &walk->entry;
        const struct known_tag *tag = &walk->tags.tags.items[walk->tag];
        enum kind kind = collector->kind ? collector->kind : finding_kind(entry);
        struct source_line source = entry_source(entry);
        struct finding *finding =
            find_or_add(collector->task, &collector->parts[part],
                        finding_key(kind, tag->key + partner_key(entry), source), kind, tag->name, source);
        if (!finding || !affected_add(collector->task, &finding->affected, entry->dispatch, entry->thread))
            return;
        finding->count += entry_hits(entry);
        finding->nan += value_has_nan(&entry->value);
        finding->inf += value_has_inf(&entry->value);
        offer_first(finding, entry, walk->step);
        offer_sample(finding, &entry->value);
    }
}

static void merge_later_part(struct task *task, struct collection *into, const struct collection *from)
{
    for (size_t i = 0; i < from->list.count; i++) {
        const struct finding *part = &from->list.items[i];
        struct finding *finding = find_or_add(task, into, part->key, part->kind, part->tag, part->source);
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

static void add_history(const struct index *index, struct finding *finding)
{
    uint32_t row = index_row_of(index, finding->first.position),
             earlier = row - index_thread_rows(index, row).first;
    earlier = entry_is_origin(&finding->first) ? 0 : earlier; /* it was logged as its thread ended */
    finding->history_count = MIN(earlier, FINDING_HISTORY);
    finding->history_cut = earlier > FINDING_HISTORY;
    memcpy(finding->history, index->positions + row - finding->history_count,
           finding->history_count * sizeof(uint32_t));
}

static bool was_kept(const struct finding *finding, const struct dispatch *dispatch, uint64_t thread)
{
    for (size_t i = 0; i < finding->affected.count; i++)
        if (finding->affected.items[i].dispatch == dispatch)
            return thread_set_next(&finding->affected.items[i].threads, thread) == thread;
    return false;
}

static void add_lost_hits(struct task *task, struct collection *collection, const struct dispatch *dispatch,
                          const struct loss *loss)
{
    struct brief spare;
    const char *tag = tag_name(dispatch->symbols, loss->tag, &spare);
    struct source_line source = symbols_locate(dispatch->symbols, loss->location);
    uint64_t key = finding_key(loss->kind, string_key(tag), source);
    for (size_t i = 0; loss->kind == KIND_RACE && i < collection->list.count;
         i++) { /* its partner was lost too */
        const struct entry *first = &collection->list.items[i].first;
        if (first->kind == KIND_RACE && first->tag == loss->tag && first->location == loss->location)
            key = collection->list.items[i].key;
    }
    struct finding *finding = find_or_add(task, collection, key, loss->kind, tag, source);
    if (!finding || (loss->flags & LOSS_UNSURE && was_kept(finding, dispatch, loss->thread)))
        return;
    finding->count = add_saturating(finding->count, loss->count);
    finding->lost = add_saturating(finding->lost, loss->count);
    if (finding->first.dispatch)
        return;
    finding->first = (struct entry){
        .dispatch = dispatch, .thread = loss->thread, .position = NO_POSITION, .tag = loss->tag};
    finding->step = UINT64_MAX;
    if (loss->thread != NO_THREAD)
        affected_add(task, &finding->affected, dispatch, loss->thread);
}

static void add_excess(struct task *task, struct collection *collection, const struct dispatch *dispatch)
{
    struct finding *finding = find_or_add(task, collection, string_key(dispatch->past_limit), KIND_BOUNDS,
                                          "device limit", (struct source_line){0});
    if (finding && finding->count++ == 0) {
        finding->first.dispatch = dispatch;
        finding->excess = dispatch->past_limit;
    }
}

static void add_losses(struct task *task, const struct scope *scope, struct collection *collection)
{
    for (size_t d = 0; d < scope->trace->dispatches.count; d++) {
        const struct dispatch *dispatch = &scope->trace->dispatches.items[d];
        if (dispatch->past_limit && task_running(task) &&
            (!scope->filter ||
             (filter_uses(scope->filter) == USES_DISPATCH && filter_covers_tag(scope->filter, dispatch, 0))))
            add_excess(task, collection, dispatch);
        for (size_t i = 0; i < dispatch->losses.count && task_running(task); i++) {
            const struct loss *loss = &dispatch->losses.items[i];
            if (kind_is_finding(loss->kind) && filter_covers_tag(scope->filter, dispatch, loss->tag))
                add_lost_hits(task, collection, dispatch, loss);
        }
    }
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *x = a, *y = b;
    int order = compare_u64(x->first.dispatch->number, y->first.dispatch->number);
    /* A watch counts operations where the calls count calls, and it saw the cause of whatever they saw. */
    order = order ? order : entry_is_origin(&y->first) - entry_is_origin(&x->first);
    order = order ? order : compare_u64(x->step, y->step);
    order = order ? order : compare_u64(x->first.thread, y->first.thread);
    order = order ? order : compare_u64(x->first.position, y->first.position);
    return order ? order : compare_u64(x->key, y->key);
}

static void collection_free(struct collection *collection)
{
    map_free(&collection->by_key);
    finding_list_free(&collection->list);
}

static void collect_kept_hits(struct task *task, struct trace *trace, const uint64_t *hits, enum kind kind,
                              struct collection *all)
{
    struct collector collector = {.task = task, .hits = hits, .kind = kind, .parts = {*all}};
    size_t earlier = all->list.count;
    struct index index;
    if (!hits || !task_running(task) || selection_count(trace, hits) == 0)
        return;
    if (index_whole_threads(task, trace, hits, &index))
        walk_in_parallel(task, &index, "gathering findings", collect_part, &collector);
    *all = collector.parts[0];
    for (size_t i = 1; i < MAX_WORKERS; i++) {
        if (task_running(task))
            merge_later_part(task, all, &collector.parts[i]);
        collection_free(&collector.parts[i]);
    }
    for (size_t i = earlier; i < all->list.count && task_running(task); i++)
        add_history(&index, &all->list.items[i]);
    index_free(&index);
}

bool collect_findings(struct task *task, const struct scope *scope, struct summary *summary)
{
    struct collection all = {0};
    collect_kept_hits(task, scope->trace, summary->hits, KIND_BLANK, &all);
    collect_kept_hits(task, scope->trace, summary->strays, KIND_BOUNDS, &all);
    collect_kept_hits(task, scope->trace, summary->clashes, KIND_RACE, &all);
    add_losses(task, scope, &all);
    map_free(&all.by_key);
    summary->findings = all.list;
    if (task_running(task))
        LIST_SORT(&summary->findings, compare_findings);
    return task_running(task);
}

void finding_list_free(finding_list *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].tag);
        affected_free(&findings->items[i].affected);
        explanation_free(&findings->items[i].explanation);
    }
    free(findings->items);
    *findings = (finding_list){0};
}
