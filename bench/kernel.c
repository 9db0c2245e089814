/* What logging costs inside a kernel, beside a bare atomic append of 16 bytes. */
#include "gpu/run/run.h"
#include "trace/base/clock.h"

enum { GROUPS = 64, CALLS = 16, ENTRIES = GROUPS * 256 * CALLS, REPEATS = 200, SITES = 50 };

/* The kernel, with %s for its body. */
static const char frame[] = "#version 450\n"
                            "#include \"gputrace.glsl\"\n"
                            "layout(local_size_x = 256) in;\n"
                            "layout(binding = 0) buffer Log { uint next; uvec4 slots[]; };\n"
                            "void main() { uint t = gl_GlobalInvocationID.x;\n%s\n}\n";

struct timing {
    double compile, first_dispatch, nanoseconds_each;
};

static void exit_if_failed(const struct task *task, const struct kernel *kernel)
{
    if (task->failed) {
        fprintf(stderr, "%s%s\n", text_string(&kernel->messages), task->error.message);
        exit(2);
    }
}

/* `room` is for so many entries. The first call prints the heading of the table, which names the device. */
static struct timing time_kernel(const char *body, uint32_t groups, uint64_t room)
{
    struct task task = {0};
    struct text source = {0};
    struct kernel kernel;
    struct run_report report = {0};
    struct run_buffer log = {.size = 16 * (ENTRIES + UINT64_C(1))};
    struct run_options options = {.groups = {groups, 1, 1},
                                  .run_plan = {.logging.max_entries = room, .repeat = REPEATS},
                                  .buffers = &log,
                                  .buffer_count = 1};
    text_format(&source, frame, body);
    double start = seconds_now();
    bool compiled =
        kernel_compile(&task, "bench.comp", text_string(&source), &(struct compile_options){0}, &kernel);
    double compile = seconds_now() - start;
    struct trace *trace = compiled ? run_kernel(&task, &kernel, &options, &report) : NULL;
    exit_if_failed(&task, &kernel);
    static bool named;
    if (trace && !named)
        printf("Kernel side, on %s:\n\n| A call | Written out 16 times | In a loop |\n|---|---|---|\n",
               trace->device);
    named = true;
    trace_free(trace);
    kernel_free(&kernel);
    text_free(&source);
    return (struct timing){compile, report.first_seconds, report.best_seconds * 1e9 / ENTRIES};
}

/* Nanoseconds a call, written out so many times or as a loop. */
static double time_calls(const char *call, uint64_t room, bool in_loop)
{
    struct text body = {0};
    if (in_loop) {
        text_format(&body, "for (uint i = 0; i < %d; i++) { float v = t + i; %s }\n", CALLS, call);
    } else {
        text_add(&body, "uint i;\n");
        for (int i = 0; i < CALLS; i++)
            text_format(&body, "i = %d; { float v = t + i; %s }\n", i, call);
    }
    double cost = time_kernel(text_string(&body), GROUPS, room).nanoseconds_each;
    text_free(&body);
    return cost;
}

static void print_costs(void)
{
    static const struct {
        const char *work, *call;
        uint64_t room;
    } cases[] = {
        {"A bare atomic append",
         "uint at = atomicAdd(next, 1); if (at < slots.length()) slots[at] = uvec4(t, floatBitsToUint(v), i, "
         "1);",
         0},
        {"`dbg` of a float", "dbg(1, v);", ENTRIES},
        {"`dbg` once the buffer is full", "dbg(1, v);", 0},
        {"`dbg_assert` that holds", "dbg_assert(1, v != 0.5);", ENTRIES},
        {"`dbg_stats`", "dbg_stats(1, v);", 0},
    };
    double costs[COUNT_OF(cases)][2];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int in_loop = 0; in_loop <= 1; in_loop++)
            costs[i][in_loop] = time_calls(cases[i].call, cases[i].room, in_loop);
        printf("| %s | %.1f ns (%.2fx) | %.1f ns (%.2fx) |\n", cases[i].work, costs[i][0],
               costs[i][0] / costs[0][0], costs[i][1], costs[i][1] / costs[0][1]);
    }
}

int main(void)
{
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    /* With several, lavapipe's threads fight over the counter, which drowns what is being measured. */
    setenv("LP_NUM_THREADS", "1", false);
    print_costs();

    struct text sites = {0};
    for (int site = 0; site < SITES; site++)
        text_format(&sites, "dbg(%d, t * %d.0);\n", site, site);
    struct timing timing = time_kernel(text_string(&sites), 1, ENTRIES);
    printf("\n%d call sites compile in %.2f s to SPIR-V, and then in %.2f s in the driver.\n", SITES,
           timing.compile, timing.first_dispatch);
    text_free(&sites);
    return 0;
}
