/* Aligns the jobs of two recordings, and compares each pair's code, constants, inputs and outputs. */
#include "trace/recording/recording_diff.h"

#include "trace/recording/align_jobs.h"
#include "trace/recording/code_keys.h"
#include "trace/recording/same_addresses.h"

#include <math.h>

/* ---- Resources ---- */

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
    if (why_unlike(in_a, in_b) || in_a->region == NO_REGION)
        return false;
    if (moment == BEFORE)
        return in_a->reads && in_b->reads;
    return in_a->writes || in_b->writes;
}

/* Memory that is bound twice is compared once: through the larger binding, or else one whose type is known,
 * or else the first. */
static bool is_compared_elsewhere(enum moment moment, const struct job_pair *pair,
                                  const struct resource *in_a, const struct resource *in_b)
{
    const struct job *b = pair->of[1];
    bool is_typed = has_known_type(b, in_b, moment);
    FOR_EACH_RESOURCE (other, b) {
        if (other == in_b || !resource_contains(other, in_b))
            continue;
        const struct resource *other_in_a = counterpart(pair->of[0], other);
        if (!matters_at(moment, other_in_a, other) || !resource_contains(other_in_a, in_a))
            continue;
        bool other_is_typed = has_known_type(b, other, moment);
        if (other->range > in_b->range || (other_is_typed == is_typed ? other < in_b : other_is_typed))
            return true;
    }
    return false;
}

/* The job owns its loaded bytes, so they may be changed. */
static uint8_t *bytes_of(const struct job *job, const struct resource *resource, enum moment moment)
{
    return (uint8_t *)region_bytes(&job->regions.items[resource->region], moment) + resource->offset;
}

/* Gives the job's resources their types: the user's, or else what its kernel does with them. */
static bool type_resources(struct task *task, struct recording_diff *diff, struct job *job)
{
    const struct recording_diff_options *options = &diff->options;
    if (options->infer_types && !options->infer_types(task, job))
        return false;
    if (!LIST_RESERVE(task, &diff->layouts, job->resources.count))
        return false;
    FOR_EACH_RESOURCE (resource, job) {
        resource->layout = NULL;
        bool holds_floats = type_is_float(resource->scalar) || resource->fp8;
        bool is_meant = options->binding ? resource_answers_to(resource, options->binding) : !holds_floats;
        if (!options->layout || !is_meant || resource->region == NO_REGION)
            continue;
        struct array *layout = &diff->layouts.items[resource - job->resources.items];
        if (!parse_layout(task, resource, options->layout, layout))
            return false;
        if (layout->count * array_item_size(layout) < resource->range) /* the rest must be compared too */
            array_parse_layout(task, array_type_name(layout), resource->range, layout);
        resource->layout = layout;
    }
    return true;
}

/* ---- One pair ---- */

