/* `gputrace dispatches`, and `stats` of a whole recording. */
#include "tests/support/client.h"

SUITE(dispatches);

/* The client's "batch" scenario dispatches this with its buffer of zeros, and pushes 1 each time. Dispatch n
 * leaves (n + 1) * t in element t of the first 8, until dispatch 2 makes element 5 NaN and element 6
 * infinite. */
static void compile_counter(const char *type, const char *to_float, const char *from_float)
{
    require_device();
    save_text("k.comp",
              format("#version 450\nlayout(local_size_x = 8) in;\n"
                     "layout(binding = 0) buffer Data { %s v[]; };\n"
                     "void main() { uint t = gl_GlobalInvocationID.x; float x = %s(v[t]) + float(t);\n"
                     "if (t == 5 && x == 15.0) x = sqrt(-x);\n"
                     "v[t] = %s(t == 6 && x == 18.0 ? exp(10.0 * x) : x); }\n",
                     type, to_float, from_float));
    succeed("glslc -g k.comp -o k.spv");
}

Test(dispatches, a_trace_gives_each_dispatch_its_findings_and_its_time)
{
    compile_counter("float", "float", "float");
    succeed(VALIDATED "gputrace capture --watch-nan --time --dispatch 1.. -o t.bin -- client batch 1 4");
    cJSON *list = report(0, "gputrace dispatches t.bin --json");
    expect_members(
        list,
        "dispatches=4; left_out=1; kernels.0.kernel=k.comp; kernels.0.dispatches=4; kernels.1=(missing);"
        "dispatch_list.0.status=left out; dispatch_list.1.status=traced; dispatch_list.1.findings=0;"
        "dispatch_list.2.findings=2; dispatch_list.2.groups=[1,1,1]; dispatch_list.3.findings=1");

    double total = 0;
    for (int i = 0; i < 4; i++)
        if (strcmp(member(list, format("dispatch_list.%d.ms", i)), "null") != 0)
            total += number(list, format("dispatch_list.%d.ms", i));
    cr_expect_gt(total, 0);
    cr_expect_float_eq(number(list, "kernels.0.ms"), total, 1e-9);

    const char *text = succeed("gputrace dispatches t.bin");
    expect_in(text, "  2  NaN in \"sqrt\" at k.comp:5\n");
    expect_in(text, "left out\n");
    expect_members(report(0, "gputrace dispatches t.bin --dispatch 2..2 --json"),
                   "dispatches=1; dispatch_list.0.dispatch=2; dispatch_list.0.findings=2");
    refuse("no dispatch of t.bin matches", "gputrace dispatches t.bin --kernel absent");
    refuse("--binding and --as are for a recording", "gputrace dispatches t.bin --as f32");
}

Test(dispatches, a_recording_names_the_first_output_that_holds_a_nan)
{
    compile_counter("float", "float", "float");
    succeed(VALIDATED "gputrace record --max-per-kernel 0 -o rec -- client batch 1 4");
    cJSON *list = report(0, "gputrace dispatches rec --json");
    expect_members(list,
                   "first_nan.dispatch=2; first_nan.binding=0; first_nan.index=5; first_nan.in_input=false;"
                   "dispatch_list.0.ms=null; dispatch_list.0.findings=null; kernels.0.dispatches=4");
    expect_members(cJSON_GetObjectItem(list, "dispatch_list"),
                   "1.outputs.0.binding=0; 1.outputs.0.type=f32; 1.outputs.0.min=0; 1.outputs.0.max=14;"
                   "1.outputs.0.nan=0; 1.outputs.0.inf=0; 1.outputs.1=(missing); 2.outputs.0.max=21;"
                   "2.outputs.0.nan=1; 2.outputs.0.inf=1; 3.outputs.0.nan=1; 3.outputs.0.new_nan=0");
    expect_in(succeed("gputrace dispatches rec"),
              "first NaN: dispatch 2 (k.comp)\n  output    binding 0 (Data) holds 1 NaN, at element 5\n");

    const char *later = succeed("gputrace dispatches rec --dispatch 3");
    expect_in(later, "in elements that were NaN before the dispatch too\n  input     binding 0 (Data) held");
    expect_in(later, "3 dispatches before it were not recorded or not listed");

    /* Each output has the figures that it has when it is opened alone. */
    cJSON *stats = report(0, "gputrace stats rec --json");
    cJSON *alone = report(0, "gputrace stats rec --dispatch 2 --json");
    cr_expect_eq(length(stats, "tags"), 4);
    static const char *const keys[] = {"tag", "type", "count", "min", "max", "mean", "nan", "inf", "dropped"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        cr_expect_str_eq(member(stats, format("tags.2.%s", keys[i])),
                         member(alone, format("tags.0.%s", keys[i])));
}

Test(dispatches, floats_that_are_kept_in_words_need_a_type)
{
    compile_counter("uint", "uintBitsToFloat", "floatBitsToUint");
    succeed("gputrace record -o rec -- client batch 1 4");
    expect_in(succeed("gputrace dispatches rec"), "4 outputs were taken as 32-bit integers");
    expect_members(report(0, "gputrace dispatches rec --as f32 --binding Data --json"),
                   "first_nan.dispatch=2");
    expect_members(report(0, "gputrace stats rec --as f32 --json"), "tags.0.max=7; tags.2.nan=1");
    refuse("no dispatch writes a binding \"1\"", "gputrace dispatches rec --binding 1");
    refuse("a type of number with no shape", "gputrace dispatches rec --as 'f32[8]'");

    succeed("rm rec/blobs/*");
    refuse("the blob is missing", "gputrace dispatches rec");
}

Test(dispatches, labels_are_listed_and_stay_text)
{
    build("k", 0, "");
    succeed("gputrace capture -o t.bin -- client named && gputrace record -o rec -- client named");
    expect_members(
        report(0, "gputrace dispatches t.bin --json"),
        "dispatch_list.0.labels.0=token 1; dispatch_list.1.labels=[\"token 1\"]; kernels.0.kernel=attention");
    expect_in(member(report(0, "gputrace dispatches rec --json"), "dispatch_list.0.labels"),
              "layer \\\"3\\\"");
    expect_in(succeed("gputrace dispatches t.bin"), "token 1 > layer \"3\"\\x1b[2J");
}

Test(dispatches, a_filter_selects_by_any_of_the_labels)
{
    static const char *const cases[][2] = {
        {"label == \"token 1\"", "0 1 "},
        {"label == \"layer \\\"3\\\"\033[2J\"", "0 "},
        {"label != \"layer \\\"3\\\"\033[2J\" and thread == 0", "1 "},
        {"label == token", ""},
    };
    build("k", 0, "debugPrintfEXT(\"t=%u\", t);");
    succeed("gputrace capture -o t.bin -- client named && gputrace record -o rec -- client named");
    succeed("gputrace replay rec -o replayed.bin");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *dispatches = succeed(
            "gputrace dump t.bin --format csv --where '%s' | tail -n +2 | cut -d, -f1 | uniq | tr '\\n' ' '",
            cases[i][0]);
        cr_expect_str_eq(dispatches, cases[i][1], "%s", cases[i][0]);
    }
    /* A recording keeps the labels of the command buffer. */
    expect_members(report(0, "gputrace summary replayed.bin --json --where '%s'", cases[1][0]), "entries=8");
}

