/* Where floats enter and leave a thread, and the part of the NaN watch that looks at those which enter. */
#pragma once

#include "gpu/spirv/memory/accesses.h"
#include "gpu/spirv/values/float_values.h"

enum { MAX_MEMBERS = 64 /* of structures and arrays, that are looked at in one load or store */ };

/* How many members a structure has, or elements an array whose length is known. 0 for any other type. */
uint32_t member_count(const struct rewriter *rewriter, uint32_t type);

/* The type of member or element `i`. */
static inline uint32_t member_type_of(const uint32_t *type, uint32_t i)
{
    return operand_of(type, opcode(type) == SpvOpTypeStruct ? 1 + i : 1);
}

/* Adds code that takes a value of the input apart, down through structures and arrays, and calls `visit` for
 * each scalar, vector or matrix of floats in it. */
void visit_floats(struct float_reader *reader, uint32_t value,
                  void (*visit)(void *context, const struct floats *floats), void *context);

/* Whether the pointer is to memory that the host or another dispatch can fill. */
bool is_external(const struct module *module, uint32_t pointer);

static inline bool reads_image(SpvOp op)
{
    return op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead; /* the samples, fetches and gathers */
}

/* The pointer that a load of any kind reads, or 0. */
uint32_t loaded_pointer(const uint32_t *instruction);

/* What a store of any kind, an image write or an atomic puts in memory, or 0; and the pointer that it goes
 * through. */
uint32_t stored_value(const uint32_t *instruction);
uint32_t stored_pointer(const uint32_t *instruction);

/* What a subgroup operation shows to other lanes, or 0. */
uint32_t value_given_to_lanes(const uint32_t *instruction);

/* Call it after the instruction. It adds a note if that brings floats into the thread. */
void watch_arrival(struct float_reader *reader, const uint32_t *instruction);
