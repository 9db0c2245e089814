/* The result of a bisection, which gpu/bisect/bisect.c fills in, and what `gputrace bisect` prints about it.
 */
#pragma once

#include "trace/causes/disagreement.h"
#include "trace/recording/compare.h"
#include "trace/recording/element.h"
#include "trace/report/printer.h"

struct bisection {
    char devices[2][256];
    size_t compared, skipped; /* dispatches */
    char why_skipped[400];    /* of the first that was */

    /* Of the first dispatch that differs. There is none if the element has no job. */
    struct mismatch mismatch;
    struct recorded_element element; /* the worst */
    struct step store;               /* that wrote it; may be none */
    bool changed_outputs;            /* recording the steps did */
    struct disagreement cause;
};

static inline bool bisection_is_equal(const struct bisection *bisection)
{
    return !bisection->element.job && bisection->skipped == 0;
}

void print_bisection(struct printer *printer, const struct bisection *bisection);
void print_bisection_json(struct printer *printer, const struct bisection *bisection);
