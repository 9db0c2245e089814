/* Keeps a device's shadows in a hash table with chained buckets, and gives them their debug-utils names. */
#include "gpu/capture/layer/base/objects.h"

#include "gpu/capture/layer/base/session.h"

enum { FIRST_BUCKET_COUNT = 256 };
#define GOLDEN_RATIO_64 UINT64_C(0x9E3779B97F4A7C15)

struct object_table {
    struct object **buckets; /* NULL until the first object comes */
    size_t bucket_count;     /* a power of two, or 0 */
    size_t count;
};

/* ---- The table ---- */

struct object_table *object_table_create(void)
{
    return layer_allocate(1, sizeof(struct object_table));
}

static struct object **bucket_for(const struct object_table *table, uint64_t handle)
{
    uint64_t hash = handle * GOLDEN_RATIO_64 >> 32;
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void insert(struct object_table *table, struct object *object)
{
    struct object **bucket = bucket_for(table, object->handle);
    object->next_in_bucket = *bucket;
    *bucket = object;
}

/* If memory is short, the table stays as it is. */
static void grow(struct object_table *table)
{
    struct object_table grown = {
        .bucket_count = MAX(2 * table->bucket_count, FIRST_BUCKET_COUNT),
        .count = table->count,
    };
    grown.buckets = layer_allocate(grown.bucket_count, sizeof *grown.buckets);
    if (!grown.buckets)
        return;

    for (size_t i = 0; i < table->bucket_count; i++) {
        struct object *object = table->buckets[i];
        while (object) {
            struct object *next = object->next_in_bucket;
            insert(&grown, object);
            object = next;
        }
    }
    free(table->buckets);
    *table = grown;
}

/* Returns the pointer to an object in its bucket, or the NULL that ends the bucket. */
static struct object **slot_for(const struct object_table *table, VkObjectType type, uint64_t handle)
{
    struct object **slot = bucket_for(table, handle);
    while (*slot && ((*slot)->handle != handle || (*slot)->type != type))
        slot = &(*slot)->next_in_bucket;
    return slot;
}

/* ---- Members of pools ---- */

static void join_pool(struct object *pool, struct object *member)
{
    member->next_member = pool->first_member;
    if (member->next_member)
        member->next_member->member_slot = &member->next_member;
    member->member_slot = &pool->first_member;
    pool->first_member = member;
}

static void leave_pool(struct object *member)
{
    if (!member->member_slot)
        return;
    *member->member_slot = member->next_member;
    if (member->next_member)
        member->next_member->member_slot = member->member_slot;
}

/* ---- An object's life ---- */

void *object_create(size_t size, object_destructor *destroy)
{
    assert(size >= sizeof(struct object));
    struct object *object = layer_allocate(1, size);
    if (object)
        *object = (struct object){.references = 1, .destroy = destroy};
    return object;
}

void object_register(struct layer_device *device, void *shadow, VkObjectType type, uint64_t handle,
                     struct object *pool)
{
    struct object_table *table = device->objects;
    struct object *object = shadow;
    if (!object)
        return;
    if (table->count >= table->bucket_count)
        grow(table);
    if (!table->buckets) {
        object_release(device, object);
        return;
    }

    object->type = type;
    object->handle = handle;
    insert(table, object);
    table->count++;
    if (pool)
        join_pool(pool, object);
}

void add_shadow(struct layer_device *device, void *shadow, VkObjectType type, uint64_t handle)
{
    lock_device(device);
    object_register(device, shadow, type, handle, NULL);
    unlock_device(device);
}

void *object_find(const struct layer_device *device, VkObjectType type, uint64_t handle)
{
    return device->objects->buckets ? *slot_for(device->objects, type, handle) : NULL;
}

void object_forget(struct layer_device *device, VkObjectType type, uint64_t handle)
{
    struct object *object = object_find(device, type, handle);
    if (!object)
        return;
    *slot_for(device->objects, type, handle) = object->next_in_bucket;
    device->objects->count--;
    leave_pool(object);
    object_forget_members(device, object);
    object_release(device, object);
}

void object_forget_members(struct layer_device *device, struct object *pool)
{
    while (pool && pool->first_member)
        object_forget(device, pool->first_member->type, pool->first_member->handle);
}

void object_forget_all(struct layer_device *device)
{
    struct object_table *table = device->objects;
    for (size_t i = 0; i < table->bucket_count; i++)
        while (table->buckets[i])
            object_forget(device, table->buckets[i]->type, table->buckets[i]->handle);
    free(table->buckets);
    *table = (struct object_table){0};
}

void *object_retain(void *shadow)
{
    struct object *object = shadow;
    if (object)
        object->references++;
    return shadow;
}

void object_release(struct layer_device *device, void *shadow)
{
    struct object *object = shadow;
    if (!object)
        return;
    assert(object->references > 0);
    object->references--;
    if (object->references > 0)
        return;

    if (object->destroy)
        object->destroy(device, object);
    free(object->name);
    free(object);
}

/* ---- Names ---- */

void object_set_name(struct object *object, const char *name)
{
    free(object->name);
    object->name = name && *name ? strdup(name) : NULL;
}

static VkResult hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct layer_device *device = lock_device_of(handle);
    struct object *object = object_find(device, info->objectType, info->objectHandle);
    if (object)
        object_set_name(object, info->pObjectName);
    unlock_device(device);

    if (!device->next.SetDebugUtilsObjectNameEXT)
        return VK_SUCCESS;
    return device->next.SetDebugUtilsObjectNameEXT(handle, info);
}

const struct hook object_hooks[] = {
    HOOK(SetDebugUtilsObjectNameEXT),
    {0},
};
