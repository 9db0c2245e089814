/* Running kernels on a Vulkan device. `make test` turns the validation layer on, and any message from it
 * fails the run. With no device, these skip the test. */
#pragma once

#include "gpu/run/pipeline.h"
#include "gpu/run/run.h"
#include "tests/support/shell.h"

/* Skips the test if there is no Vulkan device, or no GLSL compiler. */
void require_device(void);

/* Writes k.comp, with `body` from line 5 on inside main(), where `t` is the thread's x. `layout` is as in
 * "local_size_x = 64", and `declarations` share line 3 with it. */
void write_kernel(const char *layout, const char *declarations, const char *body);
/* Runs k.comp into t.bin. Returns standard error. */
const char *run_with(const char *options, ...) PRINTF_LIKE(1, 2);
/* Both steps, for groups of 64 threads. */
void run_body(const char *body, const char *options);

/* k.comp on a device in this process, for tests that play the host. */
struct rig {
    struct task task;
    struct kernel kernel;
    struct kernel_interface interface;
    struct device device;
};

/* Compiles k.comp, and opens a device with validation on. */
void rig_open(struct rig *rig);
/* Runs the kernel once, with `buffer` as its one binding. */
void rig_dispatch(struct rig *rig, VkBuffer buffer, uint32_t groups);
/* Uploads the words, dispatches, and downloads them again. */
void rig_run(struct rig *rig, uint32_t *words, size_t bytes, uint32_t groups);
void rig_close(struct rig *rig);
