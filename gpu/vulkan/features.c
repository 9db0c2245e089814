/* Creates a logical device. One chain of structures is built from the device's version and extensions. The
 * driver fills it in with what it has, and gets it back as the request, less what a kernel must not be given.
 */
#include "gpu/vulkan/features.h"

#include "gpu/spirv/core/recent.h"
#include "trace/base/map.h"
#include "trace/base/memory.h"

#include <spirv/unified1/spirv.h>

enum {
    MAX_FLAGS = 32, /* in the structure of features of one extension */
    NO_STRUCTURE = 0,
};

/* The extensions that a kernel may need. Many are newer than our headers, so the type of each one's structure
 * of features is given as a number, and the structure is treated as a plain array of flags. */
static const struct extension {
    const char *name;
    int32_t structure_type;
    uint32_t core_from; /* the version whose own features take its place, or 0 */
    uint32_t needs;     /* a version, beyond 1.1 */
} extensions[] = {
    {"VK_KHR_16bit_storage", 1000083000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_8bit_storage", 1000177000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_sampler_mirror_clamp_to_edge", NO_STRUCTURE, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_shader_atomic_int64", 1000180000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_shader_float16_int8", 1000082000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_shader_float_controls", NO_STRUCTURE, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_shader_subgroup_extended_types", 1000175000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_uniform_buffer_standard_layout", 1000253000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_variable_pointers", 1000120000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_vulkan_memory_model", 1000211000, .core_from = VK_API_VERSION_1_2},
    {"VK_EXT_scalar_block_layout", 1000221000, .core_from = VK_API_VERSION_1_2},
    {"VK_KHR_maintenance4", 1000413000, .core_from = VK_API_VERSION_1_3},
    {"VK_KHR_shader_integer_dot_product", 1000280000, .core_from = VK_API_VERSION_1_3},
    {"VK_KHR_shader_non_semantic_info", NO_STRUCTURE, .core_from = VK_API_VERSION_1_3},
    {"VK_KHR_zero_initialize_workgroup_memory", 1000325000, .core_from = VK_API_VERSION_1_3},
    {"VK_EXT_image_robustness", 1000335000, .core_from = VK_API_VERSION_1_3},
    {"VK_EXT_subgroup_size_control", 1000225002, .core_from = VK_API_VERSION_1_3},
    {"VK_EXT_robustness2", .structure_type = 1000286000},
    {"VK_KHR_pipeline_executable_properties", .structure_type = 1000269000},
    {"VK_KHR_portability_subset", .structure_type = 1000163000},
    {"VK_KHR_compute_shader_derivatives", .structure_type = 1000201000},
    {"VK_KHR_cooperative_matrix", 1000506000, .needs = VK_API_VERSION_1_2},
    {"VK_KHR_shader_bfloat16", .structure_type = 1000141000},
    {"VK_KHR_shader_clock", .structure_type = 1000181000},
    {"VK_KHR_shader_expect_assume", .structure_type = 1000544000},
    {"VK_KHR_shader_float_controls2", 1000528000, .needs = VK_API_VERSION_1_2},
    {"VK_KHR_shader_fma", .structure_type = 1000579000},
    {"VK_KHR_shader_maximal_reconvergence", .structure_type = 1000434000},
    {"VK_KHR_shader_quad_control", 1000235000, .needs = VK_API_VERSION_1_2},
    {"VK_KHR_shader_relaxed_extended_instruction", .structure_type = 1000558000},
    {"VK_KHR_shader_subgroup_rotate", .structure_type = 1000416000},
    {"VK_KHR_shader_subgroup_uniform_control_flow", .structure_type = 1000323000},
    {"VK_KHR_shader_untyped_pointers", .structure_type = 1000387000},
    {"VK_KHR_workgroup_memory_explicit_layout", 1000336000, .needs = VK_API_VERSION_1_2},
    {"VK_EXT_shader_atomic_float", .structure_type = 1000260000},
    {"VK_EXT_shader_atomic_float2", .structure_type = 1000273000},
    {"VK_EXT_shader_float8", .structure_type = 1000567000},
    {"VK_EXT_shader_image_atomic_int64", .structure_type = 1000234000},
    {"VK_EXT_shader_long_vector", 1000635000, .needs = VK_API_VERSION_1_2},
    {"VK_EXT_shader_replicated_composites", .structure_type = 1000564000},
    {"VK_EXT_shader_subgroup_ballot", .structure_type = NO_STRUCTURE},
    {"VK_EXT_shader_subgroup_vote", .structure_type = NO_STRUCTURE},
    {"VK_AMD_gcn_shader", .structure_type = NO_STRUCTURE},
    {"VK_AMD_shader_ballot", .structure_type = NO_STRUCTURE},
    {"VK_AMD_shader_trinary_minmax", .structure_type = NO_STRUCTURE},
    {"VK_GOOGLE_decorate_string", .structure_type = NO_STRUCTURE},
    {"VK_GOOGLE_hlsl_functionality1", .structure_type = NO_STRUCTURE},
    {"VK_GOOGLE_user_type", .structure_type = NO_STRUCTURE},
    {"VK_NV_cooperative_matrix", 1000249000, .needs = VK_API_VERSION_1_2},
    {"VK_NV_cooperative_matrix2", 1000593000, .needs = VK_API_VERSION_1_2},
    {"VK_NV_cooperative_vector", .structure_type = 1000491000},
    {"VK_NV_raw_access_chains", .structure_type = 1000555000},
    {"VK_NV_shader_atomic_float16_vector", .structure_type = 1000563000},
    {"VK_NV_shader_sm_builtins", .structure_type = 1000154000},
    {"VK_NV_shader_subgroup_partitioned", .structure_type = NO_STRUCTURE},
};

/* What vkCreateDevice is asked for. A structure that is not chained to `core` stays zero. */
struct request {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    struct {
        VkBaseOutStructure base;
        VkBool32 flags[MAX_FLAGS];
    } of_extension[COUNT_OF(extensions)];

    const char *enabled[COUNT_OF(extensions)];
    uint32_t enabled_count;

    VkExtensionProperties *offered; /* by the device */
    uint32_t offered_count;
};

#define CORE(flag) offsetof(struct request, core.features.flag)
#define V11(flag)  offsetof(struct request, v11.flag)
#define V12(flag)  offsetof(struct request, v12.flag)
#define V13(flag)  offsetof(struct request, v13.flag)
enum { NOT_IN_CORE = 0 };

/* The capabilities that a device may lack. It has one if it has the core's feature, or the extension's. */
static const struct optional_capability {
    const char *description;
    size_t core_flag;      /* its offset in the request */
    const char *extension; /* may be NULL */
    unsigned flag;         /* among the extension's */
    uint32_t capability;
} optional_capabilities[] = {
    {"doubles (shaderFloat64)", CORE(shaderFloat64), NULL, 0, SpvCapabilityFloat64},
    {"64-bit integers (shaderInt64)", CORE(shaderInt64), NULL, 0, SpvCapabilityInt64},
    {"16-bit integers (shaderInt16)", CORE(shaderInt16), NULL, 0, SpvCapabilityInt16},
    {"16-bit floats (shaderFloat16)", V12(shaderFloat16), "VK_KHR_shader_float16_int8", 0,
     SpvCapabilityFloat16},
    {"8-bit integers (shaderInt8)", V12(shaderInt8), "VK_KHR_shader_float16_int8", 1, SpvCapabilityInt8},
    {"64-bit atomics", V12(shaderBufferInt64Atomics), "VK_KHR_shader_atomic_int64", 0,
     SpvCapabilityInt64Atomics},
    {"16-bit values in storage buffers", V11(storageBuffer16BitAccess), "VK_KHR_16bit_storage", 0,
     SpvCapabilityStorageBuffer16BitAccess},
    {"16-bit values in uniform buffers", V11(uniformAndStorageBuffer16BitAccess), "VK_KHR_16bit_storage", 1,
     SpvCapabilityUniformAndStorageBuffer16BitAccess},
    {"16-bit push constants", V11(storagePushConstant16), "VK_KHR_16bit_storage", 2,
     SpvCapabilityStoragePushConstant16},
    {"8-bit values in storage buffers", V12(storageBuffer8BitAccess), "VK_KHR_8bit_storage", 0,
     SpvCapabilityStorageBuffer8BitAccess},
    {"8-bit values in uniform buffers", V12(uniformAndStorageBuffer8BitAccess), "VK_KHR_8bit_storage", 1,
     SpvCapabilityUniformAndStorageBuffer8BitAccess},
    {"8-bit push constants", V12(storagePushConstant8), "VK_KHR_8bit_storage", 2,
     SpvCapabilityStoragePushConstant8},
    {"variable pointers", V11(variablePointersStorageBuffer), "VK_KHR_variable_pointers", 0,
     SpvCapabilityVariablePointersStorageBuffer},
    {"variable pointers", V11(variablePointers), "VK_KHR_variable_pointers", 1,
     SpvCapabilityVariablePointers},
    {"the Vulkan memory model", V12(vulkanMemoryModel), "VK_KHR_vulkan_memory_model", 0,
     SpvCapabilityVulkanMemoryModel},
    {"buffer device addresses", V12(bufferDeviceAddress), NULL, 0,
     SpvCapabilityPhysicalStorageBufferAddresses},
    {"integer dot products", V13(shaderIntegerDotProduct), "VK_KHR_shader_integer_dot_product", 0,
     SpvCapabilityDotProduct},
    {"a shader clock (VK_KHR_shader_clock)", NOT_IN_CORE, "VK_KHR_shader_clock", 0,
     SpvCapabilityShaderClockKHR},
    {"float atomics", NOT_IN_CORE, "VK_EXT_shader_atomic_float", 1, SpvCapabilityAtomicFloat32AddEXT},
    {"atomics on doubles", NOT_IN_CORE, "VK_EXT_shader_atomic_float", 3, SpvCapabilityAtomicFloat64AddEXT},
    {"atomics on 16-bit floats", NOT_IN_CORE, "VK_EXT_shader_atomic_float2", 1,
     SpvCapabilityAtomicFloat16AddEXT},
    {"atomic min and max of floats", NOT_IN_CORE, "VK_EXT_shader_atomic_float2", 3,
     SpvCapabilityAtomicFloat32MinMaxEXT},
    {"atomic min and max of doubles", NOT_IN_CORE, "VK_EXT_shader_atomic_float2", 4,
     SpvCapabilityAtomicFloat64MinMaxEXT},
    {"atomic min and max of 16-bit floats", NOT_IN_CORE, "VK_EXT_shader_atomic_float2", 2,
     SpvCapabilityAtomicFloat16MinMaxEXT},
    {"derivatives over quads", NOT_IN_CORE, "VK_KHR_compute_shader_derivatives", 0,
     SpvCapabilityComputeDerivativeGroupQuadsNV},
    {"derivatives over linear groups", NOT_IN_CORE, "VK_KHR_compute_shader_derivatives", 1,
     SpvCapabilityComputeDerivativeGroupLinearNV},
    {"blocks of shared memory", NOT_IN_CORE, "VK_KHR_workgroup_memory_explicit_layout", 0,
     SpvCapabilityWorkgroupMemoryExplicitLayoutKHR},
    {"subgroup rotation", NOT_IN_CORE, "VK_KHR_shader_subgroup_rotate", 0,
     SpvCapabilityGroupNonUniformRotateKHR},
    {"NVIDIA's cooperative matrices", NOT_IN_CORE, "VK_NV_cooperative_matrix", 0,
     SpvCapabilityCooperativeMatrixNV},
    {"cooperative matrices", NOT_IN_CORE, "VK_KHR_cooperative_matrix", 0, CAPABILITY_COOPERATIVE_MATRIX},
    {"tensor addressing", NOT_IN_CORE, "VK_NV_cooperative_matrix2", 5, CAPABILITY_TENSOR_ADDRESSING},
    {"cooperative vectors", NOT_IN_CORE, "VK_NV_cooperative_vector", 0, CAPABILITY_COOPERATIVE_VECTOR},
    {"bfloat16", NOT_IN_CORE, "VK_KHR_shader_bfloat16", 0, CAPABILITY_BFLOAT16},
    {"8-bit floats", NOT_IN_CORE, "VK_EXT_shader_float8", 0, CAPABILITY_FLOAT8},
    {"untyped pointers", NOT_IN_CORE, "VK_KHR_shader_untyped_pointers", 0, CAPABILITY_UNTYPED_POINTERS},
    {"replicated composites", NOT_IN_CORE, "VK_EXT_shader_replicated_composites", 0,
     CAPABILITY_REPLICATED_COMPOSITES},
    {"VK_KHR_shader_float_controls2", NOT_IN_CORE, "VK_KHR_shader_float_controls2", 0,
     CAPABILITY_FLOAT_CONTROLS_2},
    {"VK_KHR_shader_fma", NOT_IN_CORE, "VK_KHR_shader_fma", 1, CAPABILITY_FMA},
    {"long vectors", NOT_IN_CORE, "VK_EXT_shader_long_vector", 0, CAPABILITY_LONG_VECTOR},
    {"quad control", NOT_IN_CORE, "VK_KHR_shader_quad_control", 0, CAPABILITY_QUAD_CONTROL},
    {"raw access chains", NOT_IN_CORE, "VK_NV_raw_access_chains", 0, CAPABILITY_RAW_ACCESS_CHAINS},
};
static_assert(COUNT_OF(optional_capabilities) <= 64, "each needs a bit of device_features.lacking");

/* The SPIR-V extensions that a device may lack, and that none of those capabilities stands for. A device has
 * one if it has the Vulkan extension, with its first feature. */
static const struct optional_extension {
    const char *spirv, *vulkan;
} optional_extensions[] = {
    {"SPV_AMD_gcn_shader", "VK_AMD_gcn_shader"},
    {"SPV_AMD_shader_ballot", "VK_AMD_shader_ballot"},
    {"SPV_AMD_shader_trinary_minmax", "VK_AMD_shader_trinary_minmax"},
    {"SPV_EXT_shader_image_int64", "VK_EXT_shader_image_atomic_int64"},
    {"SPV_KHR_expect_assume", "VK_KHR_shader_expect_assume"},
    {"SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence"},
    {"SPV_KHR_shader_ballot", "VK_EXT_shader_subgroup_ballot"},
    {"SPV_KHR_subgroup_uniform_control_flow", "VK_KHR_shader_subgroup_uniform_control_flow"},
    {"SPV_KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote"},
    {"SPV_NV_shader_atomic_fp16_vector", "VK_NV_shader_atomic_float16_vector"},
    {"SPV_NV_shader_sm_builtins", "VK_NV_shader_sm_builtins"},
    {"SPV_NV_shader_subgroup_partitioned", "VK_NV_shader_subgroup_partitioned"},
};
static_assert(COUNT_OF(optional_extensions) <= 32, "each needs a bit of device_features.lacking_extensions");

/* By their bits in VkSubgroupFeatureFlags, which is also the order of their capabilities. */
static const char *const subgroup_operations[] = {
    "basic", "vote", "arithmetic", "ballot", "shuffle", "relative shuffle", "clustered", "quad"};

/* ---- Building the request ---- */

/* Free `request->offered` even on failure. */
static bool list_extensions(struct task *task, const struct gpu_context *gpu, struct request *request)
{
    uint32_t *count = &request->offered_count;
    if (!VK_TRY(task, &gpu->vk, EnumerateDeviceExtensionProperties, gpu->physical, NULL, count, NULL))
        return false;
    request->offered = allocate(task, *count, sizeof *request->offered);
    if (!request->offered)
        return false;
    return VK_TRY(task, &gpu->vk, EnumerateDeviceExtensionProperties, gpu->physical, NULL, count,
                  request->offered);
}

static bool is_offered(const struct request *request, const char *name)
{
    for (uint32_t i = 0; i < request->offered_count; i++)
        if (strcmp(request->offered[i].extensionName, name) == 0)
            return true;
    return false;
}

static void chain(struct request *request, void *structure, VkStructureType type)
{
    *(VkBaseOutStructure *)structure = (VkBaseOutStructure){.sType = type, .pNext = request->core.pNext};
    request->core.pNext = structure;
}

/* Enables the extensions that the device has, and chains the structures that it understands. */
static void chain_structures(struct request *request, uint32_t version)
{
    if (version >= VK_API_VERSION_1_2) {
        chain(request, &request->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
        chain(request, &request->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    }
    if (version >= VK_API_VERSION_1_3)
        chain(request, &request->v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);

    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        const struct extension *extension = &extensions[i];
        bool is_core = extension->core_from && version >= extension->core_from;
        if (is_core || version < extension->needs || !is_offered(request, extension->name))
            continue;
        request->enabled[request->enabled_count++] = extension->name;
        if (extension->structure_type != NO_STRUCTURE)
            chain(request, &request->of_extension[i], (VkStructureType)extension->structure_type);
    }
}

static size_t index_of_extension(const char *name)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(extensions) && strcmp(extensions[i].name, name) != 0)
        i++;
    assert(strcmp(extensions[i].name, name) == 0);
    return i;
}

