/* The guard that compares each index on the way to an access with the length of its array. */
#pragma once

#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/passes/guarder.h"

/* Adds code that counts a fault for each index that is out of range, among those that lead to the pointer. */
void check_indices(struct guarder *guarder, uint32_t pointer, enum use use);
