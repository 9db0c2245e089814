/* Makes buffers: creates one, ranks the device's types of memory for its use, then allocates, binds and maps
 * the best. */
#include "gpu/vulkan/gpu_buffer.h"

enum { UNSUITABLE = 0 }; /* the lowest score */

/* A smaller heap that is both local and visible is only a window onto video memory, which others need too. */
#define LARGE_HEAP_BYTES (UINT64_C(1) << 30)

void gpu_allocator_init(struct gpu_allocator *allocator, VkDevice device, PFN_vkGetDeviceProcAddr get,
                        const VkPhysicalDeviceMemoryProperties *memory)
{
    allocator->device = device;
    allocator->memory = *memory;
    allocator->avoided_types = 0;
#define LOAD(Name) allocator->Name = (PFN_vk##Name)get(device, "vk" #Name);
    ALLOCATOR_FUNCTIONS(LOAD)
#undef LOAD
}

/* ---- Choosing a type of memory ---- */

struct memory_traits {
    bool is_local, is_visible, is_coherent, is_cached;
    bool is_special; /* protected, lazily allocated, or something that an extension defines */
    bool has_large_heap;
};

static struct memory_traits traits_of(const VkPhysicalDeviceMemoryProperties *memory, uint32_t type)
{
    const VkMemoryPropertyFlags ordinary =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    VkMemoryPropertyFlags flags = memory->memoryTypes[type].propertyFlags;
    uint32_t heap = memory->memoryTypes[type].heapIndex;

    return (struct memory_traits){
        .is_local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .is_visible = flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
        .is_coherent = flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        .is_cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
        .is_special = flags & ~ordinary,
        .has_large_heap = memory->memoryHeaps[heap].size > LARGE_HEAP_BYTES,
    };
}

/* Video memory comes first, and of that, what the host cannot see. */
static int score_for_device(struct memory_traits type)
{
    int score = 1;
    if (type.is_local)
        score += 2;
    if (!type.is_visible)
        score += 1;
    return score;
}

/* The CPU reads staging memory, so it should be cached, and not a window onto video memory. */
static int score_for_staging(struct memory_traits type)
{
    if (!type.is_visible)
        return UNSUITABLE;

    int score = 1;
    if (type.is_cached)
        score += 2;
    if (!type.is_local)
        score += 1;
    return score;
}

/* Atomics are quickest in video memory, so a log goes there if the host can see all of that. Otherwise the
 * speed of the host's reading decides. */
static int score_for_coherent(struct memory_traits type, enum memory_use use)
{
    if (!type.is_visible || !type.is_coherent)
        return UNSUITABLE;

    int score = 2;
    if (type.is_local && type.has_large_heap && use == MEMORY_LOG)
        score += 4;
    else if (type.is_local)
        score -= 1;
    if (type.is_cached)
        score += 1;
    return score;
}

static int score_for(struct memory_traits type, enum memory_use use)
{
    if (type.is_special)
        return UNSUITABLE;
    switch (use) {
    case MEMORY_DEVICE: return score_for_device(type);
    case MEMORY_STAGING: return score_for_staging(type);
    case MEMORY_LOG:
    case MEMORY_READBACK: return score_for_coherent(type, use);
    }
    return UNSUITABLE;
}

int choose_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed, enum memory_use use)
{
    int best = -1;
    int best_score = UNSUITABLE;

    for (uint32_t type = 0; type < memory->memoryTypeCount; type++) {
        if (!(allowed >> type & 1))
            continue;
        int score = score_for(traits_of(memory, type), use);
        if (score > best_score) {
            best = (int)type;
            best_score = score;
        }
    }
    return best;
}

void gpu_allocator_avoid_best_heap(struct gpu_allocator *allocator, enum memory_use use)
{
    const VkPhysicalDeviceMemoryProperties *memory = &allocator->memory;
    int best = choose_memory_type(memory, ~allocator->avoided_types, use);
    for (uint32_t type = 0; best >= 0 && type < memory->memoryTypeCount; type++)
        if (memory->memoryTypes[type].heapIndex == memory->memoryTypes[best].heapIndex)
            allocator->avoided_types |= UINT32_C(1) << type;
}

/* ---- Allocating ---- */

static bool allocate_memory(struct task *task, const struct gpu_allocator *allocator, VkDeviceSize size,
                            int type, bool has_address, VkDeviceMemory *memory)
{
    assert(type >= 0);

    /* Even to ask for more than a heap has is invalid. */
    uint32_t heap = allocator->memory.memoryTypes[type].heapIndex;
    if (size > allocator->memory.memoryHeaps[heap].size)
        return vk_check(task, "vkAllocateMemory", VK_ERROR_OUT_OF_DEVICE_MEMORY);

    VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = has_address ? &flags : NULL,
        .allocationSize = size,
        .memoryTypeIndex = (uint32_t)type,
    };
    return VK_TRY(task, allocator, AllocateMemory, allocator->device, &info, NULL, memory);
}

bool gpu_allocate_image_memory(struct task *task, const struct gpu_allocator *allocator,
                               const VkMemoryRequirements *needs, VkDeviceMemory *memory)
{
    int type = choose_memory_type(&allocator->memory, needs->memoryTypeBits, MEMORY_DEVICE);
    if (type < 0)
        return task_fail(task, GPUTRACE_E_DEVICE, "the device has no memory type for an image");
    return allocate_memory(task, allocator, needs->size, type, false, memory);
}

bool gpu_buffer_create(struct task *task, const struct gpu_allocator *allocator, VkDeviceSize size,
                       VkBufferUsageFlags usage, enum memory_use use, struct gpu_buffer *buffer)
{
    static const char *const what_is_missing[] = {
        [MEMORY_DEVICE] = "memory type for a storage buffer",
        [MEMORY_STAGING] = "memory type for a staging buffer",
        [MEMORY_LOG] = "memory that the host can read",
        [MEMORY_READBACK] = "memory that the host can read",
    };
    VkDevice device = allocator->device;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    *buffer = (struct gpu_buffer){.size = size};
    if (!VK_TRY(task, allocator, CreateBuffer, device, &info, NULL, &buffer->buffer))
        return false;

    VkMemoryRequirements needs;
    allocator->GetBufferMemoryRequirements(device, buffer->buffer, &needs);
    int type = choose_memory_type(&allocator->memory, needs.memoryTypeBits & ~allocator->avoided_types, use);
    if (type < 0)
        return task_fail(task, GPUTRACE_E_DEVICE, "the device has no %s", what_is_missing[use]);
    buffer->is_cached = traits_of(&allocator->memory, (uint32_t)type).is_cached;

    bool has_address = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (!allocate_memory(task, allocator, needs.size, type, has_address, &buffer->memory))
        return false;
    if (!VK_TRY(task, allocator, BindBufferMemory, device, buffer->buffer, buffer->memory, 0))
        return false;
    if (use == MEMORY_DEVICE)
        return true;
    return VK_TRY(task, allocator, MapMemory, device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
}

void gpu_buffer_destroy(const struct gpu_allocator *allocator, struct gpu_buffer *buffer)
{
    if (buffer->buffer)
        allocator->DestroyBuffer(allocator->device, buffer->buffer, NULL);
    if (buffer->memory)
        allocator->FreeMemory(allocator->device, buffer->memory, NULL);
    *buffer = (struct gpu_buffer){0};
}
