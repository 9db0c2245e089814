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

struct run {
    uint32_t slots, threads, each, tags, lanes;
    char name;
    bool is_metal, is_tensor;
};

static uint32_t mix(uint64_t x)
{
    x = (x + 1) * 0x9E3779B97F4A7C15u;
    return (uint32_t)((x ^ x >> 29) * 0xBF58476D1CE4E5B9u >> 32);
}

/* `launched` counts threads group by group. */
static struct slot entry_of(const struct run *run, uint32_t launched, uint32_t step)
{
    uint32_t group = launched / (SIDE * SIDE), local = launched % (SIDE * SIDE);
    uint32_t x = group % (WIDTH / SIDE) * SIDE + local % SIDE,
             y = group / (WIDTH / SIDE) * SIDE + local / SIDE;
    uint32_t thread = y * WIDTH + x, site = step % TAGS, tag = site + TAGS * (thread % (run->tags / TAGS));
    float value = (float)(mix((uint64_t)thread << 32 | step) >> 8) / (1 << 23) - 1;
    if (run->name != 'a' && step == 2 * TAGS + TAG_ACC)
        value = thread % 4099 == 7                              ? NAN
                : run->name == 'c' && x % SIDE == 15 && y >= 48 ? value + 0.25f
                                                                : value;
    site = run->is_tensor ? tag = TAG_ACC : site;
    uint32_t bits = site == TAG_ROW ? y : load_u32(&value);
    if (run->is_metal)
        return (struct slot){thread, tag, site == TAG_ROW ? METAL_U32 : METAL_F32, bits};
    return (struct slot){
        group, bits, local | (20 + site) << GPUTRACE_LOCATION_SHIFT,
        make_label(tag, site == TAG_ROW ? TYPE_U32 : TYPE_F32, run->is_tensor ? KIND_TENSOR : KIND_VALUE)};
}

static struct slot index_of(struct slot entry, uint32_t step)
{
    uint32_t x = entry.group % (WIDTH / SIDE) * SIDE + slot_local(entry) % SIDE,
             y = entry.group / (WIDTH / SIDE) * SIDE + slot_local(entry) / SIDE;
    return (struct slot){step, y, x, make_label(3, GPUTRACE_ROLE_INDEX, KIND_MORE)};
}

static void write_entries(const struct run *run)
{
    static struct warp {
        uint32_t first, step;
    } warps[RESIDENT_THREADS];
    uint32_t resident = MIN(RESIDENT_THREADS, run->threads) / run->lanes, launched = 0;
    for (uint32_t i = 0; i < resident; i++, launched += run->lanes)
        warps[i].first = launched;
    for (uint64_t turn = (uint64_t)run->name << 40; resident > 0; turn++) {
        struct warp *warp = &warps[mix(turn) % resident];
        struct slot slots[64], *end = slots;
        for (uint32_t lane = 0; lane < run->lanes; lane++) {
            struct slot entry = *end++ = entry_of(run, warp->first + lane, warp->step);
            if (run->is_tensor)
                *end++ = index_of(entry, warp->step);
        }
        fwrite(slots, sizeof *slots, (size_t)(end - slots), stdout);
        if (++warp->step < run->each)
            continue;
        *warp = launched < run->threads ? (struct warp){launched, 0} : warps[--resident];
        launched += run->lanes;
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
    write_zeros(6164 - 8);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: generate raw|metal a|b|c warps|scattered|one-thread|many-tags|tensor ROWS > FILE\n"
              "Each row of the grid has 49,152 entries. ROWS is a multiple of 16.\n",
              stderr);
        return 2;
    }
    bool one_thread = strcmp(argv[3], "one-thread") == 0, is_tensor = strcmp(argv[3], "tensor") == 0;
    uint32_t threads = WIDTH * (uint32_t)strtoul(argv[4], NULL, 10),
             entries = threads * (is_tensor ? 2 * TENSOR_STEPS : ENTRIES_EACH);
    struct run run = {.slots = entries,
                      .threads = one_thread ? 1 : threads,
                      .each = one_thread  ? entries
                              : is_tensor ? TENSOR_STEPS
                                          : ENTRIES_EACH,
                      .tags = strcmp(argv[3], "many-tags") == 0 ? 65004 : TAGS,
                      .lanes = one_thread || strcmp(argv[3], "scattered") == 0 ? 1 : 32,
                      .name = *argv[2],
                      .is_metal = *argv[1] == 'm',
                      .is_tensor = is_tensor};
    (run.is_metal ? write_metal : write_raw)(&run);
    return fflush(stdout) != 0 || ferror(stdout);
}