/* Returns the flags of one of `extensions`. They are all false if the device lacks it. */
static VkBool32 *flags_of(struct request *request, const char *name)
{
    return request->of_extension[index_of_extension(name)].flags;
}

/* ---- Turning the driver's answer into the request ---- */

/* Leaves off what no kernel of ours needs, and that costs time or may not be combined with robustness. */
static void leave_off_unwanted(struct request *request)
{
    request->v11.protectedMemory = VK_FALSE;
    request->v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
    request->v12.bufferDeviceAddressMultiDevice = VK_FALSE;
    request->v12.descriptorBindingUniformBufferUpdateAfterBind = VK_FALSE;
    request->v12.descriptorBindingStorageBufferUpdateAfterBind = VK_FALSE;
    request->v12.descriptorBindingUniformTexelBufferUpdateAfterBind = VK_FALSE;
    request->v12.descriptorBindingStorageTexelBufferUpdateAfterBind = VK_FALSE;
}

/* Leaves a feature on only if it is wanted. Returns its bit if it is then on. */
static unsigned keep_if_wanted(VkBool32 *feature, unsigned wanted, enum robustness bit)
{
    *feature = *feature && (wanted & bit);
    return *feature ? bit : 0;
}

/* Returns the bits of `wanted` that the device has. */
static unsigned request_robustness(struct request *request, unsigned wanted)
{
    enum { BUFFERS_2, IMAGES_2, NULL_DESCRIPTORS }; /* the flags of VK_EXT_robustness2 */
    enum { ROBUST_MATRICES = 1 };                   /* a flag of both extensions for cooperative matrices */
    VkBool32 *second = flags_of(request, "VK_EXT_robustness2");
    second[NULL_DESCRIPTORS] = VK_FALSE;
    if (wanted & ROBUST_BUFFERS_2)
        wanted |= ROBUST_BUFFERS;
    keep_if_wanted(&flags_of(request, "VK_KHR_cooperative_matrix")[ROBUST_MATRICES], wanted, ROBUST_BUFFERS);
    keep_if_wanted(&flags_of(request, "VK_NV_cooperative_matrix")[ROBUST_MATRICES], wanted, ROBUST_BUFFERS);

    unsigned got = keep_if_wanted(&request->core.features.robustBufferAccess, wanted, ROBUST_BUFFERS);
    got |= keep_if_wanted(&second[BUFFERS_2], wanted, ROBUST_BUFFERS_2);
    got |= keep_if_wanted(&request->v13.robustImageAccess, wanted, ROBUST_IMAGES);
    got |= keep_if_wanted(flags_of(request, "VK_EXT_image_robustness"), wanted, ROBUST_IMAGES);
    got |= keep_if_wanted(&second[IMAGES_2], wanted, ROBUST_IMAGES_2);
    return got;
}

