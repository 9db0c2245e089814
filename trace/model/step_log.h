/* What `--steps` recorded of one dispatch: every instruction that some groups executed, with its result.
 * These structures are the bytes of a saved trace's STEP section, which docs/format.md specifies. Here a log
 * is only checked and carried along. trace/steps/ reads it. */
#pragma once

#include "trace/base/task.h"
#include "trace/base/text.h"

enum { STEP_LOG_VERSION = 1, STEP_SLOT_WORDS = 4, MAX_STEP_GROUP_THREADS = 1 << 16 };

/* The section is this, then its four tables in this order, and then the slots. */
struct step_log_header {
    uint32_t version;
    uint32_t flags;
    uint32_t site_count, constant_count, thread_count;
    uint32_t entry_point; /* the id of its function */
    uint32_t groups[3], group_size[3];
    uint32_t subgroup_size;
    uint32_t binding_count;
    uint64_t groups_chosen; /* by the filter. The log has fewer if they did not fit */
    uint64_t first_chosen;  /* the first thread that the filter selects */
    uint64_t spare;
};

enum {
    STEP_LOG_CHANGED_OUTPUTS = 1, /* the recorded run's outputs are not those of an unrecorded one */
    STEP_LOG_IS_CUT = 2           /* some thread lacks steps */
};

/* An instruction that is a step. A segment is a run of them that executes as one: a block, or a part of it.
 */
struct logged_site {
    uint32_t at;    /* the word of the module at which the instruction starts */
    uint32_t words; /* that its result takes in a record; 0 if it is not recorded */
    uint32_t flags;
    uint32_t spare;
};

enum {
    SITE_STARTS_SEGMENT = 1,
    SITE_IS_DERIVED = 2,  /* a product, which is left unread so that the driver can still fuse it */
    SITE_IS_RETURNED = 4, /* a call has two sites, and this is the one after it, for its result */

    /* modf and frexp have two more sites, for what they put through a pointer: its value, and its store. */
    SITE_IS_OUTPUT = 8,
    SITE_STORES_OUTPUT = 16
};

/* The value of a specialisation constant. */
struct logged_constant {
    uint32_t id, spare;
    uint64_t bits;
};

/* How large a buffer or an image was. */
struct logged_binding {
    uint32_t set, binding, element;
    uint32_t extent[3]; /* of an image's own axes; otherwise 0 */
    uint64_t bytes;     /* of a uniform or a storage buffer; otherwise 0 */
};

/* The table has every thread of each recorded group, in order of group and local index. A thread's slots hold
 * a record for each segment that it executed: the segment's number plus one, then the results, then padding.
 */
struct logged_thread {
    uint64_t number;
    uint32_t first_slot, slot_count;
    uint32_t steps; /* that it executed, recorded or not */

    /* If steps were left out in the middle: the slot where the log resumes, and how many steps and group
     * barriers the thread had executed by then. Otherwise all three are 0. */
    uint32_t resumed_slot, resumed_step, resumed_barriers;
};

_Static_assert(sizeof(struct step_log_header) == 80, "the format is frozen");
_Static_assert(sizeof(struct logged_site) == 16, "the format is frozen");
_Static_assert(sizeof(struct logged_constant) == 16, "the format is frozen");
_Static_assert(sizeof(struct logged_binding) == 32, "the format is frozen");
_Static_assert(sizeof(struct logged_thread) == 32, "the format is frozen");

/* All zeros is no log. */
struct step_log {
    const struct step_log_header *header; /* where its bytes start */
    size_t size;
    void *owned; /* the same as `header` if that must be freed, and otherwise NULL */

    const struct logged_site *sites;
    const struct logged_constant *constants;
    const struct logged_binding *bindings;
    const struct logged_thread *threads;
    const uint32_t *words; /* of the slots */
};

/* Points the log at the bytes, which must be aligned to 8, and checks that its tables fit them. */
bool step_log_open(struct task *task, const void *bytes, size_t size, struct step_log *log);

/* The bytes before the slots. */
uint64_t step_log_tables_size(const struct step_log_header *header);

static inline uint32_t step_log_group_threads(const struct step_log_header *header)
{
    return header->group_size[0] * header->group_size[1] * header->group_size[2];
}

/* NULL if the thread was not recorded, or there is no log. */
const struct logged_thread *step_log_find_thread(const struct step_log *log, uint64_t number);

/* How many steps its threads executed, recorded or not. */
uint64_t step_log_executed(const struct step_log *log);

/* Appends what the log lacks of the steps that were asked for, and returns whether it lacks any. */
bool describe_step_cuts(const struct step_log *log, struct text *out);
