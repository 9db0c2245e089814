/* Chooses the size of each log, writes its header, and records the commands that mark it done or move it. */
#include "gpu/capture/layer/logs.h"

#include "gpu/capture/layer/session.h"
#include "gpu/spirv/passes/rewrite.h"
#include "trace/model/buffer.h"

enum {
    AT_DONE = 40, /* the spare word of the header that holds the flag */
    DONE_OFFSET = sizeof(uint32_t) * AT_DONE,
    DEFAULT_ENTRIES = 1 << 24,
    CROWDED_ENTRIES = 1 << 16, /* the default once logs hold much memory */
    LEAN_SCALE = 9,            /* printf and the watches need no statistics, and little room to count drops */
};

/* How much memory logs may hold before they shrink. A CPU device's pages cost nothing until written. */
#define CROWDED_GPU_BYTES (UINT64_C(2) << 30)
#define CROWDED_CPU_BYTES (UINT64_C(256) << 30)

/* ---- Making and clearing ---- */

static void destroy_log(struct layer_device *device, struct object *object)
{
    struct log *log = (struct log *)object;
    if (!log->memory)
        return;

    /* Under `capture` the next user of the memory counts on zeros. log_clear() has seen to the entries. */
    if (!session_records()) {
        uint32_t shadow_start = log->header[GPUTRACE_AT_SIZE];
        memset((uint8_t *)log_words(log) + shadow_start, 0, log_size(log) - shadow_start);
    }
    log_memory_give_back(device, log->memory, log->snapshot_bytes > 0);
}

/* Writes the header, and zeroes the tables and the reserve. */
static void reset_all_but_entries(struct log *log)
{
    struct buffer_plan plan = buffer_plan(log->header);
    uint8_t *bytes = (uint8_t *)log_words(log);
    uint8_t *reserve = bytes + plan.log_offset + (size_t)plan.capacity * SLOT_BYTES;

    memset(bytes + HEADER_BYTES, 0, plan.log_offset - HEADER_BYTES);
    memset(reserve, 0, (size_t)GPUTRACE_RESERVE_SLOTS(plan.scale) * SLOT_BYTES);
    memcpy(bytes, log->header, HEADER_BYTES);
}

void log_clear(struct log *log)
{
    uint32_t *words = log_words(log);
    struct buffer_plan plan = buffer_plan(log->header);
    size_t used_slots = MIN(words[GPUTRACE_AT_NEXT_SLOT], plan.capacity);

    memset((uint8_t *)words + plan.log_offset, 0, used_slots * SLOT_BYTES);
    reset_all_but_entries(log);
}

static struct log *create_with_header(struct layer_device *device, const uint32_t *header,
                                      VkDeviceSize snapshot_bytes)
{
    struct log *log = object_create(sizeof *log, destroy_log);
    if (!log)
        return NULL;
    memcpy(log->header, header, sizeof log->header);
    log->snapshot_bytes = snapshot_bytes;

    struct task task = {0};
    log->memory = log_memory_take(&task, device, log_size(log) + snapshot_bytes);
    if (!log->memory) {
        /* A snapshot that does not fit spoils only its own dispatch, which the recording marks as skipped. */
        if (snapshot_bytes == 0)
            session_check(&task);
        object_release(device, log);
        return NULL;
    }

    if (session_records()) /* the memory may have held a snapshot */
        memset(log_words(log), 0, log_size(log));
    reset_all_but_entries(log);
    return log;
}

struct log *log_create_like(struct layer_device *device, const struct log *model)
{
    return create_with_header(device, model->header, model->snapshot_bytes);
}

/* ---- Choosing a size ---- */

static double volume_of(const uint32_t extent[3])
{
    return (double)extent[0] * extent[1] * extent[2];
}

/* Returns 0, for unknown, if the count is too large for a double to hold exactly. */
static uint64_t exact_count(double count)
{
    return count < 0x1p53 ? (uint64_t)count : 0;
}

/* Where memory is real, logs shrink once they hold much of it. What then does not fit is counted as dropped.
 */
static uint64_t entries_allowed(const struct layer_device *device)
{
    if (session_state()->has_max_entries)
        return session_state()->max_entries;
    uint64_t crowded_bytes = device_is_cpu(device) ? CROWDED_CPU_BYTES : CROWDED_GPU_BYTES;
    return log_memory_total(device) > crowded_bytes ? CROWDED_ENTRIES : DEFAULT_ENTRIES;
}

