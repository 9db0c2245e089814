#include "gpu/capture/layer/layer.h"

static struct object **bucket_for(const struct object_table *table, uint64_t handle)
{
    return &table->buckets[(handle * 0x9E3779B97F4A7C15u >> 32) & table->mask];
}

static void insert(struct object_table *table, struct object *object)
{
    object->next_in_bucket = *bucket_for(table, object->handle);
    *bucket_for(table, object->handle) = object;
}

static bool grow(struct object_table *table)
{
    size_t size = table->buckets ? 2 * (table->mask + 1) : 256;
    struct object_table grown = {layer_allocate(size, sizeof *grown.buckets), table->count, size - 1};
    if (!grown.buckets)
        return table->buckets;
    for (size_t i = 0; table->buckets && i <= table->mask; i++) {
        for (struct object *object = table->buckets[i], *next; object; object = next) {
            next = object->next_in_bucket;
            insert(&grown, object);
        }
    }
    free(table->buckets);
    *table = grown;
    return true;
}

void *object_create(size_t size, void (*destroy)(struct layer_device *, struct object *))
{
    struct object *object = layer_allocate(1, size);
    if (object)
        *object = (struct object){.references = 1, .destroy = destroy};
    return object;
}

void object_register(struct layer_device *device, void *shadow, VkObjectType type, uint64_t handle,
                     struct object *pool)
{
    struct object *object = shadow;
    struct object_table *table = &device->objects;
    if (!object || (table->count >= table->mask && !grow(table))) {
        object_release(device, object);
        return;
    }
    object->type = type;
    object->handle = handle;
    insert(table, object);
    table->count++;
    if (!pool)
        return;
    object->next_sibling = pool->first_child;
    if (pool->first_child)
        pool->first_child->link_to_it = &object->next_sibling;
    object->link_to_it = &pool->first_child;
    pool->first_child = object;
}

static struct object **link_for(const struct object_table *table, VkObjectType type, uint64_t handle)
{
    struct object **link = bucket_for(table, handle);
    while (*link && ((*link)->handle != handle || (*link)->type != type))
        link = &(*link)->next_in_bucket;
    return link;
}

void *object_find(const struct layer_device *device, VkObjectType type, uint64_t handle)
{
    return device->objects.buckets ? *link_for(&device->objects, type, handle) : NULL;
}

void object_forget(struct layer_device *device, VkObjectType type, uint64_t handle)
{
    struct object *object = object_find(device, type, handle);
    if (!object)
        return;
    *link_for(&device->objects, type, handle) = object->next_in_bucket;
    device->objects.count--;
    if (object->link_to_it && (*object->link_to_it = object->next_sibling))
        object->next_sibling->link_to_it = object->link_to_it;
    object_forget_members(device, object);
    object_release(device, object);
}

void object_forget_members(struct layer_device *device, struct object *pool)
{
    while (pool && pool->first_child)
        object_forget(device, pool->first_child->type, pool->first_child->handle);
}

void object_forget_all(struct layer_device *device)
{
    struct object_table *table = &device->objects;
    for (size_t i = 0; table->buckets && i <= table->mask; i++)
        while (table->buckets[i])
            object_forget(device, table->buckets[i]->type, table->buckets[i]->handle);
    free(table->buckets);
    *table = (struct object_table){0};
}

void *object_retain(void *object)
{
    if (object)
        ((struct object *)object)->references++;
    return object;
}

void object_release(struct layer_device *device, void *shadow)
{
    struct object *object = shadow;
    if (!object || --object->references > 0)
        return;
    if (object->destroy)
        object->destroy(device, object);
    free(object->name);
    free(object);
}
