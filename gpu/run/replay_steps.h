/* Replays one job of a recording to record the steps behind one element of its output. This header needs no
 * Vulkan headers. */
#pragma once

#include "gpu/run/step_request.h"
#include "trace/recording/element.h"
#include "trace/recording/recording.h"

/* All zeros is safe to free. */
struct stepped_job {
    struct trace *trace;
    struct steps *steps;    /* NULL if no group was chosen */
    bool matches_recording; /* the replay gave all the recorded outputs */
    bool is_overwritten;    /* the store that replay_to_element() found may not be the element's last */
};

/* `device` is as for device_open(). The job must be the recording's, and not loaded. */
bool replay_with_steps(struct task *task, const struct recording *recording, const struct job *job,
                       const char *device, const struct step_request *request, struct stepped_job *stepped);

/* Records the group that writes an element, and finds the store. `limits` gives the room for steps. */
bool replay_to_element(struct task *task, const struct recording *recording,
                       const struct recorded_element *element, const char *device, struct step_request limits,
                       struct stepped_job *stepped, struct value_ref *store);

/* Why the steps may not explain the element as it was recorded; or NULL. */
const char *stepped_job_caveat(const struct stepped_job *stepped);

void stepped_job_free(struct stepped_job *stepped);

static inline struct region_span span_of_element(const struct recorded_element *element)
{
    return (struct region_span){.region = element->resource->region,
                                .size = (uint32_t)array_item_size(&element->layout),
                                .offset = element_offset(element)};
}
