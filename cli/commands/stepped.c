/* Each error here says what the trace does have, or how to record what it lacks. */
#include "cli/commands/stepped.h"

#include "cli/commands/diagnostics.h"
#include "gpu/spirv/steps/read_program.h"
#include "trace/recording/recording.h"

/* A replay's dispatches go by the numbers that they have in their recording. */
static uint32_t number_for_user(const struct dispatch *dispatch)
{
    return dispatch->is_replayed ? dispatch->recorded_number : dispatch->number;
}

struct steps *open_chosen_steps(struct cli *cli, const struct trace *trace)
{
    struct task *task = &cli->task;
    uint64_t number = ANY_JOB, thread = NO_THREAD;
    if (!option_count(task, &cli->arguments, OPT_DISPATCH, 0, UINT32_MAX, &number) ||
        !option_count(task, &cli->arguments, OPT_THREAD, 0, UINT64_MAX, &thread))
        return NULL;

    const struct dispatch *chosen = NULL, *first = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        first = first || !dispatch->steps.header ? first : dispatch;
        if (!dispatch->steps.header || (number != ANY_JOB && number != number_for_user(dispatch)))
            continue;
        bool has_thread = thread == NO_THREAD || step_log_find_thread(&dispatch->steps, thread);
        if (!chosen || (has_thread && candidates == 0))
            chosen = dispatch;
        candidates += has_thread;
    }

    if (!first)
        task_fail(
            task, GPUTRACE_E_INVALID,
            "%.200s has no steps: record them with --steps 'thread == N' on `run`, `replay` or `capture`",
            trace->name);
    else if (!chosen)
        task_fail(task, GPUTRACE_E_INVALID,
                  "%.200s has no steps of dispatch %" PRIu64 "; the first that has some is %" PRIu32,
                  trace->name, number, number_for_user(first));
    else
        cli->steps[0] = open_steps(task, trace, chosen);
    if (cli->steps[0] && candidates > 1)
        warn("%s have steps; this is dispatch %" PRIu32 ", and --dispatch chooses another",
             brief_plural(candidates, "dispatch", "dispatches").text, number_for_user(chosen));
    return cli->steps[0];
}

struct thread_steps *chosen_thread(struct cli *cli, struct steps *steps, enum option_id option)
{
    uint64_t number = 0;
    if (!option_count(&cli->task, &cli->arguments, option, 0, UINT64_MAX, &number))
        return NULL;
    struct thread_steps *thread = find_thread_steps(steps, number);
    if (!thread)
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "thread %" PRIu64 " was not recorded. The trace has %s, from thread %" PRIu64 " to %" PRIu64
                  ": record it with --steps 'thread == %" PRIu64 "'",
                  number, brief_plural(steps->thread_count / steps->group_threads, "group", "groups").text,
                  steps->log->threads[0].number, steps->log->threads[steps->thread_count - 1].number, number);
    return steps_ok(&cli->task, steps) ? thread : NULL;
}
