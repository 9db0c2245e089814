/* The doctor's checks. To add one, write its function and give it a row in one of the lists. */
#pragma once

#include "cli/doctor/exam.h"

struct check {
    const char *name;    /* NULL ends the list */
    const char *feature; /* of the device, without which it is skipped; or NULL */
    bool needs_layer;

    /* Returns whether it passed. `subject` tells apart the checks that share a function. */
    bool (*run)(struct exam *exam, const void *subject);
    const void *subject;
};

/* Each list is in the file of its name. */
extern const struct check logging_checks[], watch_checks[], result_checks[];
