/* What `gputrace diff` prints about two profiles. */
#pragma once

#include "trace/profile/compare.h"
#include "trace/report/printer.h"

void print_profile_diff(struct printer *printer, const struct profile_diff *diff);
void print_profile_diff_json(struct printer *printer, const struct profile_diff *diff);