/* ---- What the device can do ---- */

static bool has_capability(struct request *request, const struct optional_capability *row)
{
    if (row->core_flag != NOT_IN_CORE && load_u32((const char *)request + row->core_flag))
        return true;
    return row->extension && flags_of(request, row->extension)[row->flag];
}

static bool has_extension(struct request *request, const char *name)
{
    if (extensions[index_of_extension(name)].structure_type == NO_STRUCTURE)
        return is_offered(request, name);
    return flags_of(request, name)[0];
}

/* Needs a device with subgroupSizeControl. */
static uint32_t read_subgroup_sizes(const struct gpu_context *gpu)
{
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &sizes,
    };
    gpu->vk.GetPhysicalDeviceProperties2(gpu->physical, &properties);
    if (!(sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT))
        return 0;

    /* This is the sum of the powers of two from the least size to the greatest. */
    return 2 * sizes.maxSubgroupSize - sizes.minSubgroupSize;
}

static void summarise_features(const struct gpu_context *gpu, struct request *request,
                               struct device_features *features)
{
    for (size_t i = 0; i < COUNT_OF(optional_capabilities); i++)
        if (!has_capability(request, &optional_capabilities[i]))
            features->lacking |= UINT64_C(1) << i;
    for (size_t i = 0; i < COUNT_OF(optional_extensions); i++)
        if (!has_extension(request, optional_extensions[i].vulkan))
            features->lacking_extensions |= UINT32_C(1) << i;
    if (request->v13.subgroupSizeControl || *flags_of(request, "VK_EXT_subgroup_size_control"))
        features->subgroup_sizes = read_subgroup_sizes(gpu);
    features->describes_pipelines = *flags_of(request, "VK_KHR_pipeline_executable_properties");
}

