/* The layer's shadows of a device's Vulkan objects, found by handle. Use them under the device's lock. */
#pragma once

#include "gpu/vulkan/functions.h"

struct layer_device;

/* The first member of each shadow. One may outlive its handle, while others refer to it. */
struct object {
    VkObjectType type;
    uint64_t handle;
    char *name; /* from debug utils, or NULL */
    unsigned references;
    void (*destroy)(struct layer_device *device,
                    struct object *object); /* frees what it holds; may be NULL */
    struct object *next_in_bucket;
    struct object *first_child, *next_sibling, **link_to_it; /* a pool's members */
};

struct object_table {
    struct object **buckets;
    size_t count, mask;
};

/* Works for handles of either sort, on 32-bit hosts too. */
#define HANDLE(handle) ((uint64_t)(handle))

/* Returns `size` zeroed bytes with one reference, or NULL after telling the capture that memory ran out. */
void *object_create(size_t size, void (*destroy)(struct layer_device *, struct object *));
/* Takes over that reference. `object` and `pool` may be NULL. */
void object_register(struct layer_device *device, void *object, VkObjectType type, uint64_t handle,
                     struct object *pool);
void *object_find(const struct layer_device *device, VkObjectType type, uint64_t handle);
/* The handle is gone, with those of its members. */
void object_forget(struct layer_device *device, VkObjectType type, uint64_t handle);
void object_forget_members(struct layer_device *device, struct object *pool);
void object_forget_all(struct layer_device *device);

/* Both take NULL. */
void *object_retain(void *object);
void object_release(struct layer_device *device, void *object);
