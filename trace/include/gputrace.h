/* libgputrace: turn debug buffers into traces, and read, summarise and compare traces. This header is the
 * reference. docs/library.md is the guide, and docs/json.md says more of the fields that JSON has too.
 *
 * Errors. The library never prints unasked, never exits and installs no signal handler. Every `error`
 * argument may be NULL, and is written only on failure. On failure *out is NULL, so there is nothing to free.
 *
 * Options. An `options` argument may be NULL, and nothing that it points to is kept. Zero the struct, set
 * `struct_size` to its sizeof, and then set the fields that you need: zero always means the default. Later
 * releases append fields. A field that the library in use does not know must be zero, or else the call fails
 * with GPUTRACE_E_VERSION.
 *
 * Results. A result holds copies of all that it points to, so it outlives its trace and does not change with
 * it. Release it with gputrace_free(). Later releases append fields to the structs that start with
 * `struct_size`, which is the library's sizeof. That is why lists of them are arrays of pointers.
 *
 * Names. Types ("f32"), kinds ("assert") and tags are strings, spelled as in filters. Later releases add
 * types and kinds, so expect some that you do not know. Strings from a trace need not be valid UTF-8.
 *
 * Threads. Use a trace, with its cursors, from one thread at a time. Different traces are independent, and a
 * result may be read by any thread. A call may use every core, and ends its own threads before it returns. */
#ifndef GPUTRACE_H
#define GPUTRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define GPUTRACE_VERSION "0.2.0"

#if defined(__GNUC__)
#define GPUTRACE_API __attribute__((visibility("default")))
#else
#define GPUTRACE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gputrace_status {
    GPUTRACE_OK = 0,
    GPUTRACE_E_IO = 1,      /* a file could not be read or written */
    GPUTRACE_E_CORRUPT = 2, /* not a trace, or a damaged one */
    GPUTRACE_E_VERSION = 3, /* written by a later release */
    GPUTRACE_E_NOMEM = 4,
    GPUTRACE_E_INVALID = 5,  /* a bad argument, such as a filter that does not parse */
    GPUTRACE_E_LIMIT = 6,    /* past a limit of the library or of the device */
    GPUTRACE_E_DEVICE = 7,   /* a Vulkan call failed */
    GPUTRACE_E_NOT_FOUND = 8 /* the trace has no such tag */
} gputrace_status;

/* Owned by the caller. The message says what went wrong, where, and what to do. */
typedef struct gputrace_error {
    gputrace_status status;
    char message[508];
} gputrace_error;

/* The version of the library in use, which may be later than GPUTRACE_VERSION. */
GPUTRACE_API const char *gputrace_version(void);

/* Releases a result and all that it points to. Traces and cursors are closed instead. NULL is fine. */
GPUTRACE_API void gputrace_free(void *result);

/* ---- Debug buffers ---- */

#define GPUTRACE_BUFFER_HEADER_SIZE 512

/* The size in bytes of a buffer with room for `max_entries` scalar entries, or 0 if that is over 4 GiB. */
GPUTRACE_API size_t gputrace_buffer_size(uint64_t max_entries);

/* Fills in the first GPUTRACE_BUFFER_HEADER_SIZE bytes of a buffer whose size gputrace_buffer_size() gave.
 * The caller zeroes the rest. Do both before every dispatch. */
GPUTRACE_API void gputrace_buffer_init(void *header, size_t buffer_size);

/* After that, tells an HLSL kernel the shape of its dispatch, which it cannot ask for. Without this it can
 * log only along x. Other languages have no need of it. */
GPUTRACE_API void gputrace_buffer_set_grid(void *header, const uint32_t groups[3],
                                           const uint32_t group_size[3]);

/* ---- Making a trace ---- */

typedef struct gputrace_trace gputrace_trace;

/* Makes a trace with no dispatches. `device` names the GPU; it is copied and may be NULL. */
GPUTRACE_API gputrace_status gputrace_trace_create(const char *device, gputrace_trace **out,
                                                   gputrace_error *error);

/* Appends a dispatch, copied from what a kernel left in a debug buffer. `size` may leave off the buffer's
 * unused tail. `kernel` names the dispatch and may be NULL; `subgroup_size` is 0 if unknown, or to take what
 * a CUDA, HIP or Metal kernel recorded. */
GPUTRACE_API gputrace_status gputrace_trace_add(gputrace_trace *trace, const void *buffer, size_t size,
                                                const char *kernel, uint32_t subgroup_size,
                                                gputrace_error *error);

