#include "trace/recording/verify.h"

enum { STRETCH = 256 }; /* elements that are first compared at once */

/* A single byte holds the pattern too often, so its whole word must. */
bool element_is_poison(const uint8_t *bytes, uint64_t range, size_t element_size, uint64_t element)
{
    static const uint32_t poison[2] = {POISON_WORD, POISON_WORD};
    uint64_t start = element_size == 1 ? element & ~UINT64_C(3) : element * element_size;
    return memcmp(bytes + start, poison, element_size == 1 ? MIN(4, range - start) : element_size) == 0;
}

static bool is_left_out(const struct resource *resource, const struct comparison *c, size_t size, uint64_t n)
{
    if (c->skip_poison && element_is_poison(c->bytes[0], resource->range, size, n))
        return true;
    return c->untouched[0] && memcmp(c->bytes[0] + n * size, c->untouched[0] + n * size, size) == 0 &&
           memcmp(c->bytes[1] + n * size, c->untouched[1] + n * size, size) == 0;
}

static struct tensor_index index_in(const struct array *layout, uint64_t n)
{
    struct tensor_index index = {.rank = layout->rank};
    for (unsigned axis = layout->rank; axis-- > 0; n /= layout->shape[axis])
        index.at[axis] = (int32_t)(n % layout->shape[axis]);
    return index;
}

void compare_resource(const struct job *job, const struct resource *resource, const struct comparison *c,
                      struct mismatch *mismatch)
{
    struct array layout = resource_layout(job, resource);
    const struct tolerance none = {0}, *tolerance = c->tolerance ? c->tolerance : &none;
    bool is_typed = resource->layout || resource->scalar == layout.type;
    bool exact = !is_typed || (!tolerance->absolute && !tolerance->relative && !tolerance->ulp);
    size_t size = element_size(layout.type);
    mismatch->compared += layout.count;
    for (uint64_t n = 0; n < layout.count; n++) {
        if (n % STRETCH == 0 && memcmp(c->bytes[0] + n * size, c->bytes[1] + n * size,
                                       MIN(STRETCH, layout.count - n) * size) == 0) {
            n += STRETCH - 1;
            continue;
        }
        struct scalar a = element_of(c->bytes[0], layout.type, n),
                      b = element_of(c->bytes[1], layout.type, n);
        if (a.bits == b.bits || is_left_out(resource, c, size, n))
            continue;
        struct error error;
        bool agree = compare_values(&(struct value){{a.bits}, a.type, 1},
                                    &(struct value){{b.bits}, b.type, 1}, tolerance, &error);
        error_include(&mismatch->largest, &error);
        if ((agree && !exact) || mismatch->differing++)
            continue;
        mismatch->resource = *resource;
        mismatch->element = n;
        mismatch->index = index_in(&layout, n);
        mismatch->values[0] = a;
        mismatch->values[1] = b;
    }
}

/* Memory that is bound twice is compared once, through the binding that writes it. */
static bool is_covered(const struct job *job, const struct resource *resource)
{
    FOR_EACH_RESOURCE (other, job)
        if (other->writes && other->region == resource->region && (!resource->writes || other < resource) &&
            other->offset <= resource->offset &&
            other->offset + other->range >= resource->offset + resource->range)
            return true;
    return false;
}

void verify_results(const struct job *job, uint8_t *const *results, const struct tolerance *tolerance,
                    struct mismatch *mismatch)
{
    *mismatch = (struct mismatch){0};
    for (size_t i = 0, count = job->resources.count; i < 2 * count; i++) {
        const struct resource *resource = &job->resources.items[i < count ? i : i - count];
        if (resource->region == NO_REGION || resource->writes != (i < count) || is_covered(job, resource) ||
            (!resource->writes && mismatch->differing))
            continue;
        const struct region *region = &job->regions.items[resource->region];
        const uint8_t *result =
            results[resource->region] ? results[resource->region] : region->at[BEFORE].bytes;
        struct comparison comparison = {
            {result + resource->offset, region_bytes(region, AFTER) + resource->offset},
            .tolerance = tolerance,
            .skip_poison = resource->poisoned};
        /* An input is looked at only to catch an edited kernel that writes it. */
        struct mismatch inputs = {0};
        compare_resource(job, resource, &comparison, resource->writes ? mismatch : &inputs);
        *mismatch = inputs.differing ? inputs : *mismatch;
    }
}

