/* What logging costs inside a kernel, beside a bare atomic append of 16 bytes. */
#include "gpu/run/run.h"
#include "trace/base/clock.h"

enum { GROUPS = 1024, CALLS = 16, ENTRIES = GROUPS * 256 * CALLS, REPEATS = 7, SITES = 50 };

static const char frame[] = "#version 450\n"
                            "#include \"gputrace.glsl\"\n"
                            "layout(local_size_x = 256) in;\n"
                            "layout(binding = 0) buffer Log { uint next; uvec4 slots[]; };\n"
                            "void main() { uint t = gl_GlobalInvocationID.x;\n%s\n}\n";

struct timing {
    double compile, first_dispatch, nanoseconds_each;
};

static struct timing time_kernel(const char *body, uint32_t groups, uint64_t room)
{
    struct task task = {0};
    struct text source = {0};
    struct kernel kernel;
    struct run_report report = {0};
    struct run_buffer log = {.size = 16 * (ENTRIES + UINT64_C(1))};
    struct run_options options = {
        .groups = {groups, 1, 1}, .repeat = REPEATS, .max_entries = room, .buffers = &log, .buffer_count = 1};
    text_format(&source, frame, body);
    double start = seconds_now();
    bool compiled =
        kernel_compile(&task, "bench.comp", text_string(&source), &(struct compile_options){0}, &kernel);
    double compile = seconds_now() - start;
    struct trace *trace = compiled ? run_kernel(&task, &kernel, &options, &report) : NULL;
    if (!trace) {
        fprintf(stderr, "%s%s\n", text_string(&kernel.messages), task.error.message);
        exit(2);
    }
    static bool named;
    if (!named)
        printf("Kernel side, on %s:\n\n| Work | Cost | Against a bare append |\n|---|---|---|\n",
               trace->device);
    named = true;
    trace_free(trace);
    kernel_free(&kernel);
    text_free(&source);
    return (struct timing){compile, report.first_seconds, report.best_seconds * 1e9 / ENTRIES};
}

static double print_cost(const char *work, const char *call, uint64_t room, double bare)
{
    char body[512];
    snprintf(body, sizeof body, "for (uint i = 0; i < %d; i++) { float v = t + i; %s }", CALLS, call);
    double cost = time_kernel(body, GROUPS, room).nanoseconds_each;
    printf("| %s | %.1f ns | %.2fx |\n", work, cost, bare ? cost / bare : 1);
    return cost;
}

int main(void)
{
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    double bare = print_cost("A bare atomic append",
                             "uint at = atomicAdd(next, 1); if (at < slots.length()) slots[at] = uvec4(t, "
                             "floatBitsToUint(v), i, 1);",
                             0, 0);
    print_cost("`dbg` of a float", "dbg(1, v);", ENTRIES, bare);
    print_cost("`dbg` once the buffer is full", "dbg(1, v);", 0, bare);
    print_cost("`dbg_assert` that holds", "dbg_assert(1, v >= 0);", ENTRIES, bare);
    print_cost("`dbg_stats`", "dbg_stats(1, v);", 0, bare);

    struct text sites = {0};
    for (int site = 0; site < SITES; site++)
        text_format(&sites, "dbg(%d, t * %d.0);\n", site, site);
    struct timing timing = time_kernel(text_string(&sites), 1, ENTRIES);
    printf("| Compiling %d call sites | %.2f s to SPIR-V, %.2f s in the driver | |\n", SITES, timing.compile,
           timing.first_dispatch);
    text_free(&sites);
    return 0;
}