bool create_logical_device(struct task *task, struct gpu_context *gpu, unsigned robustness,
                           struct device_features *features)
{
    struct request request = {.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (list_extensions(task, gpu, &request)) {
        chain_structures(&request, gpu->properties.apiVersion);
        gpu->vk.GetPhysicalDeviceFeatures2(gpu->physical, &request.core);
        leave_off_unwanted(&request);
        *features = (struct device_features){.robustness = request_robustness(&request, robustness)};
        summarise_features(gpu, &request, features);
    }
    free(request.offered);
    if (!task_running(task))
        return false;

    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &request.core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = request.enabled_count,
        .ppEnabledExtensionNames = request.enabled,
    };
    if (!VK_TRY(task, &gpu->vk, CreateDevice, gpu->physical, &info, NULL, &gpu->device))
        return false;
    if (!vk_load_device(task, &gpu->vk, gpu->device))
        return false;
    gpu->vk.GetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
    return true;
}

/* Returns what a capability needs and the device lacks, or "". */
static struct brief what_is_lacking(const struct gpu_context *gpu, const struct device_features *features,
                                    uint32_t capability)
{
    uint32_t operation = capability - SpvCapabilityGroupNonUniform;
    if (operation < COUNT_OF(subgroup_operations) && !(gpu->subgroup_operations >> operation & 1))
        return brief("%s subgroup operations", subgroup_operations[operation]);
    for (size_t i = 0; i < COUNT_OF(optional_capabilities); i++)
        if (optional_capabilities[i].capability == capability && features->lacking >> i & 1)
            return brief("%s", optional_capabilities[i].description);
    return (struct brief){""};
}

