/* The top of the Vulkan layer behind `gputrace capture` and `gputrace record`: how the loader finds our
 * hooks, and how we find the next layer. The layer never prints, never fails a call that the driver would
 * allow, and never asserts on what the program does. What it cannot do, it tells in the trace (session.h).
 *
 * Its folders, each of which uses only those before it:
 *
 *     base/        the capture, the program's devices, and shadows in general
 *     memory/      the memory that kernels log into, and that the host reads
 *     shadows/     what the layer remembers of the program's objects
 *     kernels/     a kernel's instrumented twin, and the one kernel that is our own
 *     commands/    a command buffer, as it is recorded: what it has bound, and what each dispatch gets added
 *     collect/     a dispatch, from its submission to the disk
 *
 * To hook another command, add its name to next.h, write a static hook_Name() in the module that owns the
 * state, and add HOOK(Name) to the table at the end of that file. A new module's table goes in `hook_tables`.
 *
 * docs/capture.md says how to declare what old headers lack, and how to check the layer against a new
 * registry.
 *
 * The locks, in the order in which they may be taken:
 *
 *     the list of devices (device.c)     held beyond a lookup only while the process exits
 *     the session's (session.c)          this process's writing to the trace, and the reading of logs
 *     the spool's (spool.c)              the trace and the recording, between processes
 *     a pipeline's (pipelines.h)         the reading of its kernel, and the making of its twin
 *     a device's (device.h)              its shadows, its logs and its pending executions
 *     the chooser's (dispatch_choice.c)  the counts by kernel of `record`
 *     the names' (kernel_names.c)        the numbers of kernels that share a name
 *
 * The list of instances, in this file, has a lock that is never held together with another.
 */
#include "gpu/capture/layer/base/device_setup.h"
#include "gpu/capture/layer/base/objects.h"
#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/collect/collector.h"
#include "gpu/capture/layer/collect/queues.h"
#include "gpu/capture/layer/commands/bindings.h"
#include "gpu/capture/layer/commands/buffer_writes.h"
#include "gpu/capture/layer/commands/commands.h"
#include "gpu/capture/layer/commands/dispatches.h"
#include "gpu/capture/layer/commands/opaque_launches.h"
#include "gpu/capture/layer/commands/pipeline_barriers.h"
#include "gpu/capture/layer/kernels/other_stages.h"
#include "gpu/capture/layer/kernels/pipeline_hooks.h"
#include "gpu/capture/layer/kernels/shader_objects.h"
#include "gpu/capture/layer/memory/log_memory.h"
#include "gpu/capture/layer/shadows/buffers.h"
#include "gpu/capture/layer/shadows/descriptors.h"
#include "gpu/capture/layer/shadows/pipeline_layouts.h"
#include "gpu/capture/layer/shadows/resources.h"
#include "gpu/capture/layer/shadows/shader_modules.h"

#include <unistd.h>
#include <vulkan/vk_layer.h>

enum { LOADER_INTERFACE_VERSION = 2 };

/* Returns the loader's structure for `function` in a pNext chain, or NULL. Those for instances and those for
 * devices begin alike. A layer is meant to change it, though the chain is const. */
static void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info = chain;
    while (info && (info->sType != type || info->function != function))
        info = info->pNext;
    return (void *)info;
}

/* ---- Instances ---- */

struct layer_instance {
    VkInstance handle;
    uint32_t api_version; /* that the program asked for */
    PFN_vkGetInstanceProcAddr get_next;
    PFN_vkDestroyInstance destroy;
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2; /* NULL on Vulkan 1.0 */
    PFN_vkGetPhysicalDeviceMemoryProperties get_memory_properties;
    PFN_vkGetPhysicalDeviceQueueFamilyProperties get_queue_families;
    struct layer_instance *next_listed;
};

/* Nothing else is locked while this is held. */
static pthread_mutex_t instances_lock = PTHREAD_MUTEX_INITIALIZER;
static struct layer_instance *instances;

/* Finds the instance of a VkInstance or a VkPhysicalDevice, or returns NULL. */
static struct layer_instance *instance_of(const void *dispatchable)
{
    pthread_mutex_lock(&instances_lock);
    struct layer_instance *instance = instances;
    while (instance && !same_dispatch_table(instance->handle, dispatchable))
        instance = instance->next_listed;
    pthread_mutex_unlock(&instances_lock);
    return instance;
}

#define NEXT_OF_INSTANCE(instance, Name) ((PFN_vk##Name)(instance)->get_next((instance)->handle, "vk" #Name))

