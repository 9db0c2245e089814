/* Builds the default space or checks the user's, and picks configurations from it. The picks depend only on
 * the seed, so a search that is resumed meets its earlier trials again. */
#include "gpu/tune/space.h"

#include "gpu/tune/constraint.h"
#include "gpu/tune/optimiser.h"
#include "trace/base/bits.h"

enum {
    MAX_SETTINGS = 64,
    DEFAULT_PASS_LISTS = 2, /* that are generated for the default space */
    MAX_PASS_LISTS = 1000,
    LEAST_PASSES = 3, /* in a generated list, besides those that all have */
    MOST_PASSES = 8,
};

/* SplitMix64. */
static uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    *seed += 0x9E3779B97F4A7C15u;
    uint64_t z = *seed;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return (z ^ z >> 31) % MAX(limit, 1);
}

static bool contains(const cJSON *list, const cJSON *value)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        if (cJSON_Compare(item, value, true))
            return true;
    return false;
}

/* Adds a value to a list, unless it is there already. It takes over the value. */
static void add_choice(cJSON *list, cJSON *value)
{
    if (contains(list, value) || !cJSON_AddItemToArray(list, value))
        cJSON_Delete(value);
}

/* Adds random lists of spirv-opt's passes. Most passes do little until functions are inlined and variables
 * are in SSA form, so each list starts with that. */
static void add_pass_lists(cJSON *list, unsigned count, uint64_t seed)
{
    static const char *const passes[] = {
        "loop-unroll",
        "loop-invariant-code-motion",
        "loop-unswitch",
        "if-conversion",
        "ccp",
        "redundancy-elimination",
        "strength-reduction",
        "simplify-instructions",
        "code-sink",
        "merge-blocks",
        "combine-access-chains",
        "copy-propagate-arrays",
        "vector-dce",
        "reduce-load-size",
        "eliminate-dead-branches",
    };
    for (unsigned i = 0; i < count; i++) {
        char text[512] = "--merge-return --inline-entry-points-exhaustive --scalar-replacement --ssa-rewrite";
        uint64_t length = LEAST_PASSES + random_below(&seed, MOST_PASSES - LEAST_PASSES + 1);
        for (uint64_t n = 0; n < length; n++)
            append_to(text, sizeof text, " --%s", passes[random_below(&seed, COUNT_OF(passes))]);
        append_to(text, sizeof text, " --eliminate-dead-code-aggressive");
        add_choice(list, cJSON_CreateString(text));
    }
}

/* ---- The default space ---- */

/* Returns the new setting's list, which starts with the recorded value. */
static cJSON *add_setting(struct space *space, const char *key)
{
    cJSON *list = cJSON_AddArrayToObject(space->settings, key);
    add_choice(list, recorded_setting(space->subject, key));
    return list;
}

static void add_group_sizes(struct space *space, const struct device_summary *device)
{
    static const struct {
        uint32_t x, y;
    } shapes[] = {{32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}, {1024, 1},
                  {8, 8},  {16, 8}, {16, 16}, {32, 4},  {32, 8},  {32, 32}};
    const uint32_t *recorded = space->subject->interface.group_size;
    uint64_t grid_height = (uint64_t)recorded[1] * space->subject->job->groups[1];
    cJSON *list = add_setting(space, "group_size");

    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        uint32_t x = shapes[i].x;
        uint32_t y = shapes[i].y;
        bool fits_device = x <= device->max_group_size[0] && y <= device->max_group_size[1] &&
                           x * y * recorded[2] <= device->max_group_threads;
        if (fits_device && y <= grid_height)
            add_choice(list, cJSON_CreateDoubleArray((double[]){x, y, recorded[2]}, 3));
    }
}

static void add_group_counts(struct space *space)
{
    static const uint32_t counts[] = {16, 64, 256, 1024, 4096};
    cJSON *list = add_setting(space, "groups");
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        add_choice(list, cJSON_CreateNumber(counts[i]));
}

/* A boolean is flipped. An integer that is a power of two is taken for a size, and is halved and doubled. */
static void add_constant(struct space *space, const struct specialisation *constant)
{
    struct scalar value = constant->value;
    bool is_size =
        !type_is_float(value.type) && is_power_of_two(value.bits) && value.bits <= type_mask(value.type) / 4;
    if (value.type != TYPE_BOOL && !is_size)
        return;

    cJSON *list = add_setting(space, constant_key(constant->id).text);
    if (value.type == TYPE_BOOL) {
        add_choice(list, cJSON_CreateBool(!value.bits));
    } else {
        add_choice(list, cJSON_CreateNumber((double)MAX(value.bits / 2, 1)));
        add_choice(list, cJSON_CreateNumber((double)(value.bits * 2)));
    }
}

