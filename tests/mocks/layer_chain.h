/* What every mock layer needs to take its place in the loader's chain. layer_chain.c does that, and a mock
 * defines these three. */
#pragma once

#include <string.h>
#include <vulkan/vk_layer.h>

/* `get` finds the functions of the layer below. */
void mock_opened_instance(VkInstance instance, PFN_vkGetInstanceProcAddr get);
void mock_opened_device(VkDevice device, PFN_vkGetDeviceProcAddr get);

/* Returns the mock's own function of that name, or NULL to leave it to the layer below. */
PFN_vkVoidFunction mock_function(const char *name);
