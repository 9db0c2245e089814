/* Lists a kernel's lines, sums up its call sites, and projects a set of threads, each as a background job. */
#include "tui/jobs/source_jobs.h"

static void run_code(struct task *task, const struct worker *worker, const struct job_key *key, void *result)
{
    (void)worker;
    struct code *code = result;
    const struct code_choice *choice = key->settings;
    if (!choice->as_instructions)
        list_source_lines(task, choice->own, choice->other, key->side == SIDE_B, code);
    if (code->lines.count == 0) {
        code_free(code);
        list_instruction_lines(task, choice->own, code);
    }
}

static void release_code(void *code)
{
    code_free(code);
}

const struct job_type code_job = {
    .settings_size = sizeof(struct code_choice),
    .result_size = sizeof(struct code),
    .run = run_code,
    .release = release_code,
};

static void run_call_sites(struct task *task, const struct worker *worker, const struct job_key *key,
                           void *sites)
{
    const struct dispatch_choice *choice = key->settings;
    struct scope scope = selected_scope(worker, key->side);
    summarise_call_sites(task, &scope, choice->dispatch, sites);
}

static void release_call_sites(void *sites)
{
    call_sites_free(sites);
}

const struct job_type call_sites_job = {
    .settings_size = sizeof(struct dispatch_choice),
    .result_size = sizeof(struct call_sites),
    .run = run_call_sites,
    .release = release_call_sites,
};

static void run_strips(struct task *task, const struct worker *worker, const struct job_key *key,
                       void *strips)
{
    const struct strips_choice *choice = key->settings;
    project_threads(task, worker->traces[key->side], choice->affected, strips);
}

const struct job_type strips_job = {
    .settings_size = sizeof(struct strips_choice),
    .result_size = sizeof(struct thread_strips),
    .run = run_strips,
    .hides_progress = true,
};
