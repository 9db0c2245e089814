/* Opens or records the steps, and builds the indices that the first keys would otherwise wait for. */
#include "tui/jobs/step_jobs.h"

#include "gpu/spirv/steps/read_program.h"

static void rerun_demo(struct task *task, const struct steps_choice *choice, enum side side,
                       struct stepped_job *job)
{
    struct filter *group = filter_parse(task, brief("thread == %" PRIu64, choice->thread).text, NULL);
    struct demo_options options = {.fixed = side == SIDE_A, .steps.threads = group};
    gputrace_error unused;
    job->trace = group ? demo_trace(task, choice->demo, &options, &unused) : NULL;
    if (job->trace && job->trace->dispatches.items[0].steps.header)
        job->steps = open_steps(task, job->trace, &job->trace->dispatches.items[0]);
    filter_free(group);
}

/* It opens the recording afresh, since a replay loads its jobs, and the main thread is reading its own. */
static void replay_element(struct task *task, const struct steps_choice *choice, struct stepped_group *group)
{
    struct recording recording = {0};
    struct recorded_element element;
    const struct job *job = recording_open(task, choice->folder.text, &recording)
                                ? recording_job(task, &recording, choice->dispatch)
                                : NULL;
    const char *layout = *choice->layout.text ? choice->layout.text : NULL;
    if (job && find_recorded_element(task, job, choice->binding.text, layout, choice->thread, &element))
        replay_to_element(task, &recording, &element, NULL, (struct step_request){0}, &group->job,
                          &group->store);
    recording_free(&recording);
}

static void index_group(struct task *task, struct thread_steps *thread)
{
    struct steps *steps = thread->steps;
    for (uint32_t i = 0; i < steps->group_threads && task_running(task); i++)
        steps_thread(steps, group_start(thread) + i);
    struct step first = first_step_of(thread, 0);
    for (uint32_t i = 0; i < steps->program.variables.count && first.thread && task_running(task); i++)
        if (steps->program.variables.items[i].kind == VARIABLE_SHARED)
            find_shared_writer(first, &(struct address){.is_known = true, .variable = i}, (struct scalar){0});
    steps_ok(task, steps);
}

static void run_steps(struct task *task, const struct worker *worker, const struct job_key *key, void *result)
{
    static atomic_uint results_made;
    const struct steps_choice *choice = key->settings;
    const struct trace *trace = worker->traces[key->side];
    struct stepped_group *group = result;
    group->serial = ++results_made;
    task_begin_phase(task, choice->demo || *choice->folder.text ? "recording steps" : "reading steps", 0);
    if (*choice->folder.text)
        replay_element(task, choice, group);
    else if (choice->demo)
        rerun_demo(task, choice, key->side, &group->job);
    else
        group->job.steps = open_steps(task, trace, &trace->dispatches.items[choice->dispatch]);

    struct thread_steps *thread = group->store.step.thread;
    if (!thread && group->job.steps)
        thread = find_thread_steps(group->job.steps, choice->thread);
    if (thread && task_running(task))
        index_group(task, thread);
    else
        task_fail(task, GPUTRACE_E_INVALID, "that thread has no steps");
}

static void release_steps(void *result)
{
    stepped_job_free(&((struct stepped_group *)result)->job);
}

const struct job_type steps_job = {
    .settings_size = sizeof(struct steps_choice),
    .result_size = sizeof(struct stepped_group),
    .run = run_steps,
    .release = release_steps,
    .is_always_slow = true,
};
