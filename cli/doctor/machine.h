/* What the doctor finds on this machine before it runs any check. */
#pragma once

#include "gpu/vulkan/inventory.h"
#include "trace/base/path.h"

enum { MAX_TOOLS = 5 };

struct found_tool {
    const char *name;     /* NULL ends the list */
    const char *purpose;  /* what we run it for */
    struct brief version; /* the first line that it prints; "" if it cannot be run */
};

struct machine {
    struct brief system;
    struct found_tool tools[MAX_TOOLS + 1];

    bool can_have_layer;        /* there is none outside Linux */
    struct path layer;          /* "" if it was not found */
    gputrace_error layer_error; /* why not */

    struct inventory vulkan;
    gputrace_error vulkan_error; /* GPUTRACE_OK if the chosen device opened */
};

/* `device` is as for --device. `log` is a file to write. Returns NULL on failure; a machine with no Vulkan is
 * none. The caller frees the result. */
struct machine *examine_machine(struct task *task, const char *device, const char *log, double seconds);

/* Whether an item of `environ` can change what Vulkan or gputrace does. */
bool is_relevant_setting(const char *setting);
