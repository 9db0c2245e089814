/* A trace in memory. Every reader builds one, and every analysis reads one.
 *
 * The records stay where the reader found them, usually in a mapped file. An entry is known by its position:
 * the number of its first slot, counted through all dispatches. */
#pragma once

#include "trace/base/input.h"
#include "trace/model/geometry.h"
#include "trace/model/modules.h"
#include "trace/model/slot.h"
#include "trace/model/step_log.h"
#include "trace/model/symbols.h"

enum {
    BLOCK_SLOTS = 4096, /* a block is the unit of scanning and of checksums */
    SUM_BUCKETS = 32,
    HISTOGRAM_BINS = GPUTRACE_HIST_BINS,
    MAX_DISPATCHES = 1 << 22
};

#define NO_POSITION UINT32_MAX
#define NO_THREAD   UINT64_MAX

/* ---- What the device counted. These are also the records of a saved trace's DROP, STAT and HIST. ---- */

/* Entries that did not fit the buffer: those of one tag or, for a finding, those of one call site. */
struct loss {
    uint32_t tag, kind, location;
    uint32_t flags;
    uint64_t count;
    uint64_t thread; /* one that lost an entry, or NO_THREAD */
};

enum { LOSS_UNSURE = 1 /* the entry may have been kept after all, so it is not counted as dropped */ };

/* What dbg_stats gathered under one tag. */
struct device_stats {
    uint32_t tag, flags;
    uint32_t min, max;         /* f32 bits */
    uint64_t finite, nan, inf; /* counts of values */
    int64_t sums[SUM_BUCKETS]; /* bucket b counts units of 2^(8b - 150), which makes the total exact */
};

enum {
    STATS_NO_SUM = 1,     /* the sum may have wrapped */
    STATS_NO_SPECIALS = 2 /* NaN and Inf were not counted apart */
};

/* What dbg_histogram gathered under one tag. */
struct device_histogram {
    uint32_t tag, flags;
    uint32_t lo, hi; /* the range, as f32 bits */
    uint64_t bins[HISTOGRAM_BINS], below, above, nan;
};

enum {
    HISTOGRAM_NO_RANGE = 1,    /* the file does not record it */
    HISTOGRAM_MIXED_RANGES = 2 /* the calls gave different ones */
};

/* ---- Dispatches ---- */

/* Operations of one kind in a dispatch's kernel that a watch could not see. */
struct unchecked {
    char *what;
    uint32_t count; /* of instructions */
};

struct dispatch {
    uint32_t number;               /* in the trace, from 0 */
    const struct symbols *symbols; /* one of the trace's tables */
    struct geometry geometry;

    /* What dispatch_set_metadata() finds. Any of the strings may be NULL. */
    char *metadata;   /* the JSON object itself, kept whole for conversion */
    char *kernel;     /* its name */
    char *past_limit; /* which limit of the device it broke */
    char *untouched;  /* why its kernel could not be instrumented */
    bool captured;    /* the metadata has its labels, constants and bindings */
    bool in_flight;   /* it had not finished when the buffer was read */
    bool left_out;    /* the user's --kernel or --dispatch kept it from being instrumented */
    bool is_replayed;
    uint32_t recorded_number; /* the one that it has in its recording, if it is replayed */
    bool is_timed;
    double ms;       /* on the device, if it is timed */
    uint64_t module; /* the hash of its kernel's own SPIR-V, for modules_find(); 0 if unknown */
    LIST(struct unchecked) unchecked;
    LIST(char *) labels; /* the debug labels around it, outermost first */

    const struct slot *slots;
    uint32_t slot_count;
    bool metal;          /* the slots are in metal-debug's layout: see slot_from_metal() */
    bool is_array;       /* it came from an array, whose nth element is thread n's */
    enum fp8 fp8;        /* what that array's elements were stored as */
    struct array *array; /* where they lie, if that is in the trace's input: see array_trace.h */
    bool silent;         /* no thread reached a debug call */
    void *owned_slots;   /* the same as `slots` if those are a copy that must be freed, and otherwise NULL */

    /* Set by trace_seal(). */
    uint32_t base; /* the position of its first slot; a multiple of 64, so that bitmap words are not shared */
    uint32_t first_block;

    const uint8_t *checksums; /* 64 bits for each of the first `checked_blocks` blocks */
    uint32_t checked_blocks;

    uint32_t blank_slots;      /* slots that are expected to be empty, and so are not torn */
    uint64_t torn_earlier;     /* torn slots that a conversion left out */
    uint64_t needed_slots;     /* the room that would have kept everything; 0 if unknown */
    uint64_t dropped_untagged; /* dropped entries whose tags are unknown, and so are not in `losses` */
    uint64_t unkeyed_values;   /* given to dbg_stats or dbg_histogram under a tag that found no cell */
    LIST(struct loss) losses;
    LIST(struct device_stats) stats;
    LIST(struct device_histogram) histograms;
    struct step_log steps;
};

/* ---- Traces ---- */

/* What the first scan to reach a block learns about it: see scan.h. */
struct block_survey {
    uint64_t first_thread, last_thread;   /* bounds, which are not always reached */
    uint32_t dispatch;                    /* its number; set by trace_seal() */
    uint16_t entries, torn, outside_grid; /* counts of records, by enum record_state */
    uint16_t types;                       /* bit t is set if type t occurs */
    bool done;                            /* the block has been surveyed */
    bool simple;                          /* every entry is slot_is_simple(), and the geometry is narrow */
    bool indexed;                         /* it holds an index, so the trace has tensors */
    bool damaged;                         /* its checksum is wrong, so its entries are left out */
};

/* What is known of each zone without reading it: see zone_bounds.h. The columns are one allocation, which
 * `labels` starts. */
