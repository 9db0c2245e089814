/* A profile: NVIDIA machine code (SASS) with what Nsight Compute measured for each instruction. A bare
 * listing from cuobjdump or nvdisasm is a profile with no figures. */
#pragma once

#include "trace/base/input.h"
#include "trace/base/memory.h"
#include "trace/profile/reasons.h"

/* The options with which ncu prints a report as a profile. */
#define EXPORT_OPTIONS "--page source --csv --print-source sass"

/* The cost of a memory access has three figures: what it took, and then these. Add one to the cost's own
 * figure. */
enum { IDEAL = 1, EXCESS = 2, FIGURES_PER_COST = 3 };

/* What is measured for an instruction. */
enum figure {
    FIGURE_SAMPLES,
    FIGURE_EXECUTED,
    FIGURE_SECTORS,                                        /* the cost of global memory */
    FIGURE_WAVEFRONTS = FIGURE_SECTORS + FIGURES_PER_COST, /* the cost of shared memory */
    FIGURE_REASONS =
        FIGURE_WAVEFRONTS + FIGURES_PER_COST, /* add a reason, for the samples that stalled on it */
    FIGURES = FIGURE_REASONS + MAX_REASONS
};

enum { NOT_ENCODED = -1 };

struct instruction {
    uint64_t offset; /* from the start of its kernel */
    char *text;
    const char *file, *code; /* the path and the text of its source line; either may be NULL */
    uint32_t line;
    int encoded_stall; /* the cycles that its encoding puts before the next instruction, or NOT_ENCODED */
    bool starts_block; /* control can reach it other than from the instruction before, or that one may branch
                        */
    bool names_label;  /* as a branch does in nvdisasm's listing, where others give an address */
    uint64_t label_address; /* where that label is */
    uint64_t figures[FIGURES];
};

/* One launch, or one function of a listing. */
struct profiled_kernel {
    char *name;
    uint64_t base;  /* the address of offset 0 */
    uint64_t known; /* a bit for each figure that the file has */
    uint64_t totals[FIGURES];
    LIST(struct instruction) instructions; /* by offset; never empty */
};

static_assert(FIGURES <= 64, "`known` has a bit for each figure");

enum { REASON_NAME_SIZE = 24 };

struct profile {
    char *name;
    bool is_listing;
    bool is_cut; /* the file ends within an instruction */
    char reasons[MAX_REASONS]
                [REASON_NAME_SIZE]; /* those of reasons.c, then any others that the file has, then "" */
    LIST(struct profiled_kernel) kernels;
    LIST(char *) strings; /* the paths and source lines that instructions point to */
};

void profile_free(struct profile *profile);
void profiled_kernel_free(struct profiled_kernel *kernel);

static inline bool has_figure(const struct profiled_kernel *kernel, enum figure figure)
{
    return kernel->known >> figure & 1;
}

static inline bool has_reasons(const struct profiled_kernel *kernel)
{
    return kernel->known >> FIGURE_REASONS != 0;
}

/* The samples that stalled for a reason, among an instruction's figures or a kernel's totals. */
static inline uint64_t stalled(const uint64_t *figures, enum reason reason)
{
    return figures[FIGURE_REASONS + reason];
}

static inline void add_figures(uint64_t sum[FIGURES], const uint64_t figures[FIGURES])
{
    for (enum figure figure = 0; figure < FIGURES; figure++)
        sum[figure] = add_saturating(sum[figure], figures[figure]);
}

/* ---- read_profile.c ---- */

/* Whether the input is a profile, a listing, or something else from Nsight Compute, and so is no log. */
bool profile_recognises(const struct input *input);

/* Whether it is Nsight Compute's own binary report, which only ncu can read. */
bool is_ncu_report(const struct input *input);

/* Reads a source page or a listing. `name` is for messages. Free the profile even on failure. */
bool profile_read(struct task *task, const char *name, const struct input *input, struct profile *profile);
