/* The configurations to choose from: a list of values for each setting, and constraints. */
#include "gpu/tune/parts.h"
#include "trace/base/bits.h"

enum { GENERATED_PIPELINES = 2, MAX_GENERATED = 1000 };

/* SplitMix64 */
static uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    uint64_t z = *seed += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return (z ^ z >> 31) % MAX(limit, 1);
}

static void offer(cJSON *list, cJSON *value)
{
    const cJSON *item;
    bool is_new = true;
    cJSON_ArrayForEach (item, list)
        is_new &= !cJSON_Compare(item, value, true);
    if (!is_new || !cJSON_AddItemToArray(list, value))
        cJSON_Delete(value);
}

/* Most passes do little until functions are inlined and variables are in SSA form. */
static void offer_pipelines(cJSON *list, unsigned count, uint64_t seed)
{
    static const char *const passes[] = {"loop-unroll",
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
                                         "eliminate-dead-branches"};
    while (count-- > 0) {
        char text[512] = "--merge-return --inline-entry-points-exhaustive --scalar-replacement --ssa-rewrite";
        for (uint64_t length = 3 + random_below(&seed, 6); length-- > 0;)
            append_to(text, sizeof text, " --%s", passes[random_below(&seed, COUNT_OF(passes))]);
        append_to(text, sizeof text, " --eliminate-dead-code-aggressive");
        offer(list, cJSON_CreateString(text));
    }
}

/* ---- The default ---- */

/* It begins with the recorded value. */
static cJSON *add_setting(const struct subject_kernel *subject, cJSON *settings, const char *key)
{
    cJSON *list = cJSON_AddArrayToObject(settings, key);
    offer(list, recorded_setting(subject, key));
    return list;
}

static void offer_group_sizes(const struct proving_ground *ground, cJSON *list)
{
    static const uint32_t shapes[][2] = {{32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}, {1024, 1},
                                         {8, 8},  {16, 8}, {16, 16}, {32, 4},  {32, 8},  {32, 32}};
    const uint32_t *size = ground->subject->interface.group_size, *most = ground->device.max_group_size;
    uint64_t height = (uint64_t)size[1] * ground->subject->job->groups[1];
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (shapes[i][1] <= MIN(height, most[1]) && shapes[i][0] <= most[0] &&
            shapes[i][0] * shapes[i][1] * size[2] <= ground->device.max_group_threads)
            offer(list, cJSON_CreateDoubleArray((double[]){shapes[i][0], shapes[i][1], size[2]}, 3));
}

static void offer_constants(const struct subject_kernel *subject, cJSON *settings)
{
    for (size_t i = 0; i < MIN(subject->constants.count, MAX_SETTINGS / 2); i++) {
        struct scalar value = subject->constants.items[i].value;
        bool is_size = !type_is_float(value.type) && is_power_of_two(value.bits) &&
                       value.bits <= type_mask(value.type) / 4;
        cJSON *list =
            is_size || value.type == TYPE_BOOL
                ? add_setting(subject, settings, brief("spec.%" PRIu32, subject->constants.items[i].id).text)
                : NULL;
        if (value.type == TYPE_BOOL) {
            offer(list, cJSON_CreateBool(!value.bits));
        } else if (is_size) {
            offer(list, cJSON_CreateNumber((double)MAX(value.bits / 2, 1)));
            offer(list, cJSON_CreateNumber((double)(value.bits * 2)));
        }
    }
}

static void make_default(const struct proving_ground *ground, cJSON *settings)
{
    const struct subject_kernel *subject = ground->subject;
    cJSON *list;
    offer_group_sizes(ground, add_setting(subject, settings, "group_size"));
    list = subject->strides ? add_setting(subject, settings, "groups") : NULL;
    for (uint32_t count = 16; list && count <= 4096; count *= 4)
        offer(list, cJSON_CreateNumber(count));
    offer_constants(subject, settings);
    if (subject->job->push.count)
        offer(add_setting(subject, settings, "fold_push"), cJSON_CreateTrue());
    list = count_bits(ground->device.subgroup_sizes) > 1 ? add_setting(subject, settings, "subgroup_size")
                                                         : NULL;
    FOR_EACH_BIT (bit, list ? ground->device.subgroup_sizes : 0)
        offer(list, cJSON_CreateNumber(1 << bit));
    if (optimiser_is_installed()) {
        offer(list = add_setting(subject, settings, "opt"), cJSON_CreateString("-O"));
        offer(list, cJSON_CreateString("-Os"));
        offer_pipelines(list, GENERATED_PIPELINES, ground->options->seed);
    }
}

/* ---- The user's ---- */

