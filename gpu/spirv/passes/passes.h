/* The parts of spirv_rewrite(). */
#pragma once

#include "gpu/spirv/passes/rewrite.h"

#define PRINTF_SET "NonSemantic.DebugPrintf"

/* Those of runtime.comp. */
enum helper {
    HELPER_START,
    HELPER_BEGIN_PRINT,
    HELPER_PRINT_ARGUMENT,
    HELPER_LARGER,
    HELPER_WATCH_OPERATION,
    HELPER_WATCH_LOAD,
    HELPER_WATCH_STORE,
    HELPER_FINISH_WATCH,
    HELPER_LOG_ACCESS,
    HELPER_START_FAULTS,
    HELPER_START_RACES,
    HELPER_WATCH_SHARED,
    HELPER_WATCH_INDEX,
    HELPER_BEFORE_BARRIER,
    HELPER_AFTER_BARRIER,
    HELPER_AFTER_SUBGROUP_BARRIER,
    HELPER_RIVAL_SITE,
    HELPER_LOG_RACE,
    HELPER_FINISH_RACES,
    HELPER_FINISH_BARRIERS,
    HELPER_FINISH_FAULTS,
    HELPER_COUNT
};

/* What the race watch needs at a thread's start and end. */
struct race_plan {
    word_list places;    /* by site */
    uint32_t slab_words; /* 0 if the kernel has no shared memory and no barrier */
    uint32_t barrier_tag, unchecked_tag;
    bool has_subgroup_barriers;
};

struct rewriter {
    struct module module;
    const struct kernel_interface *kernel;
    const struct rewrite_options *options;
    struct symbols *symbols;

    struct map files; /* from the id of a file's name to its place among the symbols' files */
    uint32_t debug_info_set;
    uint32_t next_tag;
    uint32_t helpers[HELPER_COUNT]; /* ids, taken at the first call */
    word_list new_globals, new_inputs;
    uint32_t print_slots;
    struct race_plan races;
};

static inline bool helper_is_called(const struct rewriter *rewriter, enum helper helper)
{
    return rewriter->helpers[helper] != 0;
}

/* sources.c: adds the module's source files to the symbols. */
void gather_sources(struct rewriter *rewriter);

/* Where the code has got to. Begin with zeros. */
struct place {
    uint32_t location; /* 0 if unknown */
    bool in_header;    /* inside gputrace.glsl */
    bool in_header_function;
};

void follow_place(const struct rewriter *rewriter, const uint32_t *instruction, struct place *place);
/* Takes the next tag number. The message may be NULL. */
uint32_t add_tag(struct rewriter *rewriter, const char *name, const struct message *message);

/* printf.c and watch_nan.c */
void replace_printf(struct rewriter *rewriter);
void add_nan_watch(struct rewriter *rewriter);

/* watch_access.c and watch_races.c */
void add_access_watch(struct rewriter *rewriter);
void add_race_watch(struct rewriter *rewriter);
void start_race_watch(struct rewriter *rewriter);
void finish_race_watch(struct rewriter *rewriter);

/* runtime.c */
uint32_t call_helper(struct rewriter *rewriter, enum helper helper, const uint32_t *arguments, size_t count);
void link_runtime(struct rewriter *rewriter);

/* entry.c: gives the kernel an entry point that starts the runtime, calls the old one and finishes the
 * watches. */
uint32_t add_wrapper(struct rewriter *rewriter);
void replace_entry_point(struct rewriter *rewriter, uint32_t wrapper);
/* Only within the wrapper. */
uint32_t load_built_in(struct rewriter *rewriter, SpvBuiltIn built_in, uint32_t components);
