#include "gpu/capture/layer/logs.h"

#include "trace/base/bits.h"
#include "trace/model/buffer.h"

/* A printf or a watch needs no statistics tables, and little room for drops. */
enum { DEFAULT_ENTRIES = 1 << 24, LEAN_SCALE = 9, MALLOC_HEAP_BYTES = 32 << 20, STUB_BYTES = 512 };
#define GIB (UINT64_C(1) << 30)

/* Atomics are quickest in video memory, if the host can see all of that; otherwise, and for snapshots, the
 * host's reading counts.
 */
static int choose_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    int best = -1, best_score = 0;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
        bool local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
             large = memory->memoryHeaps[memory->memoryTypes[i].heapIndex].size > GIB;
        int score = 2 + (local ? (large && !session_records() ? 4 : -1) : 0) +
                    !!(flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
        if (allowed >> i & 1 && (flags & needed) == needed &&
            flags < VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT && score > best_score) {
            best = (int)i;
            best_score = score;
        }
    }
    return best;
}

static bool allocate_memory(struct task *task, const struct layer_device *device, struct log_memory *made)
{
    const struct next_functions *vk = &device->next;
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = made->size,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (!VK_TRY(task, vk, CreateBuffer, device->handle, &buffer, NULL, &made->buffer))
        return false;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, made->buffer, &needs);
    int type = choose_memory_type(&device->memory, needs.memoryTypeBits);
    if (type < 0)
        return task_fail(task, GPUTRACE_E_DEVICE, "the device has no memory that the host can read");
    made->cached = device->memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, (uint32_t)type};
    return VK_TRY(task, vk, AllocateMemory, device->handle, &memory, NULL, &made->memory) &&
           VK_TRY(task, vk, BindBufferMemory, device->handle, made->buffer, made->memory, 0) &&
           VK_TRY(task, vk, MapMemory, device->handle, made->memory, 0, VK_WHOLE_SIZE, 0,
                  (void **)&made->words);
}

static bool allocate_set(struct task *task, const struct layer_device *device, struct log_memory *made)
{
    const struct next_functions *vk = &device->next;
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       NULL,
                                       0,
                                       1,
                                       1,
                                       &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    if (!VK_TRY(task, vk, CreateDescriptorPool, device->handle, &pool, NULL, &made->pool))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, made->pool, 1,
                                       &device->log_layout};
    if (!VK_TRY(task, vk, AllocateDescriptorSets, device->handle, &set, &made->set))
        return false;
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = made->set,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &(VkDescriptorBufferInfo){
            made->buffer, 0, MIN(made->size, device->properties.limits.maxStorageBufferRange)}};
    vk->UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return true;
}

static void destroy_memory(struct layer_device *device, struct log_memory *memory)
{
    if (!memory)
        return;
    device->next.DestroyDescriptorPool(device->handle, memory->pool, NULL);
    device->next.DestroyBuffer(device->handle, memory->buffer, NULL);
    device->next.FreeMemory(device->handle, memory->memory, NULL);
    device->log_bytes -= memory->size;
    device->log_count--;
    free(memory);
}