/* Returns the Vulkan extension that one of SPIR-V needs and the device lacks, or NULL. */
static const char *lacking_extension(const struct device_features *features, uint64_t key)
{
    for (size_t i = 0; i < COUNT_OF(optional_extensions); i++)
        if (features->lacking_extensions >> i & 1 && string_key(optional_extensions[i].spirv) == key)
            return optional_extensions[i].vulkan;
    return NULL;
}

static bool fail_for_lack(struct task *task, const struct gpu_context *gpu, const char *what)
{
    return task_fail(task, GPUTRACE_E_LIMIT, "the kernel needs %s, which %s lacks: try another --device",
                     what, gpu->properties.deviceName);
}

bool check_capabilities(struct task *task, const struct gpu_context *gpu,
                        const struct device_features *features, const struct kernel_interface *kernel)
{
    for (size_t i = 0; i < kernel->capabilities.count; i++) {
        struct brief lacking = what_is_lacking(gpu, features, kernel->capabilities.items[i]);
        if (*lacking.text)
            return fail_for_lack(task, gpu, lacking.text);
    }
    for (size_t i = 0; i < kernel->extensions.count; i++) {
        const char *lacking = lacking_extension(features, kernel->extensions.items[i]);
        if (lacking)
            return fail_for_lack(task, gpu, lacking);
    }
    return true;
}
