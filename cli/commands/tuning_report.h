/* What `gputrace tune` prints. It is not in trace/report/, since that folder knows nothing of the tuner. */
#pragma once

#include "gpu/tune/tune.h"
#include "trace/report/printer.h"

/* "1.234 ms", or "-" for a trial that was not timed. */
struct brief trial_time_text(double ms);

/* The outcome of a search, whose log and winner are in `folder`. */
void print_tuning(struct printer *printer, const struct tuning *tuning, const char *folder);
void print_tuning_json(struct printer *printer, const struct tuning *tuning, const char *folder);

/* The single trial of --config. */
void print_trial(struct printer *printer, const struct trial *trial);
void print_trial_json(struct printer *printer, const struct trial *trial);
