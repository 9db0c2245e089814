/* The parser of what Metal's shader validation prints about an access that is out of bounds. */
#pragma once

#include "trace/format/text/log.h"

/* A report's details follow on later lines, so it is held until the next begins. All zeros to begin with. */
struct metal_validation {
    bool pending;
    struct text function, buffer;
    struct brief verb; /* such as "device store" */
    struct number offset;
    struct log_hazard hazard;
    uint32_t site;
};

enum line_result read_metal_line(struct log *log, struct metal_validation *state, const char *line);

/* Adds the last report, and frees the state. */
void metal_validation_finish(struct log *log, struct metal_validation *state);
