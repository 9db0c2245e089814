/* Every parser, as a function of arbitrary bytes. It must neither crash nor leak, and aborts on a wrong
 * answer.
 */
#pragma once

#include "trace/base/common.h"

struct fuzz_target {
    const char *name; /* NULL ends the list */
    void (*run)(const uint8_t *bytes, size_t size);
};

extern const struct fuzz_target fuzz_targets[];
