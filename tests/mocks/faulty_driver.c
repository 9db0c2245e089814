/* A layer that makes a good driver go wrong, to prove that the checks of `gputrace doctor` can fail. These
 * variables say how:
 *
 *     FAULTY_KERNEL    a SPIR-V file, which runs in place of every kernel
 *     FAULTY_PUSH      a number, which takes the place of the first push constant
 *     FAULTY_SUBMIT    "crash" or "hang"
 *     FAULTY_DOUBLES   if set, the device says that it lacks shaderFloat64
 *     FAULTY_WORD      if set, only a process that has this word on its command line is affected */
#include "tests/mocks/layer_chain.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_FILE_WORDS = 1 << 16 };

static PFN_vkGetPhysicalDeviceFeatures2 next_get_features;
static PFN_vkCreateShaderModule next_create_module;
static PFN_vkCmdPushConstants next_push;

void mock_opened_instance(VkInstance instance, PFN_vkGetInstanceProcAddr get)
{
    next_get_features = (PFN_vkGetPhysicalDeviceFeatures2)get(instance, "vkGetPhysicalDeviceFeatures2");
}

void mock_opened_device(VkDevice device, PFN_vkGetDeviceProcAddr get)
{
    next_create_module = (PFN_vkCreateShaderModule)get(device, "vkCreateShaderModule");
    next_push = (PFN_vkCmdPushConstants)get(device, "vkCmdPushConstants");
}

/* Returns how many bytes it read. */
static size_t read_file(const char *path, void *bytes, size_t room)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        abort();
    size_t size = fread(bytes, 1, room, file);
    fclose(file);
    return size;
}

static bool is_affected(void)
{
    const char *word = getenv("FAULTY_WORD");
    if (!word)
        return true;
    char line[4096] = "";
    size_t size = read_file("/proc/self/cmdline", line, sizeof line - 1);
    for (size_t at = 0; at < size; at += strlen(line + at) + 1)
        if (strcmp(line + at, word) == 0)
            return true;
    return false;
}

static VkResult create_other_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    static uint32_t words[MAX_FILE_WORDS];
    VkShaderModuleCreateInfo other = *info;
    other.pCode = words;
    other.codeSize = read_file(getenv("FAULTY_KERNEL"), words, sizeof words);
    return next_create_module(device, &other, allocator, made);
}

static void push_other_number(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                              uint32_t offset, uint32_t size, const void *values)
{
    const char *text = getenv("FAULTY_PUSH");
    uint32_t number = text ? (uint32_t)strtoul(text, NULL, 10) : 0;
    next_push(commands, layout, stages, offset, size, size == sizeof number ? &number : values);
}

static void crash(void)
{
    raise(SIGKILL); /* no sanitizer can turn this signal into an exit */
}

static void hang(void)
{
    for (;;)
        pause();
}

static void get_fewer_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    next_get_features(physical, features);
    features->features.shaderFloat64 = VK_FALSE;
}

PFN_vkVoidFunction mock_function(const char *name)
{
    const char *submit = getenv("FAULTY_SUBMIT");
    PFN_vkVoidFunction faulty = NULL;
    if (strcmp(name, "vkCreateShaderModule") == 0 && getenv("FAULTY_KERNEL"))
        faulty = (PFN_vkVoidFunction)create_other_module;
    else if (strcmp(name, "vkCmdPushConstants") == 0 && getenv("FAULTY_PUSH"))
        faulty = (PFN_vkVoidFunction)push_other_number;
    else if (strcmp(name, "vkQueueSubmit") == 0 && submit)
        faulty = strcmp(submit, "crash") == 0 ? crash : hang;
    else if (strcmp(name, "vkGetPhysicalDeviceFeatures2") == 0 && getenv("FAULTY_DOUBLES"))
        faulty = (PFN_vkVoidFunction)get_fewer_features;
    return faulty && is_affected() ? faulty : NULL;
}
