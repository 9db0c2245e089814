/* Moving through a thread's steps as a debugger does, in either direction. To be at a step is to have
 * executed it. Each function gives none if there is nowhere to go. */
#pragma once

#include "trace/steps/values.h"

enum stride {
    STRIDE_INSTRUCTION,
    STRIDE_INTO, /* to the end of the next line that runs, in whichever function */
    STRIDE_OVER, /* the same, but not within a call */
    STRIDE_OUT   /* to the caller */
};

struct step take_stride(struct step from, enum stride stride, bool forward);

/* The end of the statement that a step is in. */
struct step statement_end(struct step step);

/* The next time that a line runs or, if it never does again, the last time that it did. */
struct step run_to_line(struct step from, struct source_line line);

/* The next operation or load whose value is a NaN or an infinity that none of its operands was. */
struct step next_non_finite(struct step from, bool forward);

/* ---- The call stack ---- */

enum { MAX_FRAMES = 32 };

struct call_frame {
    const char *function;
    struct source_line line;
    bool is_inlined;
};

struct call_stack {
    struct call_frame frames[MAX_FRAMES]; /* the innermost first */
    uint32_t count;
    bool is_cut; /* its outer frames are unknown */
};

struct call_stack call_stack_at(struct step step);

/* The function that a step is in, which may have been inlined. */
const char *step_function_name(struct step step);
