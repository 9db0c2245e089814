/* Hands out pairs of timestamp queries, and records their commands. */
#include "gpu/capture/layer/memory/timers.h"

enum { QUERIES_PER_TIMER = 2, QUERIES_PER_POOL = 256 };

struct query_pool {
    struct object object;
    VkQueryPool handle;
    uint32_t used;
};

static void destroy_pool(struct layer_device *device, struct object *object)
{
    device->next.DestroyQueryPool(device->handle, ((struct query_pool *)object)->handle, NULL);
}

static struct query_pool *create_pool(struct layer_device *device)
{
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = QUERIES_PER_POOL,
    };
    struct query_pool *pool = object_create(sizeof *pool, destroy_pool);
    if (pool && device->next.CreateQueryPool(device->handle, &info, NULL, &pool->handle) != VK_SUCCESS) {
        free(pool);
        return NULL;
    }
    return pool;
}

struct timer timer_take(struct layer_device *device, struct query_pool **open)
{
    if (!device_has_timers(device))
        return (struct timer){0};
    if (!*open || (*open)->used == QUERIES_PER_POOL) {
        object_release(device, *open);
        *open = create_pool(device);
    }
    if (!*open)
        return (struct timer){0};

    struct timer timer = {.pool = object_retain(*open), .first_query = (*open)->used};
    timer.pool->used += QUERIES_PER_TIMER;
    return timer;
}

void record_timer_start(struct recorder to, struct timer timer)
{
    const struct next_functions *vk = &to.device->next;
    vk->CmdResetQueryPool(to.commands, timer.pool->handle, timer.first_query, QUERIES_PER_TIMER);
    record_barrier(to, STAGE_ALL, STAGE_ALL);
    vk->CmdWriteTimestamp(to.commands, STAGE_ALL, timer.pool->handle, timer.first_query);
}

void record_timer_end(struct recorder to, struct timer timer, const struct readback *readback)
{
    const struct next_functions *vk = &to.device->next;
    struct buffer_position ticks = in_receipt(readback, offsetof(struct receipt, ticks));
    vk->CmdWriteTimestamp(to.commands, STAGE_ALL, timer.pool->handle, timer.first_query + 1);
    vk->CmdCopyQueryPoolResults(to.commands, timer.pool->handle, timer.first_query, QUERIES_PER_TIMER,
                                ticks.buffer, ticks.offset, sizeof(uint64_t),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

double timer_milliseconds(const struct layer_device *device, const struct readback *readback)
{
    const uint64_t *ticks = receipt_of(readback)->ticks;
    if (ticks[1] < ticks[0])
        return -1;
    return (double)(ticks[1] - ticks[0]) * device->properties.limits.timestampPeriod * 1e-6;
}