/* ---- Two recordings ---- */

static const struct resource *counterpart(const struct job *job, const struct resource *resource)
{
    FOR_EACH_RESOURCE (other, job)
        if (other->set == resource->set && other->binding == resource->binding &&
            other->element == resource->element)
            return other;
    return NULL;
}

static const uint8_t *bytes_of(const struct job *job, const struct resource *resource, enum moment moment)
{
    return region_bytes(&job->regions.items[resource->region], moment) + resource->offset;
}

/* Returns whether they differ. */
static bool compare_moment(struct job_pair *pair, enum moment moment, const struct tolerance *tolerance)
{
    const struct job *a = pair->of[0], *b = pair->of[1];
    pair->mismatch = (struct mismatch){0};
    FOR_EACH_RESOURCE (theirs, b) {
        const struct resource *ours = counterpart(a, theirs);
        if (!ours || (ours->region == NO_REGION) != (theirs->region == NO_REGION) ||
            ours->range != theirs->range) {
            pair->unlike = "the bindings or their sizes";
        } else if (memcmp(ours->sampler, theirs->sampler, sizeof ours->sampler) != 0) {
            pair->unlike = "a sampler";
        } else if (ours->region != NO_REGION &&
                   (moment == BEFORE ? ours->reads && theirs->reads : ours->writes || theirs->writes)) {
            struct comparison comparison = {{bytes_of(a, ours, moment), bytes_of(b, theirs, moment)},
                                            .tolerance = tolerance};
            comparison.untouched[0] = moment == AFTER ? bytes_of(a, ours, BEFORE) : NULL;
            comparison.untouched[1] = bytes_of(b, theirs, BEFORE);
            compare_resource(b, theirs, &comparison, &pair->mismatch);
        }
    }
    return pair->unlike || pair->mismatch.differing;
}

static void judge_pair(struct job_pair *pair, const struct tolerance *tolerance)
{
    const struct job *a = pair->of[0], *b = pair->of[1];
    size_t shared_words = MIN(a->push.count, b->push.count);
    if (shared_words && memcmp(a->push.items, b->push.items, shared_words * sizeof(uint32_t)) != 0)
        pair->unlike = "the push constants";
    pair->verdict = compare_moment(pair, BEFORE, tolerance)  ? PAIR_INPUTS_DIFFER
                    : compare_moment(pair, AFTER, tolerance) ? PAIR_OUTPUTS_DIFFER
                                                             : PAIR_EQUAL;
}

bool diff_recordings(struct task *task, struct recording recordings[2], const struct tolerance *tolerance,
                     struct recording_diff *diff)
{
    *diff = (struct recording_diff){.of = {&recordings[0], &recordings[1]}};
    task_begin_phase(task, "comparing", recordings[1].jobs.count);
    for (size_t i = 0, j = 0;
         task_running(task) && (i < recordings[0].jobs.count || j < recordings[1].jobs.count);) {
        struct job *a = i < recordings[0].jobs.count ? &recordings[0].jobs.items[i] : NULL;
        struct job *b = j < recordings[1].jobs.count ? &recordings[1].jobs.items[j] : NULL;
        int order = a && b ? compare_u64(a->number, b->number) : a ? -1 : 1;
        struct job_pair pair = {{order <= 0 ? a : NULL, order >= 0 ? b : NULL}, .verdict = PAIR_UNMATCHED};
        i += order <= 0;
        task->done = j += order >= 0;
        if (a && b && order == 0 && !a->skipped && !b->skipped) {
            if (job_load(task, recordings[0].folder, a) && job_load(task, recordings[1].folder, b))
                judge_pair(&pair, tolerance);
            job_unload(a);
            job_unload(b);
        }
        diff->counts[pair.verdict]++;
        (void)LIST_PUSH(task, &diff->pairs, pair);
    }
    for (size_t i = diff->pairs.count; i-- > 0;)
        diff->culprit =
            diff->pairs.items[i].verdict == PAIR_OUTPUTS_DIFFER ? &diff->pairs.items[i] : diff->culprit;
    diff->complete = !recordings[0].incomplete && !recordings[1].incomplete;
    diff->equal = diff->complete && diff->counts[PAIR_EQUAL] == diff->pairs.count;
    return task_running(task);
}
