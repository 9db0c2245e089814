/* The host's side of step_buffer.h: which groups to record, how much room each thread gets, and the log that
 * is made of what they wrote. None of it needs a device. */
#pragma once

#include "gpu/run/step_request.h"
#include "gpu/spirv/steps/plan.h"
#include "gpu/spirv/steps/step_buffer.h"
#include "trace/model/geometry.h"

/* Set `geometry`, and zero the rest. */
struct step_regions {
    struct geometry geometry; /* of the whole grid, from group 0 on even if the dispatch has a base */
    word_list groups;         /* to be recorded, in order */
    uint64_t groups_chosen;   /* that were asked for */
    uint64_t first_chosen;    /* thread */
    uint32_t *buffer;         /* as the next dispatch is to find it */
    uint64_t slots;
};

void step_regions_free(struct step_regions *regions);

/* Lists the job's groups that hold a thread which the filter selects. */
bool choose_groups(struct task *task, const struct job *job, const struct filter *filter,
                   struct step_regions *regions);

/* Makes a buffer in which the threads of `groups` have no room, and so only count their steps. */
bool prepare_to_count(struct task *task, struct step_regions *regions);

/* In the present buffer, keeps the groups from this one on from running at all. */
void limit_running_groups(struct step_regions *regions, uint32_t first_not_run);

/* `counted` is that buffer after a dispatch. This drops the groups that do not fit or, if even one does not,
 * leaves out the middle of its longest threads. */
bool prepare_to_record(struct task *task, const uint32_t *counted, const struct step_request *request,
                       uint64_t max_slots, const site_plan *plan, struct step_regions *regions);

/* `recorded` is that buffer after a dispatch. `header` has what the regions do not know, and is completed. */
bool make_step_log(struct task *task, const struct step_regions *regions, const uint32_t *recorded,
                   const site_plan *plan, const struct job *job, struct step_log_header header,
                   struct step_log *log);
