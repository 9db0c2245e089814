/* Makes readbacks, and records the commands that mark their progress or move them. */
#include "gpu/capture/layer/memory/readback.h"

#include "trace/base/memory.h"

enum { PROGRESS_BYTES = sizeof(uint32_t) };

static void destroy_readback(struct layer_device *device, struct object *object)
{
    struct readback *readback = (struct readback *)object;
    for (size_t i = 0; i < readback->chunk_count; i++)
        object_release(device, readback->chunks[i]);
}

struct readback *readback_create(struct layer_device *device, VkDeviceSize after_receipt, size_t chunk_count)
{
    assert(chunk_count >= FIRST_CHUNK_OF_SNAPSHOT);
    struct readback *readback =
        object_create(sizeof *readback + chunk_count * sizeof(struct chunk *), destroy_readback);
    if (!readback)
        return NULL;
    readback->chunk_count = chunk_count;
    readback->chunks[CHUNK_OF_RECEIPT] =
        chunk_create_for_host(device, sizeof(struct receipt) + after_receipt);
    if (!readback->chunks[CHUNK_OF_RECEIPT]) {
        object_release(device, readback);
        return NULL;
    }
    *receipt_of(readback) = (struct receipt){0};
    return readback;
}

void record_progress(struct recorder to, const struct readback *readback, enum progress progress)
{
    record_barrier(to, STAGE_TRANSFER, STAGE_TRANSFER);
    record_fill(to, in_receipt(readback, 0), PROGRESS_BYTES, progress);
    record_barrier(to, STAGE_TRANSFER, STAGE_TRANSFER | STAGE_COMPUTE);
}

/* ---- Moves ---- */

/* Returns a reference to the chunk that gets the bytes of one that readbacks may share, or NULL. */
static struct chunk *target_of_shared(struct layer_device *device, struct move *move, struct chunk *from)
{
    if (!from->moved_to) {
        struct chunk *to = chunk_create_for_host(device, from->size);
        if (!to || !LIST_PUSH(&(struct task){0}, &move->shared, from)) {
            object_release(device, to);
            return NULL;
        }
        chunk_pin_block(to);
        from->moved_to = to;
    }
    return object_retain(from->moved_to);
}

static bool find_targets(struct layer_device *device, struct move *move, const struct moved_pair *pair)
{
    for (size_t i = CHUNK_OF_RECEIPT + 1; i < pair->from->chunk_count; i++) {
        if (!pair->from->chunks[i])
            continue;
        pair->to->chunks[i] = target_of_shared(device, move, pair->from->chunks[i]);
        if (!pair->to->chunks[i])
            return false;
    }
    return true;
}

struct readback *move_add(struct layer_device *device, struct move *move, struct readback *from)
{
    VkDeviceSize after_receipt = from->chunks[CHUNK_OF_RECEIPT]->size - sizeof(struct receipt);
    struct moved_pair pair = {from, readback_create(device, after_receipt, from->chunk_count)};
    if (!pair.to)
        return NULL;
    if (!find_targets(device, move, &pair) || !LIST_PUSH(&(struct task){0}, &move->pairs, pair)) {
        object_release(device, pair.to);
        return NULL;
    }
    chunk_pin_block(pair.to->chunks[CHUNK_OF_RECEIPT]);
    pair.to->is_copy = true;
    return pair.to;
}

/* A receipt's progress is left out, or the new one would seem done before the copies are. */
static void record_moving_copies(struct recorder to, const struct move *move)
{
    for (size_t i = 0; i < move->shared.count; i++) {
        const struct chunk *from = move->shared.items[i];
        record_copy(to, in_chunk(from, 0), in_chunk(from->moved_to, 0), from->size);
    }
    for (size_t i = 0; i < move->pairs.count; i++) {
        struct moved_pair pair = move->pairs.items[i];
        record_copy(to, in_receipt(pair.from, PROGRESS_BYTES), in_receipt(pair.to, PROGRESS_BYTES),
                    pair.from->chunks[CHUNK_OF_RECEIPT]->size - PROGRESS_BYTES);
    }
}

static void record_resets(struct recorder to, const struct move *move)
{
    for (size_t i = 0; i < move->shared.count; i++) {
        const struct chunk *from = move->shared.items[i];
        if (chunk_must_be_zeroed(from))
            record_fill(to, in_chunk(from, 0), from->size, 0);
    }
    for (size_t i = 0; i < move->pairs.count; i++)
        record_fill(to, in_receipt(move->pairs.items[i].from, 0), PROGRESS_BYTES, PROGRESS_WAITING);
}

void record_move(struct layer_device *device, VkCommandBuffer commands, struct move *move)
{
    struct recorder to = {device, commands};
    if (move->pairs.count > 0) {
        record_barrier(to, STAGE_COMPUTE | STAGE_TRANSFER, STAGE_TRANSFER);
        record_moving_copies(to, move);
        record_barrier(to, STAGE_TRANSFER, STAGE_TRANSFER);
        record_resets(to, move);

        /* The new ones are marked last, so whoever sees that also sees the old ones reset. */
        record_barrier(to, STAGE_TRANSFER, STAGE_TRANSFER);
        for (size_t i = 0; i < move->pairs.count; i++)
            record_fill(to, in_receipt(move->pairs.items[i].to, 0), PROGRESS_BYTES, PROGRESS_DONE);
        record_barrier(to, STAGE_TRANSFER, STAGE_COMPUTE | STAGE_TRANSFER);
    }

    for (size_t i = 0; i < move->shared.count; i++) {
        object_release(device, move->shared.items[i]->moved_to);
        move->shared.items[i]->moved_to = NULL;
    }
    free(move->shared.items);
    free(move->pairs.items);
    *move = (struct move){0};
}
