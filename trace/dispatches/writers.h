/* Which earlier dispatch wrote what a dispatch reads. The host and copies between buffers are not seen, so
 * either may have written it since. */
#pragma once

#include "trace/model/trace.h"
#include "trace/recording/manifest.h"

/* Both are NULL if there is none. */
struct recorded_writer {
    const struct job *job;
    const struct resource *resource;
};

/* A recording does not say which buffer a binding is of. So this finds the latest earlier dispatch that left
 * exactly the bytes that the job found in the resource's memory. */
struct recorded_writer find_recorded_writer(const struct recording *recording, const struct job *job,
                                            const struct resource *resource);

struct traced_writer {
    const struct dispatch *dispatch; /* NULL if there is none */
    uint32_t input, output;          /* the numbers of the reader's binding and of the writer's */
};

/* The latest earlier dispatch of a capture that could write a part of a buffer which `reader` reads. */
struct traced_writer find_traced_writer(struct task *task, const struct dispatch *reader);
