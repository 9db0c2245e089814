/* Writes the benchmark's run as a raw debug buffer or as metal-debug's.
 *
 * A thread logs `row` and five float tags, over and over. Groups of 16x16 start in order, 2,048 warps are
 * resident at once, and a random one of them logs next, as on a large GPU. Run b differs from run a in
 * arrival order, and by a NaN in one thread of every 4,099; run c also by an error where local.x == 15 && y
 * >= 48. A tensor has only one tag, whose index is the step and the thread's y and x. */
#include "gputrace.h"
#include "trace/model/buffer.h"
#include "trace/model/slot.h"

#include <math.h>

enum {
    WIDTH = 2048,
    SIDE = 16,
    RESIDENT_THREADS = 65536,
    TAGS = 6,
    TAG_ROW = 0,
    TAG_ACC = 4,
    ENTRIES_EACH = 24,
    TENSOR_STEPS = 4
};

enum { WARP = 32, MANY_TAGS = 65004, FIRST_LINE = 20, THREADS_TO_A_NAN = 4099, METAL_OVERHEAD_BYTES = 6164 };

struct run {
    char name; /* a, b or c */
    bool is_metal, is_tensor;
    uint32_t slots, threads, tags;
    uint32_t steps; /* entries for each thread */
    uint32_t lanes; /* threads that log side by side */
};

struct point {
    uint32_t x, y;
};

static struct point global_id(uint32_t group, uint32_t local)
{
    return (struct point){.x = group % (WIDTH / SIDE) * SIDE + local % SIDE,
                          .y = group / (WIDTH / SIDE) * SIDE + local / SIDE};
}

/* A hash, as the source of all that looks random. */
static uint32_t mix(uint64_t x)
{
    x = (x + 1) * 0x9E3779B97F4A7C15u;
    return (uint32_t)((x ^ x >> 29) * 0xBF58476D1CE4E5B9u >> 32);
}

/* From -1 to 1, but for the faults of runs b and c. */
static float value_of(const struct run *run, struct point at, uint32_t step)
{
    uint32_t thread = at.y * WIDTH + at.x;
    float value = (float)(mix((uint64_t)thread << 32 | step) >> 8) / (1 << 23) - 1;
    if (run->name == 'a' || step != 2 * TAGS + TAG_ACC)
        return value;
    if (thread % THREADS_TO_A_NAN == 7)
        return NAN;
    if (run->name == 'c' && at.x % SIDE == 15 && at.y >= 48)
        return value + 0.25f;
    return value;
}

/* `launched` counts threads group by group. */
static struct slot entry_of(const struct run *run, uint32_t launched, uint32_t step)
{
    uint32_t group = launched / (SIDE * SIDE);
    uint32_t local = launched % (SIDE * SIDE);
    struct point at = global_id(group, local);
    uint32_t thread = at.y * WIDTH + at.x;
    uint32_t site = run->is_tensor ? TAG_ACC : step % TAGS;
    uint32_t tag = site + TAGS * (thread % (run->tags / TAGS));

    bool is_row = site == TAG_ROW;
    float value = value_of(run, at, step);
    uint32_t bits = is_row ? at.y : load_u32(&value);
    if (run->is_metal)
        return (struct slot){thread, tag, is_row ? METAL_U32 : METAL_F32, bits};
    enum type type = is_row ? TYPE_U32 : TYPE_F32;
    enum kind kind = run->is_tensor ? KIND_TENSOR : KIND_VALUE;
    return (struct slot){group, bits, local | (FIRST_LINE + site) << GPUTRACE_LOCATION_SHIFT,
                         make_label(tag, type, kind)};
}

/* The slot that follows a tensor's entry. */
static struct slot index_of(struct slot entry, uint32_t step)
{
    struct point at = global_id(entry.group, slot_local(entry));
    return (struct slot){step, at.y, at.x, make_label(3, GPUTRACE_ROLE_INDEX, KIND_MORE)};
}

struct warp {
    uint32_t first; /* thread, as launched */
    uint32_t step;
};

