/* What `gputrace diff` says about two traces that both have steps. */
#pragma once

#include "trace/causes/step_diff.h"
#include "trace/report/printer.h"

void print_step_diff(struct printer *printer, const struct step_diff *diff);

/* Writes the member "steps" of the object that is open. It is null if `diff` is NULL. */
void json_step_diff(struct json *json, const struct step_diff *diff);
