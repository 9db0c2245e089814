/* Dumps of metal-debug's buffer, which these tests write from the layout in docs/format.md. Every expected
 * figure follows by arithmetic from what is written. metal_samples.c has the tests of third-party dumps. */
#include "tests/support/model.h"

#include <math.h>

SUITE(metal);

/* ---- What a kernel's calls do to the buffer ---- */

struct metal_run {
    struct model model;
    struct metal_tables tables;
};

static void gather_stats(struct metal_run *run, uint32_t tag, float x)
{
    bool is_first = run->tables.stats[tag].count == 0;
    run->tables.stats[tag].min = is_first ? x : fminf(run->tables.stats[tag].min, x);
    run->tables.stats[tag].max = is_first ? x : fmaxf(run->tables.stats[tag].max, x);
    run->tables.stats[tag].sum += (uint32_t)(int32_t)(x * 1024);
    run->tables.stats[tag].count++;
}

static void gather_histogram(struct metal_run *run, uint32_t tag, float x, float low, float high)
{
    size_t bin = (size_t)((x - low) / (high - low) * 32);
    run->tables.histograms[tag][bin]++;
}

static void hit_breakpoint(struct metal_run *run, uint32_t thread, uint32_t tag)
{
    model_log(&run->model, thread, tag, (struct value){0})->kind = KIND_BREAK;
    if (run->tables.first_breakpoint.was_hit)
        return;
    run->tables.first_breakpoint.was_hit = 1;
    run->tables.first_breakpoint.thread = thread;
    run->tables.first_breakpoint.tag = tag;
}

static void write_run(const char *path, const struct metal_run *run, uint32_t capacity)
{
    write_metal_buffer(path, &run->model, capacity, &run->tables);
}

/* ---- A buffer that nothing was logged to ---- */

static void write_empty(void)
{
    struct metal_run run = {.model = model_grid(1, 1, 1, 1)};
    write_run("empty.bin", &run, 5);
}

Test(metal, an_empty_buffer_is_whole_and_says_so)
{
    write_empty();
    expect_members(report(0, "gputrace check empty.bin --json"),
                   "entries=0; dropped=0; complete=true; tags=[]");
    expect_in(succeed("gputrace summary empty.bin"), "nothing was recorded");
}

/* ---- Every type and event ---- */

static struct value scalar_of(enum type type, uint32_t bits)
{
    return (struct value){.bits = {bits}, .type = type, .count = 1};
}

static void write_types(void)
{
    enum { SCALE = 11, OFFSET = 12, MASK = 13, WEIGHT = 14, IN_RANGE = 15, PAUSE = 0x7654321 };
    struct metal_run run = {.model = model_grid(1, 1, 8, 1)};
    struct model *model = &run.model;

    model_log(model, 6, SCALE, f32(INFINITY));
    model_log(model, 1, SCALE, f32(-0.0f));
    model_log(model, 1, OFFSET, i32(INT32_MIN));
    model_log(model, 1, MASK, scalar_of(TYPE_U32, 0xFFFFFFFE));
    model_log(model, 6, SCALE, f32(NAN));
    model_log(model, 4, WEIGHT, scalar_of(TYPE_F16, 0xFBFF));     /* the least finite half */
    model_log(model, 4, WEIGHT, scalar_of(TYPE_F16, 0x0002));     /* the subnormal 2^-23 */
    model_log(model, 4, WEIGHT, scalar_of(TYPE_F16, 0xABCD3E00)); /* 1.5: the high half is ignored */
    model_fail(model, 4, IN_RANGE)->value = f32(12.25f);
    model_fail(model, 6, IN_RANGE);
    hit_breakpoint(&run, 1, PAUSE);

    write_run("types.bin", &run, 20);
    save_text("types.tags.json", format("{\"11\": \"scale\", \"12\": \"offset\", \"13\": \"mask\", "
                                        "\"14\": \"weight\", \"15\": \"in_range\", \"%d\": \"pause\"}",
                                        PAUSE));
}

Test(metal, every_type_and_event_keeps_its_bits)
{
    write_types();
    cr_expect_str_eq(succeed("gputrace dump types.bin --format csv | cut -d, -f2,6-9 | tail -n +2"),
                     "1,scale,value,f32,-0.0\n"
                     "1,offset,value,i32,-2147483648\n"
                     "1,mask,value,u32,4294967294\n"
                     "1,pause,break,,\n"
                     "4,weight,value,f16,-65504.0\n"
                     "4,weight,value,f16,1e-07\n"
                     "4,weight,value,f16,1.5\n"
                     "4,in_range,assert,f32,12.25\n"
                     "6,scale,value,f32,inf\n"
                     "6,scale,value,f32,nan\n"
                     "6,in_range,assert,,\n");
    expect_members(report(0, "gputrace dump types.bin --json"),
                   "4.bits=64511; 5.bits=2; 6.bits=15872; 0.x=null; 0.line=null");
}

