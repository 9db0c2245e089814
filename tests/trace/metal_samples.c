/* Third-party dumps of metal-debug's buffer, which its own reader has decoded. They are not part of the
 * project, so these tests are skipped unless they lie in ../shared. metal.c covers the same ground without.
 */
#include "tests/support/shell.h"

#include <unistd.h>

SUITE(metal_samples);

static void need_samples(void)
{
    if (access(format("%s/../shared/formats/metal-debug/tile-a.bin", getenv("ROOT")), R_OK) != 0)
        cr_skip_test("metal-debug's samples are not in ../shared");
    succeed("cp \"$ROOT\"/../shared/formats/metal-debug/* .");
}

Test(metal_samples, empty)
{
    need_samples();
    expect_members(report(0, "gputrace check empty.bin --json"), "entries=0; dropped=0; tags=[]");
    expect_in(succeed("gputrace summary empty.bin"), "nothing was recorded");
}

Test(metal_samples, types)
{
    need_samples();
    cr_expect_str_eq(succeed("gputrace dump types.bin --format csv | cut -d, -f2,6-9 | tail -n +2"),
                     "0,a,value,f32,3.5\n0,signed,value,i32,-7\n0,unsigned,value,u32,4294967295\n"
                     "0,half,value,f16,65504.0\n0,half,value,f16,-6e-08\n0,value,value,f32,-0.0\n"
                     "1,a,value,f32,nan\n1,a,value,f32,-inf\n1,positive,assert,,\n"
                     "2,positive,assert,f32,-2.5\n2,stop,break,,\n");
    expect_members(report(0, "gputrace dump types.bin --json"), "4.bits=32769; 0.x=null; 0.line=null");
}

Test(metal_samples, tile)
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

Test(metal_samples, tile_diff)
{
    need_samples();
    expect_members(report(1, "gputrace diff tile-a.bin tile-b.bin --json"),
                   "differing=9; first.thread=7; first.tag=1; first.iter=1; tags.0.max_abs=1");
    expect_members(report(1, "gputrace diff tile-a.bin tile-b.bin --size 8x8 --ulp 1 --json"),
                   "differing=8; where=x == 7");
}

Test(metal_samples, overflow)
{
    need_samples();
    expect_members(report(1, "gputrace check overflow.bin --json"),
                   "entries=32; dropped=68; complete=false; findings.0.kind=break; findings.0.tag=6; "
                   "findings.0.thread=99");
    expect_members(report(0, "gputrace stats overflow.bin 0 --json"),
                   "device.count=3000; device.min=1000; device.max=3000; device.mean=null");
}

Test(metal_samples, converting_changes_nothing)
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
