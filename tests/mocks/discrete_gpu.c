/* A layer that gives a CPU driver the memory of a discrete GPU. Video memory cannot be mapped, heaps run out,
 * allocations are limited, new memory holds garbage, and one cached type is not coherent: the host gets a
 * copy of it, which only flushing and invalidating keep in step. These variables set it up:
 *
 *     DISCRETE_VIDEO_MIB, DISCRETE_HOST_MIB   the sizes of the heaps; 4,096 each by default
 *     DISCRETE_ALLOCATIONS                    the limit on live allocations; 4,096 by default
 *     DISCRETE_GRANTED                        with so many live, memory runs out, as if others had taken it
 *     DISCRETE_LARGE_WINDOW                   if set, the host can map all of video memory, uncached
 *     DISCRETE_PEAKS                          a file that gets the peak MiB of each heap and the peak count
 *
 * All devices share the heaps, and must come from one driver. */
#include "tests/mocks/layer_chain.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { VIDEO_HEAP, HOST_HEAP, WINDOW_HEAP, HEAPS };
enum { WINDOW_MIB = 256, GARBAGE = 0xA5, DRIVER_TYPE = 0 };

#define LOCAL    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define VISIBLE  VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
#define COHERENT VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
#define CACHED   VK_MEMORY_PROPERTY_HOST_CACHED_BIT

static const VkMemoryType types[] = {
    {LOCAL, VIDEO_HEAP},
    {VISIBLE | COHERENT, HOST_HEAP},
    {VISIBLE | CACHED, HOST_HEAP},
    {VISIBLE | COHERENT | CACHED, HOST_HEAP},
    {LOCAL | VISIBLE | COHERENT, WINDOW_HEAP},
};
enum { TYPES = sizeof types / sizeof *types, ANY_TYPE = (1 << TYPES) - 1 };

/* clang-format off */
#define INSTANCE_FUNCTIONS(X)                                                                                \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2)                                           \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceMemoryProperties2)
#define DEVICE_FUNCTIONS(X)                                                                                  \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) X(UnmapMemory)                                              \
    X(FlushMappedMemoryRanges) X(InvalidateMappedMemoryRanges)                                               \
    X(GetBufferMemoryRequirements) X(GetBufferMemoryRequirements2)                                           \
    X(GetImageMemoryRequirements) X(GetImageMemoryRequirements2)
/* clang-format on */

#define MEMBER(Name) _Atomic(PFN_vk##Name) Name;
static struct {
    INSTANCE_FUNCTIONS(MEMBER)
    DEVICE_FUNCTIONS(MEMBER)
} next;

static uint64_t setting(const char *name, uint64_t usual)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

static uint32_t heap_of(uint32_t type)
{
    bool is_in_video_heap = types[type].heapIndex == WINDOW_HEAP && getenv("DISCRETE_LARGE_WINDOW");
    return is_in_video_heap ? VIDEO_HEAP : types[type].heapIndex;
}

static uint64_t heap_bytes(uint32_t heap)
{
    if (heap == WINDOW_HEAP)
        return (uint64_t)WINDOW_MIB << 20;
    return setting(heap == VIDEO_HEAP ? "DISCRETE_VIDEO_MIB" : "DISCRETE_HOST_MIB", 4096) << 20;
}

static uint32_t most_allocations(void)
{
    return (uint32_t)setting("DISCRETE_ALLOCATIONS", 4096);
}

/* ---- Properties ---- */

static void make_discrete(VkPhysicalDeviceProperties *properties)
{
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    properties->limits.maxMemoryAllocationCount = most_allocations();
}

static void hook_GetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                             VkPhysicalDeviceProperties *properties)
{
    next.GetPhysicalDeviceProperties(physical, properties);
    make_discrete(properties);
}

static void hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
                                              VkPhysicalDeviceProperties2 *properties)
{
    next.GetPhysicalDeviceProperties2(physical, properties);
    make_discrete(&properties->properties);
}

