/* What `gputrace doctor` prints. The text comes a part at a time, so that a user sees how far it has got. */
#pragma once

#include "cli/doctor/checkup.h"
#include "trace/report/printer.h"

void print_machine(struct printer *printer, const struct machine *machine);
void print_check_result(struct printer *printer, const struct check_result *result);
void print_check_totals(struct printer *printer, const struct checkup *checkup);

void print_checkup_json(struct printer *printer, const struct checkup *checkup);
