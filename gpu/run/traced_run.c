/* Dispatches a job again and again, and looks at its outputs: for elements that vary between the runs, for
 * elements that stay poisoned, and for a difference that the logging made. */
#include "gpu/run/traced_run.h"

#include "gpu/run/rescue.h"
#include "gpu/run/step_recorder.h"
#include "gpu/vulkan/quirks.h"
#include "trace/base/clock.h"
#include "trace/recording/compare.h"
#include "trace/recording/outputs.h"
#include "trace/report/mismatch_report.h"

#include <math.h>

enum { EXTRA_WARM_RUNS = 2 };
#define QUICK_SECONDS 0.1

/* ---- Repeating ---- */

/* Marks in `varied` the bytes in which a later run's results differ from the first's. A region gets its marks
 * only once it has differed. */
static void mark_variation(struct task *task, const struct job *job, uint8_t *const *first,
                           uint8_t *const *later, uint8_t **varied)
{
    for (size_t i = 0; i < job->regions.count; i++) {
        uint64_t size = job->regions.items[i].size;
        if (!first[i] || !later[i] || memcmp(first[i], later[i], size) == 0)
            continue;
        if (!varied[i])
            varied[i] = allocate(task, size, 1);
        if (!varied[i])
            return;
        for (uint64_t at = 0; at < size; at++)
            varied[i][at] |= first[i][at] ^ later[i][at];
    }
}

/* Runs the kernel once to warm it up and, if that is quick, a few more times. Returns the shortest of those.
 */
static double warm_up(struct runner *runner)
{
    double fastest = INFINITY;
    double spent = 0;
    for (int i = 0; i <= EXTRA_WARM_RUNS && spent < QUICK_SECONDS; i++) {
        double start = seconds_now();
        double seconds;
        if (!runner_dispatch(runner, runner->job, &seconds) || !runner_discard_log(runner))
            break;
        spent += seconds_now() - start;
        if (i > 0)
            fastest = MIN(fastest, seconds);
    }
    return fastest;
}

/* Dispatches once, adds what was logged to the trace, and returns the results. If the dispatch takes longer
 * than `warm_seconds`, that is taken for its time. */
static uint8_t **dispatch_once(struct runner *runner, struct trace *trace, double warm_seconds,
                               double *seconds)
{
    rescue_offer(runner->logging.rescue, runner, trace);
    bool has_run = runner_dispatch(runner, runner->job, seconds);
    rescue_withdraw(runner->logging.rescue);
    if (!has_run)
        return NULL;
    *seconds = MIN(*seconds, warm_seconds);
    if (!runner->logging.off && !runner_collect(runner, trace, *seconds))
        return NULL;
    task_advance(runner->task, 1);
    return runner_results(runner);
}

/* Returns the results of the first dispatch. */
static uint8_t **dispatch_repeatedly(struct runner *runner, const struct run_plan *plan, struct trace *trace,
                                     uint8_t **varied, struct run_report *report)
{
    double warm_seconds = plan->warms_up ? warm_up(runner) : INFINITY;
    uint8_t **first = NULL;
    for (uint32_t i = 0; i < plan->repeat; i++) {
        double seconds;
        uint8_t **results = dispatch_once(runner, trace, warm_seconds, &seconds);
        if (!results)
            break;
        if (!first) {
            first = results;
            report->first_seconds += seconds;
            report->best_seconds = seconds;
        } else {
            mark_variation(runner->task, runner->job, first, results, varied);
            trace->has_other_checks = true;
            free_results(runner->job, results);
            report->best_seconds = MIN(report->best_seconds, seconds);
        }
    }
    return first;
}

/* ---- The effect of logging ---- */

/* Runs other SPIR-V on the same job, with logging off, and returns its results. */
static uint8_t **run_unlogged(const struct runner *logged, struct input spirv)
{
    const struct logging off = {.off = true};
    struct run_report unused = {0};
    struct runner runner;
    uint8_t **results = NULL;
    double seconds;

    bool is_open = runner_prepare(logged->task, logged->job, spirv, &off, NULL, &runner) &&
                   runner_open(&runner, logged->device, &unused);
    if (is_open && runner_dispatch(&runner, logged->job, &seconds)) {
        /* It is asked for the same regions as the run that it is compared with. */
        memcpy(runner.written, logged->written, logged->job->regions.count * sizeof *runner.written);
        results = runner_results(&runner);
    }
    runner_close(&runner);
    return results;
}

/* `cause` is what was done in one of the two runs, and `suspects` is how that could matter. */
static void note_effect(struct task *task, const struct job *job, const struct mismatch *mismatch,
                        bool varies_anyway, const char *cause, const char *suspects, struct trace *trace)
{
    struct text note = {0};
    text_format(&note, "%s %s the outputs of %s: ", cause, varies_anyway ? "may have changed" : "changed",
                job->kernel);
    describe_mismatch(mismatch, "with it", "without", &note);
    if (varies_anyway)
        text_add(&note, ". They vary between runs too");
    else
        text_format(&note, ". Look for %s", suspects);

    if (note.failed)
        task_out_of_memory(task);
    else
        trace_add_note(task, trace, note.bytes);
    text_free(&note);
}

