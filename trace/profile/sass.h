/* Takes the text of a SASS instruction apart: its opcode, the registers that it reads and writes, its address
 * and its branch target. NVIDIA does not document SASS, so this errs towards saying nothing. */
#pragma once

#include "trace/profile/profile.h"

#define NO_INSTRUCTION SIZE_MAX

enum {
    FIRST_UNIFORM_REGISTER = 256, /* R5 is register 5, and UR5 is this plus 5 */
    MAX_OPERAND_REGISTERS = 8,
    REGISTER_LIMIT = 2 * FIRST_UNIFORM_REGISTER + MAX_OPERAND_REGISTERS, /* no operand reaches it */
    MAX_READ_OPERANDS = 12
};

/* The consecutive registers of one operand. The count is 0 if there is no such operand. */
struct registers {
    unsigned first, count;
};

/* It points into the instruction's text. */
struct sass {
    struct span predicate, opcode, mnemonic; /* "@!P0", "LDG.E.64" and "LDG" */
    const char *operands;
    struct registers written[2]; /* only a texture fetch has a second */
    struct registers read[MAX_READ_OPERANDS];
    unsigned read_count;
};

struct sass sass_parse(const char *text);

/* Whether its mnemonic is among `names`, which are separated by spaces. */
bool sass_is(const struct sass *sass, const char *names);

/* Whether it is a matrix multiply-add, which runs on the tensor cores. */
bool sass_is_mma(const struct sass *sass);

/* How many bytes a load or a store moves for each thread. */
unsigned sass_bytes(const struct sass *sass);

/* The last brackets of an operand such as desc[UR4][R2.64+0x8]. */
struct sass_address {
    struct span base; /* all but the offset; empty if there is no register */
    int64_t offset;
    struct registers registers[2];
};

/* False if the instruction has none. */
bool sass_address(const struct sass *sass, struct sass_address *address);

static inline bool registers_overlap(struct registers a, struct registers b)
{
    return a.count && b.count && a.first < b.first + b.count && b.first < a.first + a.count;
}

static inline bool spans_equal(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* The index of the instruction that a branch goes to. NO_INSTRUCTION if it is no branch, or its target is
 * unknown.
 */
size_t branch_target(const struct profiled_kernel *kernel, size_t branch);

/* Sets `starts_block` after each branch and at its target. The instructions must be in order. */
void mark_blocks(struct profiled_kernel *kernel);
