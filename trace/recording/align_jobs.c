/* Jobs are alike by their kernel, their bindings and what those held, all of which a manifest gives as
 * hashes. Contents weigh most, since they tell the layers of a model apart. */
#include "trace/recording/align_jobs.h"

enum {
    SAME_CODE = 40,
    SAME_NAME = 30,
    SAME_OPCODES = 20,
    COULD_BE_EDITED = 10,
    SAME_INPUTS = 64, /* if all are; a share of them earns that share of half as much */
    SAME_OUTPUTS = 16,
    SAME_BINDINGS = 8,
    SAME_GROUPS = 4,
    SAME_CONSTANTS = 4,
    SAME_NUMBER = 1,
    INPUTS_KEPT = 8
};

/* Hashes of the parts of a job. */
struct features {
    const struct job *job;
    uint64_t name, code, bindings, groups, constants, inputs, outputs;
    uint64_t each_input[INPUTS_KEPT];
    unsigned input_count;
    bool is_in_both; /* the other recording has its kernel, by code or by name */
};

static void add_resource(const struct job *job, const struct resource *resource, struct features *features)
{
    const uint64_t place[] = {resource->set, resource->binding, resource->element, resource->range};
    features->bindings = mix_keys(features->bindings, bytes_key(place, sizeof place));
    if (resource->region == NO_REGION)
        return;
    const struct region *region = &job->regions.items[resource->region];
    if (resource->writes)
        features->outputs = mix_keys(features->outputs, string_key(region->at[AFTER].hash));
    if (!resource->reads)
        return;
    uint64_t input = mix_keys(string_key(region->at[BEFORE].hash), resource->offset);
    features->inputs = mix_keys(features->inputs, input);
    if (features->input_count < INPUTS_KEPT)
        features->each_input[features->input_count++] = input;
}

static struct features features_of(const struct job *job)
{
    /* A kernel with no name of its own has one that is made from the hash of all its bytes. */
    uint64_t code = job->skipped ? string_key(job->kernel) : code_key(job);
    struct features features = {.job = job,
                                .name = starts_with(job->kernel, "kernel-") ? code : string_key(job->kernel),
                                .code = code,
                                .groups = bytes_key(job->groups, sizeof job->groups),
                                .constants = bytes_key(job->push.items, job->push.count * sizeof(uint32_t))};
    for (size_t i = 0; i < job->constants.count; i++)
        features.constants += mix_keys(job->constants.items[i].id, job->constants.items[i].value.bits);
    FOR_EACH_RESOURCE (resource, job)
        add_resource(job, resource, &features);
    return features;
}

static bool is_same_kernel(const struct features *a, const struct features *b)
{
    return a->code == b->code || a->name == b->name;
}

static unsigned score_inputs(const struct features *a, const struct features *b)
{
    if (a->inputs == b->inputs)
        return SAME_INPUTS;
    unsigned equal = 0;
    for (unsigned i = 0; i < MIN(a->input_count, b->input_count); i++)
        equal += a->each_input[i] == b->each_input[i];
    return SAME_INPUTS / 2 * equal / MAX(MAX(a->input_count, b->input_count), 1);
}

static unsigned likeness(const void *context, size_t i, size_t j)
{
    struct features *const *sides = context;
    const struct features *a = &sides[0][i];
    const struct features *b = &sides[1][j];
    bool has_same_number = a->job->number == b->job->number;
    if (a->job->skipped || b->job->skipped)
        return a->name == b->name ? SAME_NAME + has_same_number : 0;

    /* An edit changes a kernel's code, and a name that was made from that. The old one is then gone. */
    unsigned score = a->code == b->code ? SAME_CODE : SAME_NAME;
    if (!is_same_kernel(a, b) && (a->is_in_both || b->is_in_both || a->bindings != b->bindings))
        return 0;
    if (!is_same_kernel(a, b))
        score = a->job->opcodes_key == b->job->opcodes_key ? SAME_OPCODES : COULD_BE_EDITED;
    if (a->bindings != b->bindings && a->groups != b->groups && !has_same_number)
        return 0;

    score += score_inputs(a, b);
    score += a->outputs == b->outputs ? SAME_OUTPUTS : 0;
    score += a->bindings == b->bindings ? SAME_BINDINGS : 0;
    score += a->groups == b->groups ? SAME_GROUPS : 0;
    score += a->constants == b->constants ? SAME_CONSTANTS : 0;
    return score + (has_same_number ? SAME_NUMBER : 0);
}

