/* The state that the parts of read_program.c share, as they make a struct step_program of a module and its
 * plan. Either may be damaged in any way. */
#pragma once

#include "gpu/spirv/steps/plan.h"
#include "trace/steps/program.h"

struct program_reader {
    struct task *task;
    struct module module;
    specialisation_list constants;
    struct type_table types;
    const struct step_log *log;
    struct step_program *program;
    uint32_t glsl_set, debug_info_set; /* ids, or 0 */

    struct map functions;     /* their indices, by id */
    struct map memories;      /* the first variable of each binding */
    struct map debug_names;   /* the DebugLocalVariable or DebugGlobalVariable of a variable or a function */
    struct map lexical_by_id; /* see `lexical_parents` */
    struct map scopes;        /* by the ids of a lexical scope and of where it was inlined */
    word_list scratch;
};

/* The instruction of a site. */
static inline const uint32_t *site_instruction(const struct program_reader *reader, uint32_t site)
{
    return planned_instruction(&reader->module, &reader->log->sites[site]);
}

/* ---- read_sites.c ---- */

/* Fills in what a site does, and its operands. */
void describe_site(struct program_reader *reader, const uint32_t *at, uint32_t flags, struct step_site *site);

/* ---- read_declarations.c ---- */

/* Adds the constant, variable or undefined value that an instruction declares, if any. `function` is an
 * index, or NO_INDEX outside the code. */
void read_declaration(struct program_reader *reader, const uint32_t *at, uint32_t function);

/* Once the sites are read: lists those that write each variable. */
void find_writers(struct program_reader *reader);

/* ---- read_control_flow.c ---- */

/* Once the sites are read: finds the loops and selections around each block, and each function's callers. */
void read_control_flow(struct program_reader *reader);

/* ---- read_debug_info.c ---- */

/* Reads the non-semantic debug information, if there is any. Call it before all of the above. */
void read_debug_info(struct program_reader *reader);

/* An id's name in the source, or "". */
const char *source_name(const struct program_reader *reader, uint32_t id);

/* The lexical scope that a variable was declared in, or 0. */
uint32_t lexical_scope_of(const struct program_reader *reader, uint32_t variable);

/* Call it for each instruction of the code in turn. It updates the index of the scope. */
void follow_scope(struct program_reader *reader, const uint32_t *at, uint32_t *scope);

/* The name of the variable that a DebugValue assigns, or "". */
const char *name_of_debug_value(const struct program_reader *reader, const uint32_t *at);

/* ---- made_source.c ---- */

/* For a module with no lines: makes a text of it, and gives each site a line of that. */
void make_source(struct program_reader *reader, bool may_decompile);
