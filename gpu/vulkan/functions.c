#include "gpu/vulkan/functions.h"

#include <dlfcn.h>

PFN_vkGetInstanceProcAddr vk_open_loader(struct task *task)
{
    static const char *const names[] = {"libvulkan.so.1", "libvulkan.1.dylib", "libMoltenVK.dylib"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        void *loader = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
        void *symbol = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
        PFN_vkGetInstanceProcAddr get;
        memcpy(&get, &symbol, sizeof get);
        if (get)
            return get;
    }
    task_fail(task, GPUTRACE_E_DEVICE, "no Vulkan device: the loader (libvulkan1) is not installed");
    return NULL;
}

static PFN_vkVoidFunction require(struct task *task, const char *name, PFN_vkVoidFunction function)
{
    if (!function)
        task_fail(task, GPUTRACE_E_DEVICE, "%s is missing: gputrace needs an instance made for Vulkan 1.1",
                  name);
    return function;
}

#define LOAD(name) vk->name = (PFN_vk##name)require(task, "vk" #name, get(owner, "vk" #name));

bool vk_load_instance(struct task *task, struct vk_functions *vk, PFN_vkGetInstanceProcAddr get,
                      VkInstance instance)
{
    VkInstance owner = instance;
    INSTANCE_FUNCTIONS(LOAD)
    return task_running(task);
}

bool vk_load_device(struct task *task, struct vk_functions *vk, VkDevice device)
{
    PFN_vkGetDeviceProcAddr get = vk->GetDeviceProcAddr;
    VkDevice owner = device;
    DEVICE_FUNCTIONS(LOAD)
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
    return result == VK_SUCCESS || task_fail(task, GPUTRACE_E_DEVICE, "%s: %s (VkResult %d)", call,
                                             explain_result(result), (int)result);
}
