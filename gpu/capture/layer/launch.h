/* One dispatch in a command buffer, which may be run many times. */
#pragma once

#include "gpu/capture/layer/snapshot.h"
#include "trace/base/json.h"

struct launch {
    struct object object;
    struct shadow_pipeline *pipeline; /* NULL for a shader object */
    struct grid grid;
    struct log *log;           /* NULL unless it logs or has a snapshot */
    struct snapshot *snapshot; /* NULL unless a recording may want it */
    uint64_t kernel_key;       /* 0 if a recording passes over the kernel */
    struct text facts;         /* JSON members, with no braces */
    struct text labels;
    bool past_limit;
};

/* facts.c: what the trace keeps about a dispatch. Returns whether it is past a limit of the device. */
bool describe_launch(const struct layer_device *device, const struct shadow_commands *commands,
                     const struct grid *grid, struct json *json);
