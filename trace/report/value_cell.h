/* How an entry looks as one cell among many, in a grid of threads or a slice of a tensor. */
#pragma once

#include "trace/model/entry.h"
#include "trace/report/styled_text.h"

struct value_cell {
    struct brief text;
    enum style style;
};

/* An entry that is a finding stands out. */
static inline enum style entry_value_style(const struct entry *entry)
{
    return finding_kind(entry) == KIND_BLANK ? STYLE_PLAIN : STYLE_BAD;
}

/* Rounds a float to so many significant digits. A NULL entry gives a dot, for "nothing was logged". */
struct value_cell value_cell_of(const struct entry *entry, int digits);

/* How many cells of this width to put on each line when one long row is wrapped. It is a power of two, so
 * that the lines start at round indices. */
uint64_t cells_per_wrapped_line(int cell_width);