static VkResult hook_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                    VkInstance *handle)
{
    VkLayerInstanceCreateInfo *layers =
        find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    struct layer_instance *instance = layers ? calloc(1, sizeof *instance) : NULL;
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->api_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : VK_API_VERSION_1_0;
    session_state()->instances++;

    /* Each layer takes its own item off the loader's list. */
    instance->get_next = layers->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    layers->u.pLayerInfo = layers->u.pLayerInfo->pNext;
    VkResult result = NEXT_OF_INSTANCE(instance, CreateInstance)(info, allocator, handle);
    if (result != VK_SUCCESS) {
        free(instance);
        return result;
    }

    instance->handle = *handle;
    instance->destroy = NEXT_OF_INSTANCE(instance, DestroyInstance);
    instance->get_properties = NEXT_OF_INSTANCE(instance, GetPhysicalDeviceProperties);
    instance->get_memory_properties = NEXT_OF_INSTANCE(instance, GetPhysicalDeviceMemoryProperties);
    instance->get_queue_families = NEXT_OF_INSTANCE(instance, GetPhysicalDeviceQueueFamilyProperties);
    if (instance->api_version >= VK_API_VERSION_1_1)
        instance->get_properties2 = NEXT_OF_INSTANCE(instance, GetPhysicalDeviceProperties2);

    pthread_mutex_lock(&instances_lock);
    instance->next_listed = instances;
    instances = instance;
    pthread_mutex_unlock(&instances_lock);
    return result;
}

static void hook_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct layer_instance *instance = instance_of(handle);

    pthread_mutex_lock(&instances_lock);
    struct layer_instance **at = &instances;
    while (*at != instance)
        at = &(*at)->next_listed;
    *at = instance->next_listed;
    pthread_mutex_unlock(&instances_lock);

    instance->destroy(handle, allocator);
    free(instance);
}

/* ---- Devices ---- */

static void free_device(struct layer_device *device)
{
    free(device->collector);
    free(device->log_pool);
    free(device->objects);
    free(device->addressed.items);
    free(device);
}

/* It is all allocated before the driver makes its device, so that nothing can fail after that. */
static struct layer_device *allocate_device(void)
{
    struct layer_device *device = layer_allocate(1, sizeof *device);
    if (!device)
        return NULL;
    device->objects = object_table_create();
    device->log_pool = log_pool_create();
    device->collector = collector_create();
    if (!device->objects || !device->log_pool || !device->collector) {
        free_device(device);
        return NULL;
    }
    pthread_mutex_init(&device->lock, NULL);
    return device;
}

static size_t length_without_khr(const char *name)
{
    return ends_with(name, "KHR") ? strlen(name) - strlen("KHR") : strlen(name);
}

/* A device may have a function only under its name with KHR, or only under that without. */
static PFN_vkVoidFunction load_either_spelling(const struct layer_device *device, const char *name)
{
    PFN_vkVoidFunction function = device->get_next(device->handle, name);
    if (function)
        return function;
    struct brief other =
        ends_with(name, "KHR") ? brief("%.*s", (int)length_without_khr(name), name) : brief("%sKHR", name);
    return device->get_next(device->handle, other.text);
}

static void load_next_functions(struct layer_device *device)
{
#define LOAD(Name) device->next.Name = (PFN_vk##Name)load_either_spelling(device, "vk" #Name);
    NEXT_FUNCTIONS(LOAD)
#undef LOAD
}

static uint64_t find_graphics_families(const struct layer_instance *instance, VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    instance->get_queue_families(physical, &count, families);

    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            bits |= UINT64_C(1) << i;
    return bits;
}

static void read_properties(const struct layer_instance *instance, VkPhysicalDevice physical,
                            struct layer_device *device)
{
    VkPhysicalDeviceMemoryProperties memory;
    instance->get_memory_properties(physical, &memory);
    gpu_allocator_init(&device->allocator, device->handle, device->get_next, &memory);

    device->graphics_families = find_graphics_families(instance, physical);
    instance->get_properties(physical, &device->properties);
    if (!instance->get_properties2 || device->properties.apiVersion < VK_API_VERSION_1_1)
        return;
    VkPhysicalDeviceSubgroupProperties subgroup = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &subgroup,
    };
    instance->get_properties2(physical, &properties);
    device->subgroup_size = subgroup.subgroupSize;
}