/* Names a tag in every dispatch that the trace has or will have. The name is copied. One such as
 * "acc[iter:4, M, N]" gives a tensor its name and its axes. */
GPUTRACE_API gputrace_status gputrace_trace_name_tag(gputrace_trace *trace, uint32_t tag, const char *name,
                                                     gputrace_error *error);

/* Reads a .tags.json from `gputrace preprocess`: tag names, file names and source text. They apply from the
 * next dispatch appended until the next such call; the first file also covers the dispatches before it. */
GPUTRACE_API gputrace_status gputrace_trace_load_tags(gputrace_trace *trace, const char *path,
                                                      gputrace_error *error);

/* Forgets the dispatches and keeps the names. */
GPUTRACE_API void gputrace_trace_clear(gputrace_trace *trace);

/* Writes the whole file or nothing. A name that ends in .zst is compressed. */
GPUTRACE_API gputrace_status gputrace_trace_save(gputrace_trace *trace, const char *path,
                                                 gputrace_error *error);

/* ---- Opening a trace ---- */

/* What a file does not say of itself. An option that does not apply to the file's format is ignored. */
typedef struct gputrace_open_options {
    size_t struct_size;
    const char *tags;    /* the path of a .tags.json; by default the one beside the file, if there is one */
    const char *pattern; /* of the lines of a text log, such as "t={thread} {tag}={value}" */

    /* A recording opens as one binding of one dispatch, which becomes a trace of one tensor. */
    const uint32_t *dispatch; /* points to its number; not needed if there is only one */
    const char *binding;      /* such as "2"; not needed if the kernel writes only one */
    const char *layout;       /* such as "f16[45,64]"; by default, as the kernel declares it */

    /* In threads, x first, for a file that does not record them. A y or z of 0 stands for 1. */
    uint64_t size[3];
    uint32_t group_size[3];

    uint32_t before; /* nonzero to read the binding as it was before the dispatch, not after */
} gputrace_open_options;

/* Opens a saved trace, raw buffer dumps, a metal-debug dump, a .npy, a text log or a recording's folder. The
 * contents tell the format, and "-" is standard input. The file is mapped: as with any mapping, truncating it
 * while it is open raises SIGBUS. */
GPUTRACE_API gputrace_status gputrace_trace_open_file(const char *path, const gputrace_open_options *options,
                                                      gputrace_trace **out, gputrace_error *error);

/* Opens a copy of the bytes of such a file. Reports and errors call it `name`, which may be NULL. */
GPUTRACE_API gputrace_status gputrace_trace_open_bytes(const char *name, const void *bytes, size_t size,
                                                       const gputrace_open_options *options,
                                                       gputrace_trace **out, gputrace_error *error);

/* gputrace_trace_open_file() with no options. */
GPUTRACE_API gputrace_status gputrace_trace_open(const char *path, gputrace_trace **out,
                                                 gputrace_error *error);

/* NULL is fine. A cursor that is still open goes on working, and keeps the memory until it is closed. */
GPUTRACE_API void gputrace_trace_close(gputrace_trace *trace);

/* ---- Parts that several results share ---- */

/* Stands for a coordinate or a count that the trace does not record. */
#define GPUTRACE_UNKNOWN UINT64_MAX

/* One number, exactly as the kernel had it. This struct never grows. */
typedef struct gputrace_scalar {
    const char *type; /* "bool", "i8" to "u64", "f16", "bf16", "f32" or "f64"; NULL if there is no number */
    uint64_t bits;    /* zero above the width of the type */
    double value;     /* exact, but for an i64 or u64 beyond 2^53; NaN if there is no number */
} gputrace_scalar;

/* What one thread logged in one call. */
typedef struct gputrace_entry {
    size_t struct_size;
    uint32_t dispatch;
    uint32_t line;    /* 0 if unknown */
    const char *file; /* NULL if unknown */
    const char *tag, *kind;
    uint64_t thread, x, y, z, group[3], local[3]; /* each may be GPUTRACE_UNKNOWN */
    size_t component_count;                       /* 0 for a bare assert or a breakpoint */
    const gputrace_scalar *components;
    size_t rank; /* 0 unless it is an element of a tensor */
    const int32_t *index;
    const char *message; /* the text of its printf, or what a watch saw; may be NULL */
} gputrace_entry;

/* What the threads of a finding or a diff have in common. Each string may be NULL. */
typedef struct gputrace_explanation {
    size_t struct_size;
    const char *where; /* a filter that selects exactly those threads, in every dispatch */

    /* The rest is about the first dispatch that has any. */
    uint64_t threads;
    const char *pattern;  /* a filter too */
    const char *elements; /* the pattern along a tensor's axes */
    const char *hint;     /* the usual cause of such a pattern */
    bool approximate;     /* `pattern` does not select exactly those threads */
} gputrace_explanation;

