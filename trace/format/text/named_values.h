/* The parser of plain printf output for which the user gave no pattern: `name=value`, among other words. */
#pragma once

#include "trace/format/text/number_list.h"

struct named_value {
    struct span name;
    struct number number;
    const char *list; /* where its value starts if that is a list, and otherwise NULL */
    const char *rest; /* what follows its value */
    bool after_colon; /* it was written as `name: value` */
};

/* What is kept from line to line, only to spare allocations. All zeros to begin with. */
struct named_reader {
    LIST(struct named_value) values;
    struct number_list list;
    struct text format;
};

enum line_result read_named_values(struct log *log, struct named_reader *reader, const char *line);
void named_reader_free(struct named_reader *reader);

/* Whether a line has "nan" or "inf" as a word of its own. */
bool mentions_non_finite(const char *line);

/* Appends a sentence that says how the lines of a log were read. */
void describe_named_values(const struct log *log, struct text *out);
