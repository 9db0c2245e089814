/* Pairs the jobs of two recordings by number. It compares the inputs of each pair and then, if those agree,
 * the outputs. */
#include "trace/recording/recording_diff.h"

#include "trace/recording/same_addresses.h"

/* ---- One pair ---- */

/* Returns the job's resource at the same set, binding and element, or NULL. */
static const struct resource *counterpart(const struct job *job, const struct resource *resource)
{
    FOR_EACH_RESOURCE (other, job)
        if (other->set == resource->set && other->binding == resource->binding &&
            other->element == resource->element)
            return other;
    return NULL;
}

/* Returns what keeps two resources from being compared, or NULL. `in_a` may be NULL. */
static const char *why_unlike(const struct resource *in_a, const struct resource *in_b)
{
    if (!in_a || (in_a->region == NO_REGION) != (in_b->region == NO_REGION) || in_a->range != in_b->range)
        return "the bindings or their sizes";
    if (memcmp(in_a->sampler, in_b->sampler, sizeof in_a->sampler) != 0)
        return "a sampler";
    return NULL;
}

/* Beforehand, what both kernels read is compared. Afterwards, it is what either writes. */
static bool matters_at(enum moment moment, const struct resource *in_a, const struct resource *in_b)
{
    if (in_a->region == NO_REGION)
        return false;
    if (moment == BEFORE)
        return in_a->reads && in_b->reads;
    return in_a->writes || in_b->writes;
}

static const uint8_t *bytes_of(const struct job *job, const struct resource *resource, enum moment moment)
{
    return region_bytes(&job->regions.items[resource->region], moment) + resource->offset;
}

static bool differs_at(enum moment moment, struct job_pair *pair, const struct tolerance *tolerance)
{
    const struct job *a = pair->of[0];
    const struct job *b = pair->of[1];
    pair->mismatch = (struct mismatch){0};

    FOR_EACH_RESOURCE (in_b, b) {
        const struct resource *in_a = counterpart(a, in_b);
        const char *unlike = why_unlike(in_a, in_b);
        if (unlike)
            pair->unlike = unlike;
        if (unlike || !matters_at(moment, in_a, in_b))
            continue;
        equate_addresses(a, b, bytes_of(a, in_a, moment), (uint8_t *)bytes_of(b, in_b, moment), in_b->range);

        struct comparison comparison = {
            .bytes = {bytes_of(a, in_a, moment), bytes_of(b, in_b, moment)},
            .tolerance = tolerance,
        };
        if (moment == AFTER) { /* what neither kernel wrote may be garbage */
            comparison.initial[0] = bytes_of(a, in_a, BEFORE);
            comparison.initial[1] = bytes_of(b, in_b, BEFORE);
        }
        compare_resource(b, in_b, &comparison, &pair->mismatch);
    }
    return pair->unlike || pair->mismatch.differing;
}

static bool push_constants_differ(const struct job *a, const struct job *b)
{
    size_t size = MIN(a->push.count, b->push.count) * sizeof(uint32_t);
    uint8_t of_b[MAX_PUSH_WORDS * sizeof(uint32_t)];
    assert(size <= sizeof of_b);
    if (size == 0)
        return false;
    memcpy(of_b, b->push.items, size);
    equate_addresses(a, b, (const uint8_t *)a->push.items, of_b, size);
    return memcmp(a->push.items, of_b, size) != 0;
}

/* Needs both jobs loaded, and changes the addresses in the second one's bytes. */
static enum verdict_on_pair judge_pair(struct job_pair *pair, const struct tolerance *tolerance)
{
    if (push_constants_differ(pair->of[0], pair->of[1]))
        pair->unlike = "the push constants";

    if (differs_at(BEFORE, pair, tolerance))
        return PAIR_INPUTS_DIFFER;
    if (differs_at(AFTER, pair, tolerance))
        return PAIR_OUTPUTS_DIFFER;
    return PAIR_EQUAL;
}

/* ---- All of them ---- */

/* One of `a` and `b` may be NULL. */
static void add_pair(struct task *task, struct recording_diff *diff, struct job *a, struct job *b,
                     const struct tolerance *tolerance)
{
    struct job_pair pair = {.of = {a, b}, .verdict = PAIR_UNMATCHED};
    if (a && b && !a->skipped && !b->skipped) {
        if (job_load(task, diff->of[0]->folder, a) && job_load(task, diff->of[1]->folder, b))
            pair.verdict = judge_pair(&pair, tolerance);
        job_unload(a);
        job_unload(b);
    }
    diff->counts[pair.verdict]++;
    (void)LIST_PUSH(task, &diff->pairs, pair);
}

/* Returns the number of the job at an index; or, past the last, one that is greater than any job's. */
static uint64_t number_at(const struct recording *recording, size_t index)
{
    return index < recording->jobs.count ? recording->jobs.items[index].number : UINT64_MAX;
}

static const struct job_pair *find_culprit(const struct recording_diff *diff)
{
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (diff->pairs.items[i].verdict == PAIR_OUTPUTS_DIFFER)
            return &diff->pairs.items[i];
    return NULL;
}

bool diff_recordings(struct task *task, struct recording recordings[2], const struct tolerance *tolerance,
                     struct recording_diff *diff)
{
    *diff = (struct recording_diff){.of = {&recordings[0], &recordings[1]}};
    task_begin_phase(task, "comparing", recordings[1].jobs.count);

    size_t next[2] = {0, 0};
    while (task_running(task)) {
        uint64_t number = MIN(number_at(&recordings[0], next[0]), number_at(&recordings[1], next[1]));
        if (number == UINT64_MAX)
            break;
        struct job *jobs[2] = {NULL, NULL};
        for (int side = 0; side < 2; side++)
            if (number_at(&recordings[side], next[side]) == number)
                jobs[side] = &recordings[side].jobs.items[next[side]++];
        task->done = next[1];
        add_pair(task, diff, jobs[0], jobs[1], tolerance);
    }

    diff->culprit = find_culprit(diff);
    diff->complete = !recordings[0].incomplete && !recordings[1].incomplete;
    diff->equal = diff->complete && diff->counts[PAIR_EQUAL] == diff->pairs.count;
    return task_running(task);
}
