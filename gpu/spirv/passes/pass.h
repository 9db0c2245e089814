/* What a pass is, and what the rewriter offers it. A pass goes through the kernel's code and adds calls to
 * the runtime's helpers. It adds no control flow of its own. rewrite.c has the table of passes. */
#pragma once

#include "gpu/spirv/core/reflect.h"
#include "gpu/spirv/passes/rewrite_options.h"
#include "gpu/spirv/passes/sources.h"
#include "gpu/spirv/passes/unchecked.h"
#include "gpu/spirv/runtime/interface.h"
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
    uint32_t next_tag;

    struct linker linker;           /* of the runtime; opened by the first call to a helper */
    uint32_t helpers[HELPER_COUNT]; /* the runtime's id for each, or 0 if nothing calls it */
    word_list new_inputs;           /* the built-ins that the entry point must list */

    /* Each pass adds what it needs of the debug buffer. If no pass needs any slots, the kernel logs nothing.
     */
    uint32_t inline_slots; /* filled if each instruction that logs runs once */
    uint32_t final_slots;  /* the most that a thread fills as it ends */
    uint32_t shadow_words; /* for each group that runs at once */
};

/* Only `instrument` is required. `state` is the pass's own: `state_size` bytes that start as zeros. */
struct pass {
    size_t state_size;

    /* Edits the module. The code that earlier passes have added is there too, but has no id_facts. */
    void (*instrument)(struct rewriter *rewriter, void *state);

    /* These add code that each thread runs before and after the kernel's own. Passes end in reverse order. */
    void (*begin_thread)(struct rewriter *rewriter, void *state);
    void (*end_thread)(struct rewriter *rewriter, void *state);

    /* A watch has this. It is asked about each of the kernel's own instructions, after `instrument`. */
    enum unchecked_kind (*find_gap)(const struct rewriter *rewriter, const void *state,
                                    const uint32_t *instruction);

    /* Frees what the state points to. */
    void (*release)(void *state);
};

/* Adds a call to the end of the code, and returns the id of its result. The arguments are ids. */
uint32_t call_helper(struct rewriter *rewriter, enum helper helper, const uint32_t *arguments, size_t count);

static inline bool helper_is_called(const struct rewriter *rewriter, enum helper helper)
{
    return rewriter->helpers[helper] != 0;
}

static inline bool runtime_is_called(const struct rewriter *rewriter)
{
    return rewriter->linker.module != NULL;
}

/* Whether it declares or works on a cooperative matrix or vector, of any vendor's. */
bool is_cooperative(SpvOp op);

/* Where to start `next_tag`, so that new tags do not meet the kernel's own. */
uint32_t first_free_tag(const struct symbols *symbols);

/* Names the next tag and returns its number. The message may be NULL. */
uint32_t add_tag(struct rewriter *rewriter, const char *name, const struct message *message);

/* The value of an integer or boolean constant in this pipeline. False if it is unknown, or over 32 bits. */
bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value);
