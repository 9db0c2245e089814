/* `gputrace record`, `replay` and the diff of recordings, on tests/client with the validation layer below
 * ours. */
#include "tests/support/client.h"

SUITE(record);
SUITE(record_parallel);

/* Records a scenario of the client into rec, and returns the summary. The client must print just what it does
 * without the layer, so validation must print nothing. */
static cJSON *record(const char *options, const char *program)
{
    struct result plain = shell("client %s", program);
    skip_if_driver_lacks(plain);
    struct result result = shell(VALIDATED "gputrace record -o rec %s -- client %s", options, program);
    cr_expect(result.status == plain.status, "%s: %d: %s", program, result.status, result.err);
    cr_expect_str_eq(result.out, plain.out, "%s printed:\n%s", program, result.out);
    return report(0, "gputrace summary rec --json");
}

/* Returns the numbers of the recorded dispatches, as in "3 4". */
static const char *numbers_in(const cJSON *summary)
{
    const char *numbers = "";
    for (size_t i = 0; i < length(summary, "dispatch_list"); i++)
        numbers =
            format("%s%s%s", numbers, i ? " " : "", member(summary, format("dispatch_list.%zu.dispatch", i)));
    return numbers;
}

static void expect_replay(int count)
{
    expect_members(report(0, "gputrace replay rec --json"),
                   format("dispatches=%d; verified=%d; failed=0; skipped=0", count, count));
}

/* Returns the values of a recorded binding, as JSON. */
static const char *recorded(const char *options)
{
    return member(report(0, "gputrace tensor rec %s --json", options), "values");
}

/* Makes k.spv, with groups of 8 threads. */
static void compile(const char *source)
{
    require_device();
    save_text("k.comp", format("#version 450\nlayout(local_size_x = 8) in;\n%s\n", source));
    succeed("glslc k.comp -o k.spv");
}

Test(record, every_way_to_submit_keeps_each_dispatch_with_its_own_data)
{
    static const char *const ways[] = {"batch",    "resubmit",    "simultaneous",
                                       "submit2",  "secondary",   "shared-secondary",
                                       "indirect", "no-teardown", "quick-exit"};
    build("k", 0, "");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        expect_members(record("", format("%s 2", ways[i])),
                       "dispatches=3; complete=true; dispatch_list.2.groups=[2,1,1]");
        cr_expect_str_eq(recorded("--dispatch 1 --as u32[3] --before"), "[7,8,9]", "%s", ways[i]);
        cr_expect_str_eq(recorded("--dispatch 2 --as u32[3]"), "[21,24,27]", "%s", ways[i]);
        expect_replay(3);
    }
    /* One dispatch's result is the next one's input, and is stored once. So is the kernel. */
    cr_expect_str_eq(succeed("ls rec/blobs | wc -l"), "5\n");
}

Test(record, every_way_to_bind_replays)
{
    build("k", 0, "");
    build("second", 1, "");
    expect_members(record("--max-per-kernel 0", "descriptors"),
                   "dispatches=5; dispatch_list.4.bindings.0.range=128");
    expect_replay(5);
    record("", "lasting-sets");
    expect_replay(4);
    record("", "no-free-set");
    expect_replay(1);
    build("k", 0, "debugPrintfEXT(\"v=%u\", v[t]);");
    expect_members(record("", "base 2"), "dispatch_list.0.base_group=[5,0,0]");
    succeed("gputrace replay rec -o t.bin");
    expect_members(report(0, "gputrace dump t.bin --where 'thread == 41' --format jsonl"), "value=48");
}

Test(record_parallel, several_devices_share_one_recording)
{
    build("k", 0, "");
    succeed("gputrace record --max-per-kernel 0 -o rec -- client threads");
    expect_members(report(0, "gputrace summary rec --json"), "dispatches=12; dispatch_list.11.dispatch=11");
}

Test(record, overlapping_bindings_share_their_memory)
{
    compile("layout(binding = 0) coherent buffer A { uint a[]; };\n"
            "layout(binding = 1) coherent buffer B { uint b[]; };\n"
            "layout(binding = 2) uniform U { uint u; };\n"
            "void main() { uint t = gl_LocalInvocationID.x;\n"
            "a[64 + t] += u; memoryBarrierBuffer(); b[100 + t] = b[t]; }");
    expect_members(record("", "aliased 1 1"),
                   "dispatch_list.0.regions.0.size=768; dispatch_list.0.bindings.1.offset=256; "
                   "dispatch_list.0.regions.1.after=null");
    cr_expect_str_eq(recorded("--binding 1 --view 'i=100-102'"), "[320,321]");
    expect_replay(1);
}

