/* The explorer for profiles: an annotated listing. */
#pragma once

#include "trace/profile/profile.h"

/* Shows the last of one or two, until the user quits. The terminal must be open. */
void browse_profiles(struct task *task, const struct profile *profiles, size_t count);
