/* Builds a tensor, and a raster of one slice of it, each as a background job. */
#include "tui/jobs/tensor_jobs.h"

static void run_tensor(struct task *task, const struct worker *worker, const struct job_key *key,
                       void *result)
{
    struct arranged_tensor *arranged = result;
    const struct tensor_choice *choice = key->settings;
    struct scope scope = selected_scope(worker, key->side);
    const struct dispatch *dispatch = choice->preferred;
    if (!dispatch || !dispatch_has_tag(task, &scope, dispatch, key->tag)) {
        size_t dispatches_with_tag;
        dispatch = last_dispatch_with(task, &scope, key->tag, &dispatches_with_tag);
    }
    if (dispatch && tensor_build(task, &scope, dispatch, key->tag, &arranged->tensor))
        arranged->preview = tensor_preview(task, &arranged->tensor);
}

static void release_tensor(void *result)
{
    struct arranged_tensor *arranged = result;
    tensor_free(&arranged->tensor);
    free(arranged->preview);
}

const struct job_type tensor_job = {
    .settings_size = sizeof(struct tensor_choice),
    .result_size = sizeof(struct arranged_tensor),
    .run = run_tensor,
    .release = release_tensor,
};

static void run_slice(struct task *task, const struct worker *worker, const struct job_key *key, void *raster)
{
    const struct slice_choice *choice = key->settings;
    const struct arranged_tensor *arranged = worker_result(worker, &tensor_job);
    assert(arranged);
    const struct axes *axes = &arranged->tensor.shape.axes;
    struct slice slice;
    if (!slice_parse(task, axes, choice->slice, SLICE_FREE_AXES, &slice, NULL))
        return;
    if (!raster_create(task, &choice->window, raster))
        return;
    struct slice_layout slice_layout = lay_out_slice(&slice, axes);
    raster_draw_slice(task, raster, &arranged->tensor, arranged->preview, &slice_layout,
                      indexed_side(worker, key->side)->summary.conflicts);
}

const struct job_type slice_job = {
    .settings_size = sizeof(struct slice_choice),
    .result_size = sizeof(struct raster),
    .run = run_slice,
    .release = release_raster,
};
