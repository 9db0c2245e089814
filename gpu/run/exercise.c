#include "gpu/run/runner.h"
#include "trace/base/clock.h"
#include "trace/recording/outputs.h"
#include "trace/report/recording_report.h"

static void note_variation(struct task *task, const struct job *job, uint8_t *const *first,
                           uint8_t *const *later, uint8_t **varied)
{
    for (size_t i = 0; i < job->regions.count; i++) {
        uint64_t size = job->regions.items[i].size;
        if (!first[i] || !later[i] || memcmp(first[i], later[i], size) == 0 ||
            !(varied[i] || (varied[i] = allocate(task, size, 1))))
            continue;
        for (uint64_t at = 0; at < size; at++)
            varied[i][at] |= first[i][at] ^ later[i][at];
    }
}

static void note_effect_of_logging(struct task *task, const struct job *job, const struct mismatch *mismatch,
                                   bool varies, struct trace *trace)
{
    struct text note = {0};
    text_format(&note, "logging %s the outputs of %s: ", varies ? "may have changed" : "changed",
                job->kernel);
    describe_mismatch(mismatch, "with it", "without", &note);
    text_add(&note, varies ? ". They vary between runs too"
                           : ". Look for a side effect in a call's arguments, a race, or arithmetic that the "
                             "compiler fused");
    note.failed ? task_out_of_memory(task) : trace_add_note(task, trace, note.bytes);
    text_free(&note);
}

static void compare_with_unlogged(struct runner *logged, struct input spirv, uint8_t *const *results,
                                  struct mismatch *mismatch)
{
    struct task *task = logged->task;
    const struct job *job = logged->job;
    struct runner runner;
    bool ran = runner_prepare(task, logged->job, spirv, &(struct logging){.off = true}, NULL, &runner) &&
               runner_open(&runner, logged->device, &(struct run_report){0}) &&
               runner_dispatch(&runner, job, &(double){0});
    if (ran)
        memcpy(runner.written, logged->written, job->regions.count * sizeof(bool));
    uint8_t **plain = ran ? runner_results(&runner) : NULL;
    FOR_EACH_RESOURCE (resource, job)
        if (plain && resource->writes && results[resource->region] && plain[resource->region])
            compare_resource(job, resource,
                             &(struct comparison){.bytes = {results[resource->region] + resource->offset,
                                                            plain[resource->region] + resource->offset}},
                             mismatch);
    free_results(job, plain);
    runner_close(&runner);
}

static uint8_t **dispatch_all(struct runner *runner, uint32_t repeat, struct trace *trace, uint8_t **varied,
                              struct run_report *report)
{
    uint8_t **first = NULL;
    double seconds;
    for (uint32_t i = 0; i < repeat && runner_dispatch(runner, runner->job, &seconds); i++) {
        report->first_seconds += i == 0 ? seconds : 0;
        report->best_seconds = i == 0 ? seconds : MIN(report->best_seconds, seconds);
        uint8_t **results =
            runner->logging.off || runner_collect(runner, trace) ? runner_results(runner) : NULL;
        if (first && results)
            note_variation(runner->task, runner->job, first, results, varied);
        free_results(runner->job, first ? results : NULL);
        first = first ? first : results;
        task_advance(runner->task, 1);
    }
    return first;
}

uint8_t **exercise_job(struct runner *runner, struct device *device, const struct exercise *exercise,
                       struct trace *trace, struct run_report *report)
{
    struct task *task = runner->task;
    const struct job *job = runner->job;
    struct mismatch effect = {0};
    double start = seconds_now();
    uint8_t **varied = allocate(task, job->regions.count, sizeof *varied);
    bool opened = varied && runner_open(runner, device, report);
    report->first_seconds = seconds_now() - start;
    uint8_t **results = opened ? dispatch_all(runner, exercise->repeat, trace, varied, report) : NULL;
    if (results && task_running(task) && add_output_findings(task, trace, job, results, varied) &&
        exercise->unlogged)
        compare_with_unlogged(runner, *exercise->unlogged, results, &effect);
    if (effect.differing && varied) {
        report->logging_changed = true;
        note_effect_of_logging(task, job, &effect, varied[effect.resource.region], trace);
    }
    free_results(job, varied);
    if (task_running(task))
        return results;
    free_results(job, results);
    return NULL;
}
