/* The layer's view of a program: each way to bind, push, dispatch or make a kernel is followed, or is named
 * as untouched, and the program's results stay its own. A dispatch that pushes n adds 7n to its first word,
 * and 8n to the next. Validation prints on standard output, so each test checks the whole of that. */
#include "tests/support/client.h"

SUITE(layer);

#define PRINT "debugPrintfEXT(\"add=%u\", add);"

/* Builds k.spv and second.spv, whose buffer is in set 1. Both log what was pushed. */
static void build_kernels(void)
{
    build("k", 0, PRINT);
    build("second", 1, PRINT);
}

/* Builds pointer.spv. `declarations` end with its push constants, and `data` is an expression for its buffer.
 */
static void build_pointer_kernel(const char *declarations, const char *data)
{
    require_device();
    save_text("pointer.comp",
              format("#version 450\n#extension GL_EXT_debug_printf : require\n"
                     "#extension GL_EXT_buffer_reference : require\n"
                     "#extension GL_EXT_buffer_reference_uvec2 : require\nlayout(local_size_x = 8) in;\n"
                     "layout(buffer_reference, buffer_reference_align = 4) buffer Data { uint v[]; };\n%s\n"
                     "void main() { uint t = gl_GlobalInvocationID.x; %s.v[t] += add * (t + 7); %s }\n",
                     declarations, data, PRINT));
    succeed("glslc -g --target-env=vulkan1.2 pointer.comp -o pointer.spv");
}

static void build_with_pushed_address(void)
{
    build_pointer_kernel("layout(push_constant) uniform P { uint add; Data data; };", "data");
}

/* Runs a scenario under a command of gputrace. It must print `output`, as it does alone. */
static void run_under(const char *command, const char *scenario, const char *output)
{
    cr_expect_str_eq(run_alone(scenario), output);
    cr_expect_str_eq(succeed(VALIDATED "gputrace %s -- client %s", command, scenario), output);
}

static cJSON *capture(const char *scenario, const char *output)
{
    run_under("capture -o t.bin", scenario, output);
    return report(0, "gputrace summary t.bin --json");
}

static cJSON *record(const char *scenario, const char *output)
{
    run_under("record -o rec --max-per-kernel 0", scenario, output);
    return report(0, "gputrace summary rec --json");
}

/* Returns what each dispatch that logged had pushed, as in "1 2\n". */
static const char *pushes_logged(void)
{
    return succeed("gputrace dump t.bin --where 'thread == 0' --format csv | sed 1d | cut -d, -f9 | tr -d "
                   "'\\r' | xargs");
}

static void expect_replay(int verified, int skipped)
{
    cJSON *replay = cJSON_Parse(shell("gputrace replay rec --json").out);
    expect_members(replay, format("verified=%d; failed=0; skipped=%d", verified, skipped));
    cJSON_Delete(replay);
}

/* Returns the start of a recorded binding as JSON. */
static const char *recorded(const char *options)
{
    return member(report(0, "gputrace tensor rec %s --json", options), "values");
}

/* ---- What is followed ---- */

static void try_second_forms(const char *scenario)
{
    const char *output = "28 14 28 35 42\n28 32\n";
    build_kernels();
    expect_members(capture(scenario, output),
                   "dispatch_list.3.bindings.0.offset=512; dispatch_list.3.push=[4];"
                   "dispatch_list.4.bindings.0.offset=768; dispatch_list.5.bindings.0.offset=1024");
    cr_expect_str_eq(pushes_logged(), "1 2 3 4 5 6\n");
    record(scenario, output);
    expect_replay(6, 0);
}

Test(layer, the_commands_of_maintenance6_are_followed)
{
    try_second_forms("second-forms");
}

Test(layer, the_same_commands_are_followed_under_their_names_in_vulkan_1_4)
{
    try_second_forms("second-forms-1.4");
}

Test(layer, a_set_that_is_pushed_in_two_parts_around_a_dispatch_is_whole)
{
    build_kernels();
    capture("split-push", "7 14\n7 8\n");
    cr_expect_str_eq(pushes_logged(), "1 2\n");
}

