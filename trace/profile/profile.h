/* NVIDIA machine code with its samples: an Nsight Compute source page, or a bare listing. */
#pragma once

#include "trace/base/input.h"
#include "trace/base/memory.h"
#include "trace/profile/reasons.h"

#define EXPORT_OPTIONS "--page source --csv --print-source sass"

enum figure {
    FIGURE_SAMPLES,
    FIGURE_EXECUTED,
    FIGURE_SECTORS, /* each of these two is followed by its ideal and its excess */
    FIGURE_WAVEFRONTS = FIGURE_SECTORS + 3,
    FIGURE_REASONS = FIGURE_WAVEFRONTS + 3, /* plus a reason */
    FIGURES = FIGURE_REASONS + MAX_REASONS
};

enum { IDEAL = 1, EXCESS = 2, NOT_ENCODED = -1 };

struct instruction {
    uint64_t offset;
    char *text;
    const char *file, *code; /* of its source line; either may be NULL */
    uint32_t line;
    int encoded_stall; /* cycles before the next instruction may issue */
    bool starts_block;
    uint64_t figures[FIGURES];
};

/* One launch, or one function of a listing. */
struct profiled_kernel {
    char *name;
    uint64_t base;  /* the address of offset 0 */
    uint64_t known; /* a bit for each figure that the file has */
    uint64_t totals[FIGURES];
    LIST(struct instruction) instructions; /* by offset */
};

struct profile {
    char *name;
    bool is_listing, is_cut;
    char reasons[MAX_REASONS][24]; /* those of `enum reason`, and then any that are new to us */
    LIST(struct profiled_kernel) kernels;
    LIST(char *) strings;
};

/* Whether it is a profile, a listing, or something else from Nsight Compute, and so no log. */
bool profile_recognises(const struct input *input);
bool is_ncu_report(const struct input *input);

/* Free it even on failure. */
bool profile_read(struct task *task, const char *name, const struct input *input, struct profile *profile);
void profile_free(struct profile *profile);
void profiled_kernel_free(struct profiled_kernel *kernel);

static inline bool has_figure(const struct profiled_kernel *kernel, enum figure figure)
{
    return kernel->known >> figure & 1;
}

static inline bool has_reasons(const struct profiled_kernel *kernel)
{
    return kernel->known >> FIGURE_REASONS;
}

static inline uint64_t stalled(const uint64_t *figures, enum reason reason)
{
    return figures[FIGURE_REASONS + reason];
}

/* ---- For the two readers ---- */

struct profile_text {
    struct task *task;
    struct profile *profile;
    char *rest;
    uint64_t line;
    char line_end;
    bool is_unended; /* the current line has no line end */
};

/* Cuts the next line off the text. NULL at the end. */
char *next_profile_line(struct profile_text *text);
struct profiled_kernel *add_profiled_kernel(struct profile_text *text, struct span name);
/* To the last kernel, with its address for an offset. */
struct instruction *add_instruction_row(struct profile_text *text, uint64_t address, struct span code);
const char *keep_string(struct profile_text *text, struct span string);

void read_source_page(struct profile_text *text);
void read_listing(struct profile_text *text);
