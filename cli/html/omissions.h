/* The page's list of what it leaves out. It is one text, with a newline after each item. */
#pragma once

#include "trace/model/trace.h"

/* Adds an item, which starts with the name of the trace that it is about. */
void note_omission(struct text *omissions, const struct trace *trace, const char *format, ...)
    PRINTF_LIKE(3, 4);
