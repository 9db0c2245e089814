/* Dumps of metal-debug's buffer. Its own samples are read from ../shared, where that exists. */
#include "tests/support/model.h"

#include <unistd.h>

SUITE(metal);

static void need_samples(void)
{
    if (access(format("%s/../shared/formats/metal-debug/tile-a.bin", getenv("ROOT")), R_OK) != 0)
        cr_skip_test("metal-debug's samples are not in ../shared");
    succeed("cp \"$ROOT\"/../shared/formats/metal-debug/* .");
}

Test(metal, sample_empty)
{
    need_samples();
    expect_members(report(0, "gputrace check empty.bin --json"), "entries=0; dropped=0; tags=[]");
    expect_in(succeed("gputrace summary empty.bin"), "nothing was recorded");
}

Test(metal, sample_types)
{
    need_samples();
    cr_expect_str_eq(succeed("gputrace dump types.bin --format csv | cut -d, -f2,6-9 | tail -n +2"),
                     "0,a,value,f32,3.5\n0,signed,value,i32,-7\n0,unsigned,value,u32,4294967295\n"
                     "0,half,value,f16,65504.0\n0,half,value,f16,-6e-08\n0,value,value,f32,-0.0\n"
                     "1,a,value,f32,nan\n1,a,value,f32,-inf\n1,positive,assert,,\n"
                     "2,positive,assert,f32,-2.5\n2,stop,break,,\n");
    expect_members(report(0, "gputrace dump types.bin --json"), "4.bits=32769; 0.x=null; 0.line=null");
}

Test(metal, sample_tile)
{
    need_samples();
    expect_members(
        report(1, "gputrace check tile-a.bin --json"),
        "entries=258; findings.0.kind=break; findings.0.tag=2; findings.0.thread=37; findings.0.count=2;"
        "findings.0.thread_ranges=[[37,37],[50,50]]");
    expect_members(report(0, "gputrace stats tile-a.bin 1 --json"),
                   "count=192; device.count=64; device.min=0; device.max=94.5; device.mean=47.25");
    const cJSON *histogram = report(0, "gputrace hist tile-a.bin 1 --range 0,96 --json");
    cr_expect_eq(count_of(member(histogram, "device.bins"), "2"), 32);
    expect_members(histogram, "device.hi=96");
    expect_members(report(0, "gputrace grid tile-a.bin 0 --size 8x8 --json"),
                   "values.0.1=0.5; values.7.7=31.5");
    expect_members(report(0, "gputrace grid tile-a.bin 1 --size 8x8 --json"), "values.2.4=30");
    expect_members(report(0, "gputrace diff tile-a.bin tile-a-reordered.bin --json"),
                   "equal=true; compared=258");
}

Test(metal, sample_tile_diff)
{
    need_samples();
    expect_members(report(1, "gputrace diff tile-a.bin tile-b.bin --json"),
                   "differing=9; first.thread=7; first.tag=1; first.iter=1; tags.0.max_abs=1");
    expect_members(report(1, "gputrace diff tile-a.bin tile-b.bin --size 8x8 --ulp 1 --json"),
                   "differing=8; where=x == 7");
}

Test(metal, sample_overflow)
{
    need_samples();
    expect_members(report(1, "gputrace check overflow.bin --json"),
                   "entries=32; dropped=68; complete=false; findings.0.kind=break; findings.0.tag=6; "
                   "findings.0.thread=99");
    expect_members(report(0, "gputrace stats overflow.bin 0 --json"),
                   "device.count=3000; device.min=1000; device.max=3000; device.mean=null");
}

Test(metal, converting_a_sample_changes_nothing)
{
    need_samples();
    static const char *const names[] = {"empty", "types", "tile-a", "overflow"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        succeed("gputrace convert %s.bin --size 16x8 -o saved.bin", names[i]);
        const char *command = "(gputrace dump %s; gputrace summary %s | tail -n +2) 2>/dev/null";
        const char *original = format("%s.bin --size 16x8", names[i]);
        cr_expect_str_eq(succeed(command, "saved.bin", "saved.bin"), succeed(command, original, original));
    }
}

static struct model write_ramp(void)
{
    struct model model = model_grid(2, 2, 4, 4);
    for (uint32_t thread = 0; thread < 64; thread++)
        (void)(thread % 4 == 3 ? model_fail(&model, thread, 47248)
                               : model_log(&model, thread, 1, f32((float)thread)));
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