/* ---- Entries, in batches of columns ---- */

/* A column of strings: row r holds names[codes[r]]. The names are distinct, and each is used. The same code
 * may mean another name in the next batch. This struct never grows. */
typedef struct gputrace_strings {
    uint32_t *codes;
    size_t name_count;
    const char *const *names; /* "" stands for none */
} gputrace_strings;

/* Entries in order of dispatch, thread and program. An entry has a row for each component of its value, or
 * one row if it has no value. Each column is an array of `rows` items. */
typedef struct gputrace_batch {
    size_t struct_size;
    size_t rows;         /* never 0 */
    uint64_t total_rows; /* of all the cursor's batches */
    uint32_t *dispatch;
    uint64_t *thread, *x, *y, *z; /* each may be GPUTRACE_UNKNOWN */
    gputrace_strings tag, kind, type, file;
    uint32_t *line; /* 0 if unknown */
    uint32_t *iter; /* how often the thread had logged the tag before, whatever the filter */
    uint8_t *component;
    uint64_t *bits; /* as in gputrace_scalar */
    double *value;

    /* Every batch of a cursor has the same columns. */
    size_t rank;              /* the most axes that any of its entries has */
    int32_t *const *index;    /* a column for each axis, which is -1 where an entry lacks that axis */
    gputrace_strings message; /* all zeros, unless the entries come from kernels with printfs or watches */
} gputrace_batch;

typedef struct gputrace_entries_options {
    size_t struct_size;
    const char *filter;  /* such as "tag == acc && value > 3": see docs/filters.md */
    uint64_t batch_rows; /* of every batch but the last; by default 65,536 */
} gputrace_entries_options;

typedef struct gputrace_cursor gputrace_cursor;

/* Starts to read the entries. A cursor sorts only some of the threads at a time, so that a trace of any
 * size can be streamed: docs/library.md has the memory that it takes. */
GPUTRACE_API gputrace_status gputrace_trace_entries(gputrace_trace *trace,
                                                    const gputrace_entries_options *options,
                                                    gputrace_cursor **out, gputrace_error *error);

/* Gives the next batch, which is a result, or succeeds with NULL after the last. It fails if dispatches or
 * names have been added to the trace or cleared since the cursor was made. Once it has failed, it always
 * does. */
GPUTRACE_API gputrace_status gputrace_cursor_next(gputrace_cursor *cursor, gputrace_batch **out,
                                                  gputrace_error *error);

/* NULL is fine. */
GPUTRACE_API void gputrace_cursor_close(gputrace_cursor *cursor);

/* ---- Dispatches ---- */

typedef struct gputrace_dispatch {
    size_t struct_size;
    const char *kernel; /* may be NULL */
    uint64_t entries, dropped;
    uint64_t size[3];       /* in threads; zeros if unknown */
    uint32_t group_size[3]; /* zeros if unknown */
    uint32_t subgroup_size; /* 0 if unknown */
    bool in_flight;         /* it had not finished when the trace was written */
} gputrace_dispatch;

typedef struct gputrace_dispatches {
    size_t struct_size;
    size_t count;
    const gputrace_dispatch *const *items; /* by number */
    const char *device;                    /* may be NULL */
} gputrace_dispatches;

GPUTRACE_API gputrace_status gputrace_trace_dispatches(gputrace_trace *trace, gputrace_dispatches **out,
                                                       gputrace_error *error);

/* ---- Tags and their statistics ---- */

typedef struct gputrace_statistics {
    size_t struct_size;
    uint64_t count;
    uint64_t nan, inf;              /* how many of those have such a component; may be GPUTRACE_UNKNOWN */
    gputrace_scalar min, max, mean; /* of the finite components */
} gputrace_statistics;

/* Bins of equal width. `hi` lies in the last, and an infinity counts as below or above. */
typedef struct gputrace_histogram {
    size_t struct_size;
    double lo, hi; /* NaN if the file does not record them, or if the calls gave different ones */
    size_t bin_count;
    const uint64_t *bins;
    uint64_t below, above, nan;
} gputrace_histogram;

