/* What `gputrace stalls --json` prints about a profile. */
#pragma once

#include "trace/profile/profile.h"
#include "trace/report/printer.h"

void print_profile_json(struct printer *printer, const struct profile *profile);