static void add_subgroup_sizes(struct space *space, uint32_t sizes)
{
    cJSON *list = add_setting(space, "subgroup_size");
    FOR_EACH_BIT (bit, sizes)
        add_choice(list, cJSON_CreateNumber(1 << bit));
}

static void add_optimisations(struct space *space, uint64_t seed)
{
    cJSON *list = add_setting(space, "opt");
    add_choice(list, cJSON_CreateString("-O"));
    add_choice(list, cJSON_CreateString("-Os"));
    add_pass_lists(list, DEFAULT_PASS_LISTS, seed);
}

static void make_default(struct space *space, const struct testbed *testbed)
{
    const struct subject_kernel *subject = space->subject;
    add_group_sizes(space, &testbed->device);
    if (subject->reads_group_count)
        add_group_counts(space);
    for (size_t i = 0; i < MIN(subject->constants.count, MAX_SETTINGS / 2); i++)
        add_constant(space, &subject->constants.items[i]);
    /* Device addresses change from run to run, so a kernel with them folded in would be of no use. */
    if (subject->job->push.count > 0 && !uses_addresses(subject->interface.addresses))
        add_choice(add_setting(space, "fold_push"), cJSON_CreateTrue());
    if (count_bits(testbed->device.subgroup_sizes) > 1)
        add_subgroup_sizes(space, testbed->device.subgroup_sizes);
    if (optimiser_is_installed())
        add_optimisations(space, testbed->options->seed);
}

/* ---- The user's space ---- */

/* As a value of "opt", "generated" asks for one random list of passes, and "generated:N" for N. */
static bool asks_for_pass_lists(const char *key, const cJSON *value, unsigned *count)
{
    const char *text = cJSON_GetStringValue(value);
    if (strcmp(key, "opt") != 0 || !text || !starts_with(text, "generated"))
        return false;
    const char *rest = text + strlen("generated");
    *count = 1;
    if (*rest) {
        unsigned long wanted = strtoul(rest + 1, NULL, 10);
        *count = (unsigned)MIN(wanted, MAX_PASS_LISTS);
    }
    return true;
}

static void read_setting(struct task *task, struct space *space, const char *key, const cJSON *given,
                         uint64_t seed)
{
    bool has_values = cJSON_IsArray(given) && given->child;
    bool has_room = cJSON_GetArraySize(space->settings) < MAX_SETTINGS;
    if (!has_values || !has_room || cJSON_HasObjectItem(space->settings, key)) {
        task_fail(task, GPUTRACE_E_INVALID,
                  "\"%.60s\" must be given once, as a list of values, among at most %d settings", key,
                  MAX_SETTINGS);
        return;
    }

    cJSON *list = cJSON_AddArrayToObject(space->settings, key);
    const cJSON *value;
    cJSON_ArrayForEach (value, given) {
        unsigned count;
        if (asks_for_pass_lists(key, value, &count))
            add_pass_lists(list, count, seed);
        else if (check_setting(task, space->subject, key, value))
            add_choice(list, cJSON_Duplicate(value, true));
    }
    if (cJSON_GetArraySize(list) == 0)
        task_fail(task, GPUTRACE_E_INVALID, "\"%.60s\" has no values", key);
}

static bool fail_constraints(struct task *task)
{
    return task_fail(task, GPUTRACE_E_INVALID,
                     "\"constraints\" must be a list of strings, such as \"group_size.x * spec.0 <= 1024\"");
}

/* Each is evaluated once, so that one that does not parse is reported before any trial. */
static bool check_constraints(struct task *task, const struct space *space)
{
    if (space->constraints && !cJSON_IsArray(space->constraints))
        return fail_constraints(task);
    const cJSON *constraint;
    cJSON_ArrayForEach (constraint, space->constraints) {
        if (!cJSON_IsString(constraint))
            return fail_constraints(task);
        constraint_holds(task, space->subject, NULL, constraint->valuestring);
    }
    return task_running(task);
}

