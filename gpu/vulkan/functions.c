/* Opens the Vulkan loader with dlopen(), fills in tables of entry points, and puts a VkResult into words. */
#include "gpu/vulkan/functions.h"

#include <dlfcn.h>

PFN_vkGetInstanceProcAddr vk_open_loader(struct task *task)
{
    static const char *const names[] = {"libvulkan.so.1", "libvulkan.1.dylib", "libMoltenVK.dylib"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        void *loader = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
        void *symbol = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
        if (symbol) {
            /* ISO C has no cast from a pointer to data to a pointer to a function. */
            PFN_vkGetInstanceProcAddr get;
            memcpy(&get, &symbol, sizeof get);
            return get;
        }
    }
    task_fail(task, GPUTRACE_E_DEVICE, "no Vulkan device: the loader (libvulkan1) is not installed");
    return NULL;
}

/* Returns `function`, and fails the task if it is NULL. */
static PFN_vkVoidFunction require(struct task *task, const char *name, PFN_vkVoidFunction function)
{
    if (!function)
        task_fail(task, GPUTRACE_E_DEVICE, "%s is missing: gputrace needs an instance made for Vulkan 1.1",
                  name);
    return function;
}

bool vk_load_instance(struct task *task, struct vk_functions *vk, PFN_vkGetInstanceProcAddr get,
                      VkInstance instance)
{
#define LOAD(Name) vk->Name = (PFN_vk##Name)require(task, "vk" #Name, get(instance, "vk" #Name));
    INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
    return task_running(task);
}

bool vk_load_device(struct task *task, struct vk_functions *vk, VkDevice device)
{
    PFN_vkGetDeviceProcAddr get = vk->GetDeviceProcAddr;
    assert(get);

#define LOAD(Name) vk->Name = (PFN_vk##Name)require(task, "vk" #Name, get(device, "vk" #Name));
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
    return task_running(task);
}

static const char *explain_result(VkResult result)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory; use smaller buffers or fewer entries";
    case VK_ERROR_DEVICE_LOST: return "the device was lost; the kernel may have hung or accessed bad memory";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver could not start";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "a layer is not installed; validation needs vulkan-validationlayers";
    case VK_ERROR_EXTENSION_NOT_PRESENT: return "an extension is missing";
    case VK_ERROR_FEATURE_NOT_PRESENT: return "a feature is missing";
    default: return "the driver refused";
    }
}

bool vk_check(struct task *task, const char *call, VkResult result)
{
    if (result == VK_SUCCESS)
        return true;
    return task_fail(task, GPUTRACE_E_DEVICE, "%s: %s (VkResult %d)", call, explain_result(result),
                     (int)result);
}