/* On a CPU device memory costs nothing until it is written, and a block beyond malloc's own heap is zero. */
static void zero_new_memory(const struct layer_device *device, const struct log_memory *memory)
{
    static const uint8_t zeros[STUB_BYTES];
    uint8_t *bytes = (uint8_t *)memory->words;
    if (device->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        memset(bytes, 0, memory->size);
    else if (memory->size <= MALLOC_HEAP_BYTES)
        for (size_t at = 0; at < memory->size; at += sizeof zeros)
            if (memcmp(bytes + at, zeros, sizeof zeros) != 0)
                memset(bytes + at, 0, sizeof zeros);
}

static struct log_memory *create_memory(struct task *task, struct layer_device *device, VkDeviceSize size)
{
    if (device->log_count >= device->properties.limits.maxMemoryAllocationCount / 2) {
        task_fail(task, GPUTRACE_E_LIMIT, "too many logging dispatches are recorded at once");
        return NULL;
    }
    struct log_memory *memory = allocate(task, 1, sizeof *memory);
    if (!memory)
        return NULL;
    device->log_bytes += memory->size = size;
    device->log_count++;
    if (!allocate_memory(task, device, memory) || !allocate_set(task, device, memory)) {
        destroy_memory(device, memory);
        return NULL;
    }
    if (!session_records())
        zero_new_memory(device, memory);
    return memory;
}

static uint64_t largest_buffer(const struct layer_device *device)
{
    uint64_t bytes = MIN(device->properties.limits.maxStorageBufferRange, MAX_BUFFER_BYTES);
    return bytes - bytes % SLOT_BYTES;
}

static struct log_memory *take_memory(struct task *task, struct layer_device *device, uint64_t bytes)
{
    VkDeviceSize power = UINT64_C(1) << bit_length(bytes - 1);
    VkDeviceSize size =
        session_records() ? round_up(bytes, MAX(power / 8, 1)) : MIN(power, largest_buffer(device));
    for (size_t i = device->spare_memory.count; i-- > 0;) {
        struct log_memory *spare = device->spare_memory.items[i];
        if (spare->size == size) {
            device->spare_memory.items[i] = device->spare_memory.items[--device->spare_memory.count];
            return spare;
        }
    }
    return create_memory(task, device, size);
}

static void destroy_log(struct layer_device *device, struct object *object)
{
    struct log *log = (struct log *)object;
    if (log->memory && !session_records()) /* the next user counts on zeros */
        memset((uint8_t *)log->memory->words + log->header[GPUTRACE_AT_SIZE], 0,
               log_size(log) - log->header[GPUTRACE_AT_SIZE]);
    bool is_surplus = log->extra && device->log_bytes > GIB;
    if (log->memory && (is_surplus || !LIST_PUSH(&(struct task){0}, &device->spare_memory, log->memory)))
        destroy_memory(device, log->memory);
}

/* What must be zero whatever the memory held: the tables, and the reserve. */
static void arm(struct log *log)
{
    struct buffer_plan plan = buffer_plan(log->header);
    uint8_t *bytes = (uint8_t *)log->memory->words;
    memset(bytes + HEADER_BYTES, 0, plan.log_offset - HEADER_BYTES);
    memset(bytes + plan.log_offset + (size_t)plan.capacity * SLOT_BYTES, 0,
           (size_t)GPUTRACE_RESERVE_SLOTS(plan.scale) * SLOT_BYTES);
    memcpy(bytes, log->header, HEADER_BYTES);
}

static struct log *create_log(struct layer_device *device, const uint32_t *header, VkDeviceSize extra)
{
    struct task task = {0};
    struct log *log = object_create(sizeof *log, destroy_log);
    if (log)
        memcpy(log->header, header, sizeof log->header);
    if (log && (log->memory = take_memory(&task, device, log_size(log) + extra))) {
        log->extra = extra;
        if (session_records()) /* it may have held a snapshot */
            memset(log->memory->words, 0, log_size(log));
        arm(log);
        return log;
    }
    if (!extra) /* one dispatch that cannot be recorded does not spoil the rest */
        session_check(&task);
    object_release(device, log);
    return NULL;
}

static uint64_t thread_count(const uint32_t groups[3], const uint32_t size[3])
{
    double threads = 1;
    for (size_t axis = 0; axis < 3; axis++)
        threads *= (double)groups[axis] * size[axis];
    return threads < 0x1p53 ? (uint64_t)threads : 0;
}

/* Where memory is real, logs shrink once they hold much of it. What then does not fit is counted as dropped.
 */
static uint64_t entries_wanted(const struct layer_device *device, const struct shadow_pipeline *pipeline,
                               uint64_t threads)
{
    bool crowded =
        device->log_bytes > (device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 256 : 2) * GIB;
    uint64_t entries = session_state()->has_max_entries ? session_state()->max_entries
                                                        : (uint64_t)DEFAULT_ENTRIES >> (crowded ? 8 : 0);
    if (!pipeline->logs)
        return 0;
    return threads && pipeline->slots_per_thread && threads < entries
               ? MIN(entries, threads * pipeline->slots_per_thread)
               : entries;
}

struct log *log_for(struct layer_device *device, const struct shadow_pipeline *pipeline,
                    const uint32_t groups[3], VkDeviceSize extra)
{
    uint32_t header[GPUTRACE_HEADER_WORDS], scale = !pipeline->logs         ? GPUTRACE_MIN_SCALE
                                                    : pipeline->uses_header ? GPUTRACE_MAX_SCALE
                                                                            : LEAN_SCALE;
    uint32_t shadow_words =
        shadow_words_for(pipeline->slab_words, thread_count(groups, (uint32_t[]){1, 1, 1}),
                         device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
    uint64_t most = largest_buffer(device) / SLOT_BYTES - GPUTRACE_OVERHEAD_SLOTS(scale) - shadow_words / 4,
             entries = entries_wanted(device, pipeline, thread_count(groups, pipeline->interface.group_size));
    if (entries > most && session_state()->has_max_entries)
        session_state()->max_entries_lowered = true;
    memcpy(header, pipeline->header, sizeof header);
    header[GPUTRACE_AT_SIZE] = (uint32_t)(GPUTRACE_OVERHEAD_SLOTS(scale) + MIN(entries, most)) * SLOT_BYTES;
    header[GPUTRACE_AT_SCALE] = scale;
    header[GPUTRACE_AT_SHADOW_WORDS] = shadow_words;
    header[GPUTRACE_AT_MAGIC] = pipeline->uses_header ? 0 : GPUTRACE_MAGIC; /* see host_describes */
    memcpy(&header[GPUTRACE_AT_GROUP_SIZE], pipeline->interface.group_size,
           sizeof pipeline->interface.group_size);
    gputrace_buffer_set_grid(header, groups, pipeline->interface.group_size);
    return create_log(device, header, extra);
}

struct log *log_like(struct layer_device *device, const struct log *model)
{
    return create_log(device, model->header, model->extra);
}

void logs_open(struct layer_device *device)
{
    struct task task = {0};
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 1,
                                            &binding};
    if (VK_TRY(&task, &device->next, CreateDescriptorSetLayout, device->handle, &info, NULL,
               &device->log_layout))
        device->stub = create_memory(&task, device, STUB_BYTES);
    if (device->stub)
        memset(device->stub->words, 0, STUB_BYTES);
    if (!session_check(&task)) {
        device->next.DestroyDescriptorSetLayout(device->handle, device->log_layout, NULL);
        device->log_layout = VK_NULL_HANDLE;
    }
}

void logs_close(struct layer_device *device)
{
    while (device->spare_memory.count)
        destroy_memory(device, device->spare_memory.items[--device->spare_memory.count]);
    free(device->spare_memory.items);
    destroy_memory(device, device->stub);
    device->next.DestroyDescriptorSetLayout(device->handle, device->log_layout, NULL);
}

bool log_is_done(const struct log *log)
{
    return !log->leaving && __atomic_load_n(&log->memory->words[AT_DONE], __ATOMIC_ACQUIRE);
}

void log_clear(struct log *log)
{
    uint32_t *words = log->memory->words;
    struct buffer_plan plan = buffer_plan(log->header);
    memset((uint8_t *)words + plan.log_offset, 0,
           (size_t)MIN(words[GPUTRACE_AT_NEXT_SLOT], plan.capacity) * SLOT_BYTES);
    arm(log);
}

void record_barrier(const struct layer_device *device, VkCommandBuffer commands, VkPipelineStageFlags after,
                    VkPipelineStageFlags before)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    device->next.CmdPipelineBarrier(commands, after, before | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0,
                                    NULL, 0, NULL);
}

