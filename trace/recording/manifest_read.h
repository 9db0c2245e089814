/* Reading a recording's manifest. */
#pragma once

#include "trace/recording/manifest.h"

/* Fills in an empty recording, with no blob loaded. Free it even on failure. */
bool manifest_parse(struct task *task, const char *text, struct recording *recording);

/* Adds the jobs of an unfinished recording's journal. A last line with no end is still being written, and is
 * left out. */
bool journal_parse(struct task *task, const char *text, struct recording *recording);
