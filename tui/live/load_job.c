/* Reads a feed, with its recording's manifest if it has one. */
#include "tui/live/load_job.h"

struct trace *blank_trace(struct task *task, const char *name)
{
    struct trace *trace = trace_create(task, name);
    if (!trace || !trace_seal(task, trace)) {
        trace_free(trace);
        return NULL;
    }
    trace->format = BLANK_FORMAT;
    return trace;
}

bool load_feed(struct task *task, const struct load_request *request, struct loaded *loaded)
{
    const struct feed *feed = request->feed;
    const struct binding_choice *choice = &feed->options.binding;
    if (request->reads_recording) {
        loaded->recording = allocate(task, 1, sizeof *loaded->recording);
        if (!loaded->recording || !recording_open(task, feed->path, loaded->recording))
            return false;
    }
    bool names_binding = choice->has_dispatch || choice->binding || choice->layout || choice->before;
    if (request->reads_recording && !names_binding)
        loaded->trace = blank_trace(task, feed->path);
    else
        loaded->trace = feed_read(task, feed);
    return loaded->trace != NULL;
}

bool index_loaded(struct task *task, struct loaded *loaded)
{
    loaded->indexed = allocate(task, 1, sizeof *loaded->indexed);
    return loaded->indexed && index_trace(task, loaded->trace, loaded->indexed);
}

void loaded_free(struct loaded *loaded)
{
    free_result(&index_jobs[SIDE_B], loaded->indexed);
    trace_free(loaded->trace);
    if (loaded->recording)
        recording_free(loaded->recording);
    free(loaded->recording);
}

static void run_load(struct task *task, const struct worker *worker, const struct job_key *key, void *loaded)
{
    (void)worker;
    task_begin_phase(task, "reading", 0);
    if (load_feed(task, key->settings, loaded))
        index_loaded(task, loaded);
}

static void release_load(void *loaded)
{
    loaded_free(loaded);
}

const struct job_type load_job = {
    .settings_size = sizeof(struct load_request),
    .result_size = sizeof(struct loaded),
    .run = run_load,
    .release = release_load,
    .ignores_traces = true,
};