Test(record, images_samplers_and_texel_buffers)
{
    compile("layout(binding = 0) uniform sampler2D from[2];\n"
            "layout(binding = 1, rgba16f) uniform writeonly image2D to;\n"
            "layout(binding = 2, r32ui) uniform uimageBuffer counts;\n"
            "void main() { int t = int(gl_LocalInvocationID.x);\n"
            "imageStore(to, ivec2(t, 1), textureLod(from[1], vec2(0.5), 0.25) + float(t)); "
            "imageAtomicAdd(counts, t % 2, 1u); }");
    record("", "images 1 2");
    cr_expect_str_eq(recorded("--dispatch 1 --binding to --view 'i=0-2, j=3, k=0-2'"), "[[1,9],[4.25,12]]");
    cr_expect_str_eq(recorded("--dispatch 1 --binding counts"), "[8,8,0,0]");
    expect_replay(2);
}

Test(record, options_choose_the_dispatches)
{
    build("k", 0, "");
    build("second", 1, "");
    static const char *const ways[] = {"batch 1 9", "resubmit 1 9"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        cr_expect_str_eq(numbers_in(record("", ways[i])), "0 1 2 3");
        cr_expect_str_eq(numbers_in(record("--skip 3 --max-per-kernel 2", ways[i])), "3 4");
        cr_expect_str_eq(numbers_in(record("--dispatch 2..7", ways[i])), "2 3 4 5 6 7");
    }
    cr_expect_str_eq(recorded("--dispatch 7 --as u32[1]"), "[56]");
    expect_members(record("--kernel attention", "named"), "dispatches=2; dispatch_list.0.push=[11]");
    expect_in(shell("gputrace record --kernel nothing -o rec -- client batch").err, "no dispatch matched");
    refuse("a regular expression", "gputrace record --kernel '(' -o rec -- client batch");
    refuse("holds other files", "gputrace record -o . -- client batch");
    cr_expect_str_eq(numbers_in(record("--kernel '^sec'", "lasting-sets")), "1 3");
}

Test(record, on_finding_keeps_the_first_dispatch_with_a_nan)
{
    build("k", 0, "float zero = float(v[t]) - 50.0; if (t == 3) v[512] = floatBitsToUint(zero / zero);");
    cJSON *summary = record("--on-finding", "resubmit 1 9");
    cr_expect_str_eq(numbers_in(summary), "4");
    expect_in(member(summary, "dispatch_list.0.finding"), "k.comp:7");
    expect_members(report(1, "gputrace replay rec --watch-nan --json"),
                   "verified=1; findings.0.thread=3; findings.0.line=7");
}

Test(record, a_killed_program_keeps_what_had_finished)
{
    build("k", 0, "");
    expect_members(record("", "killed"), "dispatches=3; complete=false");
    expect_replay(3);
    shell("gputrace record -o rec -- sh -c 'client batch 1 2; kill -9 $PPID'");
    expect_members(report(0, "gputrace summary rec --json"), "dispatches=2; complete=false");
    expect_replay(2);
}

Test(record, what_cannot_be_recorded_is_listed_with_its_reason)
{
    compile("layout(binding = 0) uniform sampler2D from[2];\n"
            "layout(binding = 1, rgba16f) uniform writeonly image2D to;\n"
            "void main() { imageStore(to, ivec2(0), textureLod(from[0], vec2(0.5), 0.0)); }");
    succeed("gputrace record -o rec -- client reducing-sampler 1 1");
    expect_in(succeed("gputrace summary rec"),
              "not recorded: binding 0[0] (from) has a sampler that needs an extension");
    expect_members(report(1, "gputrace replay rec --json"), "verified=0; skipped=1");
}

/* ---- Replaying ---- */

