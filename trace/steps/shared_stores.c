/* The index of a variable lists its stores by offset, then by group, then by how many barriers came before.
 * For shared memory it has one group's, and for a buffer those of all that were recorded.
 *
 * A load could have read any store that is not after it, unless another lies between the two. If that leaves
 * more than one, or one that is not before it, they race. */
#include "trace/steps/shared_stores.h"

struct indexed_store {
    uint64_t offset;
    uint32_t group, barriers;
    uint32_t thread, record, site;
    uint32_t length;
};

struct store_index {
    uint32_t memory, first_thread; /* what it is of */
    bool is_partial;               /* some store's address is unknown */
    uint32_t first_cut,
        last_cut; /* stores may be missing from after so many barriers. There are none if first > last */
    uint32_t longest;
    size_t count;
    struct indexed_store stores[];
};

/* So many stores to one place are told apart. More only add to the count. */
enum { MAX_RIVALS = 1024 };

bool store_matches(struct value_ref store, struct scalar seen)
{
    struct scalar stored = stored_scalar(store);
    if (stored.type == TYPE_NONE || seen.type == TYPE_NONE ||
        type_infos[stored.type].bits != type_infos[seen.type].bits)
        return true;
    return same_scalar(stored, seen);
}

/* ---- The order of steps ---- */

/* How many barriers of its subgroup a step's thread had passed since the last of its group. */
static uint32_t subgroup_barriers(struct step step)
{
    const struct thread_steps *thread = step.thread;
    uint32_t before = count_records_before(barrier_records(thread), step.record);
    uint32_t start = before ? thread->barriers.items[before - 1] : 0;
    const index_list *sites = &step_program(step)->subgroup_barriers;
    uint32_t count = 0;
    for (size_t i = 0; i < sites->count; i++) {
        struct record_list records = site_records(thread, sites->items[i]);
        count += count_records_before(records, step.record) - count_records_before(records, start);
    }
    return count;
}

bool happens_before(struct step a, struct step b)
{
    if (a.thread == b.thread)
        return step_is_before(a, b);
    if (group_start(a.thread) != group_start(b.thread))
        return false;
    uint32_t barriers[] = {step_barriers(a), step_barriers(b)};
    if (barriers[0] != barriers[1])
        return barriers[0] < barriers[1];
    return subgroup_of(a.thread) == subgroup_of(b.thread) && subgroup_barriers(a) < subgroup_barriers(b);
}

/* ---- The index ---- */

typedef LIST(struct indexed_store) store_list;

/* A subgroup stores a cooperative matrix as one, so only its first thread's is listed. */
static void list_stores_at(struct thread_steps *thread, uint32_t site, struct store_index *index,
                           store_list *stores)
{
    struct steps *steps = thread->steps;
    const struct step_program *program = &steps->program;
    bool is_cooperative =
        step_type(&program->types, program->sites.items[site].type)->form == FORM_COOPERATIVE;
    if (is_cooperative && thread_local_index(thread) % lanes_per_subgroup(&steps->geometry) != 0)
        return;

    struct record_list records = site_records(thread, site);
    for (uint32_t i = 0; i < records.count; i++) {
        struct step store = {thread, records.items[i], site};
        struct address address = access_address(store);
        index->is_partial = index->is_partial || !address.is_known;
        if (!address.is_known || address_variable(program, &address)->memory != index->memory)
            continue;
        struct extent extent = access_extent(store);
        struct indexed_store entry = {.group = group_start(thread),
                                      .barriers = step_barriers(store),
                                      .thread = thread_index(thread),
                                      .record = store.record,
                                      .site = site,
                                      .length = (uint32_t)MIN(extent.length, UINT32_MAX)};
        index->longest = MAX(index->longest, entry.length);
        for (uint32_t run = 0; run < extent.runs; run++) {
            entry.offset = address.offset + run * extent.stride;
            (void)LIST_PUSH(&steps->task, stores, entry);
        }
    }
}

static int compare_stores(const void *first, const void *second)
{
    const struct indexed_store *a = first, *b = second;
    if (a->offset != b->offset)
        return compare_u64(a->offset, b->offset);
    if (a->group != b->group || a->barriers != b->barriers)
        return compare_u64((uint64_t)a->group << 32 | a->barriers, (uint64_t)b->group << 32 | b->barriers);
    if (a->thread != b->thread)
        return compare_u64(a->thread, b->thread);
    return compare_u64((uint64_t)a->record << 32 | a->site, (uint64_t)b->record << 32 | b->site);
}

static void note_cut(struct thread_steps *thread, uint32_t site, struct store_index *index)
{
    const struct step_program *program = &thread->steps->program;
    bool has_run_for_good =
        site_runs_once(program, &program->sites.items[site]) && site_records(thread, site).count > 0;
    if (!thread_is_cut(thread) || has_run_for_good)
        return;
    struct step before = last_step_of(thread, MIN(thread->gap, thread->record_count) - 1);
    index->first_cut = MIN(index->first_cut, before.thread ? step_barriers(before) : 0);
    index->last_cut =
        MAX(index->last_cut, thread_lacks_end(thread) ? UINT32_MAX : thread->logged->resumed_barriers);
}