Test(dispatches, what_could_not_be_recorded_is_listed_with_the_reason)
{
    succeed(
        "cp -r \"$ROOT/tests/fixtures/v1-recording\" rec && "
        "sed -i '2s/.*/{\"dispatch\":0,\"kernel\":\"odd\",\"skipped\":\"it is odd\"},/' rec/manifest.json");
    expect_members(
        report(0, "gputrace dispatches rec --json"),
        "skipped=1; dispatch_list.0.status=skipped; dispatch_list.0.reason=it is odd;"
        "dispatch_list.0.groups=null; dispatch_list.0.outputs=[]; dispatch_list.1.status=recorded");
    expect_in(succeed("gputrace dispatches rec"), "skipped: it is odd\n");
    expect_in(shell("gputrace stats rec").err, " of the program's ");
}

Test(dispatches, a_long_list_keeps_its_ends_and_its_findings)
{
    succeed("seq 0 999 | awk '{ print $1, ($1 == 600 ? \"nan\" : \"1.5\") }' > log");
    const char *command = "gputrace dispatches log --pattern '{dispatch} {x_value}'";
    const char *text = succeed("%s", command);
    expect_in(text, "\n      19\n     ...\n     600         1  NaN in \"x_value\"\n     ...\n     995\n");
    expect_in(text, "and 974 more");
    expect_not_in(succeed("%s --dispatch 0..", command), "...");
    cr_expect_eq(length(report(0, "%s --json", command), "dispatch_list"), 1000);
}

Test(dispatches, a_finding_in_an_output_belongs_to_the_dispatch_that_wrote_it)
{
    write_kernel("local_size_x = 4", "layout(binding = 0) buffer B { float v[]; };", "v[t] = 1;");
    run_with("--groups 1 --buffer 0=poison:32");
    expect_members(report(0, "gputrace dispatches t.bin --json"),
                   "dispatches=1; dispatch_list.0.findings=1; kernels.1=(missing)");
}

Test(dispatches, json_says_what_of_a_recording_was_not_looked_at)
{
    build("k", 0, "");
    succeed("gputrace record -o rec -- client batch 1 6");
    expect_members(report(0, "gputrace dispatches rec --json"), "dispatches_seen=6; measured=4");
    expect_members(report(0, "gputrace stats rec --json"), "dispatches_seen=6; measured=4; complete=true");

    write_kernel("local_size_x = 1", "layout(binding = 0) buffer B { uint n; float x; };",
                 "x = sqrt(x - 1);");
    succeed("gputrace record -o rec -- gputrace run k.comp --groups 1 --buffer 0=zeros:8 --max-entries 0 -o "
            "t.bin");
    expect_members(report(0, "gputrace dispatches rec --json"), "dispatch_list.0.outputs.0.nan=null");
    expect_members(report(0, "gputrace dispatches rec --as f32 --json"), "dispatch_list.0.outputs.0.nan=1");
}
