/* Entries as records of CSV or JSON, for `gputrace dump`. docs/json.md lists the fields, and
 * trace/format/text/ reads them back. */
#pragma once

#include "trace/base/map.h"
#include "trace/report/records.h"
#include "trace/report/row_pieces.h"

struct entry_records {
    struct records records;

    /* The fields that only some dumps have. */
    bool has_groups; /* group and local */
    bool has_axes;
    bool fold; /* last_thread and count */

    /* A tensor's axes are written with its first entry. While `declared` is NULL, it cannot be told which
     * that is, unless the tensor is in `met`; `lacks_axes` is then set. */
    struct map *declared; /* the hashes of the names of those that have been written */
    struct map met;       /* the ids of some of them */
    bool lacks_axes;

    struct row_pieces pieces;
    struct text message; /* room to format in */
};

/* Chooses the fields. The records are gathered in the text of `records.json`. */
struct entry_records entry_records_begin(struct printer *printer, const struct trace *trace,
                                         enum dump_format format, bool fold);
void entry_records_free(struct entry_records *writer);

void entry_records_add_headings(struct entry_records *writer);

/* Adds the walk's current entry, which stands for `run` threads if folding. */
void entry_records_add(struct entry_records *writer, const struct walk *walk, uint32_t run);
