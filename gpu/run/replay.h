/* Running a recording's dispatches again, and checking their results. */
#pragma once

#include "gpu/compile/compile.h"
#include "gpu/run/exercise.h"
#include "trace/report/recording_report.h"

struct replay_options {
    const char *device; /* see device_open() */
    bool validate;
    struct exercise exercise;
    bool compare_unlogged;         /* with the job's own SPIR-V, unless the exercise has other */
    const struct kernel *shader;   /* in place of each job's, or NULL */
    const struct symbols *symbols; /* the shader's, or from --tags */
    struct tolerance tolerance;
    string_list poison;        /* bindings */
    const char *binding;       /* whose type and shape are `layout`; NULL for those that are poisoned */
    const char *layout;        /* may be NULL */
    const char *new_recording; /* a folder for the replay's own results, or NULL */
};

/* `replay` lists the jobs to run, and gets their results. Returns a sealed trace. */
struct trace *replay_jobs(struct task *task, const struct recording *recording,
                          const struct replay_options *options, struct replay *replay,
                          struct run_report *report);
