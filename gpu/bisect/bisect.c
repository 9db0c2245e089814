/* Runs each job on both devices from its recorded inputs, so that no error carries over from an earlier one.
 * For the first that differs, it records the group that writes the worst element on both, and compares the
 * steps. */
#include "gpu/bisect/bisect.h"

#include "gpu/run/replay.h"
#include "gpu/run/rerun.h"
#include "gpu/spirv/show/held_types.h"

struct bisector {
    struct task *task;
    const struct recording *recording;
    const struct bisect_options *options;
    struct bisection *bisection;
    struct device devices[2];
    struct kernel_cache kernels[2];
};

/* ---- The dispatch ---- */

static void note_skipped(struct bisection *bisection, const struct job *job, const char *who, const char *why)
{
    if (bisection->skipped++ == 0)
        snprintf(bisection->why_skipped, sizeof bisection->why_skipped, "dispatch %" PRIu32 "%s: %.300s",
                 job->number, who, why);
}

static void compare_results(struct bisector *bisector, const struct job *job, uint8_t **const results[2])
{
    struct bisection *bisection = bisector->bisection;
    struct comparison how = {.tolerance = &bisector->options->tolerance, .moment = AFTER};
    struct mismatch mismatch = compare_runs(job, results[0], results[1], how);
    bisection->compared++;
    const struct resource *worst = mismatch.worst.resource;
    if (!worst)
        return;
    bisection->mismatch = mismatch;
    bisection->element =
        (struct recorded_element){job, worst, held_layout(job, worst, AFTER), mismatch.worst.element};
}

static void compare_job(struct bisector *bisector, struct job *job)
{
    struct task *task = bisector->task;
    uint8_t **results[2] = {NULL, NULL};
    if (job_load(task, bisector->recording->folder, job) && infer_held_types(task, job)) {
        for (size_t side = 0; side < 2 && (side == 0 || results[0]); side++) {
            gputrace_error refusal = {0};
            results[side] =
                rerun_job(task, &bisector->devices[side], &bisector->kernels[side], job, &refusal);
            if (refusal.status != GPUTRACE_OK)
                note_skipped(bisector->bisection, job, side ? " on B" : " on A", refusal.message);
        }
    }
    if (results[0] && results[1])
        compare_results(bisector, job, results);
    free_results(job, results[0]);
    free_results(job, results[1]);
    job_unload(job);
}

static void find_dispatch(struct bisector *bisector)
{
    const struct bisect_options *options = bisector->options;
    const struct recording *recording = bisector->recording;
    struct bisection *bisection = bisector->bisection;
    for (size_t side = 0; side < 2; side++) {
        if (!device_open(bisector->task, options->devices[side], options->validate, &bisector->devices[side]))
            return;
        snprintf(bisection->devices[side], sizeof bisection->devices[side], "%s",
                 bisector->devices[side].gpu.properties.deviceName);
    }

    task_begin_phase(bisector->task, "comparing", recording->jobs.count);
    for (size_t i = 0; i < recording->jobs.count && !bisection->element.job && task_running(bisector->task);
         i++) {
        struct job *job = &recording->jobs.items[i];
        task_advance(bisector->task, 1);
        if (job->number < options->first || job->number > options->last)
            continue;
        if (job->skipped)
            note_skipped(bisection, job, "", job->skipped);
        else
            compare_job(bisector, job);
    }
}

/* ---- The instruction ---- */

