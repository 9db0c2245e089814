/* Finding what makes trials fail, so that a search does not spend its budget on it. A value that has only
 * been in failed trials is a suspect. The search tries it alone, and gives it up if it fails then too. */
#pragma once

#include "gpu/tune/tuning.h"
#include "trace/base/map.h"
#include "trace/model/metadata.h"

/* How one value of a setting has fared. */
struct choice_record {
    unsigned failures;
    bool has_worked;
    bool was_suspected;
    bool is_given_up;
};

/* The same for a whole setting, of which only the values that were not recorded count. */
struct setting_record {
    unsigned values_given_up;
    bool has_worked;
    bool is_given_up;
};

/* All zeros is empty. The first trial that it is told of must be the baseline. */
struct suspects {
    cJSON *baseline;
    LIST(struct choice_record) choices;
    LIST(struct setting_record) settings; /* in the order of the baseline's */
    struct map by_choice;                 /* to an index in `choices` */
};

void suspects_free(struct suspects *suspects);

/* Takes note of a trial's outcome. */
void suspects_add_trial(struct task *task, struct suspects *suspects, const cJSON *config, bool is_verified);

/* Returns the member of a configuration that is most suspect, or NULL if none is. No value is returned twice.
 */
const cJSON *next_suspect(struct task *task, struct suspects *suspects, const cJSON *config);

/* Gives up a value. Returns whether that gives up its whole setting, as a few do if no other has worked
 * and `may_spread` is set. */
bool give_up(struct task *task, struct suspects *suspects, const cJSON *choice, bool may_spread);

/* Whether a configuration has something that was given up. */
bool is_given_up(const struct suspects *suspects, const cJSON *config);
