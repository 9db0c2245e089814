/* Opens the steps that a trace has of a dispatch. This header needs no SPIR-V headers. */
#pragma once

#include "trace/model/trace.h"
#include "trace/steps/steps.h"

/* The dispatch must have a log of steps. The result points into the trace; free it with steps_free(). */
struct steps *open_steps(struct task *task, const struct trace *trace, const struct dispatch *dispatch);

/* If the module has no lines, its steps are shown in the GLSL that spirv-cross makes of it. That is another
 * process, so where lines do not matter, this shows them in the listing of its instructions instead. */
struct steps *open_steps_as_instructions(struct task *task, const struct trace *trace,
                                         const struct dispatch *dispatch);
