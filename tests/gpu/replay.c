/* What the runner makes of a recorded job: its images, its capabilities, its robustness, and its metadata.
 * The recordings are made by hand. */
#include "gpu/spirv/passes/drop_capabilities.h"
#include "tests/support/jobs.h"

SUITE(replay);

enum { TEXELS = 4 };

/* Each thread compares its own texel with 0.5, and then reads it. */
static void replay_depth(VkFormat depth_format, const void *texels, size_t size,
                         const float expected[2 * TEXELS])
{
    compile_glsl("k", "",
                 "#version 450\nlayout(local_size_x = 4) in;\n"
                 "layout(binding = 0) uniform sampler2DShadow compared;\n"
                 "layout(binding = 1) uniform sampler2D plain;\n"
                 "layout(binding = 2) buffer Out { vec2 v[]; };\n"
                 "void main() { int t = int(gl_LocalInvocationIndex);\n"
                 "    float passes = textureLod(compared, vec3((t + 0.5) / 4, 0.5, 0.5), 0);\n"
                 "    v[t] = vec2(passes, round(texelFetch(plain, ivec2(t, 0), 0).r * 4)); }\n");
    struct job job = job_of_kernel("k.spv");
    uint32_t image = add_region(&job, texels, NULL, size);
    job.regions.items[image].image = (struct image_shape){
        .format = depth_format, .dimensions = 2, .extent = {TEXELS, 1, 1}, .levels = 1, .layers = 1};
    for (int compares = 1; compares >= 0; compares--) {
        VkSamplerCreateInfo sampler = {.compareEnable = compares, .compareOp = VK_COMPARE_OP_LESS};
        struct resource *resource = bind_region(&job, RESOURCE_COMBINED, image);
        resource->format = depth_format;
        resource->view_type = VK_IMAGE_VIEW_TYPE_2D;
        memcpy(resource->sampler, (const char *)&sampler + offsetof(VkSamplerCreateInfo, flags),
               sizeof resource->sampler);
    }
    static const float zeros[2 * TEXELS];
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, zeros, expected, sizeof zeros));
    save_recording("rec", &job);
    expect_members(replay_report(0, ""), "verified=1");
}

Test(replay, depth_textures_are_sampled_and_compared)
{
    static const float expected[] = {0, 0, 1, 4, 0, 1, 1, 3};
    static const float floats[TEXELS] = {0, 1, 0.25f, 0.75f};
    static const uint16_t shorts[TEXELS] = {0, 0xFFFF, 0x4000, 0xC000};
    replay_depth(VK_FORMAT_D32_SFLOAT, floats, sizeof floats, expected);
    replay_depth(VK_FORMAT_D16_UNORM, shorts, sizeof shorts, expected);
}

Test(replay, an_aspect_of_a_combined_format_is_recorded_alone)
{
    cr_expect_eq(format_of_aspect(VK_FORMAT_D16_UNORM_S8_UINT, false), VK_FORMAT_D16_UNORM);
    cr_expect_eq(format_of_aspect(VK_FORMAT_D24_UNORM_S8_UINT, false), VK_FORMAT_X8_D24_UNORM_PACK32);
    cr_expect_eq(format_of_aspect(VK_FORMAT_D32_SFLOAT_S8_UINT, false), VK_FORMAT_D32_SFLOAT);
    cr_expect_eq(format_of_aspect(VK_FORMAT_D32_SFLOAT_S8_UINT, true), VK_FORMAT_R8_UINT);
    cr_expect_eq(format_of_aspect(VK_FORMAT_R32_SFLOAT, false), VK_FORMAT_R32_SFLOAT);
}