static void mark_shared_kernels(struct task *task, struct features *own, size_t own_count,
                                const struct features *other, size_t other_count)
{
    struct map kernels = {0};
    for (size_t i = 0; i < other_count; i++) {
        map_put(task, &kernels, other[i].code, 0);
        map_put(task, &kernels, other[i].name, 0);
    }
    for (size_t i = 0; i < own_count; i++)
        own[i].is_in_both =
            map_get(&kernels, own[i].code) != MAP_ABSENT || map_get(&kernels, own[i].name) != MAP_ABSENT;
    map_free(&kernels);
}

static bool pairs_one_kernel(struct features *const sides[2], struct aligned_items items)
{
    return items.of[0] != NOT_ALIGNED && items.of[1] != NOT_ALIGNED &&
           is_same_kernel(&sides[0][items.of[0]], &sides[1][items.of[1]]);
}

static bool pairs_other_opcodes(struct features *const sides[2], struct aligned_items items)
{
    return items.of[0] != NOT_ALIGNED && items.of[1] != NOT_ALIGNED &&
           sides[0][items.of[0]].job->opcodes_key != sides[1][items.of[1]].job->opcodes_key;
}

/* Where one program runs more new kernels than the other in the same place, some were fused or split. None of
 * those is an edit of another, so they are left unmatched, unless two differ only in their operands. */
static void unpair_fused(struct task *task, struct features *const sides[2], const alignment *rough,
                         alignment *aligned)
{
    for (size_t start = 0, end = 0; start < rough->count; start = end) {
        size_t new_kernels[2] = {0, 0};
        for (end = start; end < rough->count && !pairs_one_kernel(sides, rough->items[end]); end++)
            for (int side = 0; side < 2; side++)
                new_kernels[side] += rough->items[end].of[side] != NOT_ALIGNED &&
                                     !sides[side][rough->items[end].of[side]].is_in_both;
        end = MAX(end, start + 1);

        for (size_t i = start; i < end; i++) {
            struct aligned_items items = rough->items[i];
            if (new_kernels[0] != new_kernels[1] && pairs_other_opcodes(sides, items)) {
                (void)LIST_PUSH(task, aligned, (struct aligned_items){{items.of[0], NOT_ALIGNED}});
                items.of[0] = NOT_ALIGNED;
            }
            (void)LIST_PUSH(task, aligned, items);
        }
    }
}

bool align_jobs(struct task *task, const struct recording recordings[2], alignment *aligned)
{
    struct features *sides[2];
    struct item_keys *keys[2];
    struct sequences sequences = {.likeness = likeness, .context = sides};
    for (int side = 0; side < 2; side++) {
        size_t count = recordings[side].jobs.count;
        sides[side] = allocate(task, count, sizeof *sides[side]);
        keys[side] = allocate(task, count, sizeof *keys[side]);
        for (size_t i = 0; i < count && sides[side] && keys[side]; i++) {
            struct features features = features_of(&recordings[side].jobs.items[i]);
            uint64_t shape = mix_keys(features.name, features.bindings);
            sides[side][i] = features;
            keys[side][i] = (struct item_keys){shape, mix_keys(shape, features.inputs + features.constants)};
        }
        sequences.counts[side] = count;
        sequences.keys[side] = keys[side];
    }

    alignment rough = {0};
    for (int side = 0; side < 2 && sides[0] && sides[1]; side++)
        mark_shared_kernels(task, sides[side], sequences.counts[side], sides[!side], sequences.counts[!side]);
    if (sides[0] && sides[1] && task_running(task) && align_sequences(task, &sequences, &rough))
        unpair_fused(task, sides, &rough, aligned);
    free(rough.items);
    for (int side = 0; side < 2; side++) {
        free(sides[side]);
        free(keys[side]);
    }
    return task_running(task);
}
