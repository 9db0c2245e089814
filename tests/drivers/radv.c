/* Compiles instrumented kernels with AMD's compiler, on RADV's null device, which can run nothing. The driver
 * prints the machine code, where the log's atomics must show. */
#include "gpu/compile/compile.h"
#include "gpu/spirv/passes/rewrite.h"
#include "gpu/vulkan/device.h"
#include "tests/support/shell.h"

#include <glob.h>

SUITE(radv);

enum { LOG_BINDING = 30, PUSH_BYTES = 128 };

static struct task task;
static struct device device;

#define CHECK(call) cr_assert((call) && task_running(&task), "%s", task.error.message)

/* device_open() would go on to make a fence, which the null device cannot. */
static void open_null_device(void)
{
    struct gpu_context *gpu = &device.gpu;
    uint32_t count = 1;
    setenv("RADV_DEBUG", "shaders,shaderstats", true);
    CHECK(device_open_instance(&task, &device));
    gpu->vk.EnumeratePhysicalDevices(device.instance, &count, &gpu->physical);
    cr_assert(count == 1, "RADV has no null device");
    gpu->vk.GetPhysicalDeviceProperties(gpu->physical, &gpu->properties);
    cr_assert(strstr(gpu->properties.deviceName, "RADV"), "%s", gpu->properties.deviceName);
    CHECK(create_logical_device(&task, gpu, 0, &device.features));
}

/* Every binding up to the log's is a storage buffer. */
static VkDescriptorSetLayout create_set_layout(void)
{
    VkDescriptorSetLayoutBinding bindings[LOG_BINDING + 1];
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){.binding = i,
                                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                     .descriptorCount = 1,
                                                     .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = COUNT_OF(bindings),
                                            .pBindings = bindings};
    VkDescriptorSetLayout layout;
    CHECK(VK_TRY(&task, &device.gpu.vk, CreateDescriptorSetLayout, device.gpu.device, &info, NULL, &layout));
    return layout;
}

/* Returns what the driver printed. */
static char *machine_code_of(const word_list *words)
{
    struct gpu_context *gpu = &device.gpu;
    VkDescriptorSetLayout set = create_set_layout();
    VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &set,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = words->count * sizeof *words->items,
                                       .pCode = words->items};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                        .stage.pName = "main"};
    CHECK(VK_TRY(&task, &gpu->vk, CreatePipelineLayout, gpu->device, &layout, NULL, &info.layout));
    CHECK(VK_TRY(&task, &gpu->vk, CreateShaderModule, gpu->device, &module, NULL, &info.stage.module));

    VkPipeline pipeline;
    cr_assert(freopen("driver.log", "w", stderr));
    CHECK(VK_TRY(&task, &gpu->vk, CreateComputePipelines, gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                 &pipeline));
    fflush(stderr);

    gpu->vk.DestroyPipeline(gpu->device, pipeline, NULL);
    gpu->vk.DestroyShaderModule(gpu->device, info.stage.module, NULL);
    gpu->vk.DestroyPipelineLayout(gpu->device, info.layout, NULL);
    gpu->vk.DestroyDescriptorSetLayout(gpu->device, set, NULL);
    return load("driver.log", NULL);
}

/* Of the kernel as it is, if there is nothing to log. */
static const char *compile_for_amd(const char *path, const char *define, unsigned watches)
{
    struct kernel kernel = {0};
    struct kernel_interface interface;
    struct rewritten rewritten;
    struct rewrite_options options = {.binding = LOG_BINDING, .watches = watches, .loop_limit = 1000};
    CHECK(kernel_load(&task, path, &(struct compile_options){.defines = {&define, define != NULL, 1}},
                      &kernel));
    CHECK(spirv_reflect(&task, kernel.spirv.bytes, kernel.spirv.size, NULL, &(specialisation_list){0},
                        &interface));
    const uint32_t *given = (const void *)kernel.spirv.bytes;
    size_t count = kernel.spirv.size / sizeof *given;
    CHECK(spirv_rewrite(&task, given, count, &interface, &options, &kernel.symbols, &rewritten));
    if (rewritten.words.count == 0)
        add_words(&task, &rewritten.words, given, count);

    const char *code = machine_code_of(&rewritten.words);
    rewritten_free(&rewritten);
    kernel_interface_free(&interface);
    kernel_free(&kernel);
    return code;
}