Test(layer, code_and_usage_are_found_anywhere_in_a_chain)
{
    build("k", 0, PRINT);
    unsigned subgroup_size = (unsigned)strtoul(run_alone("chained"), NULL, 10);
    const char *output = format("%u\n7 8\n", subgroup_size);
    expect_members(
        capture("chained", output),
        format("entries=8; dispatch_list.0.kernel=carried; dispatch_list.0.subgroup_size=%u", subgroup_size));
    record("chained", output);
    expect_replay(1, 0);
}

Test(layer, a_twin_needs_nothing_that_the_program_has_destroyed)
{
    build("k", 0, PRINT);
    expect_members(capture("tidy", "7 8\n"), "entries=8");
}

Test(layer, a_pipeline_that_must_not_be_compiled_is_answered_as_it_is_alone)
{
    build("k", 0, PRINT);
    expect_members(capture("only-if-cached", run_alone("only-if-cached")), "entries=8");
}

Test(layer, a_shader_object_is_watched_and_recorded)
{
    build("k", 0, PRINT);
    expect_members(capture("shader-object", "63 72\n"),
                   "dispatch_list.1.kernel=k.comp; dispatch_list.1.spec.0=7");
    cr_expect_str_eq(pushes_logged(), "1 2 2 4\n");
    record("shader-object", "63 72\n");
    cr_expect_str_eq(recorded("--dispatch 2 --as u32[2]"), "[35,40]");
    expect_replay(4, 0);
}

/* Alone, such a kernel is not valid, since its layout lacks the debug buffer. */
Test(layer, a_shader_object_with_the_header_runs_whether_or_not_it_is_chosen)
{
    build("k", 0, "");
    run_alone("shader-object");
    write_source("k", 0, "#include \"gputrace.glsl\"", "dbg(\"add\", add);");
    succeed("gputrace preprocess k.comp -o p.comp && glslc p.comp -o k.spv");
    cr_expect_str_eq(succeed(VALIDATED "gputrace capture -o t.bin --dispatch 0..1 -- client shader-object"),
                     "63 72\n");
    cr_expect_str_eq(pushes_logged(), "1 2\n");
    cr_expect_str_eq(succeed(VALIDATED "gputrace record -o rec -- client shader-object"), "63 72\n");
}

Test(layer, a_dispatch_that_may_be_discarded_is_watched_but_not_recorded)
{
    build("k", 0, PRINT);
    expect_members(capture("conditional", "35 40\n"), "dispatches=3; complete=true");
    cr_expect_str_eq(pushes_logged(), "1 4\n");
    expect_in(member(record("conditional", "35 40\n"), "dispatch_list.1.skipped"), "conditional rendering");
    expect_replay(2, 1);
}

/* ---- What runs untouched ---- */

Test(layer, generated_commands_count_as_untouched_dispatches)
{
    build_kernels();
    cJSON *summary = capture("generated", "14 21\n14 16\n");
    expect_members(summary, "dispatches=3; dispatch_list.2.kernel=second.comp");
    expect_in(member(summary, "dispatch_list.1.untouched"), "device-generated commands");
    cr_expect_str_eq(pushes_logged(), "1\n");
    record("generated", "14 21\n14 16\n");
    expect_replay(1, 2);
}

Test(layer, a_descriptor_buffer_lasts_across_kernels_that_have_no_sets)
{
    build("k", 0, PRINT);
    build_with_pushed_address();
    expect_members(capture("descriptor-buffer", "105 120\n"),
                   "entries=8; dispatch_list.1.untouched=it uses descriptor buffers;"
                   "dispatch_list.2.untouched=its command buffer has descriptor buffers or heaps bound;"
                   "dispatch_list.3.untouched=it uses descriptor buffers");
    record("descriptor-buffer", "105 120\n");
    expect_replay(2, 2);
}

Test(layer, a_kernel_for_descriptor_heaps_is_untouched_between_two_that_log)
{
    build("k", 0, PRINT);
    build_with_pushed_address();
    expect_members(capture("descriptor-heap", "49 56\n"),
                   "dispatch_list.1.untouched=it uses descriptor heaps");
    cr_expect_str_eq(pushes_logged(), "1 4\n");
    record("descriptor-heap", "49 56\n");
    expect_replay(2, 1);
}

Test(layer, a_shader_object_from_a_binary_is_untouched)
{
    build("k", 0, PRINT);
    expect_in(member(capture("binary-shader", "63 72\n"), "dispatch_list.2.untouched"), "made from a binary");
    cr_expect_str_eq(pushes_logged(), "1 4\n");
    record("binary-shader", "63 72\n");
    expect_replay(2, 2);
}