struct zone_bounds {
    uint32_t *labels; /* that all its entries have, or MIXED_LABELS */
    uint32_t *low_keys,
        *high_keys; /* bounds on the scalar_key() of its values, if that label's type is narrow */
    uint32_t *first_threads, *last_threads; /* opposite corners of a box that holds its threads */
    uint16_t *codes;                        /* by position: see sketch.h */
};

/* The types of the block's values that fit one word, as a bit for each. */
static inline uint32_t narrow_types_of(const struct block_survey *survey)
{
    return survey->types & ((1u << NARROW_TYPE_COUNT) - 1) & ~(1u << TYPE_NONE);
}

/* It owns all that it points to, except `format`. */
struct trace {
    char *name;         /* for messages; usually the file's path */
    const char *format; /* the name of its file format */
    struct input input;
    char *device;       /* may be NULL */
    char *only;         /* the filter that limited logging, or NULL */
    char *incomplete;   /* why there should have been more, or NULL */
    char *damage;       /* why reading stopped early, or NULL */
    char *if_empty;     /* what the writer knew of why there might be no entries, or NULL */
    LIST(char *) notes; /* anything else that the user should be told */

    /* See coverage.h. */
    char *watches;   /* those asked for, as in "nan races"; "" for none; NULL if it does not say */
    char *unwatched; /* why some work may have run of which it has no dispatch, or NULL */
    uint32_t skipped_dispatches;    /* that a replay could not run, and so are not among its own */
    uint32_t unreplayed_dispatches; /* of the program, which were not recorded or not chosen for a replay */
    bool has_other_checks; /* besides watches and debug calls: poison, repeats or compute-sanitizer */

    bool lacks_elements; /* its arrays' elements are not entries yet: see array_trace.h */
    bool was_retyped;    /* the user's type applied to some array */
    bool is_text;
    uint64_t lines_skipped; /* lines of a text log that were not understood */
    LIST(struct symbols *) symbols;
    LIST(struct dispatch) dispatches;
    struct module_store modules;

    /* Set by trace_seal(). Scans fill in the three arrays with no lock, so run one operation at a time. */
    uint32_t position_count, block_count;
    struct block_survey *surveys; /* by block */
    uint64_t *entries;            /* a bit at the position of each whole record */
    uint16_t *tag_hints;          /* by zone: the union of the tag_hint() of every tag there */

    struct zone_bounds zone_bounds; /* NULLs until trace_bound_zones(), and again after trace_seal() */
};

/* The tag hints are a zone map, which lets a filter skip slots that cannot have its tags. A zone is as many
 * positions as a warp fills at once, and so tends to hold one tag. */
enum { ZONE_SLOTS = 32, ZONES_PER_WORD = 64 / ZONE_SLOTS };

/* One of 16 bits. It depends only on a tag's low bits, so a slot's whole label may be given. */
static inline uint32_t tag_hint(uint32_t tag)
{
    return 1u << tag % 16;
}

/* ---- Building a trace ---- */

struct trace *trace_create(struct task *task, const char *name);
void trace_free(struct trace *trace);

/* Adds an empty symbol table. The pointer lasts as long as the trace. */
struct symbols *trace_add_symbols(struct task *task, struct trace *trace);

/* Adds an empty dispatch. The pointer lasts until the next is added. */
struct dispatch *trace_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols);

/* Removes all but the first `keep` dispatches. */
void trace_remove_dispatches(struct trace *trace, size_t keep);

/* Gives a dispatch a copy of `slots` that it owns. Its `slot_count` must be set. */
bool dispatch_copy_slots(struct task *task, struct dispatch *dispatch, const void *slots);

/* Sets one of the trace's strings, such as `incomplete`, unless it is set already. */
bool trace_set_once(struct task *task, char **message, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds to `notes`, unless the note is there already. */
bool trace_add_note(struct task *task, struct trace *trace, const char *note);

/* Numbers the positions and blocks. Call it after the last change and before any analysis. */
bool trace_seal(struct task *task, struct trace *trace);

/* ---- Asking about a sealed trace ---- */

/* The name of the one tag of an array that has no name of its own. */
#define ARRAY_TAG "array"

/* Whether it is an array, or a file of several. */
static inline bool trace_is_array(const struct trace *trace)
{
    return trace->dispatches.count > 0 && trace->dispatches.items[0].is_array &&
           LIST_LAST(&trace->dispatches)->is_array;
}

/* A tensor that the symbols do not declare is seen only once its block has been surveyed. */
bool trace_has_tensors(const struct trace *trace);

/* The dispatch that holds a position. */
const struct dispatch *dispatch_at(const struct trace *trace, uint32_t position);

/* How many entries certainly did not fit the buffer. */
uint64_t dispatch_dropped(const struct dispatch *dispatch);

/* How many records of a surveyed dispatch are torn. */
uint64_t dispatch_torn(const struct trace *trace, const struct dispatch *dispatch);

/* `run` and `replay` put what they find in a dispatch's outputs after it, as arrays. The name of such an
 * array's kernel starts with this. */
#define OUTPUTS_PREFIX "outputs of "

static inline bool holds_outputs(const struct dispatch *dispatch)
{
    return dispatch->is_array && dispatch->number > 0 && dispatch->kernel &&
           starts_with(dispatch->kernel, OUTPUTS_PREFIX);
}

/* Whether it is from a replay, and has another number in its recording. */
static inline bool was_renumbered(const struct dispatch *dispatch)
{
    return dispatch->is_replayed && dispatch->recorded_number != dispatch->number;
}

static inline uint32_t dispatch_blocks(const struct dispatch *dispatch)
{
    return (uint32_t)divide_up(dispatch->slot_count, BLOCK_SLOTS);
}
