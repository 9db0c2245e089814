/* Summarises each zone of a trace, so that a filter can decide most zones without reading them. */
#pragma once

#include "trace/model/trace.h"

/* The label of a zone that holds a vector, or whose entries differ in tag, type or kind. It reads as a large
 * tag and a wide type, about which the bounds say nothing either. */
#define MIXED_LABELS UINT32_MAX

static inline enum type label_type(uint32_t label)
{
    return slot_type((struct slot){.label = label});
}

/* Fills in the trace's `zone_bounds`, which every later filter uses. It reads the whole trace once, and
 * takes 2.6 bytes for each slot, so it pays only where many filters will follow. */
bool trace_bound_zones(struct task *task, struct trace *trace);