Test(record, an_edited_kernel_logs_and_its_mismatch_is_named)
{
    build("k", 0, "");
    record("", "batch");
    write_source("edited", 0, "#include \"gputrace.glsl\"", "dbg(\"sum\", v[t]);");
    succeed("gputrace replay rec --dispatch 2 --shader edited.comp -o t.bin");
    expect_members(report(0, "gputrace dump t.bin --where 'thread == 1' --format jsonl"),
                   "tag=sum; value=24; line=7");

    write_source("wrong", 0, "", "v[t] += uint(t >= 5);");
    struct result result = shell("gputrace replay rec --dispatch 1 --shader wrong.comp");
    cr_expect_eq(result.status, 1);
    expect_in(result.out, "binding 0 (Data), element 5: 25 replayed, 24 recorded; 3 of 1,024 differ");
    cJSON *tolerant = report(0, "gputrace replay rec --shader wrong.comp --atol 1 --json");
    expect_members(tolerant, "verified=3; dispatch_list.2.max_abs=1");
    cr_expect_gt(number(tolerant, "dispatch_list.0.ms"), 0);
    write_source("other", 1, "", "");
    refuse("so it was not recorded", "gputrace replay rec --shader other.comp");
    refuse("dispatch 9 was not recorded. The recording has 0, 1, 2", "gputrace replay rec --dispatch 9");
}

Test(record, a_diff_names_the_first_dispatch_whose_inputs_agree_and_outputs_differ)
{
    build("k", 0, "");
    succeed("gputrace record -o good -- client batch 1 4");
    build("k", 0, "v[t] += uint(v[t] == 2 * 9);");
    succeed("gputrace record -o bad -- client batch 1 4 && gputrace replay good --record again");
    expect_members(report(1, "gputrace diff good bad --json"),
                   "first.dispatch=1; first.binding=0; first.element=2; first.a=18; first.b=19; "
                   "dispatch_list.2.status=inputs differ");
    expect_members(report(0, "gputrace diff good again --json"), "equal=true; compared=4");
    expect_members(report(1, "gputrace diff good bad --dispatch 1 --binding 0 --as 'u32[2,4]' --json"),
                   "differing=1; first.index=[0,2]");
    succeed("gputrace tensor good --dispatch 1 --as 'u32[2,4]' -o good.npy && gputrace diff good good.npy "
            "--dispatch 1 --as 'u32[2,4]'");
    refuse("takes 8,192 bytes, but binding 0 (Data) has 4,096",
           "gputrace tensor good --dispatch 1 --as 'f16[64,64]'");
}

/* ---- The format ---- */

Test(record, version_1_still_opens_and_replays)
{
    succeed("cp -r $ROOT/tests/fixtures/v1-recording rec");
    cr_expect_str_eq(recorded("--dispatch 1 --binding to --view 'i=0-2, j=3, k=0-2'"), "[[1,9],[4.25,12]]");
    require_device();
    expect_replay(2);
}

Test(record, a_damaged_or_hostile_recording_gets_a_clear_error)
{
    static const struct {
        const char *damage; /* a command; $M is the manifest */
        const char *error;
    } cases[] = {
        {"rm rec/blobs/*", "the blob is missing"},
        {"for b in rec/blobs/*; do zstd -dc $b | tr '\\0' '\\1' | zstd -q > x; mv x $b; done",
         "do not match its hash"},
        {"for b in rec/blobs/*; do mv $b .; ln -s $PWD/${b##*/} $b; done", "not a link"},
        {"sed -i 's|\"spirv\":\"[0-9a-f]*|\"spirv\":\"../../etc/passwd|' $M", "never a path"},
        {"sed -i 's/\"size\":16,/\"size\":1e18,/' $M", "\"size\" must be a whole number"},
        {"sed -i 's/\"size\":16,/\"size\":60000000000,/' $M", "does not hold the 60,000,000,000 bytes"},
        {"sed -i 's/\"range\":16,/\"range\":64,/' $M", "\"range\" must be a whole number from 1 to 16"},
        {"sed -i 's/\"region\":1/\"region\":7/' $M", "one of the dispatch's regions"},
        {"sed -i 's/\"extent\":.8/\"extent\":[9/' $M", "in keeping with the image's size"},
        {"sed -i 's/\"version\":1/\"version\":2/' $M", "upgrade gputrace"},
        {"truncate -s 300 $M", "manifest.json"},
        {"rm $M", "not a recording"},
    };
    require_device();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        succeed("rm -rf rec; cp -r $ROOT/tests/fixtures/v1-recording rec; M=rec/manifest.json; %s",
                cases[i].damage);
        refuse(cases[i].error, "gputrace replay rec");
    }
}
