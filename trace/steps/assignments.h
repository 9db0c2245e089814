/* The steps that give a variable of the source a value, and what that variable is called. */
#pragma once

#include "trace/steps/address.h"

/* A store to anything but a compiler's temporary, or a result that debug information names. */
bool is_assignment(struct step step);

/* The name of the variable that a step assigns, such as "tile"; or "". */
struct brief assigned_variable(struct step step);

/* In place of a component, for the whole of a value. */
#define WHOLE_VALUE NO_INDEX

/* Appends what a step assigns or loads, such as "tile[0][15]" or "v.y". Returns false if that has no name. */
bool add_value_name(struct value_ref ref, struct text *out);
