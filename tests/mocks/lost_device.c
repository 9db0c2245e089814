/* A layer that loses the device, which lavapipe never does. vkDeviceWaitIdle reports the loss as soon as
 * there is a file named "cue". */
#include "tests/mocks/layer_chain.h"

#include <unistd.h>

static VkResult lose_device(VkDevice device)
{
    (void)device;
    while (access("cue", F_OK) != 0)
        usleep(1000);
    return VK_ERROR_DEVICE_LOST;
}

PFN_vkVoidFunction mock_function(const char *name)
{
    return strcmp(name, "vkDeviceWaitIdle") == 0 ? (PFN_vkVoidFunction)lose_device : NULL;
}

void mock_opened_instance(VkInstance instance, PFN_vkGetInstanceProcAddr get)
{
    (void)instance;
    (void)get;
}

void mock_opened_device(VkDevice device, PFN_vkGetDeviceProcAddr get)
{
    (void)device;
    (void)get;
}
