/* What `gputrace diff` prints about two recordings. */
#pragma once

#include "trace/recording/recording_diff.h"
#include "trace/report/printer.h"

void print_recording_diff(struct printer *printer, const struct recording_diff *diff);
void print_recording_diff_json(struct printer *printer, const struct recording_diff *diff);
