/* `gputrace replay`: running a recording's jobs again, and checking their results. */
#pragma once

#include "gpu/compile/compile.h"
#include "gpu/run/run_plan.h"
#include "trace/recording/recording.h"
#include "trace/report/replay_report.h"

struct replay_options {
    const char *device; /* see device_open() */
    bool validate;
    struct run_plan run_plan;
    bool compare_unlogged;         /* against each job's own SPIR-V, unless `unlogged` gives other */
    const struct kernel *shader;   /* to run in place of each job's, or NULL */
    const struct symbols *symbols; /* the shader's, or from --tags */
    struct tolerance tolerance;
    string_list poison;        /* the bindings to poison */
    const char *binding;       /* the one that `layout` is for; NULL for the first that is poisoned */
    const char *layout;        /* a type and a shape, or NULL */
    const char *new_recording; /* a folder for the replay's own results, or NULL */

    /* If it is not NULL, it may change the memory of each job once that is loaded. Such runs are not timed.
     */
    bool (*change_job)(struct task *task, struct job *job, void *context);
    void *context;
};

/* `replay` lists the jobs to run, and gets their outcomes. Returns a sealed trace. */
struct trace *replay_jobs(struct task *task, const struct recording *recording,
                          const struct replay_options *options, struct replay *replay,
                          struct run_report *report);
