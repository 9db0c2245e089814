/* The jobs behind the tensor view: one arranges a tag's entries by index, and one draws a slice of that. */
#pragma once

#include "trace/tensor/slice.h"
#include "tui/jobs/trace_jobs.h"

/* Arranges the key's tag. It needs the selection. */
extern const struct job_type tensor_job;
struct tensor_choice {
    const struct dispatch *preferred; /* if it is NULL or lacks the tag, the last that has it is taken */
};
struct arranged_tensor {
    struct tensor tensor; /* with no cells if no selected entry has the tag */
    float *preview;
};

/* A struct raster of a slice. It needs the tensor, and takes the same key but for the settings. */
extern const struct job_type slice_job;
enum { MAX_SLICE_TEXT = 1024, SLICE_FREE_AXES = 2 };
struct slice_choice {
    struct tensor_choice tensor;
    struct window window;
    char slice[MAX_SLICE_TEXT]; /* as in "iter=0, M, N=0-16", with zeros after it */
};