/* Returns whether the outputs differ without logging, after adding a note to the trace. */
static bool check_effect_of_logging(const struct runner *logged, struct input unlogged,
                                    uint8_t *const *results, uint8_t *const *varied, struct trace *trace)
{
    uint8_t **plain = run_unlogged(logged, unlogged);
    if (!plain)
        return false;
    struct mismatch effect = compare_runs(logged->job, results, plain, (struct comparison){0});
    free_results(logged->job, plain);
    if (effect.differing == 0)
        return false;

    bool varies_anyway = varied[effect.resource.region] != NULL;
    note_effect(logged->task, logged->job, &effect, varies_anyway, "logging",
                "a side effect in a call's arguments, a race, or arithmetic that the compiler fused", trace);
    return true;
}

/* ---- Steps ---- */

/* Returns how the outputs differ from `results`. */
static struct mismatch record_and_compare(const struct runner *traced, const struct step_request *request,
                                          bool keeps_loops_rolled, uint8_t *const *results,
                                          struct step_log *log)
{
    free(log->owned);
    *log = (struct step_log){0};
    const char *phase = traced->task->phase;
    traced->task->phase = "recording steps";
    uint8_t **recorded = record_steps(traced, request, keeps_loops_rolled, log);
    traced->task->phase = phase;
    struct mismatch effect = {0};
    if (recorded && log->owned)
        effect = compare_runs(traced->job, recorded, results, (struct comparison){0});
    free_results(traced->job, recorded);
    return effect;
}

static bool may_have_run_out_of_passes(const struct runner *traced, const struct step_log *log)
{
    for (uint32_t i = 0; log->header && i < log->header->thread_count; i++)
        if (log->threads[i].steps > LIMITED_LOOP_PASSES)
            return limits_loop_passes(&traced->device->gpu.properties);
    return false;
}

static void note_missing_steps(struct task *task, const struct job *job, const struct step_log *log,
                               struct trace *trace)
{
    struct text note = {0};
    text_format(&note, "%s: ", job->kernel);
    if (!log->header)
        text_add(&note, "--steps selects none of its threads");
    if (!log->header || describe_step_cuts(log, &note))
        trace_add_note(task, trace, text_string(&note));
    text_free(&note);
}

/* Records them for one of the trace's dispatches, and compares the outputs with those that it had. */
static void add_steps(const struct runner *traced, const struct step_request *request,
                      uint8_t *const *results, uint8_t *const *varied, struct trace *trace, size_t dispatch)
{
    struct step_log *log = &trace->dispatches.items[dispatch].steps;
    bool keeps_loops_rolled = is_slow_to_unroll(&traced->device->gpu.properties);
    struct mismatch effect = record_and_compare(traced, request, keeps_loops_rolled, results, log);
    if (effect.differing > 0 && may_have_run_out_of_passes(traced, log))
        effect = record_and_compare(traced, request, false, results, log);
    if (task_running(traced->task))
        note_missing_steps(traced->task, traced->job, log, trace);
    if (effect.differing == 0)
        return;

    ((struct step_log_header *)log->owned)->flags |= STEP_LOG_CHANGED_OUTPUTS;
    note_effect(traced->task, traced->job, &effect, varied[effect.resource.region] != NULL,
                "recording its steps",
                "a race, undefined behaviour, or arithmetic that the compiler fuses or reorders", trace);
}

uint8_t **run_traced(struct runner *runner, struct device *device, const struct run_plan *plan,
                     struct trace *trace, struct run_report *report)
{
    struct task *task = runner->task;
    const struct job *job = runner->job;
    double start = seconds_now();
    if (!runner_open(runner, device, report))
        return NULL;
    report->first_seconds = seconds_now() - start;

    uint8_t **varied = allocate(task, job->regions.count, sizeof *varied);
    if (!varied)
        return NULL;
    size_t first_dispatch = trace->dispatches.count;
    uint8_t **results = dispatch_repeatedly(runner, plan, trace, varied, report);
    if (results && task_running(task) && asks_for_steps(&plan->steps))
        add_steps(runner, &plan->steps, results, varied, trace, first_dispatch);
    bool has_run = results && task_running(task) && add_output_findings(task, trace, job, results, varied);
    if (has_run && plan->unlogged && check_effect_of_logging(runner, *plan->unlogged, results, varied, trace))
        report->logging_changed = true;
    free_results(job, varied);

    if (task_running(task))
        return results;
    free_results(job, results);
    return NULL;
}
