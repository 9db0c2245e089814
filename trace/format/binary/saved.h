/* The saved trace: see docs/format.md. These structures are the bytes of the file. */
#pragma once

#include "trace/model/trace.h"

#define SAVED_MAGIC "\x89GPUTRC\n"

enum { SAVED_VERSION = 1, SECTION_ALIGNMENT = 16, MAX_JSON_BYTES = 256 << 20 };

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t version_check; /* its complement, which tells damage from a later release */
};

struct section_header {
    char name[4];
    uint32_t flags;
    uint64_t size;        /* of the payload, before padding */
    uint64_t payload_sum; /* 0 for SLOT, which SUMS covers */
    uint64_t header_sum;  /* of the fields above */
};

enum { SECTION_REQUIRED = 1 /* a reader that does not know the section must refuse the file */ };

/* A DISP section is this, then a JSON object. */
struct dispatch_header {
    uint64_t size[3];
    uint32_t group_size[3];
    uint32_t subgroup_size;
    uint32_t flags;
    uint32_t symbols; /* which SYMS section, from 0 */
    uint64_t torn, needed_slots, dropped_untagged, unkeyed_values;
};

enum { DISPATCH_BY_THREAD = 1, DISPATCH_SILENT = 2, DISPATCH_ARRAY = 4, DISPATCH_KNOWLEDGE_SHIFT = 3 };

_Static_assert(sizeof(struct file_header) == 16 && sizeof(struct section_header) == 32, "frozen");
_Static_assert(sizeof(struct dispatch_header) == 80 && sizeof(struct slot) == 16, "frozen");
_Static_assert(sizeof(struct loss) == 32 && sizeof(struct device_stats) == 296, "frozen");
_Static_assert(sizeof(struct device_histogram) == 296, "frozen");

/* The parts of a trace, for a writer that appends. It starts with an empty symbol table, number 0. */
struct output;
bool saved_write_start(struct output *output);
bool saved_write_info(struct output *output, const char *key, const char *value);
bool saved_write_symbols(struct output *output, const struct symbols *symbols);
bool saved_write_dispatch(struct output *output, struct trace *trace, const struct dispatch *dispatch,
                          uint32_t symbols, const uint64_t *selection);
bool saved_write_end(struct output *output);

/* Writes the selected entries of a sealed trace. */
bool trace_save(struct task *task, struct trace *trace, const uint64_t *selection, const char *path);
