/* The saved trace: our own file format, a header and then sections with checksums. docs/format.md specifies
 * it. saved_read.c reads it, and saved_write.c writes it. */
#pragma once

#include "trace/model/trace.h"

#define SAVED_MAGIC "\x89GPUTRC\n"

enum { SAVED_VERSION = 1, SECTION_ALIGNMENT = 16, MAX_JSON_BYTES = 256 << 20 };

/* ---- These structures are the bytes of the file ---- */

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t version_check; /* its complement, which tells damage from a later release */
};

struct section_header {
    char name[4];
    uint32_t flags;
    uint64_t size;        /* of the payload, before padding */
    uint64_t payload_sum; /* 0 for SLOT, whose checksums are in SUMS */
    uint64_t header_sum;  /* of the fields above */
};

enum { SECTION_REQUIRED = 1 /* a reader that does not know the section must refuse the file */ };

/* A DISP section is this, and then a JSON object. The fields are as in struct dispatch and struct geometry.
 */
struct dispatch_header {
    uint64_t size[3];
    uint32_t group_size[3];
    uint32_t subgroup_size;
    uint32_t flags;
    uint32_t symbols; /* which SYMS section, from 0 */
    uint64_t torn, needed_slots, dropped_untagged, unkeyed_values;
};

/* Its flags. The bits from DISPATCH_KNOWLEDGE_SHIFT up are an enum knowledge. */
enum { DISPATCH_BY_THREAD = 1, DISPATCH_SILENT = 2, DISPATCH_ARRAY = 4, DISPATCH_KNOWLEDGE_SHIFT = 3 };

_Static_assert(sizeof(struct file_header) == 16, "the format is frozen");
_Static_assert(sizeof(struct section_header) == 32, "the format is frozen");
_Static_assert(sizeof(struct dispatch_header) == 80, "the format is frozen");
_Static_assert(sizeof(struct slot) == 16, "the format is frozen");
_Static_assert(sizeof(struct loss) == 32, "the format is frozen");
_Static_assert(sizeof(struct device_stats) == 296, "the format is frozen");
_Static_assert(sizeof(struct device_histogram) == 296, "the format is frozen");

/* ---- Reading ---- */

/* It also recognises a file that is cut inside the magic. */
bool saved_recognises(const uint8_t *bytes, size_t size);

/* Fills a trace from its input. The slots stay there, and each block is verified when a scan reaches it. */
bool saved_read(struct task *task, struct trace *trace);

/* ---- Writing ---- */

/* Writes the selected entries of a sealed trace to a file. */
bool trace_save(struct task *task, struct trace *trace, const uint64_t *selection, const char *path);

/* The rest write a trace piece by piece, for a writer that appends dispatches as they finish. */
struct output;

/* Writes the file's header, and an empty symbol table, which is number 0. */
bool saved_write_start(struct output *output);

/* Writes an INFO section with one member. */
bool saved_write_info(struct output *output, const char *key, const char *value);

/* Writes the next symbol table. */
bool saved_write_symbols(struct output *output, const struct symbols *symbols);

/* Writes a kernel's SPIR-V, which dispatches name by its module_hash(). */
bool saved_write_module(struct output *output, const void *bytes, size_t size);

/* Writes the selected entries of one dispatch of a sealed trace. `symbols` is its table's number in the file.
 */
bool saved_write_dispatch(struct output *output, struct trace *trace, const struct dispatch *dispatch,
                          uint32_t symbols, const uint64_t *selection);

/* Marks the trace as complete. */
bool saved_write_end(struct output *output);
