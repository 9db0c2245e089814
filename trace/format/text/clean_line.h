/* Turns a line as a terminal, an editor or a web page has left it into the line that the program printed. */
#pragma once

#include "trace/base/common.h"

struct cleaned_line {
    const char *stop; /* the carriage return at which it ended, or the end of the text if nothing follows */
    bool has_nul;     /* so some of it may be missing, and none of it can be trusted */
};

/* Copies a line into `out` as a string, without escape sequences, control characters and trailing blanks. It
 * stops at a carriage return, with which a progress bar ends its lines. `out` needs one byte more than the
 * line. */
struct cleaned_line copy_clean_line(const char *at, const char *end, char *out);
