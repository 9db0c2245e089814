/* What `gputrace summary` prints about a recording. */
#pragma once

#include "trace/recording/recording.h"
#include "trace/report/printer.h"

void print_recording(struct printer *printer, const struct recording *recording);
void print_recording_json(struct printer *printer, const struct recording *recording);
