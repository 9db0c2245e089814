/* Asks the loader and each physical device for the facts that decide how gputrace behaves there. */
#include "gpu/vulkan/inventory.h"

#include "gpu/vulkan/device.h"
#include "trace/base/memory.h"

/* Some are newer than the headers that we may be built with. */
static const char *const extensions_of_interest[] = {
    "VK_KHR_shader_clock",       "VK_KHR_cooperative_matrix", "VK_KHR_shader_bfloat16",
    "VK_KHR_push_descriptor",    "VK_EXT_shader_object",      "VK_EXT_descriptor_buffer",
    "VK_EXT_robustness2",        "VK_EXT_memory_budget",      "VK_EXT_device_generated_commands",
    "VK_KHR_portability_subset",
};

/* One physical device that is being asked. */
struct subject {
    const struct vk_functions *vk;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkExtensionProperties *extensions;
    uint32_t extension_count;
};

static struct brief version_text(uint32_t version)
{
    return brief("%u.%u.%u", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                 VK_API_VERSION_PATCH(version));
}

static bool offers(const struct subject *subject, const char *extension)
{
    for (uint32_t i = 0; i < subject->extension_count; i++)
        if (strcmp(subject->extensions[i].extensionName, extension) == 0)
            return true;
    return false;
}

/* Adds a structure to a query, if the device has the version or the extension that defines it. */
static void chain_if_known(const struct subject *subject, uint32_t version, const char *extension,
                           void *query, void *structure)
{
    if (subject->properties.apiVersion < version && !(extension && offers(subject, extension)))
        return;
    VkBaseOutStructure *head = query;
    VkBaseOutStructure *link = structure;
    link->pNext = head->pNext;
    head->pNext = link;
}

static void add_fact(struct device_fact *facts, const char *name, uint64_t value)
{
    size_t count = 0;
    while (facts[count].name)
        count++;
    assert(count + 1 < MAX_FACTS);
    facts[count] = (struct device_fact){name, value};
}

/* ---- One device ---- */

static const char *type_name(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return "discrete";
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return "integrated";
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return "virtual";
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return "cpu";
    default: return "other";
    }
}

static void read_limits(const VkPhysicalDeviceLimits *limits, struct device_fact *facts)
{
    add_fact(facts, "maxComputeWorkGroupInvocations", limits->maxComputeWorkGroupInvocations);
    add_fact(facts, "maxComputeSharedMemorySize", limits->maxComputeSharedMemorySize);
    add_fact(facts, "maxStorageBufferRange", limits->maxStorageBufferRange);
    add_fact(facts, "maxBoundDescriptorSets", limits->maxBoundDescriptorSets);
    add_fact(facts, "maxPerStageDescriptorStorageBuffers", limits->maxPerStageDescriptorStorageBuffers);
    add_fact(facts, "minStorageBufferOffsetAlignment", limits->minStorageBufferOffsetAlignment);
    add_fact(facts, "maxMemoryAllocationCount", limits->maxMemoryAllocationCount);
}

static void read_properties(const struct subject *subject, struct device_facts *facts)
{
    VkPhysicalDeviceProperties2 query = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType =
                                                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceMaintenance3Properties memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    chain_if_known(subject, VK_API_VERSION_1_1, NULL, &query, &subgroup);
    chain_if_known(subject, VK_API_VERSION_1_1, NULL, &query, &memory);
    chain_if_known(subject, VK_API_VERSION_1_2, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, &query, &driver);
    chain_if_known(subject, VK_API_VERSION_1_3, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, &query, &sizes);
    if (query.pNext)
        subject->vk->GetPhysicalDeviceProperties2(subject->physical, &query);

    /* Vendors pack the number in ways of their own, so their text is better. */
    const VkPhysicalDeviceProperties *properties = &subject->properties;
    facts->driver_version =
        *driver.driverInfo ? brief("%s", driver.driverInfo) : version_text(properties->driverVersion);
    facts->driver = brief("%s", driver.driverName);
    facts->name = brief("%s", properties->deviceName);
    facts->vulkan_version = version_text(properties->apiVersion);
    facts->type = type_name(properties->deviceType);
    facts->vendor_id = properties->vendorID;
    facts->device_id = properties->deviceID;
    facts->subgroup_size = subgroup.subgroupSize;
    facts->least_subgroup_size = sizes.minSubgroupSize;
    facts->most_subgroup_size = sizes.maxSubgroupSize;

    read_limits(&properties->limits, facts->limits);
    if (memory.maxMemoryAllocationSize)
        add_fact(facts->limits, "maxMemoryAllocationSize", memory.maxMemoryAllocationSize);
}