static struct store_index *build_index(struct steps *steps, const struct store_index *wanted,
                                       uint32_t threads)
{
    struct store_index header = *wanted;
    const struct step_program *program = &steps->program;
    const struct step_variable *variable = &program->variables.items[header.memory];
    store_list stores = {0};
    header.first_cut = UINT32_MAX;
    for (size_t writer = 0; writer < variable->writer_count + program->indirect_writers.count; writer++) {
        uint32_t site = writer < variable->writer_count
                            ? program->writers.items[variable->first_writer + writer]
                            : program->indirect_writers.items[writer - variable->writer_count];
        for (uint32_t i = 0; i < threads && program->sites.items[site].may_write_shared; i++) {
            struct thread_steps *thread = steps_thread(steps, header.first_thread + i);
            note_cut(thread, site, &header);
            list_stores_at(thread, site, &header, &stores);
        }
    }
    LIST_SORT(&stores, compare_stores);

    header.count = stores.count;
    struct store_index *index =
        allocate(&steps->task, 1, sizeof header + stores.count * sizeof *stores.items);
    if (index) {
        *index = header;
        if (stores.count)
            memcpy(index->stores, stores.items, stores.count * sizeof *stores.items);
    }
    free(stores.items);
    return index;
}

/* NULL if memory ran out. */
static const struct store_index *index_for(struct steps *steps, const struct address *address, uint32_t group)
{
    const struct step_variable *variable = address_variable(&steps->program, address);
    bool is_shared = variable->kind == VARIABLE_SHARED;
    struct store_index wanted = {.memory = variable->memory, .first_thread = is_shared ? group : 0};
    for (size_t i = steps->store_indices.count; i-- > 0;) {
        const struct store_index *index = steps->store_indices.items[i];
        if (index->memory == wanted.memory && index->first_thread == wanted.first_thread)
            return index;
    }
    struct store_index *index =
        build_index(steps, &wanted, is_shared ? steps->group_threads : steps->thread_count);
    if (index && LIST_PUSH(&steps->task, &steps->store_indices, index))
        return index;
    free(index);
    return NULL;
}

