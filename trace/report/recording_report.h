/* What `gputrace summary` prints about a recording. */
#pragma once

#include "trace/recording/recording.h"
#include "trace/report/printer.h"

/* Code outside this folder gets the other reports on recordings through this header too. */
#include "trace/report/mismatch_report.h"
#include "trace/report/recording_diff_report.h"
#include "trace/report/replay_report.h"
#include "trace/report/report.h"

void print_recording(struct printer *printer, const struct recording *recording);
void print_recording_json(struct printer *printer, const struct recording *recording);