typedef struct gputrace_tag {
    size_t struct_size;
    const char *name;
    const char *type;                    /* such as "f32", "f32x3" or "mixed"; NULL if no entry has a value */
    uint64_t dropped;                    /* entries that did not fit the buffer; may be GPUTRACE_UNKNOWN */
    const gputrace_statistics *entries;  /* of its entries; never NULL */
    const gputrace_statistics *device;   /* from dbg_stats, or NULL */
    const gputrace_histogram *histogram; /* from dbg_histogram, or NULL */
    bool has_tensor;                     /* it has logged values for gputrace_trace_tensor() to arrange */
} gputrace_tag;

typedef struct gputrace_tags {
    size_t struct_size;
    size_t count;
    const gputrace_tag *const *items; /* in the order of their calls in the source */
} gputrace_tags;

typedef struct gputrace_tags_options {
    size_t struct_size;
    const char *filter;
} gputrace_tags_options;

GPUTRACE_API gputrace_status gputrace_trace_tags(gputrace_trace *trace, const gputrace_tags_options *options,
                                                 gputrace_tags **out, gputrace_error *error);

/* ---- Findings ---- */

/* All the failures of one kind, tag and line: see docs/analysis.md. */
typedef struct gputrace_finding {
    size_t struct_size;
    const char *kind, *tag;
    const char *file; /* NULL if unknown */
    uint32_t line;    /* 0 if unknown */

    /* Where it first happened. */
    uint32_t dispatch;
    uint64_t thread;             /* may be GPUTRACE_UNKNOWN */
    uint64_t step;               /* debug calls that the thread had made before; may be GPUTRACE_UNKNOWN */
    const gputrace_entry *first; /* NULL if the trace holds no entry for it */
    const char *message;         /* may be NULL */

    uint64_t count, dropped; /* all its hits, and those of them that did not fit the buffer */
    const gputrace_explanation *explanation;
} gputrace_finding;

/* A count of 0 is no all-clear, since a trace may lack the entries that would show a failure. Test `clean`.
 */
typedef struct gputrace_findings {
    size_t struct_size;
    size_t count;
    const gputrace_finding *const *items; /* the one that happened first is first */
    bool clean;                           /* the trace is complete and there are no findings */
    bool complete;                        /* nothing was dropped, torn, damaged, cut off or unwatched */
    uint64_t dropped;                     /* entries that did not fit the buffer */
    size_t note_count;
    const char *const *notes; /* sentences on why it is incomplete or empty, and what was not traced */

    /* Coverage. A dispatch that a watch could not be applied to makes the trace incomplete. */
    uint64_t dispatches;
    uint64_t watched;   /* GPUTRACE_UNKNOWN if the trace does not say */
    uint64_t unchecked; /* instructions that a watch could not see; the notes list them */
} gputrace_findings;

typedef struct gputrace_findings_options {
    size_t struct_size;
    const char *filter; /* it picks the findings; `complete` is always of the whole trace */
} gputrace_findings_options;

GPUTRACE_API gputrace_status gputrace_trace_findings(gputrace_trace *trace,
                                                     const gputrace_findings_options *options,
                                                     gputrace_findings **out, gputrace_error *error);

/* Gives only the `clean` of the findings, as `gputrace check` does. On failure *clean is false. */
GPUTRACE_API gputrace_status gputrace_trace_check(gputrace_trace *trace, bool *clean, gputrace_error *error);

/* ---- Tensors ---- */

/* A tag's values as a packed array in row-major order. The axes are those of dbg_tensor, or for any other
 * call iter, z, y and x. Vectors add a last axis, whose name is "". */
typedef struct gputrace_tensor {
    size_t struct_size;
    uint32_t dispatch;
    const char *type; /* of the elements: bf16 becomes "f32", and a mix of types "f64" */
    size_t element_size, element_count;
    size_t rank;
    const uint64_t *shape;
    const char *const *axis_names;
    void *data;            /* an element that no thread wrote is NaN, or 0 if the type has no NaN */
    uint8_t *written;      /* 1 or 0 for each element */
    uint64_t out_of_range; /* entries left out because of their index */
    bool overflowed;       /* an iteration axis ran past its size, so its last index has the latest values */
} gputrace_tensor;

typedef struct gputrace_tensor_options {
    size_t struct_size;
    const char *filter; /* the tensor is from the last dispatch in which this selects the tag */
    const char *view;   /* slices and reorders the axes, as in "iter=0, N, M=0-16": see docs/tensors.md */
} gputrace_tensor_options;

/* Fails with GPUTRACE_E_NOT_FOUND if no selected entry has the tag. */
GPUTRACE_API gputrace_status gputrace_trace_tensor(gputrace_trace *trace, const char *tag,
                                                   const gputrace_tensor_options *options,
                                                   gputrace_tensor **out, gputrace_error *error);

