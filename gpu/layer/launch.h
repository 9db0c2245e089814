/* One dispatch in a command buffer, which may be run many times. */
#pragma once

#include "gpu/layer/commands.h"
#include "gpu/layer/logs.h"
#include "trace/base/json.h"

struct grid {
    uint32_t base[3], groups[3]; /* no groups if it is indirect */
    bool indirect;
};

struct launch {
    struct object object;
    struct shadow_pipeline *pipeline; /* NULL for a shader object */
    struct grid grid;
    struct log *log;   /* NULL if it does not log */
    struct text facts; /* JSON members, with no braces */
    struct text labels;
    bool past_limit;
};

/* facts.c: what the trace keeps about a dispatch. Returns whether it is past a limit of the device. */
bool describe_launch(const struct layer_device *device, const struct shadow_commands *commands,
                     const struct grid *grid, struct json *json);
