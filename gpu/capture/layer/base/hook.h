/* A hook is a function that the program's calls of one Vulkan command reach in place of the driver's. Each
 * module keeps its hooks static and exports a table of them, which entry.c searches. */
#pragma once

#include "gpu/capture/layer/base/next.h"

struct hook {
    const char *name; /* NULL ends a table */
    PFN_vkVoidFunction function;
};

/* The row of a table for hook_Name(). It compiles only if that has the type of vkName. */
/* clang-format off */
#define HOOK(Name) {"vk" #Name, (PFN_vkVoidFunction)_Generic(&hook_##Name, PFN_vk##Name: &hook_##Name)}
/* clang-format on */

/* Returns the structure of the given type in a pNext chain, or NULL. */
static inline const void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *structure = chain;
    while (structure && structure->sType != type)
        structure = structure->pNext;
    return structure;
}
