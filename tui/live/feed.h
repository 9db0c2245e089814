/* Where a trace on show comes from: a file, a recording's folder or a pipe. A feed notices that there is more
 * of it, or that a new run has taken its place, and reads it again. */
#pragma once

#include "trace/format/options.h"
#include "trace/model/trace.h"
#include "tui/live/pipe_reader.h"

enum change {
    CHANGE_NONE,
    CHANGE_GROWTH, /* there is more of the same run */
    CHANGE_NEW_RUN
};

/* Set the first two, zero the rest, and call feed_start(). */
struct feed {
    const char *path;
    struct open_options options;

    bool is_recording;
    struct pipe_reader *pipe; /* NULL unless it is one */

    /* The version that feed_pin() chose. */
    int fd; /* negative if there was no file */
    struct stat status;
    struct file_watch *watch;
    struct pipe_state pipe_state;
    bool is_written_in_place; /* a mapping of it would not last */

    bool is_unfinished;   /* it said so itself when it was last read, so its writer may revise its end */
    struct stat seen;     /* at the last poll */
    double next_catch_up; /* by seconds_now(): until then, only much growth is worth reading it all again */
};

/* Starts to read a pipe. A file need not exist yet. Stop the feed even on failure. */
bool feed_start(struct task *task, struct feed *feed, void (*wake)(void));
void feed_stop(struct feed *feed);

/* Whether it is time to read it again. With `is_urgent`, that is as soon as it differs at all. */
enum change feed_poll(struct feed *feed, bool is_urgent);

/* Makes what is there now the version that feed_read() reads, and that feed_poll() compares with. */
void feed_pin(struct feed *feed);

/* Reads the pinned version, on any thread. For a recording, that is the binding that the options choose. */
struct trace *feed_read(struct task *task, const struct feed *feed);

/* Whether it is a profile, and no trace. A pipe must be pinned, and is none until it has ended. */
bool feed_holds_profile(const struct feed *feed);

/* Call it after each reading, whether that failed or not. */
void feed_note_cost(struct feed *feed, double seconds);

/* Whether the pinned version is of a pipe that had not ended. */
static inline bool feed_is_flowing(const struct feed *feed)
{
    return feed->pipe && !feed->pipe_state.has_ended;
}