/* `threads` is 0 if unknown. */
static uint64_t entries_wanted(const struct layer_device *device, const struct log_needs *needs,
                               uint64_t threads)
{
    if (!needs->logs)
        return 0;
    uint64_t allowed = entries_allowed(device);
    bool is_bounded = threads > 0 && needs->slots_per_thread > 0;
    if (!is_bounded || threads >= allowed)
        return allowed;
    return MIN(allowed, threads * needs->slots_per_thread);
}

/* The scale sets the size of the tables and of the reserve: see layout.h. */
static uint32_t scale_for(const struct log_needs *needs)
{
    if (!needs->logs)
        return GPUTRACE_MIN_SCALE;
    return needs->uses_header ? GPUTRACE_MAX_SCALE : LEAN_SCALE;
}

struct log *log_create(struct layer_device *device, const struct log_needs *needs,
                       const uint32_t group_size[3], const uint32_t groups[3], VkDeviceSize snapshot_bytes)
{
    uint32_t scale = scale_for(needs);
    uint32_t shadow_words = shadow_words_for(needs->shadow_words_per_group, exact_count(volume_of(groups)),
                                             device_is_cpu(device));

    uint64_t shadow_slots = shadow_words * sizeof(uint32_t) / SLOT_BYTES;
    uint64_t most = log_memory_limit(device) / SLOT_BYTES - GPUTRACE_OVERHEAD_SLOTS(scale) - shadow_slots;
    uint64_t threads = exact_count(volume_of(groups) * volume_of(group_size));
    uint64_t entries = entries_wanted(device, needs, threads);
    if (entries > most && session_state()->has_max_entries)
        session_state()->max_entries_lowered = true;

    uint32_t header[GPUTRACE_HEADER_WORDS];
    memcpy(header, needs->header, sizeof header);
    header[GPUTRACE_AT_SIZE] = (uint32_t)(GPUTRACE_OVERHEAD_SLOTS(scale) + MIN(entries, most)) * SLOT_BYTES;
    header[GPUTRACE_AT_SCALE] = scale;
    header[GPUTRACE_AT_SHADOW_WORDS] = shadow_words;

    /* A kernel without gputrace.glsl leaves these words to the host: see host_describes in rewrite.h. */
    header[GPUTRACE_AT_MAGIC] = needs->uses_header ? 0 : GPUTRACE_MAGIC;
    memcpy(&header[GPUTRACE_AT_GROUP_SIZE], group_size, 3 * sizeof *group_size);
    gputrace_buffer_set_grid(header, groups, group_size);
    return create_with_header(device, header, snapshot_bytes);
}

/* ---- The flag ---- */

bool log_is_done(const struct log *log)
{
    /* Until a move has run, the flag may still be that of the earlier execution. */
    if (log->moving_out > 0)
        return false;
    return __atomic_load_n(&log_words(log)[AT_DONE], __ATOMIC_ACQUIRE);
}

void record_barrier(const struct layer_device *device, VkCommandBuffer commands, VkPipelineStageFlags earlier,
                    VkPipelineStageFlags later)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    device->next.CmdPipelineBarrier(commands, earlier, later | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                                    NULL, 0, NULL);
}

static void record_flag(const struct layer_device *device, VkCommandBuffer commands, const struct log *log)
{
    device->next.CmdFillBuffer(commands, log_buffer(log), DONE_OFFSET, sizeof(uint32_t), 1);
    record_barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
}

void record_log_done(const struct layer_device *device, VkCommandBuffer commands, const struct log *log)
{
    record_barrier(device, commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    record_flag(device, commands, log);
}

void record_log_move(const struct layer_device *device, VkCommandBuffer commands, const struct log *from,
                     const struct log *to)
{
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkDeviceSize after_flag = DONE_OFFSET + sizeof(uint32_t);
    VkDeviceSize end = log_size(from) + from->snapshot_bytes;
    assert(log_size(to) + to->snapshot_bytes == end);

    VkBufferCopy all_but_the_flag[] = {
        {.size = DONE_OFFSET},
        {.srcOffset = after_flag, .dstOffset = after_flag, .size = end - after_flag},
    };
    record_barrier(device, commands, compute | transfer, transfer);
    device->next.CmdCopyBuffer(commands, log_buffer(from), log_buffer(to), COUNT_OF(all_but_the_flag),
                               all_but_the_flag);

    record_barrier(device, commands, transfer, transfer);
    device->next.CmdUpdateBuffer(commands, log_buffer(from), 0, HEADER_BYTES, from->header);
    device->next.CmdFillBuffer(commands, log_buffer(from), HEADER_BYTES, log_size(from) - HEADER_BYTES, 0);

    /* The new log is marked done last, so whoever sees that also sees the old one cleared. */
    record_barrier(device, commands, transfer, compute | transfer);
    record_flag(device, commands, to);
}
