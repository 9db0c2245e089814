/* A number for each instruction of a module's code, which stays the same when a pass adds calls around it.
 * An instruction that has no source line is logged under its key, and a listing finds it again by that. */
#pragma once

#include "gpu/spirv/core/module.h"

/* Where a walk over the code has got to. It starts as zeros. */
struct key_cursor {
    uint32_t last_result; /* the last id of the module's input that was defined */
    uint32_t since;       /* instructions with no result since then */
};

/* Call it for each instruction of the code in turn. It returns 0 for one that has no key: one that a pass
 * added, a line number, or the end of a long run of instructions with no result. */
uint32_t next_instruction_key(const struct module *module, const uint32_t *instruction,
                              struct key_cursor *cursor);

/* The id that an instruction defines, or 0. */
uint32_t result_of(const struct module *module, const uint32_t *instruction);
