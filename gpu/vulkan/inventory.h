/* What Vulkan says of this machine, for `gputrace doctor`. It needs no Vulkan headers. An inventory owns no
 * memory, and its pointers are to constants, so a forked process can fill one in for its parent. */
#pragma once

#include "trace/base/task.h"
#include "trace/base/text.h"

enum { MAX_LISTED_DEVICES = 32, MAX_FACTS = 24, MAX_HEAPS = 16 };

/* A limit, or a feature, which is 0 or 1. The names are Vulkan's own. */
struct device_fact {
    const char *name; /* NULL ends a list */
    uint64_t value;
};

struct memory_heap {
    uint64_t bytes;
    bool on_device;
    bool host_visible, host_cached; /* true if any type of memory in it is */
};

struct device_facts {
    struct brief name, driver, driver_version, vulkan_version;
    const char *type; /* such as "discrete" or "cpu" */
    uint32_t vendor_id, device_id;
    uint32_t subgroup_size, least_subgroup_size, most_subgroup_size; /* 0 if unknown */
    struct device_fact features[MAX_FACTS], limits[MAX_FACTS];
    struct memory_heap heaps[MAX_HEAPS];
    uint32_t heap_count;
};

struct inventory {
    struct brief loader_version; /* "" if there is no loader */
    char layers[1024];           /* the names of those that are installed, each followed by a space */
    struct device_facts devices[MAX_LISTED_DEVICES]; /* numbered as --device takes them */
    uint32_t device_count;
    bool has_chosen; /* a device could be opened */
    uint32_t chosen;
};

/* Lists the devices, and then opens the one that device_open() takes for `wanted`. The inventory must start
 * as zeros. It keeps what was found before any failure. */
bool take_inventory(struct task *task, const char *wanted, struct inventory *inventory);

static inline bool has_feature(const struct device_facts *device, const char *name)
{
    for (const struct device_fact *feature = device->features; feature->name; feature++)
        if (strcmp(feature->name, name) == 0)
            return feature->value != 0;
    return false;
}