static void compare_at(enum moment moment, struct job_pair *pair, const struct tolerance *tolerance,
                       struct mismatch *mismatch)
{
    const struct job *a = pair->of[0];
    const struct job *b = pair->of[1];
    FOR_EACH_RESOURCE (in_b, b) {
        const struct resource *in_a = counterpart(a, in_b);
        if (!matters_at(moment, in_a, in_b) || is_compared_elsewhere(moment, pair, in_a, in_b))
            continue;
        equate_addresses(a, b, bytes_of(a, in_a, moment), bytes_of(b, in_b, moment), in_b->range);

        struct comparison comparison = {
            .bytes = {bytes_of(a, in_a, moment), bytes_of(b, in_b, moment)},
            .tolerance = tolerance,
            .moment = moment,
        };
        if (moment == AFTER) { /* what neither kernel wrote may be garbage */
            comparison.initial[0] = bytes_of(a, in_a, BEFORE);
            comparison.initial[1] = bytes_of(b, in_b, BEFORE);
        }
        compare_resource(b, in_b, &comparison, mismatch);
    }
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

static bool specialisations_differ(const struct job *a, const struct job *b)
{
    size_t equal = 0;
    for (size_t i = 0; i < a->constants.count; i++)
        for (size_t j = 0; j < b->constants.count; j++)
            equal += a->constants.items[i].id == b->constants.items[j].id &&
                     a->constants.items[i].value.bits == b->constants.items[j].value.bits;
    return equal != a->constants.count || equal != b->constants.count;
}

static void compare_settings(struct job_pair *pair)
{
    const struct job *a = pair->of[0];
    const struct job *b = pair->of[1];
    if (push_constants_differ(a, b)) {
        pair->other_constants = "the push constants";
        pair->unlike = pair->other_constants;
    } else if (specialisations_differ(a, b)) {
        pair->other_constants = "the specialisation constants";
    } else if (memcmp(a->groups, b->groups, sizeof a->groups) != 0 ||
               memcmp(a->base, b->base, sizeof a->base) != 0) {
        pair->other_constants = "the groups that were launched";
    }

    pair->has_same_bindings = true;
    FOR_EACH_RESOURCE (in_b, b) {
        const char *unlike = why_unlike(counterpart(a, in_b), in_b);
        if (unlike) {
            pair->unlike = unlike;
            pair->has_same_bindings = false;
        }
    }
}

static enum cause find_cause(const struct job_pair *pair)
{
    if (code_key(pair->of[0]) != code_key(pair->of[1]))
        return CAUSE_CODE;
    if (pair->other_constants)
        return CAUSE_CONSTANTS;
    return pair->inputs.unequal || !pair->has_same_bindings ? CAUSE_INPUTS : CAUSE_KERNEL;
}

/* Needs both jobs loaded, and changes the addresses in the second one's bytes. */
static void judge_pair(struct job_pair *pair, const struct tolerance *tolerance)
{
    compare_settings(pair);
    compare_at(BEFORE, pair, tolerance, &pair->inputs);
    compare_at(AFTER, pair, tolerance, &pair->outputs);
    if (pair->unlike || pair->inputs.differing)
        pair->verdict = PAIR_INPUTS_DIFFER;
    else
        pair->verdict = pair->outputs.differing ? PAIR_OUTPUTS_DIFFER : PAIR_EQUAL;
    if (pair->verdict != PAIR_EQUAL)
        pair->cause = find_cause(pair);

    /* From the very same inputs, all of the error is new. */
    pair->knows_added = pair->has_same_bindings && !pair->inputs.unequal;
    if (pair->knows_added)
        pair->added = pair->outputs;
}

/* ---- All of them ---- */

static void add_pair(struct task *task, struct recording_diff *diff, struct aligned_items items)
{
    struct job_pair pair = {.verdict = PAIR_UNMATCHED};
    for (int side = 0; side < 2; side++)
        if (items.of[side] != NOT_ALIGNED)
            pair.of[side] = &diff->of[side]->jobs.items[items.of[side]];

    struct job *a = pair.of[0];
    struct job *b = pair.of[1];
    if (a && b && !a->skipped && !b->skipped) {
        if (job_load(task, diff->of[0]->folder, a) && job_load(task, diff->of[1]->folder, b) &&
            type_resources(task, diff, b))
            judge_pair(&pair, &diff->options.tolerance);
        job_unload(a);
        job_unload(b);
    }
    diff->counts[pair.verdict]++;
    (void)LIST_PUSH(task, &diff->pairs, pair);
}

/* The first pair whose memory agrees beforehand and not afterwards. */
static const struct job_pair *find_culprit(const struct recording_diff *diff)
{
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const struct job_pair *pair = &diff->pairs.items[i];
        if (pair->has_same_bindings && !pair->inputs.differing && pair->outputs.differing)
            return pair;
    }
    return NULL;
}

static bool has_binding(const struct recording *recording, const char *binding)
{
    for (size_t i = 0; i < recording->jobs.count; i++)
        FOR_EACH_RESOURCE (resource, &recording->jobs.items[i])
            if (resource_answers_to(resource, binding))
                return true;
    return false;
}

