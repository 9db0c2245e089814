/* Opening a profile, with ncu's help if it is a report. */
#pragma once

#include "trace/profile/profile.h"

/* Reads `path` into `input` if it can, and returns whether that is a profile. Errors are left for whoever
 * opens it next. A pipe can be read only once, so hand the input to that function. */
bool peek_at_profile(const char *path, struct input *input);

/* `input` is all zeros unless it holds the file already, and is closed afterwards. Free the profile even on
 * failure. */
bool profile_open(struct task *task, const char *path, struct input *input, struct profile *profile);
