/* What the passes, the GLSL runtime and its hosts must agree on: the helpers that rewritten code calls, and
 * the layout of what they are given. Both the C code and runtime.comp include this file, so it holds only
 * macros. Run `make runtime` after changing it. */
#ifndef GPUTRACE_RUNTIME_INTERFACE_H /* GLSL has no #pragma once */
#define GPUTRACE_RUNTIME_INTERFACE_H

#include "trace/model/hazard_layout.h"

/* The runtime's functions that a pass may call: each one's constant in C, its name in GLSL, and its
 * parameters. The linker takes the result's type from the compiled runtime. */
/* clang-format off */
#define RUNTIME_HELPERS(HELPER) \
    HELPER(HELPER_START,                  start,                  (UVEC3, UVEC3, UVEC3, UVEC3, UINT, UINT)) \
    HELPER(HELPER_START_SUBGROUPS,        start_subgroups,        (UINT, UINT)) \
    HELPER(HELPER_BEGIN_PRINT,            begin_print,            (UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_PRINT_ARGUMENT,         print_argument,         (UINT, UINT, UINT, UINT, UINT, UVEC4, UVEC4)) \
    HELPER(HELPER_LOG_ACCESS,             log_access,             (UINT, UINT, UINT, UINT, UINT)) \
    /* findings.glsl and report.glsl */ \
    HELPER(HELPER_START_FINDINGS,         start_findings,         ()) \
    HELPER(HELPER_OWN_LOCAL_INDEX,        own_local_index,        ()) \
    HELPER(HELPER_LOG_FINDINGS,           log_findings,           (UINT, UINT, BOOL)) \
    /* nan_watch.glsl */ \
    HELPER(HELPER_OPAQUE_ZERO,            opaque_zero,            ()) \
    HELPER(HELPER_LARGER,                 larger,                 (UINT, UINT)) \
    HELPER(HELPER_NOTE_OPERATION,         note_operation,         (UINT, UINT, UVEC2, UVEC3, UVEC2, BOOL)) \
    HELPER(HELPER_NOTE_ARRIVAL,           note_arrival,           (UINT, UINT, UVEC2, UVEC2, BOOL)) \
    HELPER(HELPER_NOTE_STORE,             note_store,             (UINT, UVEC2)) \
    HELPER(HELPER_NOTE_WIDENING,          note_widening,          (UINT, UVEC2)) \
    HELPER(HELPER_NOTE_USE,               note_use,               (UINT, UINT, UVEC2)) \
    HELPER(HELPER_NOTE_CHOICE,            note_choice,            (UINT, UINT, UVEC2)) \
    HELPER(HELPER_SETTLE_NANS,            settle_nans,            ()) \
    HELPER(HELPER_SETTLE_NANS_NOW,        settle_nans_now,        ()) \
    /* undefined_watch.glsl */ \
    HELPER(HELPER_NOTE_UNDEFINED,         note_undefined,         (BOOL, UINT, UVEC3)) \
    HELPER(HELPER_SETTLE_UNDEFINED,       settle_undefined,       ()) \
    HELPER(HELPER_USE_VALUE,              use_value,              (UINT)) \
    HELPER(HELPER_SOURCE_LANE,            source_lane,            (UINT, UINT, UINT)) \
    HELPER(HELPER_LANE_IS_ABSENT,         lane_is_absent,         (UINT, UVEC4)) \
    HELPER(HELPER_SUBGROUP_LANES,         subgroup_lanes,         ()) \
    /* suspect_watch.glsl */ \
    HELPER(HELPER_NOTE_SUSPECT,           note_suspect,           (BOOL, UINT, UVEC3)) \
    HELPER(HELPER_SETTLE_SUSPECTS,        settle_suspects,        ()) \
    HELPER(HELPER_WATCH_SUM,              watch_sum,              (UINT, UVEC2, BOOL, UINT, UINT, UINT)) \
    HELPER(HELPER_MUST_STOP,              must_stop,              (UINT, UINT, UINT)) \
    HELPER(HELPER_HAS_STOPPED,            has_stopped,            ()) \
    /* bounds_watch.glsl */ \
    HELPER(HELPER_NOTE_INDEX,             note_index,             (BOOL, UINT, UVEC3)) \
    HELPER(HELPER_SETTLE_INDICES,         settle_indices,         ()) \
    HELPER(HELPER_START_TABLE,            start_table,            ()) \
    HELPER(HELPER_LOOK_UP_DESCRIPTOR,     look_up_descriptor,     (UINT)) \
    HELPER(HELPER_ELEMENTS_WITHIN,        elements_within,        (UINT, UINT, UINT)) \
    HELPER(HELPER_CHECK_ADDRESS,          check_address,          (UINT, UINT, UVEC2, UINT, UINT)) \
    /* race_watch.glsl and barrier_watch.glsl */ \
    HELPER(HELPER_TAKE_SHADOW,            take_shadow,            (UINT)) \
    HELPER(HELPER_NUMBER_SUBGROUP,        number_subgroup,        (BOOL)) \
    HELPER(HELPER_START_STAMPS,           start_stamps,           (UINT, UINT, BOOL, UINT)) \
    HELPER(HELPER_WATCH_SHARED,           watch_shared,           (UINT, UINT, UINT, BOOL, UVEC2, UINT)) \
    HELPER(HELPER_WATCH_SHARED_BLOCK,     watch_shared_block,     (UINT, UINT, UINT, BOOL, UVEC4, UVEC2, UVEC3, UINT)) \
    HELPER(HELPER_SETTLE_RACES,           settle_races,           ()) \
    HELPER(HELPER_SITE_DETAILS,           site_details,           (UINT)) \
    HELPER(HELPER_BEFORE_BARRIER,         before_barrier,         (UINT)) \
    HELPER(HELPER_AFTER_BARRIER,          after_barrier,          (BOOL)) \
    HELPER(HELPER_AFTER_SUBGROUP_BARRIER, after_subgroup_barrier, ()) \
    HELPER(HELPER_FINISH_BARRIERS,        finish_barriers,        (UINT)) \
    HELPER(HELPER_RELEASE_SHADOW,         release_shadow,         ()) \
    /* access_log.glsl */ \
    HELPER(HELPER_START_ACCESS_LOG,       start_access_log,       (UINT, BOOL)) \
    HELPER(HELPER_CLAIM_RECORDS,          claim_records,          (UINT)) \
    HELPER(HELPER_RECORD_ACCESS,          record_access,          (UINT, BOOL, UINT, UINT, UINT, UINT)) \
    HELPER(HELPER_RECORD_BLOCK,           record_block,           (BOOL, UINT, UINT, UINT, UINT, UINT, UVEC3, UINT)) \
    HELPER(HELPER_RECORD_SYNC,            record_sync,            (UINT, UINT, BOOL, UINT)) \
    HELPER(HELPER_FINISH_ACCESS_LOG,      finish_access_log,      (UINT)) \
    HELPER(HELPER_BLANK_FAILED_CLAIM,     blank_failed_claim,     ()) \
    HELPER(HELPER_DEVICE_FENCE,           device_fence,           ())
/* clang-format on */

/* ---- Findings. findings.glsl explains the terms. ---- */

/* A site word holds a location, above that a tag as its distance from the first site tag, and then a flag. No
 * such distance is 0. */
#define SITE_TAG_SHIFT 20u
#define SITE_TAGS      2048u
#define SITE_FLAG      0x80000000u

/* What the flag says, by the watch. */
#define SITE_IS_NEGATIVE  SITE_FLAG /* of an overflow */
#define SITE_IS_UNWRITTEN SITE_FLAG /* of an undefined value: nothing had written its memory */
#define SITE_IS_SIGNED    SITE_FLAG /* of an index, or of a suspect operation on integers */

/* The kinds of finding that a kernel can have, as bits, and the most entries that a thread logs for each. */
#define KEEPS_NANS      1u
#define KEEPS_UNDEFINED 2u
#define KEEPS_INDICES   4u
#define KEEPS_SUSPECTS  8u
#define KEEPS_LOOP      16u
#define KEEPS_RACES     32u

#define NAN_ENTRIES       3u
#define UNDEFINED_ENTRIES 2u
#define INDEX_ENTRIES     2u
#define SUSPECT_ENTRIES   2u
#define LOOP_ENTRIES      1u
#define RACE_ENTRIES      5u /* three races, a divergent barrier, and the assert that the group was followed */

/* ---- Words of the debug buffer's header that only watches use ---- */

#define WATCH_AT_GAPS          39u /* set by the kernel: GAP_ bits */
#define WATCH_AT_THROWN_AWAY   48u /* by the kernel: the site words of some NaNs that came to nothing */
#define THROWN_AWAY_CELLS      16u
#define WATCH_AT_TABLE_WORDS   86u /* by the host: the size of the table, which follows the shadows */
#define WATCH_AT_RECORDS_LIMIT 87u /* by the host: the access log stays below this slot of the log */

#define GAP_ACCESS_LOG        1u /* an access was not recorded */
#define GAP_SUBGROUP_BARRIERS 2u /* there were too many in a row for a stamp */

/* ---- The NaN watch ---- */

/* A float is passed as its bits, and a double as its high word. Each comes with its limits: the infinity of
 * that form, and the least magnitude that is too large for the float's own type. */
#define F32_INFINITY 0x7F800000u
#define F64_INFINITY 0x7FF00000u

/* ---- Undefined values ---- */

/* A taint is 0 for a value that is defined, and otherwise the site word of its origin, or this. */
#define TAINT_UNWRITTEN 1u /* nothing has read it yet */

/* How a subgroup operation chooses the lane that it reads. */
#define LANE_GIVEN   0u
#define LANE_XOR     1u
#define LANE_UP      2u
#define LANE_DOWN    3u
#define LANE_IN_QUAD 4u
#define LANE_ROTATED 5u

/* ---- The table, in which the host says what the kernel's descriptors and addresses refer to ---- */

/* It starts with a pair of words for each descriptor: its size in bytes, or 0 if that is unknown, and 1 if
 * its accesses are to be recorded. Two pairs come before those of the kernel's bindings. */
#define DESCRIPTOR_WORDS       2u
#define UNKNOWN_DESCRIPTOR     0u /* stays zero */
#define ADDRESS_DESCRIPTOR     1u /* stands for all device addresses */
#define FIRST_BOUND_DESCRIPTOR 2u

/* The ranges of device addresses follow, in slots of four words. The first holds how many there are, and 1 if
 * that is all of them. Each of the others has a start in two words, and a size. They are sorted, and lie
 * apart. */
#define MAX_ADDRESS_RANGES 16384u
#define NO_RANGE           0xFFFFFFFFu

/* ---- The access log. gpu/races reads its records, and takes them out of the trace. ---- */

/* A record is one slot: the group; an offset; the local index, with an element above it; and this label plus
 * the number of an access site. The offset of a sync is its clock, and its element is its subgroup's first
 * thread. */
#define RECORD_LABEL         0x0F000000u /* a blank slot with a type */
#define RECORD_SITE_MASK     0x00FFFFFFu
#define RECORD_ELEMENT_SHIFT 11u

/* The offset of a texel holds x and y. Its element holds its descriptor and z. */
#define TEXEL_Y_SHIFT 16u
#define TEXEL_Z_SHIFT 9u

/* A clock counts the thread's group barriers and, below that, its subgroup barriers since the last. */
#define CLOCK_GROUP_SHIFT 16u

/* What a sync does to the clock. */
#define TICK_NONE     0u
#define TICK_SUBGROUP 1u
#define TICK_GROUP    2u

/* A thread has a bit for each kind of fence that would order something that it has recorded, and this one. */
#define UNSYNCED_CLOCK 1u /* the host has not been told the clock of its latest access */

/* Who shares out the pieces of a block: a cooperative matrix, or a large value. */
#define SHARED_BY_NONE     0u
#define SHARED_BY_SUBGROUP 1u
#define SHARED_BY_GROUP    2u

/* ---- The race watch on shared memory. race_watch.glsl explains the terms. ---- */

/* The words at the start of a group's shadow. */
#define SHADOW_OWNER            0u /* the group's index plus one, or 0 if the shadow is free */
#define SHADOW_RING             1u /* the highest stamp seen at each of the latest barriers */
#define SHADOW_RING_SIZE        16u
#define SHADOW_FIRST_DIVERGENCE 17u /* the complement of the number of the barrier where threads parted */
#define SHADOW_FEWEST_BARRIERS  18u /* the complement of the fewest that any thread passed */
#define SHADOW_MOST_BARRIERS    19u
#define SHADOW_DIVERGED_SITE    20u /* one more than the site of the barrier that only some threads reached */
#define SHADOW_OTHER_STAMP      21u /* of a thread that was somewhere else */
#define SHADOW_SUBGROUPS        22u /* how many the group has */
#define SHADOW_THREADS_ENDED    23u /* how many have returned from the kernel's own code */
#define SHADOW_THREADS_DONE     24u /* how many have no more use for the shadow */
#define SHADOW_HEADER_WORDS     25u

/* A kernel with subgroup barriers then has a word for each thread, with its subgroup and lane. The cells
 * follow. These are the stamps in a cell. All but the first are pairs: the highest thread, then the lowest.
 */
#define CELL_LAST_WRITE     0u
#define CELL_READERS        1u
#define CELL_ATOMICS        3u
#define CELL_ATOMIC_READERS 5u

/* What watch_shared() is told about a variable, as bits. */
#define TRAIT_CHECK_UNINITIALISED 1u
#define TRAIT_HAS_ATOMICS         2u
#define TRAIT_HAS_ATOMIC_READS    4u /* it has TRAIT_HAS_ATOMICS too */
#define TRAIT_RACES_ON_HOST       8u /* they are found from the access log */

#define END_SITE      0u  /* stands for the end of the thread */
#define MAX_SITE_BITS 16u /* two sites must fit in one word */

#define SUBGROUP_BARRIER_BITS 5u
#define MIN_BARRIER_BITS      4u

#endif