static void read_space(struct task *task, struct space *space, const struct tune_options *options)
{
    cJSON *root = metadata_parse(task, options->space, strlen(options->space));
    space->constraints = cJSON_DetachItemFromObjectCaseSensitive(root, "constraints");

    const cJSON *item;
    cJSON_ArrayForEach (item, root) {
        /* {"spec": {"0": [...]}} is another spelling of {"spec.0": [...]}. */
        if (strcmp(item->string, "spec") == 0 && cJSON_IsObject(item)) {
            const cJSON *constant;
            cJSON_ArrayForEach (constant, item)
                read_setting(task, space, brief("spec.%.20s", constant->string).text, constant,
                             options->seed);
        } else {
            read_setting(task, space, item->string, item, options->seed);
        }
    }
    check_constraints(task, space);
    cJSON_Delete(root);
}

bool space_open(struct task *task, const struct testbed *testbed, struct space *space)
{
    *space = (struct space){
        .subject = testbed->subject,
        .settings = cJSON_CreateObject(),
        .is_default = !testbed->options->space,
    };
    if (!space->settings)
        return task_out_of_memory(task);

    if (!testbed->options->space)
        make_default(space, testbed);
    else
        read_space(task, space, testbed->options);
    if (!task_running(task))
        return task_blame(task, "--space");
    assert(cJSON_GetArraySize(space->settings) <= MAX_SETTINGS);
    return true;
}

void space_close(struct space *space)
{
    cJSON_Delete(space->settings);
    cJSON_Delete(space->constraints);
}

double space_size(const struct space *space)
{
    double size = 1;
    const cJSON *list;
    cJSON_ArrayForEach (list, space->settings)
        size *= cJSON_GetArraySize(list);
    return size;
}

/* ---- Picking configurations ---- */

/* Returns a configuration as text, and deletes it. */
static char *print_config(struct task *task, cJSON *config)
{
    char *text = cJSON_PrintUnformatted(config);
    cJSON_Delete(config);
    if (!text)
        task_out_of_memory(task);
    return text;
}

static cJSON *recorded_config(const struct space *space)
{
    cJSON *config = cJSON_CreateObject();
    const cJSON *list;
    cJSON_ArrayForEach (list, space->settings)
        cJSON_AddItemToObject(config, list->string, recorded_setting(space->subject, list->string));
    return config;
}

char *baseline_config(struct task *task, const struct space *space)
{
    return print_config(task, recorded_config(space));
}

static void pick_value(cJSON *config, const cJSON *list, uint64_t index)
{
    cJSON_AddItemToObject(config, list->string, cJSON_Duplicate(cJSON_GetArrayItem(list, (int)index), true));
}

/* As print_config(), but it returns NULL for a configuration that breaks a constraint. */
static char *print_if_allowed(struct task *task, const struct space *space, cJSON *config)
{
    const cJSON *constraint;
    cJSON_ArrayForEach (constraint, space->constraints) {
        if (!constraint_holds(task, space->subject, config, constraint->valuestring)) {
            cJSON_Delete(config);
            return NULL;
        }
    }
    return print_config(task, config);
}

/* `n` is read as a number with a digit for each setting, the first setting's changing fastest. */
char *nth_config(struct task *task, const struct space *space, uint64_t n)
{
    cJSON *config = cJSON_CreateObject();
    const cJSON *list;
    cJSON_ArrayForEach (list, space->settings) {
        uint64_t count = (uint64_t)MAX(cJSON_GetArraySize(list), 1);
        pick_value(config, list, n % count);
        n /= count;
    }
    return print_if_allowed(task, space, config);
}

char *config_with_only(struct task *task, const struct space *space, const cJSON *choice)
{
    cJSON *config = recorded_config(space);
    cJSON_ReplaceItemInObjectCaseSensitive(config, choice->string, cJSON_Duplicate(choice, true));
    return print_if_allowed(task, space, config);
}

char *random_config(struct task *task, const struct space *space, uint64_t *seed)
{
    cJSON *config = cJSON_CreateObject();
    const cJSON *list;
    cJSON_ArrayForEach (list, space->settings) {
        /* Most of a kernel's constants are not for tuning, so the default space changes about one of them in
         * every two trials. The first value is the recorded one. */
        bool stays_as_recorded = space->is_default && starts_with(list->string, "spec.") &&
                                 random_below(seed, space->subject->constants.count + 1) != 0;
        uint64_t index = stays_as_recorded ? 0 : random_below(seed, (uint64_t)cJSON_GetArraySize(list));
        pick_value(config, list, index);
    }
    return print_if_allowed(task, space, config);
}
