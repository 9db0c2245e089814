/* For the commands that take a recording as a whole: dispatches, stats and report. */
#pragma once

#include "cli/commands/command.h"
#include "trace/dispatches/recorded_outputs.h"

struct whole_recording {
    struct recording recording;
    struct dispatch_list list; /* with the statistics of the outputs */
    struct first_nan first_nan;
};

/* Whether the only operand is a recording, and no option picks one array of it. A type alone picks none. */
bool takes_all_outputs(const struct cli *cli);

/* Opens operand 0, and measures the outputs that --binding selects, as the type that --as gives. `filter` may
 * be NULL. Free the result even on failure. */
bool open_whole_recording(struct cli *cli, const struct dispatch_filter *filter,
                          struct whole_recording *whole);
void whole_recording_free(struct whole_recording *whole);

/* Says on standard error what a report of the outputs alone lacks. */
void warn_of_unrecorded(const struct whole_recording *whole);