/* Records a kernel that stores 7, among declarations that it has no use for. `code` goes before the store. */
static void record_overdeclared(const char *code)
{
    static const uint32_t before = 0;
    static const uint32_t after = 7;
    save_text(
        "k.spvasm",
        format(
            "OpCapability Shader\nOpCapability Float64\nOpCapability Int64Atomics\nOpCapability Int8\n"
            "OpCapability CooperativeMatrixNV\nOpCapability AtomicFloat16AddEXT\n"
            "OpCapability VariablePointers\nOpCapability PhysicalStorageBufferAddresses\n"
            "OpExtension \"SPV_NV_cooperative_matrix\"\nOpExtension \"SPV_EXT_shader_atomic_float16_add\"\n"
            "OpExtension \"SPV_KHR_physical_storage_buffer\"\n"
            "OpMemoryModel PhysicalStorageBuffer64 GLSL450\nOpEntryPoint GLCompute %%main \"main\"\n"
            "OpExecutionMode %%main LocalSize 1 1 1\nOpSource GLSL 450\nOpName %%double \"f64\"\n"
            "OpDecorate %%block Block\nOpMemberDecorate %%block 0 Offset 0\n"
            "OpDecorate %%buffer DescriptorSet 0\nOpDecorate %%buffer Binding 0\n"
            "%%void = OpTypeVoid\n%%procedure = OpTypeFunction %%void\n%%uint = OpTypeInt 32 0\n"
            "%%double = OpTypeFloat 64\n%%half = OpConstant %%double 0.5\n%%byte = OpTypeInt 8 0\n"
            "%%long = OpTypeInt 64 0\n%%far = OpTypePointer PhysicalStorageBuffer %%long\n"
            "%%zero = OpConstant %%uint 0\n%%seven = OpConstant %%uint 7\n%%three = OpConstant %%uint 3\n"
            "%%matrix = OpTypeCooperativeMatrixNV %%uint %%three %%seven %%seven\n"
            "%%block = OpTypeStruct %%uint\n%%to_block = OpTypePointer StorageBuffer %%block\n"
            "%%to_uint = OpTypePointer StorageBuffer %%uint\n%%buffer = OpVariable %%to_block StorageBuffer\n"
            "%%main = OpFunction %%void None %%procedure\n%%start = OpLabel\n%s\n"
            "%%word = OpAccessChain %%to_uint %%buffer %%zero\nOpStore %%word %%seven\n"
            "OpReturn\nOpFunctionEnd\n",
            code));
    succeed("spirv-as --target-env vulkan1.1 k.spvasm -o k.spv");
    struct job job = job_of_kernel("k.spv");
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, &before, &after, sizeof before));
    save_recording("rec", &job);
}

/* Returns what k.spv declares once its unused capabilities are dropped, which must leave it valid. */
static const char *declarations_kept(void)
{
    struct task task = {0};
    struct module module;
    word_list words = {0};
    size_t size;
    const void *bytes = load("k.spv", &size);
    cr_assert(module_parse(&task, bytes, size / sizeof(uint32_t), &module) &&
              drop_unused_capabilities(&module));
    cr_assert(module_write(&module, &words));
    save_bytes("less.spv", keep(words.items), words.count * sizeof *words.items);
    module_free(&module);
    return succeed("spirv-val --target-env vulkan1.1 less.spv; spirv-dis less.spv | "
                   "awk '/OpCapability|OpExtension|OpMemoryModel/ { printf \"%%s \", $2 }'");
}

Test(replay, capabilities_that_nothing_uses_are_dropped)
{
    record_overdeclared("%wide = OpUConvert %long %seven");
    cr_expect_str_eq(declarations_kept(), "Shader Int64 Logical "); /* which Int64Atomics had implied */
    record_overdeclared("");
    cr_expect_str_eq(declarations_kept(), "Shader Logical ");

    /* Only NVIDIA's devices have all that it declares, and the validation layer would object on any other. */
    require_device();
    expect_members(report(0, "gputrace replay rec --json"), "verified=1");
}