static void hook_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                                   VkPhysicalDeviceMemoryProperties *memory)
{
    (void)physical;
    *memory = (VkPhysicalDeviceMemoryProperties){.memoryTypeCount = TYPES, .memoryHeapCount = HEAPS};
    for (uint32_t type = 0; type < TYPES; type++)
        memory->memoryTypes[type] = (VkMemoryType){types[type].propertyFlags, heap_of(type)};
    for (uint32_t heap = 0; heap < HEAPS; heap++)
        memory->memoryHeaps[heap] =
            (VkMemoryHeap){heap_bytes(heap), heap == HOST_HEAP ? 0 : VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
}

static void hook_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                                    VkPhysicalDeviceMemoryProperties2 *memory)
{
    next.GetPhysicalDeviceMemoryProperties2(physical, memory);
    hook_GetPhysicalDeviceMemoryProperties(physical, &memory->memoryProperties);
}

static void hook_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs)
{
    next.GetBufferMemoryRequirements(device, buffer, needs);
    needs->memoryTypeBits = ANY_TYPE;
}

static void hook_GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                              VkMemoryRequirements2 *needs)
{
    next.GetBufferMemoryRequirements2(device, info, needs);
    needs->memoryRequirements.memoryTypeBits = ANY_TYPE;
}

static void hook_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *needs)
{
    next.GetImageMemoryRequirements(device, image, needs);
    needs->memoryTypeBits = ANY_TYPE;
}

static void hook_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                             VkMemoryRequirements2 *needs)
{
    next.GetImageMemoryRequirements2(device, info, needs);
    needs->memoryRequirements.memoryTypeBits = ANY_TYPE;
}

/* ---- Allocations ---- */

struct allocation {
    VkDevice device;
    VkDeviceMemory memory;
    VkDeviceSize size;
    uint32_t type;
    uint8_t *bytes;     /* the driver's, which stay mapped */
    uint8_t *host_copy; /* NULL unless it is not coherent */
    struct allocation *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation *allocations;
static struct usage {
    uint64_t bytes[HEAPS], count;
} usage, peak;

/* Returns the pointer to it in the list. Needs the lock. */
static struct allocation **find_allocation(VkDevice device, VkDeviceMemory memory)
{
    struct allocation **at = &allocations;
    while (*at && ((*at)->device != device || (*at)->memory != memory))
        at = &(*at)->next;
    if (!*at)
        abort();
    return at;
}

static const struct allocation *allocation_of(VkDevice device, VkDeviceMemory memory)
{
    pthread_mutex_lock(&lock);
    const struct allocation *allocation = *find_allocation(device, memory);
    pthread_mutex_unlock(&lock);
    return allocation;
}

static void write_peaks(void)
{
    const char *path = getenv("DISCRETE_PEAKS");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
    fprintf(file, "{\"video\": %u, \"host\": %u, \"allocations\": %u}\n",
            (unsigned)(peak.bytes[VIDEO_HEAP] >> 20), (unsigned)(peak.bytes[HOST_HEAP] >> 20),
            (unsigned)peak.count);
    fclose(file);
}

/* Needs the lock. */
static VkResult add_allocation(VkDevice device, const VkMemoryAllocateInfo *given,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    VkMemoryAllocateInfo info = *given;
    info.memoryTypeIndex = DRIVER_TYPE;
    VkResult result = next.AllocateMemory(device, &info, allocator, made);
    if (result != VK_SUCCESS)
        return result;

    struct allocation *allocation = malloc(sizeof *allocation);
    void *bytes;
    if (!allocation || next.MapMemory(device, *made, 0, VK_WHOLE_SIZE, 0, &bytes) != VK_SUCCESS)
        abort();
    *allocation = (struct allocation){device, *made, info.allocationSize, given->memoryTypeIndex,
                                      bytes,  NULL,  allocations};
    allocations = allocation;
    memset(bytes, GARBAGE, allocation->size);

    if ((types[allocation->type].propertyFlags & (VISIBLE | COHERENT)) == VISIBLE) {
        allocation->host_copy = malloc(allocation->size);
        if (!allocation->host_copy)
            abort();
        memset(allocation->host_copy, GARBAGE, allocation->size);
    }
    return VK_SUCCESS;
}

static VkResult hook_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    uint32_t heap = heap_of(info->memoryTypeIndex);
    pthread_mutex_lock(&lock);
    VkResult result;
    if (usage.count >= most_allocations())
        result = VK_ERROR_TOO_MANY_OBJECTS;
    else if (usage.bytes[heap] + info->allocationSize > heap_bytes(heap) ||
             usage.count >= setting("DISCRETE_GRANTED", UINT64_MAX))
        result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    else
        result = add_allocation(device, info, allocator, made);