Test(layer, a_pipeline_that_cannot_be_made_again_fails_a_watch)
{
    static const char *const cases[][2] = {
        {"from-binaries", "pipeline binaries"},
        {"unknown-structure", "a structure that gputrace does not know"},
    };
    build("k", 0, PRINT);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(succeed("gputrace capture --watch-nan -o t.bin -- client %s", cases[i][0]), "7 8\n");
        expect_members(report(1, "gputrace check t.bin --json"),
                       "entries=0; coverage.dispatches=1; coverage.watched=0");
        expect_in(succeed("gputrace summary t.bin"), cases[i][1]);
    }
}

Test(layer, a_device_with_an_unknown_extension_is_left_alone_unless_the_user_trusts_it)
{
    build("k", 0, PRINT);

    /* Any layer will do, since its manifest is what offers the extension. */
    save_text("future.json",
              format("{\"file_format_version\": \"1.1.2\", \"layer\": {\"name\": \"VK_LAYER_TEST_future\","
                     "\"type\": \"GLOBAL\", \"library_path\": \"%s/tests/mocks/discrete_gpu.so\","
                     "\"api_version\": \"1.3.0\", \"implementation_version\": \"1\", \"description\": \"\","
                     "\"device_extensions\": [{\"name\": \"VK_EXT_future\", \"spec_version\": \"1\"}]}}",
                     getenv("BUILD")));
    const char *future =
        "VK_LAYER_PATH=. VK_INSTANCE_LAYERS=VK_LAYER_TEST_future CLIENT_EXTENSION=VK_EXT_future";

    cr_expect_str_eq(succeed("%s gputrace capture --watch-nan -o t.bin -- client batch", future), "21 24\n");
    cJSON *check = report(1, "gputrace check t.bin --json");
    expect_members(check, "entries=0; coverage.dispatches=3; coverage.watched=0");
    expect_in(member(check, "notes"), "left alone, since gputrace does not know VK_EXT_future");
    succeed("%s gputrace record -o rec -- client batch", future);
    expect_replay(0, 3);

    /* It may dispatch with a command of its own. */
    succeed("%s gputrace capture --watch-nan -o t.bin -- client batch 1 0", future);
    expect_members(report(1, "gputrace check t.bin --json"), "complete=false");

    succeed(
        "%s GPUTRACE_TRUST_EXTENSIONS=VK_EXT_other,VK_EXT_future gputrace capture -o t.bin -- client batch",
        future);
    expect_members(report(0, "gputrace check t.bin --json"), "entries=24; notes=[]");
}

/* ---- Recording ---- */

Test(layer, only_the_buffer_that_a_pushed_address_leads_to_is_recorded)
{
    build_with_pushed_address();
    cJSON *summary = record("pushed-address", "21 24\n");
    cr_expect(length(summary, "dispatch_list.1.bindings") == 1);
    cr_expect_str_eq(recorded("--dispatch 1 --binding @0 --as u32[2] --before"), "[7,8]");
    expect_replay(2, 0);
}

