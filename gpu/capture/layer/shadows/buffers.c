/* Hooks that shadow buffers and memory, and note each device address that the program learns. For a recording
 * they also add to the usage of each buffer, so that the layer may copy from it. */
#include "gpu/capture/layer/shadows/buffers.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/memory/chunks.h"

/* ---- Putting off destruction ---- */

static void destroy_in_driver(const struct layer_device *device, const struct keepable *shadow)
{
    const VkAllocationCallbacks *allocator = shadow->has_allocator ? &shadow->allocator : NULL;
    if (shadow->object.type == VK_OBJECT_TYPE_BUFFER)
        device->next.DestroyBuffer(device->handle, HANDLE_OF(VkBuffer, shadow), allocator);
    else
        device->next.FreeMemory(device->handle, HANDLE_OF(VkDeviceMemory, shadow), allocator);
}

/* Forgets a handle that the program destroys. Returns whether the driver should be told now. */
static bool forget(struct layer_device *device, struct keepable *shadow,
                   const VkAllocationCallbacks *allocator)
{
    if (!shadow)
        return true;
    shadow->is_destroyed = true;
    shadow->has_allocator = allocator;
    if (allocator)
        shadow->allocator = *allocator;

    bool is_kept = shadow->keepers > 0;
    object_forget(device, shadow->object.type, shadow->object.handle);
    return !is_kept;
}

static void let_go(const struct layer_device *device, struct keepable *shadow)
{
    assert(shadow->keepers > 0);
    shadow->keepers--;
    if (shadow->keepers == 0 && shadow->is_destroyed)
        destroy_in_driver(device, shadow);
}

bool keep_buffer(struct task *task, struct kept_buffers *kept, struct shadow_buffer *buffer)
{
    if (buffer->last_keeper == kept)
        return true;
    if (!LIST_PUSH(task, &kept->buffers, buffer))
        return false;
    object_retain(buffer);
    buffer->last_keeper = kept;
    buffer->base.keepers++;
    if (buffer->memory)
        buffer->memory->base.keepers++;
    return true;
}

void release_kept_buffers(struct layer_device *device, struct kept_buffers *kept)
{
    for (size_t i = 0; i < kept->buffers.count; i++) {
        struct shadow_buffer *buffer = kept->buffers.items[i];
        buffer->last_keeper = NULL;
        let_go(device, &buffer->base);
        if (buffer->memory)
            let_go(device, &buffer->memory->base);
        object_release(device, buffer);
    }
    free(kept->buffers.items);
    *kept = (struct kept_buffers){0};
}

/* ---- Memory ---- */

static VkResult hook_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = allocate_program_memory(device, info, allocator, made);
    struct shadow_memory *memory = result == VK_SUCCESS ? object_create(sizeof *memory, NULL) : NULL;
    if (memory) {
        memory->is_from_host =
            find_in_chain(info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
        lock_device(device);
        memory->number = device->allocations_made++;
        object_register(device, memory, VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(*made), NULL);
        unlock_device(device);
    }
    return result;
}

static void hook_FreeMemory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    struct layer_device *device = lock_device_of(handle);
    bool is_due =
        forget(device, object_find(device, VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(memory)), allocator);
    unlock_device(device);
    if (is_due)
        device->next.FreeMemory(handle, memory, allocator);
}

/* ---- Adding to a buffer's usage ---- */

/* The structures that may be chained to a buffer. */
union buffer_link {
    VkBaseInStructure base;
    VkBufferUsageFlags2CreateInfoKHR usage;
    VkExternalMemoryBufferCreateInfo external;
    VkBufferOpaqueCaptureAddressCreateInfo opaque_address;
    VkBufferDeviceAddressCreateInfoEXT address;
    VkDedicatedAllocationBufferCreateInfoNV dedicated;
};

enum { MAX_BUFFER_LINKS = 5 };

/* A create info whose chain starts with copies, since the program's own may not be written. */
struct buffer_info {
    VkBufferCreateInfo info;
    union buffer_link links[MAX_BUFFER_LINKS];
};

/* Returns 0 for a structure that is not in union buffer_link. */
static size_t size_of_link(uint32_t type)
{
    switch (type) {
    case VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR:
        return sizeof(VkBufferUsageFlags2CreateInfoKHR);
    case VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO:
        return sizeof(VkExternalMemoryBufferCreateInfo);
    case VK_STRUCTURE_TYPE_BUFFER_OPAQUE_CAPTURE_ADDRESS_CREATE_INFO:
        return sizeof(VkBufferOpaqueCaptureAddressCreateInfo);
    case VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_CREATE_INFO_EXT:
        return sizeof(VkBufferDeviceAddressCreateInfoEXT);
    case VK_STRUCTURE_TYPE_DEDICATED_ALLOCATION_BUFFER_CREATE_INFO_NV:
        return sizeof(VkDedicatedAllocationBufferCreateInfoNV);
    default: return 0;
    }
}

