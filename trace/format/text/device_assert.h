/* The parser of the messages that a failed assert prints in CUDA and in HIP. */
#pragma once

#include "trace/format/text/log.h"

enum line_result read_assert_line(struct log *log, const char *line);

/* Makes "ns::step" of "void ns::step<T>(int) [with T = float]". */
struct span bare_function_name(struct span signature);

/* As log_begin_record(), in the dispatch that stands for all the launches of a function. */
bool log_begin_in_function(struct log *log, struct origin origin, struct span signature);
