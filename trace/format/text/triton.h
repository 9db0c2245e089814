/* The parser of Triton's device_print. */
#pragma once

#include "trace/format/text/log.h"

enum line_result read_triton_line(struct log *log, const char *line);
