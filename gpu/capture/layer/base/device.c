/* The list of the program's devices. Nearly every hook searches it, so readers share its lock. */
#include "gpu/capture/layer/base/device.h"

static pthread_rwlock_t list_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct layer_device *devices;

void device_list_add(struct layer_device *device)
{
    pthread_rwlock_wrlock(&list_lock);
    device->next_listed = devices;
    devices = device;
    pthread_rwlock_unlock(&list_lock);
}

void device_list_remove(struct layer_device *device)
{
    pthread_rwlock_wrlock(&list_lock);
    struct layer_device **at = &devices;
    while (*at != device)
        at = &(*at)->next_listed;
    *at = device->next_listed;
    pthread_rwlock_unlock(&list_lock);
}

void for_each_device(void (*visit)(struct layer_device *device))
{
    pthread_rwlock_rdlock(&list_lock);
    for (struct layer_device *device = devices; device; device = device->next_listed)
        visit(device);
    pthread_rwlock_unlock(&list_lock);
}

/* A dispatchable object starts with a pointer to the loader's table for its device or instance. */
bool same_dispatch_table(const void *a, const void *b)
{
    return *(void *const *)a == *(void *const *)b;
}

struct layer_device *device_of(const void *dispatchable)
{
    /* A call can reach a hook only through a listed device, so the last needs no comparing. */
    pthread_rwlock_rdlock(&list_lock);
    struct layer_device *device = devices;
    while (device->next_listed && !same_dispatch_table(device->handle, dispatchable))
        device = device->next_listed;
    pthread_rwlock_unlock(&list_lock);
    return device;
}
