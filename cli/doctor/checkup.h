/* Runs the doctor's checks on one device. */
#pragma once

#include "cli/doctor/machine.h"
#include "trace/base/memory.h"

enum check_status { CHECK_PASSED, CHECK_FAILED, CHECK_SKIPPED, CHECK_STATUSES };

struct check_result {
    const char *name;
    enum check_status status;
    char detail[sizeof((gputrace_error){0}).message];
    double seconds;
};

struct checkup_options {
    const char *device; /* as for --device, or NULL */
    const char *prefix; /* of the names of the checks to run; "" for all */
    double seconds;     /* that a command may take */

    /* Each may be NULL. They are called as soon as the machine, or a result, is known. */
    void (*on_machine)(void *context, const struct machine *machine);
    void (*on_result)(void *context, const struct check_result *result);
    void *context;
};

struct checkup {
    struct machine *machine;
    LIST(struct check_result) results;
    size_t counts[CHECK_STATUSES];
};

/* A check that fails is no failure of this. Free the checkup even on failure. */
bool run_checkup(struct task *task, const struct checkup_options *options, struct checkup *checkup);
void checkup_free(struct checkup *checkup);
