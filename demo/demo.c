/* Compiles and runs a demo's kernel, or falls back on a trace of it. Both are embedded in the program. */
#include "demo/demo.h"

#include "gpu/compile/embedded.h"
#include "gpu/run/kernel_sources.h"
#include "gpu/run/run.h"
#include "trace/open/open.h"

enum { DEMO_ENTRIES = 1 << 16 };

const struct demo *find_demo(struct task *task, const char *name)
{
    char known[128] = "";
    for (const struct demo *demo = demos; demo->name; demo++) {
        if (!name || strcmp(demo->name, name) == 0)
            return demo;
        append_to(known, sizeof known, "%s%s", *known ? ", " : "", demo->name);
    }
    task_fail(task, GPUTRACE_E_INVALID, "no demo is called \"%.60s\". The demos are %s", name, known);
    return NULL;
}

/* Fills in the inputs and then the output, and returns how many that makes. Free their bytes even on failure.
 */
static size_t make_buffers(struct task *task, const struct demo *demo,
                           struct run_buffer buffers[MAX_DEMO_INPUTS + 1])
{
    uint32_t binding = 0;
    for (; binding < MAX_DEMO_INPUTS && demo->input_counts[binding] > 0; binding++) {
        size_t count = demo->input_counts[binding];
        float *values = allocate(task, count, sizeof *values);
        if (values)
            demo->make_input(binding, values, count);
        buffers[binding] =
            (struct run_buffer){.binding = binding, .bytes = values, .size = count * sizeof(float)};
    }
    buffers[binding] = (struct run_buffer){.binding = binding, .size = demo->output_count * sizeof(float)};
    return binding + 1;
}

static struct trace *run_compiled(struct task *task, const struct demo *demo, const struct kernel *kernel,
                                  const struct demo_options *wanted)
{
    struct run_buffer buffers[MAX_DEMO_INPUTS + 1];
    struct logging logging = {.watches = demo->watches | wanted->watches, .max_entries = DEMO_ENTRIES};
    struct run_options options = {
        .device = wanted->device,
        .run_plan = {.logging = logging, .steps = wanted->steps, .repeat = 1},
        .buffers = buffers,
        .push = demo->push,
        .push_size = demo->push_count * sizeof *demo->push,
    };
    memcpy(options.groups, demo->groups, sizeof options.groups);
    options.buffer_count = make_buffers(task, demo, buffers);

    struct run_report unused;
    struct trace *trace = task_running(task) ? run_kernel(task, kernel, &options, &unused) : NULL;
    if (trace && !trace_set_once(task, &trace->watches, "%s", watches_text(logging.watches).text)) {
        trace_free(trace);
        trace = NULL;
    }
    for (size_t i = 0; i < options.buffer_count; i++)
        free((void *)buffers[i].bytes);
    return trace;
}

static struct trace *run_demo(struct task *task, const struct demo *demo, const struct demo_options *options)
{
    const struct embedded_file *source = find_embedded(brief("%s.comp", demo->name).text);
    assert(source);
    const char *defines[2];
    struct compile_options compile = {.compiler = options->compiler,
                                      .defines = {.items = defines, .capacity = 2}};
    if (options->fixed)
        defines[compile.defines.count++] = "FIXED";
    if (options->without_logging)
        defines[compile.defines.count++] = "GPUTRACE_DISABLE";

    struct kernel kernel;
    struct trace *trace = NULL;
    if (kernel_compile(task, source->name, source->bytes, &compile, &kernel) &&
        embed_kernel_sources(task, &kernel))
        trace = run_compiled(task, demo, &kernel, options);
    kernel_free(&kernel);
    return trace;
}

static struct trace *open_bundled(struct task *task, const struct demo *demo, bool fixed)
{
    const struct embedded_file *file =
        find_embedded(brief("%s%s.bin.zst", demo->name, fixed ? "-fixed" : "").text);
    if (!file) {
        task_fail(task, GPUTRACE_E_DEVICE, "the demo cannot run here, and this build has no recording of it");
        return NULL;
    }
    return trace_open_bytes(task, file->name, file->bytes, file->size, NULL);
}

/* A bundled trace stands in only if the machine is to blame, and it has all that is wanted. */
static struct trace *run_or_open(struct task *task, const struct demo *demo,
                                 const struct demo_options *options, gputrace_error *fallback)
{
    struct task attempt = {0};
    struct trace *trace = run_demo(&attempt, demo, options);
    *fallback = attempt.error;
    if (trace)
        return trace;

    bool wants_more =
        (options->watches & ~demo->watches) || asks_for_steps(&options->steps) || options->without_logging;
    if (attempt.error.status == GPUTRACE_E_DEVICE && !wants_more)
        return open_bundled(task, demo, options->fixed);
    task_fail(task, attempt.error.status, "%s", attempt.error.message);
    return NULL;
}

struct trace *demo_trace(struct task *task, const struct demo *demo, const struct demo_options *options,
                         gputrace_error *fallback)
{
    struct trace *trace = run_or_open(task, demo, options, fallback);
    if (!trace)
        return NULL;

    free(trace->name);
    trace->name = copy_string(task, brief("%s%s", demo->name, options->fixed ? " --fixed" : "").text);
    if (task_running(task))
        return trace;
    trace_free(trace);
    return NULL;
}
