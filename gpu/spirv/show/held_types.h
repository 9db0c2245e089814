/* What a kernel's buffers of words really hold. Frameworks declare them as `uint` and cast what they load and
 * store, and a tolerance on such bits would mean nothing. This needs no Vulkan headers. */
#pragma once

#include "trace/recording/job.h"

/* Sets `held_as` in each of the job's resources. Its SPIR-V must be loaded. A module that cannot be read
 * leaves them unknown, and this fails only if memory runs out. */
bool infer_held_types(struct task *task, struct job *job);