/* Usage flags in the chain overrule those in the structure. */
static const VkBufferUsageFlags2CreateInfoKHR *chained_usage(const VkBufferCreateInfo *info)
{
    return find_in_chain(info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
}

/* Copies the chain as far as its usage flags, and adds to those. An unknown structure on the way stops it. */
static void add_chained_usage(struct buffer_info *copy)
{
    const VkBaseInStructure *given = copy->info.pNext;
    for (size_t i = 0; i < MAX_BUFFER_LINKS && size_of_link(given->sType); i++, given = given->pNext) {
        union buffer_link *link = &copy->links[i];
        memcpy(link, given, size_of_link(given->sType));
        if (i > 0)
            copy->links[i - 1].base.pNext = &link->base;
        if (given->sType == VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR) {
            link->usage.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
            copy->info.pNext = copy->links;
            return;
        }
    }
}

static void with_usage_for_copying(const struct layer_device *device, const VkBufferCreateInfo *given,
                                   struct buffer_info *copy)
{
    copy->info = *given;
    if (!session_records() || device_is_left_alone(device))
        return;
    if (chained_usage(given))
        add_chained_usage(copy);
    else
        copy->info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
}

static bool allows_copying(const VkBufferCreateInfo *info)
{
    uint64_t usage = chained_usage(info) ? chained_usage(info)->usage : info->usage;
    bool is_protected = info->flags & VK_BUFFER_CREATE_PROTECTED_BIT;
    return (usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) && !is_protected;
}

/* The program must be told the needs of the buffer that it will really get. */
static void hook_GetDeviceBufferMemoryRequirements(VkDevice handle,
                                                   const VkDeviceBufferMemoryRequirements *given,
                                                   VkMemoryRequirements2 *needs)
{
    struct layer_device *device = device_of(handle);
    struct buffer_info buffer;
    with_usage_for_copying(device, given->pCreateInfo, &buffer);
    VkDeviceBufferMemoryRequirements info = *given;
    info.pCreateInfo = &buffer.info;
    device->next.GetDeviceBufferMemoryRequirements(handle, &info, needs);
}

/* ---- Device addresses ---- */

/* Returns `address`. */
static VkDeviceAddress remember_address(struct layer_device *device, VkBuffer handle, VkDeviceAddress address)
{
    struct task task = {0};
    lock_device(device);
    struct shadow_buffer *buffer = find_buffer(device, handle);
    if (buffer && address && !buffer->address && LIST_PUSH(&task, &device->addressed, buffer)) {
        buffer->address = address;
        buffer->index = device->addressed.count - 1;
        device->address_changes++;
    }
    unlock_device(device);
    session_check(&task);
    return address;
}

static void forget_address(struct layer_device *device, const struct shadow_buffer *buffer)
{
    struct shadow_buffer *last = *LIST_LAST(&device->addressed);
    last->index = buffer->index;
    device->addressed.items[buffer->index] = last;
    device->addressed.count--;
    device->address_changes++;
}

static VkDeviceAddress hook_GetBufferDeviceAddress(VkDevice handle, const VkBufferDeviceAddressInfo *info)
{
    struct layer_device *device = device_of(handle);
    return remember_address(device, info->buffer, device->next.GetBufferDeviceAddress(handle, info));
}

static VkDeviceAddress hook_GetBufferDeviceAddressEXT(VkDevice handle, const VkBufferDeviceAddressInfo *info)
{
    struct layer_device *device = device_of(handle);
    return remember_address(device, info->buffer, device->next.GetBufferDeviceAddressEXT(handle, info));
}

/* ---- A buffer's life ---- */

static void destroy_buffer(struct layer_device *device, struct object *object)
{
    struct shadow_buffer *buffer = (struct shadow_buffer *)object;
    object_release(device, buffer->memory);
}

static VkResult hook_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *given,
                                  const VkAllocationCallbacks *allocator, VkBuffer *made)
{
    struct layer_device *device = device_of(handle);
    struct buffer_info copy;
    with_usage_for_copying(device, given, &copy);
    VkResult result = device->next.CreateBuffer(handle, &copy.info, allocator, made);
    if (result != VK_SUCCESS)
        return result;

    struct shadow_buffer *buffer = object_create(sizeof *buffer, destroy_buffer);
    if (buffer) {
        buffer->size = given->size;
        buffer->can_be_copied = allows_copying(&copy.info);
        lock_device(device);
        buffer->number = device->buffers_made++;
        object_register(device, buffer, VK_OBJECT_TYPE_BUFFER, HANDLE(*made), NULL);
        unlock_device(device);
    }
    return result;
}

static void hook_DestroyBuffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_buffer *shadow = find_buffer(device, buffer);
    if (shadow && shadow->address)
        forget_address(device, shadow);
    bool is_due = forget(device, (struct keepable *)shadow, allocator);
    unlock_device(device);
    if (is_due)
        device->next.DestroyBuffer(handle, buffer, allocator);
}

/* Where a buffer lies shows whether it overlaps another. A binding that fails may be tried again. */
static void remember_memory(struct layer_device *device, VkBuffer handle, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    lock_device(device);
    struct shadow_buffer *buffer = find_buffer(device, handle);
    if (buffer && buffer->base.keepers == 0) {
        object_release(device, buffer->memory);
        buffer->memory = object_retain(object_find(device, VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(memory)));
        buffer->memory_offset = offset;
    }
    unlock_device(device);
}

static VkResult hook_BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                      VkDeviceSize offset)
{
    struct layer_device *device = device_of(handle);
    remember_memory(device, buffer, memory, offset);
    return device->next.BindBufferMemory(handle, buffer, memory, offset);
}

static VkResult hook_BindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    struct layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        remember_memory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return device->next.BindBufferMemory2(handle, count, infos);
}

const struct hook buffer_hooks[] = {
    HOOK(AllocateMemory),
    HOOK(FreeMemory),
    HOOK(CreateBuffer),
    HOOK(DestroyBuffer),
    HOOK(BindBufferMemory),
    HOOK(BindBufferMemory2),
    HOOK(GetDeviceBufferMemoryRequirements),
    HOOK(GetBufferDeviceAddress),
    HOOK(GetBufferDeviceAddressEXT),
    {0},
};