Test(replay, a_device_has_the_robustness_that_is_asked_for_and_no_more)
{
    struct task task = {0};
    struct device device;
    require_device();
    cr_assert(device_open(&task, NULL, true, &device), "%s", task.error.message);
    cr_expect(device.features.robustness & ROBUST_BUFFERS);
    static const unsigned wanted[] = {0, ROBUST_BUFFERS};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        cr_assert(device_set_robustness(&task, &device, wanted[i]), "%s", task.error.message);
        cr_expect_eq(device.features.robustness, wanted[i]);
    }
    device_close(&device);
    cr_expect(task_running(&task), "%s", task.error.message);
}

static void record_store(const char *spirv_path, unsigned robustness)
{
    static const uint32_t before = 0;
    static const uint32_t after = 7;
    struct job job = job_of_kernel(spirv_path);
    job.robustness = robustness;
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, &before, &after, sizeof before));
    save_recording("rec", &job);
}

static const char store_glsl[] =
    "#version 450\nlayout(binding = 0) buffer B { uint v; };\nvoid main() { v = 7; }\n";

static bool runs_on_cpu(void)
{
    struct task task = {0};
    struct device device;
    cr_assert(device_open(&task, NULL, false, &device), "%s", task.error.message);
    bool is_cpu = context_is_cpu(&device.gpu);
    device_close(&device);
    return is_cpu;
}

/* The layer records what the replay's own device was given. */
Test(replay, it_matches_the_robustness_of_the_program_except_on_a_cpu)
{
    require_device();
    compile_glsl("k", "", store_glsl);
    record_store("k.spv", 0);
    const char *record = "gputrace record -o again -- gputrace replay rec >&2; gputrace summary again --json";
    const char *robustness = member(report(0, "%s", record), "dispatch_list.0.robustness");
    if (runs_on_cpu())
        expect_in(robustness, "robustBufferAccess");
    else
        cr_expect_str_eq(robustness, "[]");
    record_store("k.spv", ROBUST_BUFFERS);
    expect_in(member(report(0, "%s", record), "dispatch_list.0.robustness"), "robustBufferAccess");
}

Test(replay, a_stray_store_of_a_program_that_was_not_robust_does_not_crash_it)
{
    require_device();
    if (!runs_on_cpu())
        cr_skip_test("a GPU is as robust as the program asked");
    compile_glsl("k", "",
                 "#version 450\nlayout(binding = 0) buffer B { uint v[]; };\n"
                 "void main() { v[v[0] + 400000000] = 7; v[0] = 7; }\n");
    record_store("k.spv", 0);
    expect_members(replay_report(0, ""), "verified=1");
}

Test(replay, a_dispatch_that_does_not_suit_its_kernel_is_skipped_and_listed_in_a_new_recording)
{
    require_device();
    compile_glsl("k", "",
                 "#version 450\nlayout(binding = 0) buffer B { uint v; };\n"
                 "layout(push_constant) uniform P { uint n; };\nvoid main() { v = n; }\n");
    record_store("k.spv", 0);
    cJSON *replay = report(1, "gputrace replay rec --record again --json");
    expect_in(member(replay, "dispatch_list.0.reason"), "4 bytes of push constants, but 0 were recorded");
    expect_members(report(0, "gputrace summary again --json"), "skipped=1");
}

Test(replay, a_buffer_keeps_a_length_that_is_not_whole_words)
{
    static const uint16_t before[3] = {0};
    static const uint16_t after[3] = {3, 0, 0};
    require_device();
    compile_glsl(
        "k", "--target-env=vulkan1.1",
        "#version 450\n#extension GL_EXT_shader_16bit_storage : require\n"
        "layout(binding = 0) buffer B { uint16_t v[]; };\nvoid main() { v[0] = uint16_t(v.length()); }\n");
    struct job job = job_of_kernel("k.spv");
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, before, after, sizeof before));
    save_recording("rec", &job);
    expect_members(replay_report(0, ""), "verified=1");
}

