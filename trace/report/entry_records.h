/* Entries as records of CSV or JSON, for `gputrace dump`. docs/json.md lists the fields, and
 * trace/format/text/ reads them back. */
#pragma once

#include "trace/base/map.h"
#include "trace/query/walk.h"
#include "trace/report/records.h"

struct entry_records {
    struct records records;

    /* The fields that only some dumps have. */
    bool has_groups; /* group and local */
    bool has_axes;
    bool fold; /* last_thread and count */

    struct map declared; /* the tags of the tensors whose axes have been written */
};

/* Chooses the fields, and writes their headings. */
struct entry_records entry_records_begin(struct printer *printer, const struct trace *trace,
                                         enum dump_format format, bool fold);

/* Writes the walk's current entry, which stands for `run` threads if folding. */
void entry_records_add(struct entry_records *writer, const struct walk *walk, uint32_t run);

void entry_records_finish(struct entry_records *writer);