static void write_step(const struct run *run, struct warp warp)
{
    struct slot slots[2 * WARP];
    size_t count = 0;
    for (uint32_t lane = 0; lane < run->lanes; lane++) {
        struct slot entry = entry_of(run, warp.first + lane, warp.step);
        slots[count++] = entry;
        if (run->is_tensor)
            slots[count++] = index_of(entry, warp.step);
    }
    fwrite(slots, sizeof *slots, count, stdout);
}

static void write_entries(const struct run *run)
{
    static struct warp warps[RESIDENT_THREADS];
    uint32_t resident = MIN(RESIDENT_THREADS, run->threads) / run->lanes;
    for (uint32_t i = 0; i < resident; i++)
        warps[i].first = i * run->lanes;

    uint32_t launched = resident * run->lanes;
    for (uint64_t turn = (uint64_t)run->name << 40; resident > 0; turn++) {
        struct warp *warp = &warps[mix(turn) % resident];
        write_step(run, *warp);
        warp->step++;
        if (warp->step < run->steps)
            continue;

        /* It has finished. The next warp takes its place, if there is one. */
        if (launched < run->threads) {
            *warp = (struct warp){.first = launched};
            launched += run->lanes;
        } else {
            resident--;
            *warp = warps[resident];
        }
    }
}

static void write_zeros(size_t bytes)
{
    while (bytes-- > 0)
        putchar(0);
}

static void write_raw(const struct run *run)
{
    uint32_t header[GPUTRACE_HEADER_WORDS];
    gputrace_buffer_init(header, gputrace_buffer_size(run->slots));
    header[GPUTRACE_AT_MAGIC] = GPUTRACE_MAGIC;
    header[GPUTRACE_AT_NEXT_SLOT] = run->slots;
    uint32_t shape[] = {WIDTH / SIDE,
                        (uint32_t)divide_up(run->threads, (uint64_t)WIDTH * SIDE),
                        1,
                        GPUTRACE_LAYOUT_VERSION,
                        SIDE,
                        SIDE,
                        1};
    memcpy(header + GPUTRACE_AT_GROUPS, shape, sizeof shape);
    fwrite(header, sizeof header, 1, stdout);
    write_zeros(buffer_plan(header).log_offset - sizeof header);
    write_entries(run);
    write_zeros((size_t)GPUTRACE_RESERVE_SLOTS(GPUTRACE_MAX_SCALE) * SLOT_BYTES);
}

static void write_metal(const struct run *run)
{
    fwrite((uint32_t[]){run->slots, run->slots}, 4, 2, stdout);
    write_entries(run);
    write_zeros(METAL_OVERHEAD_BYTES - 8);
}

static struct run describe_run(const char *shape, uint32_t rows)
{
    struct run run = {.threads = WIDTH * rows, .steps = ENTRIES_EACH, .tags = TAGS, .lanes = WARP};
    run.slots = run.threads * ENTRIES_EACH;
    if (strcmp(shape, "scattered") == 0) {
        run.lanes = 1;
    } else if (strcmp(shape, "one-thread") == 0) {
        run.threads = 1;
        run.lanes = 1;
        run.steps = run.slots;
    } else if (strcmp(shape, "many-tags") == 0) {
        run.tags = MANY_TAGS;
    } else if (strcmp(shape, "tensor") == 0) {
        run.is_tensor = true;
        run.steps = TENSOR_STEPS;
        run.slots = run.threads * 2 * TENSOR_STEPS;
    }
    return run;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: generate raw|metal a|b|c warps|scattered|one-thread|many-tags|tensor ROWS > FILE\n"
              "Each row of the grid has 49,152 entries. ROWS is a multiple of 16.\n",
              stderr);
        return 2;
    }
    struct run run = describe_run(argv[3], (uint32_t)strtoul(argv[4], NULL, 10));
    run.name = *argv[2];
    run.is_metal = strcmp(argv[1], "metal") == 0;
    if (run.is_metal)
        write_metal(&run);
    else
        write_raw(&run);
    return fflush(stdout) != 0 || ferror(stdout);
}
