/* The footprint of a watched dispatch, worked out from the shadows, with the table that tells its kernel of
 * it: see gpu/races/footprint.h. The table lies in memory that the host can write, so it can be changed until
 * the dispatch is submitted. The functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/commands/commands.h"
#include "gpu/races/footprint.h"

/* The buffers that had a device address at some moment. It is constant. */
struct known_addresses {
    struct object object;
    struct address_ranges ranges;
    uint64_t changes; /* the device's count of them, then */
};

/* The part of the table for addresses, which the dispatches of a command buffer share. */
struct address_table {
    struct object object;
    struct chunk *chunk;
    size_t capacity;
    struct known_addresses *known; /* what it holds */
    bool is_frozen;                /* its command buffer may be running while it is submitted again */
};

struct dispatch_footprint {
    struct object object;
    struct footprint footprint;
    struct shadow_pipeline *pipeline; /* which has its plan */
    struct chunk *descriptors;        /* that part of the table */
    struct address_table *addresses;  /* NULL if the kernel uses none */
};

/* Returns a reference to the footprint of a dispatch of the bound pipeline, or NULL. `addresses` is the
 * command buffer's table, which it makes if need be. */
struct dispatch_footprint *footprint_create(struct layer_device *device,
                                            const struct shadow_commands *commands,
                                            struct address_table **addresses);

/* The words of the whole table. */
uint32_t footprint_table_words(const struct dispatch_footprint *footprint);

/* Records the commands that copy the table to where the kernel reads it. */
void record_table(struct recorder to, const struct dispatch_footprint *footprint,
                  struct buffer_position table);

/* Brings the table up to date with the device's addresses, as its dispatch is submitted. */
void refresh_footprint(struct layer_device *device, struct dispatch_footprint *footprint);

/* Has the accesses through one more descriptor recorded. */
void record_descriptor(struct dispatch_footprint *footprint, uint32_t descriptor);

/* NULL if the kernel uses no addresses. */
static inline const struct address_ranges *ranges_of(const struct dispatch_footprint *footprint)
{
    return footprint->addresses && footprint->addresses->known ? &footprint->addresses->known->ranges : NULL;
}

/* Where a range of a buffer lies. Its size is 0 if the buffer is unknown. */
struct stretch stretch_of_buffer(const struct layer_device *device, VkDescriptorBufferInfo range);
