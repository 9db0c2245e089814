/* What the passes and the GLSL runtime must agree on: the helpers that rewritten code calls, and the layout
 * of what they are given. Both the C code and runtime.comp include this file, so it holds only macros. Run
 * `make runtime` after changing it. */
#ifndef GPUTRACE_RUNTIME_INTERFACE_H /* GLSL has no #pragma once */
#define GPUTRACE_RUNTIME_INTERFACE_H

#include "trace/model/hazard_layout.h"

/* The runtime's functions that a pass may call: each one's constant in C, its name in GLSL, and its
 * parameters. The linker takes the result's type from the compiled runtime. */
/* clang-format off */
#define RUNTIME_HELPERS(HELPER) \
    HELPER(HELPER_START,                  start,                  (UVEC3, UVEC3, UVEC3, UVEC3, UINT, UINT)) \
    HELPER(HELPER_BEGIN_PRINT,            begin_print,            (UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_PRINT_ARGUMENT,         print_argument,         (UINT, UINT, UINT, UINT, UINT, UVEC4, UVEC4)) \
    HELPER(HELPER_LARGER,                 larger,                 (UINT, UINT)) \
    HELPER(HELPER_WATCH_OPERATION,        watch_operation,        (UINT, UINT, UINT, UINT, UVEC3, UINT)) \
    HELPER(HELPER_WATCH_LOAD,             watch_load,             (UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_WATCH_STORE,            watch_store,            (UINT, UINT)) \
    HELPER(HELPER_FINISH_NAN_WATCH,       finish_nan_watch,       ()) \
    HELPER(HELPER_LOG_ACCESS,             log_access,             (UINT, UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_START_FINDINGS,         start_findings,         ()) \
    HELPER(HELPER_START_RACES,            start_races,            (UINT, UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_WATCH_SHARED,           watch_shared,           (UINT, UINT, UINT, UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_WATCH_INDEX,            watch_index,            (UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_BEFORE_BARRIER,         before_barrier,         (UINT, UINT, UINT)) \
    HELPER(HELPER_AFTER_BARRIER,          after_barrier,          ()) \
    HELPER(HELPER_AFTER_SUBGROUP_BARRIER, after_subgroup_barrier, ()) \
    HELPER(HELPER_OTHER_SITE,             other_site,             (UINT)) \
    HELPER(HELPER_LOG_RACE,               log_race,               (UINT, UINT)) \
    HELPER(HELPER_FINISH_RACES,           finish_races,           (UINT, UINT, UINT)) \
    HELPER(HELPER_FINISH_BARRIERS,        finish_barriers,        (UINT, UINT)) \
    HELPER(HELPER_FINISH_BOUNDS,          finish_bounds,          ())
/* clang-format on */

/* ---- The NaN watch ---- */

/* A float is passed as its bits, and a double as its high word, each with the infinity of that form. */
#define F32_INFINITY 0x7F800000u
#define F64_INFINITY 0x7FF00000u

/* The most entries that a thread logs as it ends. */
#define NAN_ORIGINS_KEPT 4u

/* ---- The race watch. race_watch.glsl explains the terms. ---- */

/* The words at the start of a group's shadow. Its cells follow them. */
#define SHADOW_OWNER     0u /* the group's index plus one, or 0 if the shadow is free */
#define SHADOW_RING      1u /* the highest stamp seen at each of the latest barriers */
#define SHADOW_RING_SIZE 16u
#define SHADOW_FIRST_DIVERGENCE                                                                              \
    17u /* the complement of the number of the barrier where threads first parted */
#define SHADOW_FEWEST_BARRIERS 18u /* the complement of the fewest that any thread passed */
#define SHADOW_MOST_BARRIERS   19u
#define SHADOW_DIVERGED_ACCESS 20u /* the access word of the barrier that only some threads reached */
#define SHADOW_OTHER_ACCESS    21u /* the access word of where another thread was instead */
#define SHADOW_OTHER_THREAD    22u /* that thread's local index */
#define SHADOW_THREADS_ENDED   23u /* how many have returned from the kernel's own code */
#define SHADOW_THREADS_DONE    24u /* how many have no more use for the shadow */
#define SHADOW_HEADER_WORDS    25u

/* The stamps in a cell. Those of readers and of atomics are pairs: the highest thread, then the lowest. */
#define CELL_LAST_WRITE         0u
#define CELL_READERS            1u
#define CELL_ATOMICS            3u
#define CELL_WORDS              3u
#define CELL_WORDS_WITH_ATOMICS 5u

/* What watch_shared() is told about a variable, as bits. */
#define TRAIT_CHECK_UNINITIALISED 1u
#define TRAIT_HAS_ATOMICS         2u

/* An access word is a source location with the kind of access above it, as an entry holds the other thread's.
 */
#define ACCESS_WORD_SHIFT GPUTRACE_OTHER_ACCESS_SHIFT

/* A subscript holds up to two leading array indices, with their number in its top bits. One index may take
 * all the bits below that, and two take half each. */
#define SUBSCRIPT_RANK_SHIFT 30u
#define SUBSCRIPT_INDEX_BITS 15u
#define SUBSCRIPT_MAX_RANK   2u

/* Two sites must fit in one word. */
#define MAX_SITE_BITS 16u

/* A thread keeps this many races. For other_site(), the number after theirs stands for its divergent barrier.
 */
#define RACES_KEPT 3u

/* The most entries that a thread logs as it ends: its races, a divergent barrier, an uninitialised read, two
 * indices out of range, and a note that the group went unchecked. */
#define RACE_WATCH_ENTRIES (RACES_KEPT + 5u)

#endif
