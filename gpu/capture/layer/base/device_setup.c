/* Decides whether the layer understands all that a program can do with a device. Any extension that is newer
 * than the layer may have commands that bind or dispatch, and its name does not tell. The layer would not see
 * those, and its own commands could undo them, so it adds none on such a device. */
#include "gpu/capture/layer/base/device_setup.h"

#include "gpu/capture/layer/base/hook.h"
#include "gpu/capture/layer/base/session.h"
#include "trace/recording/job.h"

/* It defines NEWEST_MINOR_VERSION, and `audited_extensions` in the order of strcmp(). */
#include "gpu/capture/layer/base/audited.inc"

static int compare_names(const void *name, const void *item)
{
    return strcmp(name, *(const char *const *)item);
}

static bool is_trusted_by_user(const char *name)
{
    const char *list = getenv(TRUST_VARIABLE);
    while (list && *list) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length + strspn(list + length, ", ");
    }
    return false;
}

static bool is_understood(const char *name)
{
    return bsearch(name, audited_extensions, COUNT_OF(audited_extensions), sizeof(char *), compare_names) ||
           is_trusted_by_user(name);
}

static bool has_extension(const VkDeviceCreateInfo *info, const char *name)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->ppEnabledExtensionNames[i], name) == 0)
            return true;
    return false;
}

/* Returns "" if the layer may work on the device, and otherwise says why not, there and in a note. */
static struct brief why_leave_alone(const VkDeviceCreateInfo *info, uint32_t api_version)
{
    struct brief why = {""};
    const VkDeviceGroupDeviceCreateInfo *group =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    if (group && group->physicalDeviceCount > 1)
        why = brief("its device is a group of several GPUs");
    if (api_version >= VK_MAKE_API_VERSION(0, 1, NEWEST_MINOR_VERSION + 1, 0))
        why = brief("its device uses a Vulkan newer than 1.%d", NEWEST_MINOR_VERSION);
    if (*why.text)
        session_unwatched(brief("every kernel of one device was left alone: %s", why.text).text);

    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        if (is_understood(name))
            continue;
        why = brief("its device has %s, which gputrace does not know", name);
        session_unwatched(brief("a device was left alone, since gputrace does not know %s", name).text);
        session_note("if the program neither binds nor dispatches with %s, name it in " TRUST_VARIABLE, name);
    }
    return why;
}

static unsigned robustness_of(const VkDeviceCreateInfo *info)
{
    const void *chain = info->pNext;
    const VkPhysicalDeviceFeatures2 *features2 =
        find_in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *core = features2 ? &features2->features : info->pEnabledFeatures;
    const VkPhysicalDeviceVulkan13Features *vulkan13 =
        find_in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    const VkPhysicalDeviceImageRobustnessFeatures *images =
        find_in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES);
    const VkPhysicalDeviceRobustness2FeaturesEXT *second =
        find_in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);

    unsigned robustness = 0;
    if (core && core->robustBufferAccess)
        robustness |= ROBUST_BUFFERS;
    if ((vulkan13 && vulkan13->robustImageAccess) || (images && images->robustImageAccess))
        robustness |= ROBUST_IMAGES;
    if (second && second->robustBufferAccess2)
        robustness |= ROBUST_BUFFERS_2;
    if (second && second->robustImageAccess2)
        robustness |= ROBUST_IMAGES_2;
    return robustness;
}

static bool has_separate_depth_layouts(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceVulkan12Features *vulkan12 =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceSeparateDepthStencilLayoutsFeatures *own =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES);
    return (vulkan12 && vulkan12->separateDepthStencilLayouts) || (own && own->separateDepthStencilLayouts);
}

struct device_setup read_device_setup(const VkDeviceCreateInfo *info, uint32_t api_version)
{
    return (struct device_setup){
        .why_left_alone = why_leave_alone(info, api_version),
        .robustness = robustness_of(info),
        .has_separate_depth_layouts = has_separate_depth_layouts(info),
        .has_view_usage = api_version >= VK_API_VERSION_1_1 || has_extension(info, "VK_KHR_maintenance2"),
    };
}
