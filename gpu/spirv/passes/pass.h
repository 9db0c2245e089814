/* What a pass is, and what the rewriter offers it. A pass goes through the kernel's code and adds calls to
 * the runtime's helpers. Only the last adds control flow to the kernel's own functions. rewrite.c has the
 * table of passes. */
#pragma once

#include "gpu/spirv/core/emit.h"
#include "gpu/spirv/core/reflect.h"
#include "gpu/spirv/passes/rewrite_options.h"
#include "gpu/spirv/passes/sources.h"
#include "gpu/spirv/passes/unchecked.h"
#include "gpu/spirv/runtime/access_plan.h"
#include "gpu/spirv/runtime/linker.h"

#define PRINTF_SET "NonSemantic.DebugPrintf"

#define HELPER_CONSTANT(constant, name, parameters) constant,
enum helper { RUNTIME_HELPERS(HELPER_CONSTANT) HELPER_COUNT };
#undef HELPER_CONSTANT

/* One rewriting of one module. */
struct rewriter {
    struct task *task;
    struct module module;
    const struct kernel_interface *kernel;
    const struct rewrite_options *options;
    struct symbols *symbols;
    struct source_map sources;
    struct source_position position; /* of the instruction that rewrite_code() is at */
    uint32_t glsl_set;               /* the id of GLSL.std.450, or 0 */

    uint32_t next_tag;
    struct map site_tags; /* the distances of site_word()'s from the plan's first, by name, format and type */

    struct linker linker;           /* of the runtime; opened by the first call to a helper */
    uint32_t helpers[HELPER_COUNT]; /* the runtime's id for each, or 0 if nothing calls it */
    word_list new_inputs;           /* the built-ins that the entry point must list */
    word_list new_privates;         /* and the variables that it must list from SPIR-V 1.4 on */
    word_list new_functions;        /* their code, which joins the module's at the end */

    /* The id that the watch of memory must give to the taint of a load of shared memory, by the load's
     * result. */
    struct map taints_of_reads;

    /* Each pass adds what it needs. If no pass needs any slots of the debug buffer, the kernel logs nothing.
     */
    unsigned keeps;        /* KEEPS_ bits */
    bool needs_subgroups;  /* the runtime must be told the thread's lane and the size of a subgroup */
    uint32_t inline_slots; /* filled if each instruction that logs runs once */
    struct access_plan *plan;
    struct text *notes; /* for the user, each ended by a line break */
};

/* Only `instrument` is required. `state` is the pass's own: `state_size` bytes that start as zeros. */
struct pass {
    size_t state_size;

    /* Edits the module. The code that earlier passes have added is there too, but has no id_facts. */
    void (*instrument)(struct rewriter *rewriter, void *state);

    /* These add code that each thread runs: before the kernel's own, after it, and once its findings are
     * logged. */
    void (*begin_thread)(struct rewriter *rewriter, void *state);
    void (*end_thread)(struct rewriter *rewriter, void *state);
    void (*leave_thread)(struct rewriter *rewriter, void *state);

    /* A watch has this. It is asked about each of the kernel's own instructions, after `instrument`. */
    enum unchecked_kind (*find_gap)(const struct rewriter *rewriter, const void *state,
                                    const uint32_t *instruction);

    /* Frees what the state points to. */
    void (*release)(void *state);
};

static inline bool watch_is_on(const struct rewriter *rewriter, enum watch watch)
{
    return rewriter->options->watches & watch;
}

/* ---- Code ---- */

/* Calls `visit` for each of the kernel's own instructions, which must copy it back into the code or replace
 * it. What earlier passes have added stays as it is. */
void rewrite_code(struct rewriter *rewriter, void (*visit)(void *context, uint32_t *instruction),
                  void *context);

/* Goes through the kernel's functions as they were given. */
#define FOR_EACH_GIVEN_INSTRUCTION(at, module)                                                               \
    for (const uint32_t *at = (module)->first_function; at < (module)->input_end; at += word_count(at))

/* The number of an instruction of GLSL.std.450, or 0 for any other. */
static inline uint32_t glsl_instruction(const struct rewriter *rewriter, const uint32_t *instruction)
{
    return is_from_set(instruction, rewriter->glsl_set) ? operand_of(instruction, 3) : 0;
}

/* The id of input number `i` of an instruction that has a result, or of an extended one. */
static inline uint32_t input_of(const uint32_t *instruction, uint32_t i)
{
    return operand_of(instruction, (opcode(instruction) == SpvOpExtInst ? 4 : 2) + i);
}

/* Adds a call to the end of the code, and returns the id of its result. The arguments are ids. */
uint32_t call_helper(struct rewriter *rewriter, enum helper helper, const uint32_t *arguments, size_t count);

/* Makes the runtime call a function of the module in place of a helper of its own. */
void replace_helper(struct rewriter *rewriter, enum helper helper, uint32_t function);

static inline bool helper_is_called(const struct rewriter *rewriter, enum helper helper)
{
    return rewriter->helpers[helper] != 0;
}

static inline bool runtime_is_called(const struct rewriter *rewriter)
{
    return rewriter->linker.module != NULL;
}

/* The code that is added between these two is a new function, from begin_function() to its last block's end.
 * Give the second what the first returns. */
word_list suspend_code(struct rewriter *rewriter);
void finish_new_function(struct rewriter *rewriter, word_list suspended);

/* Declares a variable of each thread's own, and returns its id. `initialiser` is the id of a constant. */
uint32_t add_private_variable(struct rewriter *rewriter, uint32_t type, uint32_t initialiser);

/* Adds an operation on the thread's subgroup, with what it needs of the module. Its scope comes before
 * `operands`. */
uint32_t add_subgroup_value(struct rewriter *rewriter, SpvCapability capability, SpvOp op, uint32_t type,
                            const uint32_t *operands, size_t count);

/* Whether it declares or works on a cooperative matrix or vector, of any vendor's. */
bool is_cooperative(SpvOp op);

/* The value of an integer or boolean constant in this pipeline. False if it is unknown, or over 32 bits. */
bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value);

/* ---- Tags ---- */

/* Where to start `next_tag`, so that new tags do not meet the kernel's own. */
uint32_t first_free_tag(const struct symbols *symbols);

/* Names the next tag and returns its number. The message may be NULL. */
uint32_t add_tag(struct rewriter *rewriter, const char *name, const struct message *message);

/* Returns the site word, a plain number, for a finding at the current position: see interface.h. `format` is
 * that of its message, whose floats are of the type `operands`. It is NULL for an assert. */
uint32_t site_word(struct rewriter *rewriter, const char *name, const char *format, enum type operands);

/* The same for an operation, as the id of a constant. With no line to go by, it is named after the id that
 * `spirv-dis --raw-id` shows for its result. */
uint32_t operation_site(struct rewriter *rewriter, const uint32_t *instruction, const char *name,
                        const char *format, enum type operands);

static inline uint32_t tag_of_site_word(const struct rewriter *rewriter, uint32_t word)
{
    return rewriter->plan->first_site_tag + (word >> SITE_TAG_SHIFT) % SITE_TAGS;
}