/* No driver that the tests use has this extension, which needs no capability. */
Test(replay, a_kernel_that_needs_an_extension_that_the_device_lacks_is_skipped)
{
    require_device();
    compile_glsl("k", "",
                 "#version 450\n#extension GL_AMD_gcn_shader : require\n"
                 "layout(binding = 0) buffer B { uint v; };\n"
                 "void main() { v = 7 + uint(cubeFaceIndexAMD(vec3(v + 1, 0, 0))); }\n");
    record_store("k.spv", 0);
    struct result replay = shell("gputrace replay rec");
    if (replay.status == 0)
        cr_skip_test("this driver has VK_AMD_gcn_shader");
    expect_in(replay.out, "the kernel needs VK_AMD_gcn_shader");
}

Test(replay, a_dispatch_has_its_entry_points_name_its_time_and_its_module)
{
    require_device();
    save_text("k.comp", store_glsl);
    succeed("glslangValidator -V -e store_seven --source-entrypoint main k.comp -o k.spv");
    succeed("gputrace run k.spv --groups 1 --buffer 0=zeros:4 --watch-nan -o t.bin");
    cJSON *list = report(0, "gputrace dispatches t.bin --json");
    expect_members(list, "dispatch_list.0.kernel=store_seven");
    cr_expect(number(list, "dispatch_list.0.ms") >= 0);
    succeed("gputrace kernel t.bin -o kept.spv; cmp k.spv kept.spv");

    record_store("k.spv", 0);
    cJSON *replay = replay_report(0, "--watch-nan -o r.bin");
    list = report(0, "gputrace dispatches r.bin --json");
    cr_expect_eq(length(list, "dispatch_list"), 1, "the runs that warm it up are not in the trace");
    cr_expect_float_eq(number(list, "dispatch_list.0.ms"), number(replay, "dispatch_list.0.ms"), 1e-6);
    succeed("gputrace kernel r.bin -o kept.spv; cmp k.spv kept.spv");
}

/* If they shared a compiled kernel, the second would store what the first does. */
Test(replay, jobs_that_differ_only_in_a_constant_get_kernels_of_their_own)
{
    require_device();
    compile_glsl("k", "",
                 "#version 450\nlayout(constant_id = 0) const uint N = 0;\n"
                 "layout(binding = 0) buffer B { uint v; };\nvoid main() { v += N; }\n");
    succeed(
        "gputrace record -o rec -- sh -c "
        "'for n in 3 4 3; do gputrace run k.spv --groups 1 --spec 0=$n --buffer 0=zeros:4 -o t.bin; done'");
    expect_members(replay_report(0, ""), "verified=3");
}

/* Together, the two would pass any device's limit, and need doubles. */
Test(replay, another_entry_points_shared_memory_and_capabilities_do_not_count)
{
    require_device();
    save_text("k.comp", "#version 450\nlayout(binding = 0) buffer B { uint v; }; shared T s[N];\n"
                        "void main() { s[v] = T(7); v = uint(s[0]); }\n");
    succeed("compile() { glslangValidator -V -g -e $1 -DT=$2 -DN=$3 --source-entrypoint main k.comp -o "
            "$1.spv; }; "
            "compile small uint 4; compile large double 100000; "
            "spirv-link small.spv large.spv --target-env vulkan1.0 -o k.spv");
    record_store("k.spv", 0);
    expect_members(report(0, "gputrace replay rec --json"), "verified=1");
    expect_members(report(0, "gputrace replay rec --json --watch-nan --watch-races"), "verified=1");
}

/* The kernel is correct. Watching its watches would report their own barriers and tags as its faults. */
Test(replay, a_kernel_that_was_recorded_with_watches_is_not_watched_again)
{
    require_device();
    succeed("gputrace record -o rec -- gputrace run \"$ROOT/examples/polynomial.comp\" --groups 8 "
            "--buffer 0=zeros:32 --push u32:8,u32:2 --watch-nan -o /dev/null");
    struct result watched = shell("gputrace replay rec --watch-all -o t.bin 2>&1");
    cr_expect_eq(watched.status, 1);
    expect_in(watched.out, "already has gputrace's watches");
    expect_in(watched.out, "0 verified, 0 failed, 1 skipped");
}
