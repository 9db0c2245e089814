/* A kernel's code as text for a person: its source, its disassembly, or the instructions around a finding.
 * This header needs no SPIR-V headers. `bytes` is a module, aligned for words, that may be damaged. */
#pragma once

#include "trace/model/trace.h"

/* Adds each source file whose text the module holds to `files`, whole. */
bool read_kernel_sources(struct task *task, const void *bytes, size_t size, struct symbols *files);

/* Appends what spirv-dis makes of the module. If that is missing, or too old for the module, it appends our
 * own listing of the functions instead, and says why in `fallback`, which is otherwise "". */
bool disassemble_kernel(struct task *task, const void *bytes, size_t size, struct text *out,
                        struct brief *fallback);

/* Gives each symbol table the listing of its kernel, if the kernel logged and the trace has its module.
 * Reports then show the instructions around an entry that has no source line. */
bool add_kernel_listings(struct task *task, struct trace *trace);
