/* Puts a watch's finding about memory into words. */
#pragma once

#include "trace/model/hazard.h"

/* Appends a sentence such as "thread 0 writes s[3] at k.comp:7 and thread 9 reads it at k.comp:8, with no
 * barrier between". */
void describe_hazard(const struct entry *entry, const struct hazard *hazard, struct text *out);
