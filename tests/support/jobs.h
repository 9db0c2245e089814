/* Recordings that a test makes by hand, so that the results in them come from the test and not from a device.
 */
#pragma once

#include "tests/support/kernel.h"
#include "trace/recording/recording.h"

/* Compiles GLSL into NAME.spv. `options` are for glslc. */
void compile_glsl(const char *name, const char *options, const char *source);

/* A dispatch of one group, with no memory yet. It asks for no robustness. */
struct job job_of_kernel(const char *spirv_path);

/* Returns its index. The bytes are borrowed, and `after` is NULL if nothing writes them. */
uint32_t add_region(struct job *job, const void *before, const void *after, size_t size);

/* Binds a whole region as the next binding of set 0. */
struct resource *bind_region(struct job *job, enum resource_type type, uint32_t region);

void add_push_constants(struct job *job, const void *bytes, size_t size);

/* Writes a finished recording of that one job, and frees the job. */
void save_recording(const char *folder, struct job *job);

/* Replays rec with --json and these options. It must exit with `status`, but skips the test if the device
 * lacks something that the kernel needs. */
cJSON *replay_report(int status, const char *options);