/* ---- A grid, with statistics, a histogram and breakpoints ---- */

enum { WIDTH = 16, HEIGHT = 6, THREADS = WIDTH * HEIGHT, PASSES = 4 };
enum { INPUT_TAG = 3, SUM_TAG = 9, STOP_TAG = 20 };

/* Thread t logs t / 4 as its input, and then t - 20, 2 (t - 20), and so on as a running sum. The device
 * gathers the last sum, which goes from -80 to 300 in steps of 4. Two threads stop, the later one first. */
static struct metal_run summing_run(void)
{
    struct metal_run run = {.model = model_grid(1, 1, WIDTH, HEIGHT)};
    for (uint32_t t = 0; t < THREADS; t++) {
        float term = (float)t - 20;
        model_log(&run.model, t, INPUT_TAG, f32((float)t / 4));
        for (int pass = 1; pass <= PASSES; pass++)
            model_log(&run.model, t, SUM_TAG, f32((float)pass * term));
        gather_stats(&run, SUM_TAG, PASSES * term);
        gather_histogram(&run, SUM_TAG, PASSES * term, -82, 302);
    }
    hit_breakpoint(&run, 71, STOP_TAG);
    hit_breakpoint(&run, 18, STOP_TAG);
    return run;
}

static void write_sums(const char *path, const struct metal_run *run)
{
    write_run(path, run, 500);
}

Test(metal, the_tables_are_read_beside_the_entries)
{
    struct metal_run run = summing_run();
    write_sums("sums.bin", &run);

    /* 96 threads log 5 values each. */
    expect_members(report(1, "gputrace check sums.bin --json"),
                   "entries=482; dropped=0; findings.0.kind=break; findings.0.tag=20; findings.0.count=2;"
                   "findings.0.thread=18; findings.0.thread_ranges=[[18,18],[71,71]]");
    expect_members(report(0, "gputrace stats sums.bin 9 --json"),
                   "count=384; device.count=96; device.min=-80; device.max=300; device.mean=110");

    /* A bin is 12 wide, and so holds 3 sums. */
    const cJSON *histogram = report(0, "gputrace hist sums.bin 9 --range -82,302 --json");
    expect_members(histogram, "device.lo=-82; device.hi=302");
    cr_assert_eq(length(histogram, "device.bins"), 32);
    for (int bin = 0; bin < 32; bin++)
        cr_expect_eq(number(histogram, format("device.bins.%d", bin)), 3);

    /* The grid shows each thread's last value. Row 2, column 5 is thread 37. */
    expect_members(report(0, "gputrace grid sums.bin 3 --size 16x6 --json"),
                   "values.0.1=0.25; values.5.15=23.75");
    expect_members(report(0, "gputrace grid sums.bin 9 --size 16x6 --json"), "values.2.5=68");
}

Test(metal, the_order_of_arrival_makes_no_difference)
{
    struct metal_run run = summing_run();
    write_sums("sums.bin", &run);
    model_shuffle(&run.model);
    write_sums("shuffled.bin", &run);
    succeed("! cmp -s sums.bin shuffled.bin");
    expect_members(report(0, "gputrace diff sums.bin shuffled.bin --json"), "equal=true; compared=482");
}

static struct record *sum_record(struct metal_run *run, uint32_t thread, uint32_t iter)
{
    return &run->model.records.items[thread * (1 + PASSES) + 1 + iter];
}

Test(metal, a_diff_sees_every_pass_and_every_bit)
{
    struct metal_run run = summing_run();
    write_sums("good.bin", &run);

    /* The second sum is 2 too high in one column, and thread 60's third is off in its last bit. No thread's
     * last value changes. */
    for (uint32_t t = 11; t < THREADS; t += WIDTH)
        sum_record(&run, t, 1)->value = f32(2 * ((float)t - 20) + 2);
    sum_record(&run, 60, 2)->value.bits[0]++;
    write_sums("bad.bin", &run);

    expect_members(report(1, "gputrace diff good.bin bad.bin --json"),
                   "differing=7; first.thread=11; first.tag=9; first.iter=1; tags.0.max_abs=2");
    expect_members(report(1, "gputrace diff good.bin bad.bin --size 16x6 --ulp 1 --json"),
                   "differing=6; where=x == 11");
}