static void copy_setting(struct task *task, const struct proving_ground *ground, const char *key,
                         const cJSON *given, cJSON *settings)
{
    if (!cJSON_IsArray(given) || !given->child || cJSON_GetArraySize(settings) == MAX_SETTINGS ||
        cJSON_HasObjectItem(settings, key))
        task_fail(task, GPUTRACE_E_INVALID,
                  "\"%.60s\" must be given once, as a list of values, among at most %d settings", key,
                  MAX_SETTINGS);
    cJSON *list = cJSON_AddArrayToObject(settings, key);
    const cJSON *value;
    cJSON_ArrayForEach (value, given) {
        const char *text = strcmp(key, "opt") == 0 ? cJSON_GetStringValue(value) : NULL;
        if (text && starts_with(text, "generated"))
            offer_pipelines(list,
                            text[strlen("generated")]
                                ? (unsigned)MIN(strtoul(text + strlen("generated:"), NULL, 10), MAX_GENERATED)
                                : 1,
                            ground->options->seed);
        else if (task_running(task) && check_setting(task, ground->subject, key, value))
            offer(list, cJSON_Duplicate(value, true));
    }
    if (task_running(task) && !cJSON_GetArraySize(list))
        task_fail(task, GPUTRACE_E_INVALID, "\"%.60s\" has no values", key);
}

static void read_space(struct task *task, const struct proving_ground *ground, struct space_of_configs *space)
{
    cJSON *root = metadata_parse(task, ground->options->space, strlen(ground->options->space));
    const cJSON *item, *constant;
    space->constraints = cJSON_DetachItemFromObjectCaseSensitive(root, "constraints");
    cJSON_ArrayForEach (item, root) {
        if (strcmp(item->string, "spec") != 0 || !cJSON_IsObject(item))
            copy_setting(task, ground, item->string, item, space->settings);
        else
            cJSON_ArrayForEach (constant, item)
                copy_setting(task, ground, brief("spec.%.20s", constant->string).text, constant,
                             space->settings);
    }
    bool are_texts = !space->constraints || cJSON_IsArray(space->constraints);
    cJSON_ArrayForEach (item, space->constraints)
        if ((are_texts &= cJSON_IsString(item) != 0) && task_running(task))
            constraint_holds(task, ground->subject, NULL, item->valuestring);
    if (!are_texts)
        task_fail(task, GPUTRACE_E_INVALID,
                  "\"constraints\" must be a list of strings, such as \"group_size.x * spec.0 <= 1024\"");
    cJSON_Delete(root);
}

bool space_open(struct task *task, const struct proving_ground *ground, struct space_of_configs *space)
{
    *space = (struct space_of_configs){cJSON_CreateObject(), .is_default = !ground->options->space};
    if (!space->settings)
        return task_out_of_memory(task);
    ground->options->space ? read_space(task, ground, space) : make_default(ground, space->settings);
    return task_running(task) || task_blame(task, "--space");
}

void space_close(struct space_of_configs *space)
{
    cJSON_Delete(space->settings);
    cJSON_Delete(space->constraints);
}

double space_size(const struct space_of_configs *space)
{
    const cJSON *list;
    double size = 1;
    cJSON_ArrayForEach (list, space->settings)
        size *= cJSON_GetArraySize(list);
    return size;
}

/* ---- Choosing ---- */

/* `choices` is NULL for the recorded values. */
static char *config_text(struct task *task, const struct proving_ground *ground,
                         const struct space_of_configs *space, const int *choices)
{
    cJSON *config = cJSON_CreateObject();
    const cJSON *item;
    size_t i = 0;
    bool allowed = true;
    cJSON_ArrayForEach (item, space->settings)
        cJSON_AddItemToObject(config, item->string,
                              choices ? cJSON_Duplicate(cJSON_GetArrayItem(item, choices[i++]), true)
                                      : recorded_setting(ground->subject, item->string));
    cJSON_ArrayForEach (item, space->constraints)
        allowed &= !choices || constraint_holds(task, ground->subject, config, item->valuestring);
    char *text = allowed ? cJSON_PrintUnformatted(config) : NULL;
    cJSON_Delete(config);
    if (allowed && !text)
        task_out_of_memory(task);
    return text;
}

char *baseline_config(struct task *task, const struct proving_ground *ground,
                      const struct space_of_configs *space)
{
    return config_text(task, ground, space, NULL);
}

char *nth_config(struct task *task, const struct proving_ground *ground, const struct space_of_configs *space,
                 uint64_t n)
{
    int choices[MAX_SETTINGS] = {0}, *choice = choices;
    const cJSON *list;
    cJSON_ArrayForEach (list, space->settings) {
        uint64_t count = (uint64_t)MAX(cJSON_GetArraySize(list), 1);
        *choice++ = (int)(n % count);
        n /= count;
    }
    return config_text(task, ground, space, choices);
}

/* Most of a kernel's constants are not for tuning, so the default space changes about one in two trials. */
char *random_config(struct task *task, const struct proving_ground *ground,
                    const struct space_of_configs *space, uint64_t *seed)
{
    int choices[MAX_SETTINGS] = {0}, *choice = choices;
    const cJSON *list;
    cJSON_ArrayForEach (list, space->settings) {
        bool leave = space->is_default && starts_with(list->string, "spec.") &&
                     random_below(seed, ground->subject->constants.count + 1);
        *choice++ = leave ? 0 : (int)random_below(seed, (uint64_t)cJSON_GetArraySize(list));
    }
    return config_text(task, ground, space, choices);
}
