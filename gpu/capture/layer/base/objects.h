/* Shadows. A shadow is what the layer remembers of one of the program's Vulkan objects. It is found by its
 * handle, and its references are counted, so it outlives the handle while something still refers to it.
 *
 * A shadow may be missing, if memory ran out or the object was made by a command that has no hook. So these
 * functions take NULL for one. All need the device's lock, unless they say otherwise. */
#pragma once

#include "gpu/capture/layer/base/device.h"
#include "gpu/capture/layer/base/hook.h"

struct object;

/* Frees what an object holds, but not the object. */
typedef void object_destructor(struct layer_device *device, struct object *object);

/* The first member of each shadow, and of the layer's own counted objects. */
struct object {
    VkObjectType type;
    uint64_t handle;
    char *name; /* from debug utils, or NULL */
    unsigned references;
    object_destructor *destroy; /* may be NULL */

    struct object *next_in_bucket;

    /* A pool lists its members, so that they can be forgotten with it. */
    struct object *first_member;
    struct object *next_member;
    struct object **member_slot; /* the pointer to this object in its pool's list, or NULL */
};

/* A handle as a key. The second is for dispatchable handles, which are pointers on 32-bit hosts too. */
#define HANDLE(handle)         ((uint64_t)(handle))
#define POINTER_HANDLE(handle) ((uint64_t)(uintptr_t)(handle))

/* The handle of a shadow, as a Type. */
#define HANDLE_OF(Type, shadow)                                                                              \
    ((Type)((const struct object *)(shadow))->handle) /* NOLINT(performance-no-int-to-ptr) */

/* Returns an empty table, which free() releases; or NULL. */
struct object_table *object_table_create(void);

/* Returns `size` zeroed bytes with one reference, or NULL after telling the session that memory ran out. It
 * needs no lock. */
void *object_create(size_t size, object_destructor *destroy);

/* Makes a shadow findable, and takes over the caller's reference. `pool` may be NULL. */
void object_register(struct layer_device *device, void *shadow, VkObjectType type, uint64_t handle,
                     struct object *pool);

/* As object_register() with no pool, for a caller that does not hold the device's lock. */
void add_shadow(struct layer_device *device, void *shadow, VkObjectType type, uint64_t handle);

/* Returns a borrowed shadow, or NULL. */
void *object_find(const struct layer_device *device, VkObjectType type, uint64_t handle);

/* Says that a handle is gone. So are those of its members, if it is a pool. */
void object_forget(struct layer_device *device, VkObjectType type, uint64_t handle);
void object_forget_members(struct layer_device *device, struct object *pool);
void object_forget_all(struct layer_device *device);

/* The first returns its argument. */
void *object_retain(void *shadow);
void object_release(struct layer_device *device, void *shadow);

/* A name that is NULL or empty takes the object's name away. */
void object_set_name(struct object *object, const char *name);

/* Defines hook_DestroyName. The shadow goes first, since the driver may reuse the handle at once. */
#define DEFINE_DESTROY_HOOK(Name, type)                                                                      \
    static void hook_Destroy##Name(VkDevice handle, Vk##Name object, const VkAllocationCallbacks *allocator) \
    {                                                                                                        \
        struct layer_device *device = lock_device_of(handle);                                                \
        object_forget(device, type, HANDLE(object));                                                         \
        unlock_device(device);                                                                               \
        device->next.Destroy##Name(handle, object, allocator);                                               \
    }

extern const struct hook object_hooks[];
