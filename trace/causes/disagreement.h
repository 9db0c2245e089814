/* Where two runs of one kernel on the same inputs part: the instruction whose operands agree and whose
 * results do not, and what kind of fault that is. */
#pragma once

#include "trace/causes/pair.h"

enum disagreement_verdict {
    DISAGREEMENT_UNKNOWN, /* the steps do not show it */
    DISAGREEMENT_ROUNDING,
    DISAGREEMENT_UNDEFINED,
    DISAGREEMENT_RACE,
    DISAGREEMENT_DIFFERS /* a device seems to be wrong */
};

/* NULL for the first. */
extern const char *const disagreement_names[DISAGREEMENT_DIFFERS + 1];

struct disagreement {
    enum disagreement_verdict verdict;
    struct value_pair at; /* where the walk stopped. Either step may be none, and in the end both */
    char reason[256];
    struct value_pair amplified; /* the last step to make a large difference of small ones; or none */
};

/* `stores` are each run's last store of an element that differs, of which one may be none.
 */
bool find_disagreement(struct task *task, struct steps *const steps[2], struct value_pair stores,
                       struct disagreement *found);