static void read_features(const struct subject *subject, struct device_fact *facts)
{
    VkPhysicalDeviceFeatures2 query = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    VkPhysicalDeviceShaderFloat16Int8Features small = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
    chain_if_known(subject, VK_API_VERSION_1_2, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, &query, &small);
    chain_if_known(subject, VK_API_VERSION_1_2, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, &query,
                   &addresses);
    subject->vk->GetPhysicalDeviceFeatures2(subject->physical, &query);

    add_fact(facts, "shaderFloat16", small.shaderFloat16);
    add_fact(facts, "shaderFloat64", query.features.shaderFloat64);
    add_fact(facts, "shaderInt8", small.shaderInt8);
    add_fact(facts, "shaderInt16", query.features.shaderInt16);
    add_fact(facts, "shaderInt64", query.features.shaderInt64);
    add_fact(facts, "robustBufferAccess", query.features.robustBufferAccess);
    add_fact(facts, "bufferDeviceAddress", addresses.bufferDeviceAddress);
    add_fact(facts, "timestampComputeAndGraphics", subject->properties.limits.timestampComputeAndGraphics);
    for (size_t i = 0; i < COUNT_OF(extensions_of_interest); i++)
        add_fact(facts, extensions_of_interest[i], offers(subject, extensions_of_interest[i]));
}

static void read_heaps(const struct subject *subject, struct device_facts *facts)
{
    VkPhysicalDeviceMemoryProperties memory;
    subject->vk->GetPhysicalDeviceMemoryProperties(subject->physical, &memory);
    facts->heap_count = MIN(memory.memoryHeapCount, MAX_HEAPS);
    for (uint32_t i = 0; i < facts->heap_count; i++) {
        struct memory_heap *heap = &facts->heaps[i];
        heap->bytes = memory.memoryHeaps[i].size;
        heap->on_device = memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;

        VkMemoryPropertyFlags flags = 0;
        for (uint32_t type = 0; type < memory.memoryTypeCount; type++)
            if (memory.memoryTypes[type].heapIndex == i)
                flags |= memory.memoryTypes[type].propertyFlags;
        heap->host_visible = flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
        heap->host_cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    }
}

static bool describe_device(struct task *task, const struct vk_functions *vk, VkPhysicalDevice physical,
                            struct device_facts *facts)
{
    struct subject subject = {.vk = vk, .physical = physical};
    vk->GetPhysicalDeviceProperties(physical, &subject.properties);
    if (!VK_TRY(task, vk, EnumerateDeviceExtensionProperties, physical, NULL, &subject.extension_count, NULL))
        return false;
    subject.extensions = allocate(task, subject.extension_count, sizeof *subject.extensions);
    if (subject.extensions && VK_TRY(task, vk, EnumerateDeviceExtensionProperties, physical, NULL,
                                     &subject.extension_count, subject.extensions)) {
        read_properties(&subject, facts);
        read_features(&subject, facts->features);
        read_heaps(&subject, facts);
    }
    free(subject.extensions);
    return task_running(task);
}

/* ---- The machine ---- */

static bool describe_loader(struct task *task, struct inventory *inventory)
{
    enum { MAX_LAYERS = 64 };
    PFN_vkGetInstanceProcAddr get = vk_open_loader(task);
    if (!get)
        return false;

    uint32_t version = VK_API_VERSION_1_0;
    PFN_vkEnumerateInstanceVersion get_version =
        (PFN_vkEnumerateInstanceVersion)get(NULL, "vkEnumerateInstanceVersion");
    if (get_version)
        get_version(&version);
    inventory->loader_version = version_text(version);

    VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;
    PFN_vkEnumerateInstanceLayerProperties get_layers =
        (PFN_vkEnumerateInstanceLayerProperties)get(NULL, "vkEnumerateInstanceLayerProperties");
    if (get_layers(&count, layers) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++)
        append_to(inventory->layers, sizeof inventory->layers, "%s ", layers[i].layerName);
    return true;
}

/* Returns how many it put in `all`. */
static uint32_t enumerate(const struct device *device, VkPhysicalDevice all[MAX_LISTED_DEVICES])
{
    uint32_t count = MAX_LISTED_DEVICES;
    return device->gpu.vk.EnumeratePhysicalDevices(device->instance, &count, all) < 0 ? 0 : count;
}

static bool list_devices(struct task *task, struct inventory *inventory)
{
    struct device instance = {0};
    VkPhysicalDevice all[MAX_LISTED_DEVICES];
    uint32_t count = device_open_instance(task, &instance) ? enumerate(&instance, all) : 0;
    for (uint32_t i = 0; i < count && describe_device(task, &instance.gpu.vk, all[i], &inventory->devices[i]);
         i++)
        inventory->device_count++;
    device_close(&instance);
    return task_running(task);
}

static bool try_device(struct task *task, const char *wanted, struct inventory *inventory)
{
    struct device device;
    VkPhysicalDevice all[MAX_LISTED_DEVICES];
    uint32_t count = device_open(task, wanted, false, &device) ? enumerate(&device, all) : 0;
    for (uint32_t i = 0; i < MIN(count, inventory->device_count); i++) {
        if (all[i] == device.gpu.physical) {
            inventory->has_chosen = true;
            inventory->chosen = i;
        }
    }
    device_close(&device);
    return task_running(task);
}

bool take_inventory(struct task *task, const char *wanted, struct inventory *inventory)
{
    return describe_loader(task, inventory) && list_devices(task, inventory) &&
           try_device(task, wanted, inventory);
}
