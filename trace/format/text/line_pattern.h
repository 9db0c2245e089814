/* The parser of any printf output, given a pattern such as 't={thread} {tag}={value}'. */
#pragma once

#include "trace/format/text/log.h"

struct line_pattern;

/* The result serves one log. NULL on failure. */
struct line_pattern *line_pattern_parse(struct task *task, const char *text);
void line_pattern_free(struct line_pattern *pattern);

/* Adds a record for each match in the line. */
enum line_result read_pattern_line(struct log *log, struct line_pattern *pattern, const char *line);
