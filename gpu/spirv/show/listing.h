/* Our own listing of a module's functions. It needs no other program and copes with opcodes that it does not
 * know. A few of its lines make sense alone, since types, constants and names stand in place of their ids. */
#pragma once

#include "gpu/spirv/core/module.h"

/* Whether the listing has a line for an instruction. Debug information has none. */
bool is_listed(const struct module *module, const uint32_t *instruction);

/* Appends a line for each instruction, such as "%25 = OpFDiv f32 %24 2.0". Unless `line_by_key` is NULL, that
 * gets the number of each line, from 1, under its next_instruction_key(). */
bool list_code(const struct module *module, struct text *out, struct map *line_by_key);
