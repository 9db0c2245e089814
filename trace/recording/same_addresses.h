/* Two runs of a program give its buffers different device addresses. Two addresses stand for the same thing
 * if they lead to the same place in the same buffer, which is the one that has the same number, as in @1. */
#pragma once

#include "trace/recording/job.h"

/* Takes bytes of two jobs. Wherever they hold such a pair of addresses, it gives the second the first one's.
 */
void equate_addresses(const struct job *a, const struct job *b, const uint8_t *bytes_of_a,
                      uint8_t *bytes_of_b, uint64_t size);
