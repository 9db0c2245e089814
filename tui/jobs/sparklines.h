/* The sparklines of the tags that the cursor has been on, each made by a background job and then remembered.
 */
#pragma once

#include "tui/jobs/worker.h"
#include "tui/widgets/entry_panel.h"

enum { SPARKLINES_KEPT = 32 };

/* All zeros holds none. */
struct sparklines {
    struct {
        enum side side;
        uint64_t tag_key;
        struct sparkline sparkline;
    } ring[SPARKLINES_KEPT];
    size_t made; /* ever; the oldest are overwritten */
};

/* Call it last in a round of asking. The side's index must be ready. */
void ask_for_sparkline(struct sparklines *sparklines, struct worker *worker, enum side side, const char *tag);

/* NULL until it is ready. */
const struct sparkline *find_sparkline(const struct sparklines *sparklines, enum side side, const char *tag);
