/* The branches of a kernel as arrows in the margin of its listing. An arrow joins a target to every branch
 * that goes there, and runs in a lane. Short arrows get the lanes nearest to the code, so that they nest. */
#pragma once

#include "trace/profile/sass.h"

enum { JUMP_LANES = 8 };

/* What the margin holds beside one instruction. Each set has a bit for each lane; bit 0 is nearest the code.
 */
struct jump_row {
    uint8_t up, down; /* an arrow goes on to the row above, or below */
    uint8_t joined;   /* an arrow starts or ends here */
    uint8_t loops;    /* the arrow has a branch that goes backward */
    bool is_target;
    size_t target; /* of this instruction, or NO_INSTRUCTION if it is no branch */
};

struct jump_arrow {
    size_t target;
    size_t first, last; /* the instructions that it spans, the target among them */
    unsigned lane;      /* JUMP_LANES if none was free */
};

/* All zeros is safe to free. */
struct jumps {
    struct jump_row *rows; /* by instruction */
    LIST(struct jump_arrow) arrows;
    unsigned lanes; /* in use */
};

/* Free the result even on failure. */
bool find_jumps(struct task *task, const struct profiled_kernel *kernel, struct jumps *jumps);
void jumps_free(struct jumps *jumps);

/* The arrow that ends at an instruction, or NULL. */
const struct jump_arrow *arrow_to(const struct jumps *jumps, size_t target);
