/* ffmpeg's Vulkan filters: the system's, which use pipelines, and conda-forge's, which use shader objects. */
#include "tests/real/real.h"

SUITE(ffmpeg);

#define CURRENT_FFMPEG "\"$REAL/ffmpeg/bin/ffmpeg\""

/* Prints the checksums of five frames. */
static const char *filtering(const char *ffmpeg, const char *filter)
{
    return format("%s -v error -nostdin -init_hw_device vulkan=v -filter_hw_device v -f lavfi "
                  "-i testsrc2=s=160x120:d=0.2 -vf format=yuv420p,hwupload,%s,hwdownload,"
                  "format=yuv420p -f framemd5 -",
                  ffmpeg, filter);
}

/* Expects the same frames under a watch as without, and returns the summary. */
static cJSON *same_frames_under(const char *watch, const char *ffmpeg, const char *filter)
{
    const char *frames;
    cJSON *summary = expect_same_under_capture(watch, filtering(ffmpeg, filter), &frames);
    cr_expect_eq(count_of(frames, "\n0,"), 5, "%s", frames);
    return summary;
}

static cJSON *same_frames(const char *ffmpeg, const char *filter)
{
    return same_frames_under("--watch-all", ffmpeg, filter);
}

/* Each release has a real bug in one of its blurs, so the tests of those are below. */
static void expect_same_frames_from_filters(const char *ffmpeg)
{
    expect_members(same_frames_under("--watch-nan", ffmpeg, "gblur_vulkan"), "dispatches=10; findings=[]");
    expect_members(same_frames_under("--watch-nan", ffmpeg, "avgblur_vulkan"), "findings=[]");
    expect_members(same_frames(ffmpeg, "hflip_vulkan"), "dispatches=5; findings=[]");
    expect_members(same_frames(ffmpeg, "scale_vulkan=w=100:h=80"), "dispatches=5; findings=[]");
}

static void expect_exact_blur(const char *ffmpeg)
{
    const char *program = filtering(ffmpeg, "gblur_vulkan");
    expect_exact_replay(program, succeed("%s", program), 10);
}

Test(ffmpeg, the_systems_gives_the_same_frames_and_replays_exactly)
{
    expect_same_frames_from_filters("ffmpeg");
    expect_exact_blur("ffmpeg");
    expect_members(same_frames("ffmpeg", "gblur_vulkan"), "findings=[]");

    /* Its threads fill overlapping parts of a shared array, and go past the end. */
    succeed("gputrace capture --watch-all -o t.bin -- %s", filtering("ffmpeg", "avgblur_vulkan"));
    expect_members(
        report(1, "gputrace check t.bin --json"),
        "findings.0.kind=race; findings.0.tag=cache; findings.1.kind=bounds; findings.1.tag=cache");

    /* This filter normalises the offset from the centre, which is zero at the centre. */
    expect_members(same_frames("ffmpeg", "chromaber_vulkan=dist_x=3"),
                   "findings.0.message=0.0 / 0.0 gives nan");

    const char *graphics = filtering("ffmpeg", "libplacebo=w=200:h=100");
    cr_expect_str_eq(succeed("gputrace capture --watch-nan -o t.bin -- %s", graphics),
                     succeed("%s", graphics));
    expect_in(member(report(0, "gputrace summary t.bin --json"), "notes"), "graphics stages ran untouched");
}

Test(ffmpeg, the_current_one_gives_the_same_frames_and_replays_exactly)
{
    require_from_conda_forge("$REAL/ffmpeg", "current ffmpeg");
    use_current_mesa();
    expect_same_frames_from_filters(CURRENT_FFMPEG);
    expect_members(same_frames(CURRENT_FFMPEG, "avgblur_vulkan"), "findings=[]");

    /* It records the two passes of this blur with no barrier between them. */
    expect_members(same_frames(CURRENT_FFMPEG, "gblur_vulkan"),
                   "findings.0.kind=race; findings.0.dispatch=1; findings.0.other_dispatch=0");
    expect_exact_blur(CURRENT_FFMPEG);
    expect_in(member(report(0, "gputrace dispatches rec --json"), "kernels.0.kernel"), "gblur");
}
