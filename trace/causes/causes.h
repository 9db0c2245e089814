/* What one scalar of a step came from, one link back. `why` and `bisect` both walk along these. */
#pragma once

#include "trace/steps/writers.h"

/* How a value reached a step. A later one says more than an earlier. */
enum via { VIA_OPERAND, VIA_VARIABLE, VIA_SHARED, VIA_BUFFER, VIA_SUBGROUP, VIA_BRANCH };

extern const char *const via_names[VIA_BRANCH + 1];

struct step_cause {
    struct value_ref ref; /* none for a constant, or if that step was left out */
    struct scalar value;  /* TYPE_NONE if it is unknown */
    enum via via;
    uint32_t operand; /* or lane, or element of a cooperative matrix */
    uint32_t component;
};

/* All zeros is an empty one, which can be filled again and again. Free `list.items`. */
struct step_causes {
    LIST(struct step_cause) list;
    struct writer writer; /* of a load. For any step, its `origin` says whether the list is all there is */
};

bool list_causes(struct task *task, struct value_ref ref, struct step_causes *causes);

/* Lists instead the indices that chose where an access went. */
bool list_index_causes(struct task *task, struct step access, struct step_causes *causes);

/* Lists instead one operand. */
bool list_operand_cause(struct task *task, struct value_ref ref, uint32_t operand,
                        struct step_causes *causes);

/* Whether a step only hands a value on, as a load, a store or a phi does. */
bool passes_value_on(struct step step);

/* A key that tells it from every other scalar of its steps, but for a chance in 2^64. */
static inline uint64_t ref_key(struct value_ref ref)
{
    uint64_t step = (uint64_t)ref.step.record << 32 | ref.step.site;
    return mix_keys(step,
                    (uint64_t)thread_index(ref.step.thread) << 32 | ref.component << 1 | ref.is_outcome);
}