static void record_flag(const struct layer_device *device, VkCommandBuffer commands, const struct log *log)
{
    device->next.CmdFillBuffer(commands, log->memory->buffer, sizeof(uint32_t) * AT_DONE, sizeof(uint32_t),
                               1);
    record_barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
}

void record_done(const struct layer_device *device, VkCommandBuffer commands, const struct log *log)
{
    record_barrier(device, commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    record_flag(device, commands, log);
}

/* The new log is marked done last, so whoever sees that also sees the old one cleared. */
void record_move(const struct layer_device *device, VkCommandBuffer commands, const struct log *from,
                 const struct log *to)
{
    const VkPipelineStageFlags both = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkDeviceSize size = log_size(from), flag = sizeof(uint32_t) * AT_DONE,
                 after_flag = flag + sizeof(uint32_t);
    VkBuffer source = from->memory->buffer;
    record_barrier(device, commands, both, VK_PIPELINE_STAGE_TRANSFER_BIT);
    device->next.CmdCopyBuffer(
        commands, source, to->memory->buffer, 2,
        (VkBufferCopy[]){{0, 0, flag}, {after_flag, after_flag, size + from->extra - after_flag}});
    record_barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    device->next.CmdUpdateBuffer(commands, source, 0, HEADER_BYTES, from->header);
    device->next.CmdFillBuffer(commands, source, HEADER_BYTES, size - HEADER_BYTES, 0);
    record_barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, both);
    record_flag(device, commands, to);
}
