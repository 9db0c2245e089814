/* A set of threads as one strip for each axis of their grid: ink wherever the set has a thread. */
#pragma once

#include "trace/explain/thread_set.h"
#include "tui/core/canvas.h"

enum { STRIP_BUCKETS = 4096 };

struct thread_strips {
    const struct dispatch *dispatch;
    int rank;
    uint64_t extents[3];
    bool marked[3][STRIP_BUCKETS]; /* a bucket is one coordinate or, on a longer axis, several */
};

/* `strips` must be all zeros. It takes a step for each thread. */
void project_threads(struct task *task, const struct trace *trace, const struct affected *affected,
                     struct thread_strips *strips);

/* Takes a line for each axis. `own_thread` is marked too, unless it is NO_THREAD. */
void draw_thread_strips(struct canvas *canvas, struct rect area, const struct thread_strips *strips,
                        uint64_t own_thread);