/* The first store that does not sort before a key. */
static size_t seek(const struct store_index *index, uint64_t offset, uint32_t group, uint32_t barriers)
{
    struct indexed_store key = {.offset = offset, .group = group, .barriers = barriers};
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_stores(&index->stores[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* ---- The stores that a load could have read ---- */

struct rivals {
    struct steps *steps;
    struct step reader; /* none for the end of the dispatch */
    uint64_t offset;
    uint32_t count;
    struct value_ref stores[MAX_RIVALS];
};

static bool is_before_reader(const struct rivals *rivals, struct step store)
{
    return !rivals->reader.thread || happens_before(store, rivals->reader);
}

/* A store that is before the reader hides any that is before it. Returns whether this is such a store. */
static bool add_rival(struct rivals *rivals, struct value_ref store)
{
    struct step reader = rivals->reader;
    if (reader.thread && (same_step(reader, store.step) || happens_before(reader, store.step)))
        return false;
    bool is_before = is_before_reader(rivals, store.step);
    if (is_before) {
        for (uint32_t i = 0; i < rivals->count; i++)
            if (happens_before(store.step, rivals->stores[i].step) &&
                is_before_reader(rivals, rivals->stores[i].step))
                return true;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < rivals->count; i++)
            if (!happens_before(rivals->stores[i].step, store.step))
                rivals->stores[kept++] = rivals->stores[i];
        rivals->count = kept;
    }
    if (rivals->count < MAX_RIVALS)
        rivals->stores[rivals->count++] = store;
    return is_before;
}

/* Goes back through the stores of one offset and group, until it is a barrier behind one that the reader saw.
 */
static void add_rivals_of_run(struct rivals *rivals, const struct store_index *index, size_t first,
                              size_t end)
{
    const struct indexed_store *run = &index->stores[first];
    if (rivals->reader.thread && run->group == group_start(rivals->reader.thread))
        end = seek(index, run->offset, run->group, step_barriers(rivals->reader) + 1);

    uint32_t least_barriers = 0;
    for (size_t i = end;
         i-- > first && index->stores[i].barriers >= least_barriers && rivals->count < MAX_RIVALS;) {
        const struct indexed_store *entry = &index->stores[i];
        if (rivals->offset - entry->offset >= entry->length)
            continue;
        struct value_ref store = {
            .step = {steps_thread(rivals->steps, entry->thread), entry->record, entry->site}};
        const struct step_types *types = &rivals->steps->program.types;
        if (component_at(types, step_site(store.step)->type, rivals->offset - entry->offset,
                         &store.component) &&
            add_rival(rivals, store))
            least_barriers = entry->barriers;
    }
}

static void find_rivals(struct rivals *rivals, const struct store_index *index)
{
    uint64_t reach = MIN(rivals->offset, index->longest);
    size_t first = seek(index, rivals->offset - reach, 0, 0);
    while (first < index->count && index->stores[first].offset <= rivals->offset) {
        size_t end = seek(index, index->stores[first].offset, index->stores[first].group + 1, 0);
        add_rivals_of_run(rivals, index, first, end);
        first = end;
    }
}

/* ---- The verdict ---- */

static bool is_atomic(struct step step)
{
    return starts_with(step_site(step)->op, "OpAtomic");
}

/* Atomics do not race with each other, and stores that all leave the same value do no harm. */
static bool is_race(const struct rivals *rivals, struct scalar seen)
{
    bool has_unordered = false, has_earlier = false, all_agree = true;
    uint32_t plain_stores = 0, atomics = 0;
    for (uint32_t i = 0; i < rivals->count; i++) {
        struct step store = rivals->stores[i].step;
        bool is_before = is_before_reader(rivals, store);
        has_earlier = has_earlier || is_before;
        has_unordered =
            has_unordered ||
            (!is_before && !(is_atomic(store) && rivals->reader.thread && is_atomic(rivals->reader)));
        plain_stores += !is_atomic(store);
        atomics += is_atomic(store) && is_before;
        all_agree = all_agree && seen.type != TYPE_NONE && store_matches(rivals->stores[i], seen);
    }
    bool stores_collide = plain_stores > 1 || (plain_stores == 1 && atomics > 0);
    return (has_unordered || stores_collide) && !(all_agree && has_earlier);
}

/* Whether a store that was left out could lie between one that was found, or none, and the reader. */
static bool may_be_cut(const struct rivals *rivals, const struct store_index *index, struct step store)
{
    struct step reader = rivals->reader;
    if (index->first_cut > index->last_cut)
        return false;
    if (!reader.thread)
        return !store.thread;
    if (store.thread && step_barriers(store) > index->last_cut)
        return false;
    bool own_gap_is_between =
        reader.record >= reader.thread->gap && (store.thread != reader.thread || gap_between(store, reader));
    return own_gap_is_between || index->first_cut < step_barriers(reader);
}

/* Of the stores that left the value, the best is one that changed it, and then one that is surely before. */
static struct value_ref best_match(const struct rivals *rivals, struct scalar seen)
{
    struct value_ref best = {0};
    int best_rank = -1;
    for (uint32_t i = 0; i < rivals->count; i++) {
        struct value_ref store = rivals->stores[i];
        if (!store_matches(store, seen))
            continue;
        bool is_idle = step_site(store.step)->kind == SITE_ATOMIC &&
                       same_scalar(ref_scalar(store), stored_scalar(store));
        int rank = 2 * !is_idle + is_before_reader(rivals, store.step);
        if (rank > best_rank) {
            best = store;
            best_rank = rank;
        }
    }
    return best;
}

static struct writer judge(const struct rivals *rivals, const struct store_index *index, struct scalar seen)
{
    struct writer writer = {.store = best_match(rivals, seen)};
    if (may_be_cut(rivals, index, writer.store.step))
        return (struct writer){.origin = ORIGIN_CUT};
    if (is_race(rivals, seen)) {
        writer.origin = ORIGIN_RACE;
        writer.candidate_count = rivals->count;
        memcpy(writer.candidates, rivals->stores,
               MIN(rivals->count, MAX_CANDIDATES) * sizeof *writer.candidates);
        return writer;
    }
    if (writer.store.step.thread)
        return writer;

    const struct step_variable *variable = &rivals->steps->program.variables.items[index->memory];
    for (uint32_t i = 0; i < rivals->count; i++)
        if (is_before_reader(rivals, rivals->stores[i].step))
            return (struct writer){.origin = ORIGIN_UNSEEN, .store = rivals->stores[i]};
    if (index->is_partial || (variable->has_unseen_writer && variable->kind == VARIABLE_SHARED))
        writer.origin = ORIGIN_UNSEEN;
    else if (variable->kind == VARIABLE_BUFFER)
        writer.origin = ORIGIN_INPUT;
    else if (!variable->initialiser)
        writer.origin = ORIGIN_UNWRITTEN;
    return writer;
}

static struct writer find_for(struct steps *steps, struct step reader, const struct address *address,
                              struct scalar seen)
{
    const struct store_index *index =
        index_for(steps, address, reader.thread ? group_start(reader.thread) : 0);
    if (!index)
        return (struct writer){.origin = ORIGIN_CUT};
    struct rivals rivals; /* it is large, and only what is counted is read */
    rivals.steps = steps;
    rivals.reader = reader;
    rivals.offset = address->offset;
    rivals.count = 0;
    find_rivals(&rivals, index);
    return judge(&rivals, index, seen);
}

struct writer find_shared_writer(struct step reader, const struct address *address, struct scalar seen)
{
    return find_for(reader.thread->steps, reader, address, seen);
}

struct writer find_final_writer(struct steps *steps, const struct address *address, struct scalar seen)
{
    return find_for(steps, (struct step){0}, address, seen);
}
