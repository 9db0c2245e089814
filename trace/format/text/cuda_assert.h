/* The parser of the messages that a failed assert prints in CUDA. */
#pragma once

#include "trace/format/text/log.h"

enum line_result read_assert_line(struct log *log, const char *line);