bool diff_recordings(struct task *task, struct recording recordings[2],
                     const struct recording_diff_options *options, struct recording_diff *diff)
{
    *diff = (struct recording_diff){.of = {&recordings[0], &recordings[1]}, .options = *options};
    if (options->binding && !has_binding(&recordings[1], options->binding))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "no dispatch has a binding \"%.60s\": `gputrace summary` lists them",
                         options->binding);
    alignment aligned = {0};
    if (set_code_keys(task, &recordings[0]) && set_code_keys(task, &recordings[1]))
        align_jobs(task, recordings, &aligned);
    task_begin_phase(task, "comparing", aligned.count);
    for (size_t i = 0; i < aligned.count && task_running(task); i++) {
        add_pair(task, diff, aligned.items[i]);
        task_advance(task, 1);
    }
    free(aligned.items);

    diff->culprit = find_culprit(diff);
    diff->complete = !recordings[0].incomplete && !recordings[1].incomplete;
    diff->equal = diff->complete && diff->counts[PAIR_EQUAL] == diff->pairs.count;
    return task_running(task);
}

void recording_diff_free(struct recording_diff *diff)
{
    for (size_t i = 0; i < diff->pairs.count; i++)
        free(diff->pairs.items[i].why_not_replayed);
    free(diff->pairs.items);
    free(diff->ranking.items);
    free(diff->layouts.items);
}

/* ---- The error that each dispatch adds ---- */

bool give_memory_of_a(struct task *task, struct recording_diff *diff, const struct job_pair *pair)
{
    struct job *a = pair->of[0];
    struct job *b = pair->of[1];
    if (job_load(task, diff->of[0]->folder, a) && type_resources(task, diff, b)) {
        FOR_EACH_RESOURCE (in_b, b) {
            const struct resource *in_a = counterpart(a, in_b);
            if (in_b->region == NO_REGION)
                continue;
            enum moment last = b->regions.items[in_b->region].at[AFTER].bytes ? AFTER : BEFORE;
            for (enum moment moment = BEFORE; moment <= last; moment++) {
                equate_addresses(b, a, bytes_of(b, in_b, moment), bytes_of(a, in_a, moment), in_b->range);
                memcpy(bytes_of(b, in_b, moment), bytes_of(a, in_a, moment), in_b->range);
            }
        }
    }
    job_unload(a);
    return task_running(task);
}

double error_share(const struct mismatch *mismatch)
{
    const struct error *error = &mismatch->largest;
    if (error->incomparable || (error->absolute > 0 && error->scale == 0))
        return INFINITY;
    return error->absolute > 0 ? error->absolute / error->scale : 0;
}

static int compare_added_errors(const void *left, const void *right)
{
    const struct job_pair *a = *(const struct job_pair *const *)left;
    const struct job_pair *b = *(const struct job_pair *const *)right;
    double of_a = error_share(&a->added);
    double of_b = error_share(&b->added);
    if (of_a != of_b)
        return of_a > of_b ? -1 : 1;
    return a < b ? -1 : 1;
}

/* The culprit is now the first to add more than the tolerance or, if none does, the one that adds most. */
bool rank_added_errors(struct task *task, struct recording_diff *diff)
{
    const struct job_pair *first_beyond = NULL;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const struct job_pair *pair = &diff->pairs.items[i];
        if (pair->knows_added && pair->added.unequal)
            (void)LIST_PUSH(task, &diff->ranking, pair);
        if (pair->knows_added && pair->added.differing && !first_beyond)
            first_beyond = pair;
    }
    LIST_SORT(&diff->ranking, compare_added_errors);

    diff->was_replayed = true;
    if (!diff->equal && diff->ranking.count > 0)
        diff->culprit = first_beyond ? first_beyond : diff->ranking.items[0];
    else if (diff->culprit && diff->culprit->knows_added) /* it has been shown to add nothing */
        diff->culprit = NULL;
    return task_running(task);
}
