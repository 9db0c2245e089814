/* The host's side of the guards: the guard buffer on a device, with the table that takes each recorded
 * address to where its region now lies. */
#pragma once

#include "gpu/run/job_memory.h"

/* Accesses past the end of an array. */
struct bad_indices {
    uint32_t count;
    uint32_t first_index, first_length;
};

/* What the guards saw in one dispatch. */
struct faults {
    uint32_t stray_accesses; /* at device addresses that no region has */
    uint64_t first_stray_address;
    struct bad_indices loads, stores;
};

/* Returns the length of a job's table of ranges. */
uint32_t count_address_ranges(const struct job *job);

/* `range_count` is 0 if the kernel uses no addresses. Destroy the buffer even on failure. */
bool guard_buffer_create(struct task *task, struct gpu_context *gpu, const struct job *job,
                         const struct job_memory *memory, uint32_t range_count, struct gpu_buffer *buffer);

/* Makes the device's sink if it has none, and fills it with zeros. */
bool guard_sink_prepare(struct task *task, struct device *device);

/* Reads the faults, and leaves the buffer with none. */
bool guard_buffer_collect(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer,
                          struct faults *faults);

/* Clears `reads` in each addressed resource that no dispatch has read, by a kernel with its indices checked.
 */
bool guard_buffer_find_unread(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer,
                              struct job *job);

/* Appends "3 accesses out of bounds, such as index 64 of an array of 64", or the like. */
void describe_faults(const struct faults *faults, struct text *out);
