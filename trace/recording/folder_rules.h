/* What may be written in a recording's folder. A recording may come from anyone, so a link in it could lead
 * to any of the user's files. */
#pragma once

#include "trace/base/task.h"

/* Fails if the path, on its way, follows a link that lies inside a recording. */
bool check_no_link_in_recording(struct task *task, const char *path);

/* Fails if the path is that of a recording's manifest, journal or blob. */
bool check_not_part_of_recording(struct task *task, const char *path);