    if (result == VK_SUCCESS) {
        usage.bytes[heap] += info->allocationSize;
        usage.count++;
        if (usage.bytes[heap] > peak.bytes[heap])
            peak.bytes[heap] = usage.bytes[heap];
        if (usage.count > peak.count)
            peak.count = usage.count;
        write_peaks();
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static void hook_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    if (!memory)
        return;
    pthread_mutex_lock(&lock);
    struct allocation **at = find_allocation(device, memory);
    struct allocation *allocation = *at;
    *at = allocation->next;
    usage.bytes[heap_of(allocation->type)] -= allocation->size;
    usage.count--;
    pthread_mutex_unlock(&lock);

    next.UnmapMemory(device, memory);
    next.FreeMemory(device, memory, allocator);
    free(allocation->host_copy);
    free(allocation);
}

/* ---- Mapping ---- */

static VkResult hook_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                               VkMemoryMapFlags flags, void **mapped)
{
    (void)size;
    (void)flags;
    const struct allocation *allocation = allocation_of(device, memory);
    if (!(types[allocation->type].propertyFlags & VISIBLE))
        return VK_ERROR_MEMORY_MAP_FAILED;
    *mapped = (allocation->host_copy ? allocation->host_copy : allocation->bytes) + offset;
    return VK_SUCCESS;
}

static void hook_UnmapMemory(VkDevice device, VkDeviceMemory memory)
{
    (void)device;
    (void)memory;
}

enum direction { TO_DEVICE, TO_HOST };

static VkResult copy_ranges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges,
                            enum direction direction)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct allocation *allocation = allocation_of(device, ranges[i].memory);
        if (!allocation->host_copy)
            continue;
        VkDeviceSize offset = ranges[i].offset;
        VkDeviceSize size = ranges[i].size == VK_WHOLE_SIZE ? allocation->size - offset : ranges[i].size;
        if (direction == TO_DEVICE)
            memcpy(allocation->bytes + offset, allocation->host_copy + offset, size);
        else
            memcpy(allocation->host_copy + offset, allocation->bytes + offset, size);
    }
    return VK_SUCCESS;
}

static VkResult hook_FlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                             const VkMappedMemoryRange *ranges)
{
    return copy_ranges(device, count, ranges, TO_DEVICE);
}

static VkResult hook_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                                  const VkMappedMemoryRange *ranges)
{
    return copy_ranges(device, count, ranges, TO_HOST);
}

/* ---- The chain ---- */

/* Whether `name` is that of a function. Those that end in 2 have a second name, with KHR. */
static bool is_named(const char *name, const char *function)
{
    size_t length = strlen(function);
    if (strncmp(name, function, length) != 0)
        return false;
    return name[length] == '\0' || (function[length - 1] == '2' && strcmp(name + length, "KHR") == 0);
}

void mock_opened_instance(VkInstance instance, PFN_vkGetInstanceProcAddr get)
{
#define LOAD(Name) next.Name = (PFN_vk##Name)get(instance, "vk" #Name);
    INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
}

void mock_opened_device(VkDevice device, PFN_vkGetDeviceProcAddr get)
{
#define LOAD(Name) next.Name = (PFN_vk##Name)get(device, "vk" #Name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
}

PFN_vkVoidFunction mock_function(const char *name)
{
#define ROW(Name) {"vk" #Name, (PFN_vkVoidFunction)hook_##Name},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {INSTANCE_FUNCTIONS(ROW) DEVICE_FUNCTIONS(ROW)};
#undef ROW

    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (is_named(name, hooks[i].name))
            return hooks[i].function;
    return NULL;
}
