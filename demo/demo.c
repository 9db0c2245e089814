#include "demo/demo.h"

#include "gpu/compile/embedded.h"
#include "gpu/run/run.h"
#include "trace/open/open.h"

enum { DEMO_ENTRIES = 1 << 16 };

const struct demo *find_demo(struct task *task, const char *name)
{
    char known[128] = "";
    for (const struct demo *demo = demos; demo->name; demo++) {
        if (!name || strcmp(demo->name, name) == 0)
            return demo;
        append_to(known, sizeof known, "%s%s", demo == demos ? "" : ", ", demo->name);
    }
    task_fail(task, GPUTRACE_E_INVALID, "no demo is called \"%.60s\". The demos are %s", name, known);
    return NULL;
}

static struct trace *launch(struct task *task, const struct demo *demo, const struct kernel *kernel,
                            const struct demo_options *wanted)
{
    struct run_buffer buffers[MAX_DEMO_INPUTS + 1] = {0};
    float *inputs[MAX_DEMO_INPUTS] = {0};
    uint32_t count = 0;
    for (; count < MAX_DEMO_INPUTS && demo->input_counts[count]; count++) {
        if ((inputs[count] = allocate(task, demo->input_counts[count], sizeof(float))))
            demo->make_input(count, inputs[count], demo->input_counts[count]);
        buffers[count] = (struct run_buffer){
            .binding = count, .bytes = inputs[count], .size = demo->input_counts[count] * sizeof(float)};
    }
    buffers[count] = (struct run_buffer){.binding = count, .size = demo->output_count * sizeof(float)};

    struct run_options options = {
        .device = wanted->device,
        .exercise = {.logging = {.watches = demo->watches | wanted->watches, .max_entries = DEMO_ENTRIES},
                     .repeat = 1},
        .buffers = buffers,
        .buffer_count = count + 1,
        .push = demo->push,
        .push_size = demo->push_count * sizeof *demo->push};
    memcpy(options.groups, demo->groups, sizeof options.groups);
    struct trace *trace =
        task_running(task) ? run_kernel(task, kernel, &options, &(struct run_report){0}) : NULL;
    for (size_t i = 0; i < MAX_DEMO_INPUTS; i++)
        free(inputs[i]);
    return trace;
}

static struct trace *run_demo(struct task *task, const struct demo *demo, const struct demo_options *options)
{
    const struct embedded_file *source = find_embedded(brief("%s.comp", demo->name).text);
    struct compile_options compile = {.compiler = options->compiler,
                                      .defines = {(const char *[]){"FIXED"}, options->fixed, 1}};
    struct kernel kernel;
    struct trace *trace = kernel_compile(task, source->name, source->bytes, &compile, &kernel)
                              ? launch(task, demo, &kernel, options)
                              : NULL;
    kernel_free(&kernel);
    return trace;
}

static struct trace *open_recording(struct task *task, const struct demo *demo, bool fixed)
{
    const struct embedded_file *recording =
        find_embedded(brief("%s%s.bin.zst", demo->name, fixed ? "-fixed" : "").text);
    if (recording)
        return trace_open_bytes(task, recording->name, recording->bytes, recording->size, NULL);
    task_fail(task, GPUTRACE_E_DEVICE, "the demo cannot run here, and this build has no recording of it");
    return NULL;
}

struct trace *demo_trace(struct task *task, const struct demo *demo, const struct demo_options *options,
                         gputrace_error *fallback)
{
    struct task attempt = {0};
    struct trace *trace = run_demo(&attempt, demo, options);
    *fallback = attempt.error;
    if (!trace && (attempt.error.status != GPUTRACE_E_DEVICE || options->watches & ~demo->watches))
        task_fail(task, attempt.error.status, "%s", attempt.error.message);
    else if (!trace)
        trace = open_recording(task, demo, options->fixed);
    if (trace) {
        free(trace->name);
        trace->name = copy_string(task, brief("%s%s", demo->name, options->fixed ? " --fixed" : "").text);
    }
    if (task_running(task))
        return trace;
    trace_free(trace);
    return NULL;
}
