/* A readback is all the memory in which the host finds what one dispatch did: a receipt, the entries of its
 * log, and its snapshot. The command buffer notes its progress in the receipt. That lets the layer follow a
 * running command buffer without a fence or a queue of its own.
 *
 * If a command buffer runs again before a readback has been read, the bytes are first moved to a new one. The
 * functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/memory/transfers.h"
#include "trace/base/memory.h"

enum progress { PROGRESS_WAITING, PROGRESS_RUNNING, PROGRESS_DONE };

/* The start of a readback's first chunk. The device writes it. */
struct receipt {
    uint32_t progress;
    uint32_t groups[3]; /* of an indirect dispatch that is recorded */
    uint64_t ticks[2];  /* before and after one that is timed */
};

/* The numbers of a readback's chunks. */
enum {
    CHUNK_OF_RECEIPT, /* a log keeps its tables there too */
    CHUNK_OF_ENTRIES,
    FIRST_CHUNK_OF_SNAPSHOT,
};

struct execution;

struct readback {
    struct object object;

    /* These are the collector's. */
    struct execution *reader; /* the execution that is waiting to be read from it, or NULL */
    unsigned moving_out;      /* earlier executions whose bytes are being moved from it to another */
    bool is_spoilt; /* its dispatch ran again while it was unread, and there was no memory for a move */

    bool is_copy; /* it was made by a move */
    size_t chunk_count;
    struct chunk *chunks[]; /* a reference to each; any but the first may be NULL. Others may share them */
};

/* Returns a reference to a readback with a receipt, and so many bytes after that; or NULL. */
struct readback *readback_create(struct layer_device *device, VkDeviceSize after_receipt, size_t chunk_count);

static inline struct receipt *receipt_of(const struct readback *readback)
{
    return (struct receipt *)(void *)readback->chunks[CHUNK_OF_RECEIPT]->bytes;
}

static inline struct buffer_position in_receipt(const struct readback *readback, VkDeviceSize offset)
{
    return in_chunk(readback->chunks[CHUNK_OF_RECEIPT], offset);
}

/* It needs no lock. */
static inline enum progress readback_progress(const struct readback *readback)
{
    return __atomic_load_n(&receipt_of(readback)->progress, __ATOMIC_ACQUIRE);
}

/* Notes progress, after all the transfers that have been recorded and before all that follow. */
void record_progress(struct recorder to, const struct readback *readback, enum progress progress);

/* ---- Moves ---- */

struct moved_pair {
    struct readback *from, *to;
};

/* Several readbacks are moved together, so that a chunk which they share is copied once. */
struct move {
    LIST(struct moved_pair) pairs;
    LIST(struct chunk *) shared; /* all their chunks but the receipts. Each has its `moved_to` */
};

/* Adds a readback to a move. Returns a reference to the one that will get its bytes, or NULL. */
struct readback *move_add(struct layer_device *device, struct move *move, struct readback *from);

/* Records the copies, and frees the move. The old readbacks are then waiting, and the new ones done. */
void record_move(struct layer_device *device, VkCommandBuffer commands, struct move *move);
