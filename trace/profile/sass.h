/* As much of SASS as its text gives away. NVIDIA does not document it, so this errs towards saying nothing.
 */
#pragma once

#include "trace/profile/profile.h"

#define NO_INSTRUCTION SIZE_MAX

/* A register is its number, with UNIFORM added for a uniform one. */
enum { UNIFORM = 256, MAX_USES = 12, MOST_REGISTERS = 8 /* in one operand */ };

struct registers {
    unsigned first, count;
};

struct sass {
    struct span predicate, opcode, mnemonic; /* "@!P0", "LDG.E.64" and "LDG" */
    const char *operands;
    struct registers written[2], read[MAX_USES]; /* a texture fetch has two destinations */
    unsigned read_count;
};

struct sass sass_parse(const char *text);
/* `names` are separated by spaces. */
bool sass_is(const struct sass *sass, const char *names);
bool sass_is_mma(const struct sass *sass);
/* What a load or a store moves for each thread. */
unsigned sass_bytes(const struct sass *sass);

/* As in desc[UR4][R2.64+0x8]. */
struct sass_address {
    struct span base;
    int64_t offset;
    struct registers registers[2];
};

bool sass_address(const struct sass *sass, struct sass_address *address);

static inline bool registers_overlap(struct registers a, struct registers b)
{
    return a.count && b.count && a.first < b.first + b.count && b.first < a.first + a.count;
}

static inline bool spans_equal(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Where a branch goes, if its text has the address. */
size_t branch_target(const struct profiled_kernel *kernel, size_t branch);
void mark_blocks(struct profiled_kernel *kernel);
