/* What the race watch finds only under `capture`: races between dispatches, on images, and through addresses.
 */
#include "tests/support/client.h"

SUITE(captured_races);

/* The first dispatch runs line 5, and the second line 6. */
static void build_two_steps(const char *first, const char *second)
{
    require_device();
    save_text(
        "k.comp",
        format("#version 450\nlayout(local_size_x = 8) in;\n"
               "layout(binding = 0) buffer D { uint v[]; }; layout(push_constant) uniform P { uint step; };\n"
               "void main() { uint t = gl_GlobalInvocationID.x;\nif (step == 0) %s\nelse %s\n}\n",
               first, second));
    succeed("glslc -g k.comp -o k.spv");
}

static cJSON *watch(int status, const char *scenario)
{
    succeed("gputrace capture --watch-races -o t.bin -- client %s", scenario);
    return report(status, "gputrace check t.bin --json");
}

static void expect_clean(const char *scenario)
{
    expect_members(watch(0, scenario), "findings=[]; complete=true; coverage.unchecked=[]");
}

Test(captured_races, a_write_needs_a_barrier_that_covers_its_buffer)
{
    static const char *const wrong[] = {"no-barrier", "execution-barrier", "other-buffer-barrier",
                                        "two-command-buffers", "two-submissions"};
    build_two_steps("v[t] = t + 1;", "v[8 + t] = v[7 - t];");
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect_members(watch(1, wrong[i]),
                       "findings.0.kind=race; findings.0.count=8; findings.0.dispatch=1; findings.0.line=6;"
                       "findings.0.thread=0; findings.0.other_dispatch=0; findings.0.other_line=5;"
                       "findings.0.other_thread=7");
    expect_clean("buffer-barrier");
    expect_clean("wait-between");
}

Test(captured_races, a_write_after_a_read_needs_only_an_execution_barrier)
{
    build_two_steps("v[8 + t] = v[t];", "v[t] = t;");
    expect_members(watch(1, "no-barrier"), "findings.0.kind=race; findings.0.other_dispatch=0");
    expect_clean("execution-barrier");
}

Test(captured_races, dispatches_that_share_a_binding_but_no_bytes_need_none)
{
    build_two_steps("v[2 * t] = v[100];", "v[2 * t + 1] = v[100];");
    expect_clean("no-barrier");
}

/* The client's buffer has 4,096 bytes. */
Test(captured_races, a_read_past_a_short_binding_is_found_whatever_its_type_says)
{
    require_device();
    save_text(
        "k.comp",
        "#version 450\nlayout(local_size_x = 8) in; layout(binding = 0) buffer D { uvec4 wide[4096]; };\n"
        "void main() { uint t = gl_GlobalInvocationID.x; wide[t].x = wide[250 + t].w; }\n");
    succeed("glslc -g k.comp -o k.spv");
    cJSON *summary = watch(1, "batch 1 1");
    expect_members(summary, "findings.0.kind=bounds; findings.0.thread=6; findings.0.count=2");
    expect_in(member(summary, "findings.0.message"), "index 256 of wide, but its binding holds only 256");
}

/* Each thread makes 3 records a pass, which is 12 million in all. Claims that failed must leave nothing
 * behind, even in memory that was never cleared. */
Test(captured_races, a_full_access_log_is_reported_and_tears_nothing)
{
    build("k", 0, "for (uint i = 0; i < 4096 * add; i++) v[t] += i;");
    succeed("gputrace capture --watch-races --max-entries 1K -o t.bin -- client batch 128 1");
    cJSON *summary = report(1, "gputrace check t.bin --strict --json");
    expect_members(summary, "findings=[]; entries=0; torn=0; complete=true");
    expect_in(member(summary, "coverage.unchecked.0.what"), "did not fit the access log");
}

Test(captured_races, two_threads_store_one_texel)
{
    static const char source[] =
        "#version 450\nlayout(local_size_x = 4) in;\n"
        "layout(binding = 0) uniform sampler2D from[2];\n"
        "layout(binding = 1, rgba16f) uniform writeonly image2D to;\n"
        "void main() { uint t = gl_GlobalInvocationID.x;\n"
        "imageStore(to, ivec2(t / %d, 1), textureLod(from[0], vec2(0.5), 0.0) + t); }\n";
    require_device();
    save_text("k.comp", format(source, 2));
    succeed("glslc -g k.comp -o k.spv");
    cJSON *summary = watch(1, "images 1 1");
    expect_members(summary, "findings.0.kind=race; findings.0.tag=to; findings.0.line=6; findings.0.count=2");

    save_text("k.comp", format(source, 1));
    succeed("glslc -g k.comp -o k.spv");
    expect_clean("images 1 1");
}

/* `at` is the address of the client's buffer of 1,024 words. */
static cJSON *watch_address(int status, const char *statement)
{
    require_device();
    save_text(
        "k.comp",
        format(
            "#version 450\n#extension GL_EXT_buffer_reference_uvec2 : require\n"
            "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint w[]; };\n"
            "layout(local_size_x = 8) in; layout(push_constant) uniform P { uint add, unused; uvec2 at; };\n"
            "void main() { uint t = gl_GlobalInvocationID.x;\n%s }\n",
            statement));
    succeed("glslc -g --target-env=vulkan1.2 k.comp -o pointer.spv");
    return watch(status, "pushed-address");
}

Test(captured_races, addresses_are_checked_for_races_bounds_and_alignment)
{
    expect_members(watch_address(0, "Words(at).w[1016 + t] += add;"), "findings=[]; complete=true");
    expect_members(watch_address(1, "Words(at).w[t / 2] = t;"), "findings.0.kind=race; findings.0.line=6");
    cJSON *summary = watch_address(1, "Words(at).w[1017 + t] = t;");
    expect_members(summary, "findings.0.kind=bounds; findings.0.thread=7");
    expect_in(member(summary, "findings.0.message"), "at byte 4096 of a buffer of 4096 bytes");
    expect_members(watch_address(1, "Words(at + uvec2(2, 0)).w[t] = t;"),
                   "findings.0.kind=undefined; findings.0.tag=alignment");
}