/* The client destroys a buffer that the layer copies, before the copy runs. */
Test(layer, an_address_in_a_buffer_is_followed_as_a_pointer_or_as_an_integer)
{
    static const char *const kinds[][2] = {{"Data", "table.data"}, {"uvec2", "Data(table.data)"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        build_pointer_kernel(format("layout(buffer_reference) buffer Table { %s data; };\n"
                                    "layout(push_constant) uniform P { uint add; Table table; };",
                                    kinds[i][0]),
                             kinds[i][1]);
        record("stored-address", "21 24\n");
        cr_expect_str_eq(recorded("--dispatch 1 --binding @0 --as u32[2]"), "[21,24]");
        expect_replay(2, 0);
    }

    /* Each dispatch guesses at a little over 1 MiB. */
    succeed("GPUTRACE_ADDRESSED_MIB=2 gputrace record -o rec -- client stored-address");
    expect_in(member(report(0, "gputrace summary rec --json"), "dispatch_list.1.skipped"), "at most 2 MiB");
    expect_replay(1, 1);
}

Test(layer, depth_and_stencil_are_recorded_and_an_imageless_framebuffer_still_fits)
{
    require_device();
    save_text("k.comp",
              "#version 450\nlayout(binding = 0) buffer Data { uint v[]; };\n"
              "layout(binding = 1) uniform sampler2D depth; layout(binding = 2) uniform usampler2D stencil;\n"
              "void main() { v[0] += uint(100 * texelFetch(depth, ivec2(5), 0).x);\n"
              "v[1] += texelFetch(stencil, ivec2(5), 0).x; }");
    succeed("glslc k.comp -o k.spv");
    record("depth", "75 9\n");
    expect_members(report(0, "gputrace stats rec --dispatch 0 --binding depth --json"),
                   "tags.0.count=128; tags.0.min=0.25; tags.0.max=0.25");
    expect_replay(3, 0);
}

Test(layer, a_recording_has_the_robustness_of_the_device_or_of_the_pipeline)
{
    build("k", 0, "");
    record("robustness", "14 16\n");
    expect_members(report(0, "cat rec/manifest.json"),
                   "dispatches.0.robustness.0=robustBufferAccess; "
                   "dispatches.0.robustness.1=robustBufferAccess2; dispatches.1.robustness=[]");
    expect_replay(2, 0);
}

/* ---- Names ---- */

static void build_named_kernels(void)
{
    build("k", 0, PRINT);
    build("second", 0, "debugPrintfEXT(\"add=%u\", 10 * add);");
    succeed("glslangValidator -V -g -e softmax --source-entrypoint main second.comp -o entry.spv");
}

Test(layer, a_kernel_is_named_by_its_entry_point_and_no_two_share_a_name)
{
    build_named_kernels();
    expect_members(
        capture("shared-names", "35 40\n"),
        "dispatch_list.0.kernel=layer; dispatch_list.1.kernel=layer#2;"
        "dispatch_list.2.kernel=layer; dispatch_list.3.kernel=softmax; dispatch_list.4.kernel=k.slang:add");

    succeed("spirv-dis k.spv >k.txt; sed <k.txt 's/OpName %%main \"main\"/OpName %%main \"scale\"/' | "
            "spirv-as --target-env vulkan1.0 -o k.spv -");
    expect_members(capture("batch", "21 24\n"), "dispatch_list.0.kernel=scale");

    /* In the second process the two come in the other order. */
    succeed("gputrace capture -o t.bin -- sh -c 'client shared-names; mv k.spv x; mv second.spv k.spv; mv x "
            "second.spv;"
            "client shared-names'");
    expect_members(report(0, "gputrace summary t.bin --json --where 'dispatch > 4'"),
                   "dispatch_list.0.kernel=layer#2; dispatch_list.1.kernel=layer");
}

Test(layer, only_the_chosen_kernels_are_instrumented)
{
    build_named_kernels();
    run_under("capture -o t.bin --watch-nan --kernel '^layer$'", "shared-names", "35 40\n");
    cr_expect_str_eq(pushes_logged(), "1 1\n");
    expect_members(report(0, "gputrace check t.bin --json"), "complete=true; coverage.watched=2");
    expect_members(report(0, "gputrace summary t.bin --json"), "dispatch_list.1.left_out=true");
}

/* ---- The audit ---- */

#define AUDIT "python3 -B $ROOT/scripts/audit_vulkan.py"

Test(layer, every_way_to_bind_or_dispatch_in_the_registry_is_accounted_for)
{
    const char *registry = getenv("VULKAN_REGISTRY");
    if (!registry)
        registry = "/usr/share/vulkan/registry/vk.xml";
    if (shell("test -f '%s' && python3 --version", registry).status != 0)
        cr_skip_test("there is no %s, or no Python", registry);
    succeed(AUDIT " '%s'", registry);

    succeed("sed 's/vkCmdDispatchIndirect/vkCmdDispatchAnew/; s/CREATE_ALLOW_DERIVATIVES/CREATE_NOVEL/;"
            "s/TYPE_PIPELINE_CREATION_FEEDBACK/TYPE_PIPELINE_NOVEL/' '%s' >vk.xml",
            registry);
    struct result result = shell(AUDIT " vk.xml");
    cr_expect(result.status == 1);
    expect_in(result.err, "vkCmdDispatchAnew:");
    expect_in(result.err, "VK_PIPELINE_CREATE_NOVEL_BIT:");
    expect_in(result.err, "VK_STRUCTURE_TYPE_PIPELINE_NOVEL_CREATE_INFO:");
}