static VkResult hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const VkStructureType from_loader = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *layers = find_loader_info(info->pNext, from_loader, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback =
        find_loader_info(info->pNext, from_loader, VK_LOADER_DATA_CALLBACK);
    const struct layer_instance *instance = instance_of(physical);
    struct layer_device *device = layers && callback && instance ? allocate_device() : NULL;
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    const VkLayerDeviceLink *next_layer = layers->u.pLayerInfo;
    layers->u.pLayerInfo = next_layer->pNext;
    device->get_next = next_layer->pfnNextGetDeviceProcAddr;
    device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next_layer->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    VkResult result = create(physical, info, allocator, handle);
    if (result != VK_SUCCESS) {
        free_device(device);
        return result;
    }

    device->handle = *handle;
    device->number = session_state()->devices++;
    load_next_functions(device);
    read_properties(instance, physical, device);
    device->setup = read_device_setup(info, MIN(instance->api_version, device->properties.apiVersion));
    log_pool_open(device);
    device_list_add(device);
    return result;
}

static void hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct layer_device *device = device_of(handle);
    device_list_remove(device);

    /* Executions hold shadows, and shadows hold logs. */
    collector_close(device);
    object_forget_all(device);
    log_pool_close(device);
    device->next.DestroyDevice(handle, allocator);
    free_device(device);
}

/* ---- Finding hooks ---- */

static const struct hook device_hooks[] = {
    HOOK(DestroyDevice),
    {0},
};

static const struct hook *const hook_tables[] = {
    device_hooks,           buffer_hooks,        shader_object_hooks,   other_stage_hooks,
    binding_hooks,          opaque_launch_hooks, object_hooks,          resource_hooks,
    descriptor_hooks,       shader_module_hooks, pipeline_layout_hooks, pipeline_hooks,
    command_buffer_hooks,   dispatch_hooks,      queue_hooks,           buffer_write_hooks,
    pipeline_barrier_hooks,
};

/* A hook serves the spellings of its name with KHR and without. Returns NULL if the table has none. */
static PFN_vkVoidFunction find_hook(const struct hook *table, const char *name)
{
    size_t length = length_without_khr(name);
    for (const struct hook *hook = table; hook->name; hook++)
        if (strncmp(hook->name, name, length) == 0 && length_without_khr(hook->name) == length)
            return hook->function;
    return NULL;
}

/* Returns our hook for a device function, or else the next layer's function. What that layer lacks, the
 * program must not be offered. */
static PFN_vkVoidFunction hook_or_next(const char *name, PFN_vkVoidFunction next)
{
    if (!next)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(hook_tables); i++) {
        PFN_vkVoidFunction hook = find_hook(hook_tables[i], name);
        if (hook)
            return hook;
    }
    return next;
}

static PFN_vkVoidFunction hook_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)hook_GetDeviceProcAddr;
    return hook_or_next(name, device_of(handle)->get_next(handle, name));
}

static PFN_vkVoidFunction hook_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    static const struct hook instance_hooks[] = {
        HOOK(GetInstanceProcAddr), HOOK(GetDeviceProcAddr), HOOK(CreateInstance),
        HOOK(DestroyInstance),     HOOK(CreateDevice),      {0},
    };
    PFN_vkVoidFunction hook = find_hook(instance_hooks, name);
    if (hook)
        return hook;

    const struct layer_instance *instance = handle ? instance_of(handle) : NULL;
    if (!instance)
        return NULL;
    return hook_or_next(name, instance->get_next(handle, name));
}

/* ---- Starting and ending ---- */

static pid_t joined_process; /* 0 unless the layer has joined a capture */

/* It is for a program that never destroys its device. A forked child has copies of our state, but none of the
 * work. */
static void collect_at_exit(void)
{
    if (getpid() == joined_process)
        for_each_device(collector_stop);
}

static void join_capture(void)
{
    if (session_join() && atexit(collect_at_exit) == 0)
        joined_process = getpid();
}

/* The loader calls this first. If there is no capture, or it has ended, the layer declines to load. */
GPUTRACE_API VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pVersionStruct->loaderLayerInterfaceVersion < LOADER_INTERFACE_VERSION)
        return VK_ERROR_INITIALIZATION_FAILED;
    pthread_once(&once, join_capture);
    if (!joined_process)
        return VK_ERROR_INITIALIZATION_FAILED;

    pVersionStruct->loaderLayerInterfaceVersion = LOADER_INTERFACE_VERSION;
    pVersionStruct->pfnGetInstanceProcAddr = hook_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = hook_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
