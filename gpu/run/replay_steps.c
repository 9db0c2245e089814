/* An ordinary replay of one job, with a request for steps. It is built without Vulkan too. */
#include "gpu/run/replay_steps.h"

#include "gpu/run/replay.h"
#include "gpu/spirv/steps/read_program.h"

bool replay_with_steps(struct task *task, const struct recording *recording, const struct job *job,
                       const char *device, const struct step_request *request, struct stepped_job *stepped)
{
    const struct symbols no_symbols = {0};
    struct replay_options options = {
        .device = device, .run_plan = {.steps = *request, .repeat = 1}, .symbols = &no_symbols};
    struct replay replay = {0};
    struct run_report report;
    *stepped = (struct stepped_job){0};
    if (LIST_PUSH(task, &replay.dispatches, (struct replayed){.job = job}))
        stepped->trace = replay_jobs(task, recording, &options, &replay, &report);

    if (stepped->trace && replay.dispatches.items[0].why_skipped) {
        task_fail(task, GPUTRACE_E_INVALID, "%s cannot run dispatch %" PRIu32 ": %s", replay.device,
                  job->number, replay.dispatches.items[0].why_skipped);
    } else if (stepped->trace && stepped->trace->dispatches.items[0].steps.header) {
        stepped->matches_recording = replay.dispatches.items[0].status == REPLAY_VERIFIED;
        stepped->steps = open_steps(task, stepped->trace, &stepped->trace->dispatches.items[0]);
    }
    replay_results_free(&replay);
    return task_running(task);
}

/* The store is confirmed by the recorded value, if the replay gave that. */
static struct scalar recorded_value(struct task *task, const struct recording *recording,
                                    const struct recorded_element *element)
{
    const struct region *region = &element->job->regions.items[element->resource->region];
    struct blob after = region->at[AFTER];
    after.bytes = NULL;
    struct scalar value = {0};
    if (blob_load(task, recording->folder, region->size, &after) && after.bytes)
        value = element_value(element, after.bytes);
    free((void *)after.bytes);
    return value;
}

bool replay_to_element(struct task *task, const struct recording *recording,
                       const struct recorded_element *element, const char *device, struct step_request limits,
                       struct stepped_job *stepped, struct value_ref *store)
{
    limits.element = span_of_element(element);
    if (!replay_with_steps(task, recording, element->job, device, &limits, stepped))
        return false;
    if (!stepped->steps)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "no thread of dispatch %" PRIu32
                         " changes %s: it keeps the value that it had before",
                         element->job->number, element_text(element).text);

    bool can_confirm = stepped->matches_recording && !steps_changed_outputs(stepped->steps);
    struct writer writer = find_element_writer(
        stepped->steps, element, can_confirm ? recorded_value(task, recording, element) : (struct scalar){0});
    stepped->is_overwritten = writer.origin == ORIGIN_UNSEEN || writer.origin == ORIGIN_RACE;
    *store = writer.store;
    if (store->step.thread)
        return steps_ok(task, stepped->steps);
    return task_fail(task, GPUTRACE_E_INVALID, "the group of thread %" PRIu64 " writes %s, but %s",
                     stepped->steps->log->threads[0].number, element_text(element).text,
                     writer.origin == ORIGIN_CUT ? "in steps that did not fit: try --max-steps or --window"
                                                 : "not by a store whose address was recorded");
}

const char *stepped_job_caveat(const struct stepped_job *stepped)
{
    if (!stepped->matches_recording)
        return "this replay did not give the recorded outputs, so the chain explains the replay's own value";
    if (stepped->is_overwritten)
        return "other threads write that element too, so this store may not be the one that lasted";
    return NULL;
}

void stepped_job_free(struct stepped_job *stepped)
{
    steps_free(stepped->steps);
    trace_free(stepped->trace);
    *stepped = (struct stepped_job){0};
}