/* ---- Comparing two traces ---- */

/* Two entries that disagree, or one that has no partner. */
typedef struct gputrace_difference {
    size_t struct_size;
    const gputrace_entry *a, *b; /* one may be NULL */
    uint32_t iter;               /* as in a batch; for an element, its index on the first iteration axis */
} gputrace_difference;

typedef struct gputrace_tag_diff {
    size_t struct_size;
    const char *name;
    uint64_t compared, differing; /* pairs */
    uint64_t only_a, only_b;      /* entries with no partner */
    double max_abs, max_rel;      /* the largest errors of its finite pairs, within the tolerance or not */
    uint64_t max_ulp;
} gputrace_tag_diff;

/* The first figure that differs in what dbg_stats or dbg_histogram gathered for one tag in one dispatch. */
typedef struct gputrace_device_difference {
    size_t struct_size;
    uint64_t dispatch_a, dispatch_b; /* GPUTRACE_UNKNOWN for the side that lacks the dispatch */
    const char *tag;
    const char *kind;  /* "stats" or "histogram" */
    const char *field; /* such as "mean" or "bin 4" */
    gputrace_scalar a, b;
} gputrace_device_difference;

typedef struct gputrace_diff {
    size_t struct_size;
    bool equal;    /* both traces are complete, and nothing differs by more than the tolerance */
    bool complete; /* of both traces; gputrace_trace_findings() says why one is not */
    uint64_t compared, differing, only_a, only_b; /* the sums of those of the tags */
    uint64_t unmatched_a, unmatched_b;            /* dispatches with no partner */
    const gputrace_difference *first, *worst;     /* either may be NULL */
    const gputrace_explanation *explanation;      /* of B's threads, or of A's if only B is an array */

    size_t difference_count;                       /* at most `max_differences` */
    const gputrace_difference *const *differences; /* by dispatch and thread, and then those of tensors */
    size_t tag_count;
    const gputrace_tag_diff *const *tags; /* those that differ come first */
    size_t device_count;
    const gputrace_device_difference *const *device;

    const char *text, *json; /* the reports of `gputrace diff`; NULL without `with_reports` */
} gputrace_diff;

typedef struct gputrace_diff_options {
    size_t struct_size;
    const char *filter;      /* a pair is compared if this selects either of its entries */
    const char *const *tags; /* the only ones to compare; GPUTRACE_E_NOT_FOUND if neither trace has one */
    size_t tag_count;

    /* A pair passes if |a - b| <= atol + rtol * |b|, or if it is within `ulp` steps of the narrower type. */
    double atol, rtol;
    uint64_t ulp;

    uint32_t max_differences; /* to list; by default 100. The counts always cover them all */
    uint32_t with_reports;    /* nonzero to get `text` and `json` too */
    uint64_t b_is_expected;   /* nonzero to have the text say "actual" and "expected" for A and B */
} gputrace_diff_options;

/* `a` and `b` may be one trace. If just one was opened from an array, it is compared with one tag of the
 * other. */
GPUTRACE_API gputrace_status gputrace_trace_compare(gputrace_trace *a, gputrace_trace *b,
                                                    const gputrace_diff_options *options, gputrace_diff **out,
                                                    gputrace_error *error);

/* Gives only the `equal` of that comparison, and prints its report to `out` unless that is NULL. */
GPUTRACE_API gputrace_status gputrace_trace_diff(gputrace_trace *a, gputrace_trace *b, double atol,
                                                 double rtol, FILE *out, bool *equal, gputrace_error *error);

/* ---- Reports ---- */

typedef enum gputrace_report {
    GPUTRACE_REPORT_SUMMARY = 0,      /* gputrace summary */
    GPUTRACE_REPORT_SUMMARY_JSON = 1, /* gputrace summary --json */
    GPUTRACE_REPORT_ENTRIES = 2,      /* gputrace dump */
    GPUTRACE_REPORT_ENTRIES_JSONL = 3 /* gputrace dump --format jsonl */
} gputrace_report;

/* Prints what the command named above would. `filter` may be NULL, for all entries. */
GPUTRACE_API gputrace_status gputrace_trace_print(gputrace_trace *trace, gputrace_report report,
                                                  const char *filter, FILE *out, gputrace_error *error);

/* Gives the same report as a string, which is a result. */
GPUTRACE_API gputrace_status gputrace_trace_report(gputrace_trace *trace, gputrace_report report,
                                                   const char *filter, char **out, gputrace_error *error);

#ifdef __cplusplus
}
#endif

#endif
