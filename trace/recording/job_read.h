/* Reading one job of a manifest. */
#pragma once

#include "trace/model/metadata.h"
#include "trace/recording/job.h"

/* Fills in an empty job from its object, with no blob loaded. Free it even on failure. */
bool job_read_json(struct task *task, const cJSON *object, struct job *job);
