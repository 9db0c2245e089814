/* What `gputrace stalls` prints about a profile. stalls_json.h has the JSON. */
#pragma once

#include "trace/profile/profile.h"
#include "trace/report/describe_profile.h"
#include "trace/report/instruction_report.h"
#include "trace/report/printer.h"

void print_profiled_kernel(struct printer *printer, const struct profile *profile,
                           const struct profiled_kernel *kernel);

/* Prints every kernel and, if the file lacks stall reasons, the commands that would give them. */
void print_profile(struct printer *printer, const struct profile *profile);
