/* Only the few pairs of accesses that conflict are asked about, so each answer is searched for when it is
 * needed.
 *
 * The log does not say which release an acquire saw. It is taken to have seen every earlier one on its word.
 * That may hide a race whose acquire came a moment too soon, but raises no false alarm. Two common shortcuts
 * are allowed too: the fence of a release or an acquire may be run by the thread of the access, on the far
 * side of a barrier from the atomic. */
#include "gpu/races/ordering.h"

enum { MAX_FRONTIER = 1024, STEPS_FOR_ANY_LOG = 1 << 26, STEPS_PER_RECORD = 64 };

/* ---- Indices ---- */

static int compare_keyed(const void *a, const void *b)
{
    const struct keyed_record *x = a, *y = b;
    return x->key != y->key ? compare_u64(x->key, y->key) : compare_u64(x->number, y->number);
}

void sort_record_index(record_index *index)
{
    LIST_SORT(index, compare_keyed);
}

/* The first item with that key and at least that number, or the place where it would be. */
static size_t first_from(const record_index *index, uint64_t key, uint32_t number)
{
    const struct keyed_record wanted = {key, number};
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_keyed(&index->items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t number_of(const struct orderer *orderer, const struct record *record)
{
    return (uint32_t)(record - orderer->log->records.items);
}

/* The record at a place in an index, if it has that key and comes before `end`, and a step may be taken. */
static const struct record *record_at(struct orderer *orderer, const record_index *index, size_t at,
                                      uint64_t key, const struct record *end)
{
    if (at >= index->count || index->items[at].key != key)
        return NULL;
    const struct record *record = &orderer->log->records.items[index->items[at].number];
    return record <= end && take_step(orderer) ? record : NULL;
}

/* Goes through the records under a key, from `first` to `last`, both included. */
#define FOR_EACH_BETWEEN(item, orderer, index, key, first, last)                                             \
    for (size_t item##_at = first_from(index, key, number_of(orderer, first));                               \
         (item = record_at(orderer, index, item##_at, key, last)); item##_at++)

static uint64_t word_of(const struct orderer *orderer, const struct record *atomic)
{
    struct stretch touched = {0};
    locate_record(orderer->log, atomic, &touched);
    return bytes_key(&touched, sizeof touched);
}

bool orderer_open(struct task *task, const struct access_log *log, struct orderer *orderer)
{
    *orderer =
        (struct orderer){.task = task,
                         .log = log,
                         .steps_left = STEPS_FOR_ANY_LOG + (uint64_t)STEPS_PER_RECORD * log->records.count};
    bool has_releases = false;
    for (size_t i = 0; i < log->footprint->plan->sites.count; i++)
        has_releases |= log->footprint->plan->sites.items[i].role == SITE_BEFORE_ATOMIC;

    for (uint32_t number = 0; number < log->records.count && task_running(task); number++) {
        const struct record *record = &log->records.items[number];
        const struct planned_site *site = site_of(log, record);
        if (site->role == SITE_SYNC) {
            (void)LIST_PUSH(task, &orderer->syncs, (struct keyed_record){thread_of_record(record), number});
        } else if (site->role == SITE_BEFORE_ATOMIC) {
            (void)LIST_PUSH(task, &orderer->releases, (struct keyed_record){record->group, number});
        } else if (has_releases && (site->kind == ACCESS_ATOMIC || site->kind == ACCESS_ATOMIC_READ)) {
            (void)LIST_PUSH(task, &orderer->acquires, (struct keyed_record){record->group, number});
            (void)LIST_PUSH(task, &orderer->acquires_by_word,
                            (struct keyed_record){word_of(orderer, record), number});
        }
    }
    sort_record_index(&orderer->syncs);
    sort_record_index(&orderer->releases);
    sort_record_index(&orderer->acquires);
    sort_record_index(&orderer->acquires_by_word);
    return task_running(task);
}

void orderer_free(struct orderer *orderer)
{
    free(orderer->syncs.items);
    free(orderer->releases.items);
    free(orderer->acquires.items);
    free(orderer->acquires_by_word.items);
    free(orderer->frontier.items);
}

/* ---- Barriers ---- */

/* One question: whether an access to this class of memory is ordered before another, which is `last` in the
 * log. */
struct question {
    struct orderer *orderer;
    enum memory_class class;
    enum reach reach; /* that a hand-over needs */
    const struct record *last;
};

static const struct ordering *ordering_of(const struct question *question, const struct record *record)
{
    return &site_of(question->orderer->log, record)->ordering;
}

static bool is_same_thread(const struct record *a, const struct record *b)
{
    return thread_of_record(a) == thread_of_record(b);
}

/* The narrowest reach of a barrier that both threads pass between the two, or REACH_THREAD if there is none.
 */
static enum reach barrier_between(const struct record *first, const struct record *second)
{
    if (first->group != second->group || first->clock >= second->clock)
        return REACH_THREAD;
    if (first->leader == second->leader)
        return REACH_SUBGROUP;
    return first->clock >> CLOCK_GROUP_SHIFT < second->clock >> CLOCK_GROUP_SHIFT ? REACH_GROUP
                                                                                  : REACH_THREAD;
}

/* Whether the first runs before the second, whatever that means for memory. */
static bool runs_before(const struct record *first, const struct record *second)
{
    return is_same_thread(first, second) ? first <= second : barrier_between(first, second) != REACH_THREAD;
}

/* Whether the access is followed by a fence of at least that reach, and then by a barrier before `later`. */
static bool is_fenced_before(const struct question *question, const struct record *access,
                             const struct record *later, enum reach reach)
{
    struct orderer *orderer = question->orderer;
    const struct record *fence;
    FOR_EACH_BETWEEN(fence, orderer, &orderer->syncs, thread_of_record(access), access,
                     LIST_LAST(&orderer->log->records))
    {
        enum reach barrier = barrier_between(fence, later);
        if (barrier == REACH_THREAD)
            return false;
        if (ordering_releases(ordering_of(question, fence), question->class, MAX(reach, barrier)))
            return true;
    }
    return false;
}

/* ---- Hand-overs ---- */

typedef bool fence_test(const struct ordering *ordering, enum memory_class class, enum reach reach);

/* The record itself if it passes the test, or else the last fence of its thread before it that does; or NULL.
 */
static const struct record *last_fence(const struct question *question, const struct record *record,
                                       fence_test *passes)
{
    struct orderer *orderer = question->orderer;
    if (passes(ordering_of(question, record), question->class, question->reach))
        return record;
    const struct record *fence;
    size_t at = first_from(&orderer->syncs, thread_of_record(record), number_of(orderer, record));
    while (at-- > 0 && (fence = record_at(orderer, &orderer->syncs, at, thread_of_record(record), record)))
        if (passes(ordering_of(question, fence), question->class, question->reach))
            return fence;
    return NULL;
}

/* Whether the atomic's write makes the access known to whoever acquires from it. */
static bool releases_access(const struct question *question, const struct record *atomic,
                            const struct record *access)
{
    if (ordering_of(question, atomic)->reach < question->reach)
        return false;
    const struct record *fence = last_fence(question, atomic, ordering_releases);
    if (fence && is_same_thread(access, fence))
        return access <= fence;
    if (fence && is_fenced_before(question, access, fence, REACH_THREAD))
        return true;
    return is_fenced_before(question, access, atomic, question->reach);
}

/* Whether what the atomic has read is known at the record `later`. */
static bool acquires_for(const struct question *question, const struct record *atomic,
                         const struct record *later)
{
    struct orderer *orderer = question->orderer;
    if (!runs_before(atomic, later) || ordering_of(question, atomic)->reach < question->reach)
        return false;
    if (ordering_acquires(ordering_of(question, atomic), question->class, question->reach))
        return true;

    const struct record *fence;
    FOR_EACH_BETWEEN(fence, orderer, &orderer->syncs, thread_of_record(atomic), atomic, question->last)
    {
        if (!runs_before(fence, later))
            break;
        if (ordering_acquires(ordering_of(question, fence), question->class, question->reach))
            return true;
    }
    fence = last_fence(question, later, ordering_acquires);
    return fence && runs_before(atomic, fence);
}

/* The frontier keeps the earliest release to each word. A search that would outgrow it uses up all the steps.
 */
static void reach_word(const struct question *question, const struct record *release)
{
    struct orderer *orderer = question->orderer;
    struct keyed_record reached = {word_of(orderer, release), number_of(orderer, release)};
    for (size_t i = 0; i < orderer->frontier.count && take_step(orderer); i++)
        if (orderer->frontier.items[i].key == reached.key &&
            orderer->frontier.items[i].number <= reached.number)
            return;
    if (orderer->frontier.count == MAX_FRONTIER || !LIST_PUSH(orderer->task, &orderer->frontier, reached))
        orderer->steps_left = 0;
}

/* Whether the last access's group acquires for it from the word, or from any word if that is NULL. */
static bool is_acquired(const struct question *question, const struct record *since, const uint64_t *word)
{
    struct orderer *orderer = question->orderer;
    const struct record *last = question->last;
    size_t at = first_from(&orderer->acquires, last->group, number_of(orderer, last) + 1);
    const struct record *atomic;
    while (at-- > 0 && (atomic = record_at(orderer, &orderer->acquires, at, last->group, last)) &&
           atomic > since)
        if ((!word || word_of(orderer, atomic) == *word) && acquires_for(question, atomic, last))
            return true;
    return false;
}

/* Adds the words that are released to by those who have acquired from this one. */
static void pass_on(const struct question *question, struct keyed_record reached)
{
    struct orderer *orderer = question->orderer;
    const struct record *acquire, *release;
    FOR_EACH_BETWEEN(acquire, orderer, &orderer->acquires_by_word, reached.key,
                     &orderer->log->records.items[reached.number], question->last)
    {
        FOR_EACH_BETWEEN(release, orderer, &orderer->releases, acquire->group, acquire, question->last)
        if (acquires_for(question, acquire, release) && last_fence(question, release, ordering_releases))
            reach_word(question, release);
    }
}

static bool is_handed_over(const struct question *question, const struct record *access)
{
    struct orderer *orderer = question->orderer;
    if (!is_acquired(question, access, NULL))
        return false;

    /* Nearly always, the last access's group acquires straight from a release of the first's. */
    const struct record *release;
    orderer->frontier.count = 0;
    FOR_EACH_BETWEEN(release, orderer, &orderer->releases, access->group, access, question->last)
    {
        if (!releases_access(question, release, access))
            continue;
        uint64_t word = word_of(orderer, release);
        if (is_acquired(question, release, &word))
            return true;
        reach_word(question, release);
    }

    for (size_t i = 0; i < orderer->frontier.count && orderer->steps_left > 0; i++) {
        struct keyed_record reached = orderer->frontier.items[i];
        if (is_acquired(question, &orderer->log->records.items[reached.number], &reached.key))
            return true;
        pass_on(question, reached);
    }
    return false;
}

/* Barriers do not order the claims of records on every device, so they are tried both ways round. */
bool are_ordered(struct orderer *orderer, const struct record *a, const struct record *b)
{
    const struct record *first = MIN(a, b), *last = MAX(a, b);
    struct question question = {orderer, class_of(orderer->log, a),
                                a->group == b->group ? REACH_GROUP : REACH_DEVICE, last};
    if (is_same_thread(a, b) && site_of(orderer->log, a)->is_matrix == site_of(orderer->log, b)->is_matrix)
        return true;
    if (a->group == b->group && a->leader == b->leader)
        question.reach = REACH_SUBGROUP;
    if (is_fenced_before(&question, first, last, REACH_THREAD) ||
        is_fenced_before(&question, last, first, REACH_THREAD))
        return true;
    return is_handed_over(&question, first) || orderer->steps_left == 0;
}
