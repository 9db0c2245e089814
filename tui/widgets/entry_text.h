/* An entry's fields as the cells of a table. */
#pragma once

#include "trace/report/describe.h"
#include "tui/core/canvas.h"

/* The value: in full if it fits the width, and rounded if not. NaN is spelt so, to catch the eye. */
struct brief fitted_value(const struct entry *entry, int width);

/* The number of its source line, or "" if that is unknown. */
struct brief line_number_text(const struct entry *entry);

/* A thread's number, after its dispatch's, as in "2:37", if `with_dispatch` is set. */
struct brief numbered_thread(const struct dispatch *dispatch, uint64_t thread, bool with_dispatch);

/* ROLE_BAD for an entry that is a finding, and `otherwise` for the rest. */
static inline enum role value_role(const struct entry *entry, enum role otherwise)
{
    return finding_kind(entry) == KIND_BLANK ? otherwise : ROLE_BAD;
}

static inline enum role kind_role(const struct entry *entry)
{
    return kind_is_finding(entry->kind) ? ROLE_BAD : ROLE_FAINT;
}
