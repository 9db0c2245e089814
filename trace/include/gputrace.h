/* libgputrace: turn debug buffers into traces, and read, summarise and compare traces.
 *
 * The library never prints unasked, never exits and installs no signal handler. Use a handle from one thread
 * at a time. Every `error` argument may be NULL, and is written only on failure. */
#ifndef GPUTRACE_H
#define GPUTRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define GPUTRACE_VERSION "0.1.0"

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
    GPUTRACE_E_INVALID = 5, /* a bad argument, such as a filter that does not parse */
    GPUTRACE_E_LIMIT = 6,   /* past a limit of the library or of the device */
    GPUTRACE_E_DEVICE = 7   /* a Vulkan call failed */
} gputrace_status;

/* Owned by the caller. The message says what went wrong, where, and what to do. */
typedef struct gputrace_error {
    gputrace_status status;
    char message[508];
} gputrace_error;

/* The version of the library in use, which may be later than GPUTRACE_VERSION. */
GPUTRACE_API const char *gputrace_version(void);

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

/* Makes a trace with no dispatches. `device` names the GPU; it is copied and may be NULL.
 * On failure *out is NULL. */
GPUTRACE_API gputrace_status gputrace_trace_create(const char *device, gputrace_trace **out,
                                                   gputrace_error *error);

/* Appends a dispatch, copied from what a kernel left in a debug buffer. `size` may leave off the buffer's
 * unused tail. `kernel` names the dispatch and may be NULL; `subgroup_size` is 0 if unknown. */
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

/* ---- Reading a trace ---- */

/* Opens a saved trace, raw buffer dumps, a metal-debug dump or a .npy. The file is mapped: as with any
 * mapping, truncating it while it is open raises SIGBUS. On failure *out is NULL. */
GPUTRACE_API gputrace_status gputrace_trace_open(const char *path, gputrace_trace **out,
                                                 gputrace_error *error);

/* NULL is fine. */
GPUTRACE_API void gputrace_trace_close(gputrace_trace *trace);

typedef enum gputrace_report {
    GPUTRACE_REPORT_SUMMARY = 0,      /* gputrace summary */
    GPUTRACE_REPORT_SUMMARY_JSON = 1, /* gputrace summary --json */
    GPUTRACE_REPORT_ENTRIES = 2,      /* gputrace dump */
    GPUTRACE_REPORT_ENTRIES_JSONL = 3 /* gputrace dump --format jsonl */
} gputrace_report;

/* Prints what the command named above would. `filter` is as for --where, or NULL for all entries. */
GPUTRACE_API gputrace_status gputrace_trace_print(gputrace_trace *trace, gputrace_report report,
                                                  const char *filter, FILE *out, gputrace_error *error);

/* Sets *clean if the trace is complete and has no findings, as `gputrace check` decides. */
GPUTRACE_API gputrace_status gputrace_trace_check(gputrace_trace *trace, bool *clean, gputrace_error *error);

/* Sets *equal as `gputrace diff --atol --rtol` decides, and prints its report to `out` unless that is NULL.
 */
GPUTRACE_API gputrace_status gputrace_trace_diff(gputrace_trace *a, gputrace_trace *b, double atol,
                                                 double rtol, FILE *out, bool *equal, gputrace_error *error);

#ifdef __cplusplus
}
#endif

#endif
