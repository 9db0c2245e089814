/* Reads the layouts that go line by line, which is all but CSV and a JSON array. They may be mixed. */
#pragma once

#include "trace/format/text/log.h"

/* The text is one chunk, and need not end in a NUL. */
void read_lines(struct log *log, struct span text);
