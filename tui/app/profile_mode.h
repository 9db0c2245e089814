/* The mode for exploring one or two profiles, and the state that its views share. It needs app->profiles. */
#pragma once

#include "trace/profile/insights.h"
#include "tui/app/app.h"

struct profile_session {
    struct profile profiles[2];
    size_t count;

    /* On show. */
    const struct profile *profile;
    const struct profiled_kernel *kernel;
};

extern const struct mode profile_mode;

/* Once the profiles are open: shows the last of them, at its kernel with the most samples. */
void profile_session_start(struct profile_session *session);

static inline size_t shown_kernel_number(const struct profile_session *session)
{
    return (size_t)(session->kernel - session->profile->kernels.items);
}
