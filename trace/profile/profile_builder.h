/* What the parsers of source pages and of listings share: the lines of the text, and the profile that they
 * fill. */
#pragma once

#include "trace/profile/profile.h"

struct profile_builder {
    struct task *task;
    struct profile *profile;
    char *rest;      /* the text that is still to be read; it is written over */
    char line_end;   /* a line feed, or a carriage return in a text with none of those */
    uint64_t line;   /* the number of the current line */
    bool is_unended; /* the current line has no line end */
};

/* Cuts the next line off the text. It lasts as long as the text does. NULL at the end, or if the task has
 * stopped. */
char *next_profile_line(struct profile_builder *builder);

/* These return NULL on failure. A kernel or an instruction stays where it is until the next is added. */

struct profiled_kernel *add_profiled_kernel(struct profile_builder *builder, struct span name);
/* Adds it to the last kernel, with its address for an offset until finish_profile(). */
struct instruction *add_instruction_row(struct profile_builder *builder, uint64_t address, struct span text);
/* Returns a copy that the profile owns. */
const char *keep_string(struct profile_builder *builder, struct span string);

/* Sorts each kernel's instructions, adds up its totals and finds its blocks. Kernels with no instructions go.
 */
void finish_profile(struct profile *profile);
