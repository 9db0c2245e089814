/* A trace in memory. Every reader builds one and every analysis reads one. The entries stay where the reader
 * found them, usually in a mapped file, and are known by position: the number of their first slot, counted
 * through all dispatches. */
#pragma once

#include "trace/base/input.h"
#include "trace/model/geometry.h"
#include "trace/model/slot.h"
#include "trace/model/symbols.h"

enum {
    BLOCK_SLOTS = 4096, /* the unit of scanning and of checksums */
    SUM_BUCKETS = 32,
    HISTOGRAM_BINS = GPUTRACE_HIST_BINS,
    MAX_DISPATCHES = 1 << 22
};

#define NO_POSITION UINT32_MAX
#define NO_THREAD   UINT64_MAX

/* The next three are also the records of a saved trace's DROP, STAT and HIST sections. */

/* Entries that did not fit. For a finding, those of one site. */
struct loss {
    uint32_t tag, kind, location;
    uint32_t flags;
    uint64_t count;
    uint64_t thread; /* one that was lost, or NO_THREAD */
};

enum { LOSS_UNSURE = 1 /* it may have been kept after all, and is not counted as dropped here */ };

struct device_stats {
    uint32_t tag, flags;
    uint32_t min, max; /* f32 bits */
    uint64_t finite, nan, inf;
    int64_t sums[SUM_BUCKETS]; /* bucket b counts units of 2^(8b - 150) */
};

enum { STATS_NO_SUM = 1, STATS_NO_SPECIALS = 2 /* NaN and Inf were not counted apart */ };

struct device_histogram {
    uint32_t tag, flags;
    uint32_t lo, hi; /* f32 bits */
    uint64_t bins[HISTOGRAM_BINS], below, above, nan;
};

enum { HISTOGRAM_NO_RANGE = 1, HISTOGRAM_MIXED_RANGES = 2 };

struct dispatch {
    uint32_t number;
    char *kernel;     /* may be NULL */
    char *metadata;   /* a JSON object that holds `kernel`, kept whole for conversion; may be NULL */
    char *past_limit; /* which limit of the device it broke, or NULL */
    bool captured;    /* the metadata has its labels, constants and bindings */
    bool in_flight;   /* it had not finished */
    const struct symbols *symbols;
    struct geometry geometry;

    const struct slot *slots;
    uint32_t slot_count;
    bool metal;        /* the slots are in metal-debug's layout */
    bool is_array;     /* it came from an array, whose nth element is thread n's */
    bool silent;       /* no thread reached a debug call */
    void *owned_slots; /* set when `slots` is a copy */
    uint32_t base;     /* position of the first slot; a multiple of 64, so that bitmap words are not shared */
    uint32_t first_block;

    const uint8_t *checksums; /* one for each of the first `checked_blocks` blocks */
    uint32_t checked_blocks;

    uint32_t blank_slots;      /* expected to be empty, so not torn */
    uint64_t torn_earlier;     /* torn slots that a conversion left out */
    uint64_t needed_slots;     /* room that would have kept everything; 0 if unknown */
    uint64_t dropped_untagged; /* entries dropped under tags unknown */
    uint64_t values_unplaced;  /* given to dbg_stats or dbg_histogram under a tag that found no cell */
    LIST(struct loss) losses;
    LIST(struct device_stats) stats;
    LIST(struct device_histogram) histograms;
};

/* What the first scan to reach a block learns about it. */
struct block_survey {
    uint64_t first_thread, last_thread; /* bounds, not always reached */
    uint32_t dispatch;
    uint16_t entries, torn, stray;
    uint16_t types; /* bit t is set if type t occurs */
    bool done;
    bool simple;  /* every entry is slot_is_simple() and the geometry is narrow */
    bool indexed; /* it holds an index, so the trace has tensors */
    bool damaged; /* its checksum is wrong, so its entries are left out */
};

struct trace {
    char *name;
    const char *format;
    struct input input;
    char *device;     /* may be NULL */
    char *only;       /* the filter that limited logging, or NULL */
    char *incomplete; /* why there should have been more, or NULL */
    char *damage;     /* why reading stopped early, or NULL */
    char *if_empty;   /* what the writer knew of why there might be no entries, or NULL */
    LIST(char *) notes;
    bool is_text;
    uint64_t lines_skipped; /* of a text log, as not understood */
    LIST(struct symbols *) symbols;
    LIST(struct dispatch) dispatches;

    /* Set by trace_seal(). Scans fill in the three arrays, so run one operation at a time. */
    uint32_t position_count, block_count;
    struct block_survey *surveys;
    uint64_t *entries;   /* a bit at the position of each whole record */
    uint16_t *tag_hints; /* for each piece, the tag_hint() of every tag there: filters skip the rest */
};

/* As many positions as a warp fills at once, which therefore tend to hold one tag. */
enum { PIECE_SLOTS = 32 };

static inline uint32_t tag_hint(uint32_t tag)
{
    return 1u << tag % 16;
}

struct trace *trace_create(struct task *task, const char *name);
void trace_free(struct trace *trace);
void trace_remove_dispatches(struct trace *trace, size_t keep);

struct symbols *trace_add_symbols(struct task *task, struct trace *trace);

/* The pointer lasts until the next dispatch is added. */
struct dispatch *trace_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols);

/* Gives a dispatch a copy of its slots that it owns. */
bool dispatch_copy_slots(struct task *task, struct dispatch *dispatch, const void *slots);

/* Sets one of the trace's messages, unless it has one. */
bool trace_note(struct task *task, char **message, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds to `notes`, unless it is there. */
bool trace_add_note(struct task *task, struct trace *trace, const char *note);
/* Numbers the positions and blocks. Call it after the last change and before any analysis. */
bool trace_seal(struct task *task, struct trace *trace);

#define ARRAY_TAG "array"

static inline bool trace_is_array(const struct trace *trace)
{
    return trace->dispatches.count == 1 && trace->dispatches.items->is_array;
}

/* One that it does not declare is seen only once it has been surveyed. */
bool trace_has_tensors(const struct trace *trace);

const struct dispatch *dispatch_at(const struct trace *trace, uint32_t position);
uint64_t dispatch_dropped(const struct dispatch *dispatch);

static inline uint32_t dispatch_blocks(const struct dispatch *dispatch)
{
    return (uint32_t)divide_up(dispatch->slot_count, BLOCK_SLOTS);
}