static void expect_to_compile(const char *path, unsigned watches)
{
    const char *code = compile_for_amd(path, NULL, watches);
    cr_expect(strstr(code, "s_endpgm") && strstr(code, "buffer_atomic_add"), "%s, under watches %u:\n%.2000s",
              path, watches, code);
}

/* The driver prints its own representations first. Only the last listing has the bytes of each instruction.
 */
static size_t count_instructions(const char *code, const char *mnemonic)
{
    size_t count = 0;
    for (const char *at = strstr(code, mnemonic); at; at = strstr(at + 1, mnemonic))
        count += at[strcspn(at, ";\n")] == ';';
    return count;
}

static size_t count_fused(const char *code)
{
    return count_instructions(code, "\tv_fma") + count_instructions(code, "\tv_mad_f32") +
           count_instructions(code, "\tv_mac_f32");
}

/* A product that is rounded before it is added would change the last bits of the result. */
Test(radv, the_nan_watch_keeps_fused_multiply_adds_and_needs_few_registers)
{
    enum { PRODUCTS_IN_A_TILE = 16, MOST_REGISTERS = 32 };
    open_null_device();
    const char *gemm = format("%s/demo/kernels/gemm.comp", getenv("ROOT"));
    cr_expect_eq(count_fused(compile_for_amd(gemm, "GPUTRACE_DISABLE", 0)), PRODUCTS_IN_A_TILE);

    const char *watched = compile_for_amd(gemm, "GPUTRACE_DISABLE", WATCH_NAN);
    cr_expect_geq(count_fused(watched), PRODUCTS_IN_A_TILE);
    cr_expect_eq(count_instructions(watched, "\tv_add_f32"), 0);
    const char *registers = strstr(watched, "\nVGPRs: ");
    cr_assert(registers);
    cr_expect_leq(strtol(registers + strlen("\nVGPRs: "), NULL, 10), MOST_REGISTERS, "%.12s", registers);
}

Test(radv, every_demo_compiles_under_every_watch)
{
    glob_t kernels;
    open_null_device();
    cr_assert(glob(format("%s/demo/kernels/*.comp", getenv("ROOT")), 0, NULL, &kernels) == 0);
    for (size_t i = 0; i < kernels.gl_pathc; i++)
        expect_to_compile(kernels.gl_pathv[i], ~0u);
    globfree(&kernels);
}

Test(radv, every_call_of_the_header_compiles)
{
    open_null_device();
    expect_to_compile(format("%s/tests/languages/conformance.comp", getenv("ROOT")), 0);
}

Test(radv, each_watch_and_printf_compile_alone_with_every_width_of_float)
{
    static const char source[] =
        "#version 450\n"
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        "#extension GL_KHR_shader_subgroup_basic : require\n"
        "#extension GL_EXT_debug_printf : require\n"
        "layout(local_size_x = 64) in; layout(binding = 0) buffer V { float16_t h[64]; double d[64]; mat4 "
        "m[]; };\n"
        "shared vec4 s[64]; shared uint n;\n"
        "void main() { uint t = gl_LocalInvocationID.x;\n"
        "s[t] = m[t] * vec4(h[t] / h[0]); subgroupBarrier(); atomicAdd(n, 1); barrier();\n"
        "for (int i = 0; i < n; i++) d[t] += sqrt(d[t]) * s[t / n].x; %s }\n";
    open_null_device();
    save_text("k.comp", format(source, ""));
    for (unsigned watch = WATCH_NAN; watch <= WATCH_LOOPS; watch <<= 1)
        expect_to_compile("k.comp", watch);
    save_text("k.comp", format(source, "debugPrintfEXT(\"%u %v4f %f\", t, s[t], d[t]);"));
    expect_to_compile("k.comp", 0);
}
