/* Counts the outcomes of trials for each value of each setting. A choice is a member of a configuration. */
#include "gpu/tune/suspects.h"

enum {
    FAILURES_TO_SUSPECT = 2,
    VALUES_TO_GIVE_UP_SETTING = 3,
};

void suspects_free(struct suspects *suspects)
{
    cJSON_Delete(suspects->baseline);
    free(suspects->choices.items);
    free(suspects->settings.items);
    map_free(&suspects->by_choice);
}

static uint64_t key_of(const cJSON *choice)
{
    char *value = cJSON_PrintUnformatted(choice);
    const uint64_t parts[] = {string_key(choice->string), string_key(value ? value : "")};
    free(value);
    return bytes_key(parts, sizeof parts);
}

/* Adds it if need be. Returns NULL on failure. */
static struct choice_record *record_of_choice(struct task *task, struct suspects *suspects,
                                              const cJSON *choice)
{
    uint64_t key = key_of(choice);
    uint32_t index = map_get(&suspects->by_choice, key);
    if (index != MAP_ABSENT)
        return &suspects->choices.items[index];
    if (!LIST_PUSH(task, &suspects->choices, (struct choice_record){0}) ||
        !map_put(task, &suspects->by_choice, key, (uint32_t)suspects->choices.count - 1))
        return NULL;
    return LIST_LAST(&suspects->choices);
}

/* Returns NULL if the choice leaves its setting as it was recorded. */
static struct setting_record *record_of_setting(const struct suspects *suspects, const cJSON *choice)
{
    const cJSON *recorded = suspects->baseline ? suspects->baseline->child : NULL;
    for (size_t i = 0; recorded && i < suspects->settings.count; i++, recorded = recorded->next)
        if (strcmp(recorded->string, choice->string) == 0)
            return cJSON_Compare(recorded, choice, true) ? NULL : &suspects->settings.items[i];
    return NULL;
}

void suspects_add_trial(struct task *task, struct suspects *suspects, const cJSON *config, bool is_verified)
{
    const cJSON *choice;
    if (!suspects->baseline) {
        suspects->baseline = cJSON_Duplicate(config, true);
        cJSON_ArrayForEach (choice, config)
            (void)LIST_PUSH(task, &suspects->settings, (struct setting_record){0});
    }

    cJSON_ArrayForEach (choice, config) {
        struct choice_record *record = record_of_choice(task, suspects, choice);
        struct setting_record *setting = record_of_setting(suspects, choice);
        if (!record)
            return;
        record->has_worked |= is_verified;
        record->failures += !is_verified;
        if (setting)
            setting->has_worked |= is_verified;
    }
}

const cJSON *next_suspect(struct task *task, struct suspects *suspects, const cJSON *config)
{
    const cJSON *suspect = NULL;
    unsigned most_failures = FAILURES_TO_SUSPECT - 1;
    const cJSON *choice;
    cJSON_ArrayForEach (choice, config) {
        const struct choice_record *record = record_of_choice(task, suspects, choice);
        if (record && !record->has_worked && !record->was_suspected && record->failures > most_failures) {
            suspect = choice;
            most_failures = record->failures;
        }
    }

    struct choice_record *record = suspect ? record_of_choice(task, suspects, suspect) : NULL;
    if (!record)
        return NULL;
    record->was_suspected = true;
    return suspect;
}

bool give_up(struct task *task, struct suspects *suspects, const cJSON *choice, bool may_spread)
{
    struct choice_record *record = record_of_choice(task, suspects, choice);
    struct setting_record *setting = record_of_setting(suspects, choice);
    if (!record || !setting)
        return false;
    record->is_given_up = true;
    setting->values_given_up++;
    setting->is_given_up =
        may_spread && !setting->has_worked && setting->values_given_up >= VALUES_TO_GIVE_UP_SETTING;
    return setting->is_given_up;
}

bool is_given_up(const struct suspects *suspects, const cJSON *config)
{
    const cJSON *choice;
    cJSON_ArrayForEach (choice, config) {
        uint32_t index = map_get(&suspects->by_choice, key_of(choice));
        const struct setting_record *setting = record_of_setting(suspects, choice);
        if ((index != MAP_ABSENT && suspects->choices.items[index].is_given_up) ||
            (setting && setting->is_given_up))
            return true;
    }
    return false;
}
