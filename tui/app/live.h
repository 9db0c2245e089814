/* The part of a trace session that follows its files and its command. reloading.h works on it. */
#pragma once

#include "tui/app/app.h"
#include "tui/live/command.h"
#include "tui/live/load_job.h"

/* What the screen shows once a trace has been read. */
enum arrival {
    ARRIVE_IN_PLACE,  /* the same view, filter and thread */
    ARRIVE_AT_TENSOR, /* it is another binding of the recording */
    ARRIVE_AT_LIST    /* it is a new recording, which lacks the binding that was on show */
};

/* A reading that is under way. */
struct load {
    bool is_active;
    enum side side;
    bool reads_recording;
    bool changes_options;
    enum arrival arrival;
    double started;
};

struct live {
    struct feed feeds[2]; /* by side. One has no path for a demo, or if A is the run before */
    struct worker loader;
    struct load load;
    struct open_options options_before; /* B's, for when new ones turn out to be wrong */
    bool must_read_recording;           /* a reading of it was cut off */

    unsigned run;            /* how many runs have replaced the first */
    bool awaits_new_run;     /* the next trace to be read is one */
    bool is_flowing;         /* B is the start of a pipe that has not ended */
    bool is_capturing;       /* B is unfinished, and the gputrace that writes it is running */
    bool pipe_holds_profile; /* so the explorer must start again, for that */

    char problems[2][MAX_NOTICE_BYTES]; /* by side: why the file as it is now is not on show; may be "" */

    struct run_command command;
    bool command_has_yet_to_write;
    bool command_left_no_trace;
};