/* Both record one group: the one that writes the element on A or, if none does, on B. */
static bool record_both(struct bisector *bisector, struct stepped_job stepped[2])
{
    struct task *task = bisector->task;
    const struct recorded_element *element = &bisector->bisection->element;
    const char *const *devices = bisector->options->devices;
    struct step_request request = bisector->options->limits;
    request.element = span_of_element(element);
    size_t leader = 0;
    if (replay_with_steps(task, bisector->recording, element->job, devices[0], &request, &stepped[0]) &&
        !stepped[0].steps) {
        stepped_job_free(&stepped[0]);
        leader = 1;
        replay_with_steps(task, bisector->recording, element->job, devices[1], &request, &stepped[1]);
    }
    if (!stepped[leader].steps)
        return false;

    struct filter *same_group = filter_parse(
        task, brief("thread == %" PRIu64, stepped[leader].steps->log->threads[0].number).text, NULL);
    request.element = (struct region_span){0};
    request.threads = same_group;
    if (same_group)
        replay_with_steps(task, bisector->recording, element->job, devices[!leader], &request,
                          &stepped[!leader]);
    filter_free(same_group);
    return stepped[!leader].steps != NULL;
}

static void find_instruction(struct bisector *bisector, struct stepped_job stepped[2])
{
    struct bisection *bisection = bisector->bisection;
    struct disagreement *cause = &bisection->cause;
    if (!record_both(bisector, stepped)) {
        snprintf(cause->reason, sizeof cause->reason,
                 "no group changed the element when its steps were recorded");
        return;
    }

    struct steps *steps[] = {stepped[0].steps, stepped[1].steps};
    struct value_pair stores;
    bool stores_race = false, is_overwritten = false;
    for (size_t side = 0; side < 2; side++) {
        struct writer writer =
            find_element_writer(steps[side], &bisection->element, bisection->mismatch.worst.values[side]);
        bool changed_outputs = steps_changed_outputs(steps[side]);
        stores.of[side] =
            writer.origin == ORIGIN_RACE && !writer.store.step.thread ? writer.candidates[0] : writer.store;
        stores_race = stores_race || writer.origin == ORIGIN_RACE;
        is_overwritten = is_overwritten || (writer.origin == ORIGIN_UNSEEN && !changed_outputs);
        bisection->changed_outputs = bisection->changed_outputs || changed_outputs;
    }
    bisection->store = stores.of[0].step.thread ? stores.of[0].step : stores.of[1].step;
    if (!bisection->store.thread) {
        snprintf(cause->reason, sizeof cause->reason, "the store is not among the steps that were recorded");
        return;
    }

    find_disagreement(bisector->task, steps, stores, cause);
    if (stores_race || (is_overwritten && cause->verdict == DISAGREEMENT_UNKNOWN &&
                        !starts_with(step_site(bisection->store)->op, "OpAtomic"))) {
        *cause = (struct disagreement){.verdict = DISAGREEMENT_RACE, .at = stores};
        snprintf(cause->reason, sizeof cause->reason, "several threads store this element, in no order");
    }
}

/* ---- A recording of that dispatch ---- */

static void save_dispatch(const struct bisector *bisector)
{
    const struct symbols no_symbols = {0};
    struct replay_options options = {.device = bisector->options->devices[0],
                                     .run_plan = {.logging.off = true, .repeat = 1},
                                     .symbols = &no_symbols,
                                     .new_recording = bisector->options->new_recording};
    struct replay replay = {0};
    struct run_report report;
    if (LIST_PUSH(bisector->task, &replay.dispatches,
                  (struct replayed){.job = bisector->bisection->element.job}))
        trace_free(replay_jobs(bisector->task, bisector->recording, &options, &replay, &report));
    replay_results_free(&replay);
}

bool bisect_recording(struct task *task, const struct recording *recording,
                      const struct bisect_options *options, struct bisection *bisection,
                      struct stepped_job stepped[2])
{
    struct bisector bisector = {
        .task = task, .recording = recording, .options = options, .bisection = bisection};
    *bisection = (struct bisection){0};
    find_dispatch(&bisector);
    for (size_t side = 0; side < 2; side++) {
        kernel_cache_clear(&bisector.devices[side].gpu, &bisector.kernels[side]);
        device_close(&bisector.devices[side]);
    }
    if (bisection->element.job && task_running(task) && options->new_recording)
        save_dispatch(&bisector);
    if (bisection->element.job && task_running(task))
        find_instruction(&bisector, stepped);
    return task_running(task);
}
