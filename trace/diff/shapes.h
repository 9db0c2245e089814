/* When arrays and tensors of different shapes can be compared. */
#pragma once

#include "trace/model/axes.h"

/* The axes that are longer than 1. */
struct axes squeeze_axes(const struct axes *axes);

/* Whether the two have the same elements in the same order: their sizes are the same but for 1s, or they have
 * equally many and one is flat. */
bool shapes_match(const struct axes *a, const struct axes *b);

/* "[2,4]" */
struct brief shape_text(const struct axes *axes);