/* ---- A buffer that overflowed ---- */

/* 45 values and then a breakpoint, with room for 10. The device gathers 5,000 values from 500 to 999 under
 * tag 2, whose sum of 3,747,500 wraps, and 0 down to -99 under tag 4, whose sum does not. */
static void write_overflow(void)
{
    struct metal_run run = {.model = model_grid(1, 1, 5000, 1)};
    for (uint32_t t = 0; t < 45; t++)
        model_log(&run.model, t, 1, i32((int32_t)t));
    hit_breakpoint(&run, 63, 8);

    for (uint32_t t = 0; t < 5000; t++)
        gather_stats(&run, 2, (float)(500 + t % 500));
    for (uint32_t t = 0; t < 100; t++)
        gather_stats(&run, 4, -(float)t);
    write_run("overflow.bin", &run, 10);
}

Test(metal, a_full_buffer_keeps_its_breakpoint_and_a_wrapped_sum_gives_no_mean)
{
    write_overflow();
    expect_members(report(1, "gputrace check overflow.bin --json"),
                   "entries=10; dropped=36; complete=false; suggested_max_entries=46; findings.0.kind=break;"
                   "findings.0.tag=8; findings.0.thread=63");
    expect_members(report(0, "gputrace stats overflow.bin 2 --json"),
                   "device.count=5000; device.min=500; device.max=999; device.mean=null");
    expect_members(report(0, "gputrace stats overflow.bin 4 --json"),
                   "device.count=100; device.min=-99; device.mean=-49.5");
}

/* The entries and the summary, less its first line, which names the file. */
static const char *contents_of(const char *operand)
{
    return succeed("(gputrace dump %s; gputrace summary %s | tail -n +2) 2>/dev/null", operand, operand);
}

Test(metal, converting_changes_nothing)
{
    struct metal_run sums = summing_run();
    write_sums("sums.bin", &sums);
    write_empty();
    write_types();
    write_overflow();

    static const char *const names[] = {"empty", "types", "sums", "overflow"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *original = format("%s.bin --size 16x6", names[i]);
        succeed("gputrace convert %s -o saved.bin", original);
        cr_expect_str_not_empty(contents_of(original));
        cr_expect_str_eq(contents_of("saved.bin"), contents_of(original));
    }
}

/* ---- What the file does not record ---- */

/* In an 8x8 grid, every fourth thread fails an assert, and the others log a value. */
static struct model write_ramp(void)
{
    struct model model = model_grid(2, 2, 4, 4);
    for (uint32_t thread = 0; thread < 64; thread++) {
        if (thread % 4 == 3)
            model_fail(&model, thread, 47248);
        else
            model_log(&model, thread, 1, f32((float)thread));
    }
    write_metal("m.bin", &model);
    return model;
}

Test(metal, the_user_gives_sizes_and_names)
{
    struct model model = write_ramp();
    refuse("does not record x: give --size", "gputrace dump m.bin --where 'x == 1'");
    refuse("does not record local.x: give --group-size",
           "gputrace dump m.bin --size 8x8 --where 'local.x == 1'");
    save_text("names.json", "{\"47248\": \"value\"}");
    expect_members(report(1, "gputrace check m.bin %s --tags names.json --json", size_options(&model)),
                   "findings.0.tag=value; findings.0.where=local.x == 3");
    succeed("mv names.json m.tags.json");
    expect_members(report(1, "gputrace check m.bin --json"),
                   "findings.0.tag=value; findings.0.where=thread % 4 == 3");
    refuse("32 entries outside the grid (8x4 threads) left out: check --size",
           "gputrace stats m.bin --size 8x4");
    save_text("m.tags.json", "{\"47248\": \"value\",\n oops}");
    refuse("m.tags.json: line 2: not valid JSON", "gputrace check m.bin");
}

Test(metal, a_padded_dump_is_whole_and_a_cut_one_is_not)
{
    write_ramp();
    succeed("head -c 9000 /dev/zero | cat m.bin - > padded.bin && head -c 340 m.bin > cut.bin");
    succeed("gputrace diff m.bin padded.bin");
    expect_members(report(1, "gputrace check cut.bin --json"), "entries=20; complete=false");
    expect_in(succeed("gputrace summary cut.bin"), "cut short at byte 340");
}
