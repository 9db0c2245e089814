/* A thread's story: what `gputrace steps` prints. */
#pragma once

#include "trace/report/printer.h"
#include "trace/steps/steps.h"

/* Each line of source that the thread ran, with what it did there. */
void print_story(struct printer *printer, struct thread_steps *thread, bool every_instruction);

/* The JSON has every instruction. */
void print_story_json(struct printer *printer, struct thread_steps *thread);

/* What to say of steps whose run gave other outputs than an unrecorded one; or NULL. */
const char *steps_caveat(const struct steps *steps);

/* Prints a line of source without its indent, unless its text was not kept. */
void say_source_text(struct printer *printer, enum style style, struct source_line line);
