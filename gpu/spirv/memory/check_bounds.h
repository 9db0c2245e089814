/* Adds the checks that an access stays inside its array, its binding or its buffer. Each function returns the
 * id of whether it does, or 0 if that needs no check. bounds_watch.glsl keeps the findings. */
#pragma once

#include "gpu/spirv/memory/places.h"

/* Checks each index against the length that its type declares. */
uint32_t check_access_indices(struct rewriter *rewriter, const struct access *access);

/* Checks an access to a buffer or to shared memory against the size of its place, unless `so_far` says that
 * it has failed already. `extent` is the id of its bytes. */
uint32_t check_place(struct rewriter *rewriter, const struct access *access, const struct place *place,
                     uint32_t extent, uint32_t so_far);

/* Checks an access through a device address, and its alignment. It fills in all of `place` but the size. */
uint32_t check_address(struct places *places, const uint32_t *instruction, const struct access *access,
                       uint32_t extent, struct place *place);

/* For an instruction that takes or replaces a component of a vector, by an index that is no constant. */
void check_component(struct rewriter *rewriter, const uint32_t *instruction);

/* Whether the checks cover every index. */
bool knows_every_length(const struct rewriter *rewriter, const struct access *access);
