/* The 16-byte slot that every log is made of. */
#pragma once

#include "trace/model/value.h"

enum kind {
    KIND_BLANK = 0,
    KIND_VALUE = GPUTRACE_KIND_VALUE,
    KIND_NAN = GPUTRACE_KIND_NAN,
    KIND_RANGE = GPUTRACE_KIND_RANGE,
    KIND_ASSERT = GPUTRACE_KIND_ASSERT,
    KIND_BREAK = GPUTRACE_KIND_BREAK,
    KIND_TENSOR = GPUTRACE_KIND_TENSOR,
    KIND_GLOBAL = GPUTRACE_KIND_GLOBAL,
    KIND_SHARED = GPUTRACE_KIND_SHARED,
    KIND_CLOCK = GPUTRACE_KIND_CLOCK,
    KIND_RACE = GPUTRACE_KIND_RACE,
    KIND_BOUNDS = GPUTRACE_KIND_BOUNDS,
    KIND_UNWRITTEN = GPUTRACE_KIND_UNWRITTEN,
    KIND_COUNT,
    KIND_MORE = GPUTRACE_KIND_MORE
};

extern const char *const kind_names[KIND_COUNT];

/* Whether every entry of this kind is a finding, whatever its value. */
static inline bool kind_is_finding(enum kind kind)
{
    return (kind >= KIND_NAN && kind <= KIND_BREAK) || kind >= KIND_RACE;
}

enum { MAX_RECORD_SLOTS = 16 };

struct slot {
    uint32_t group;
    uint32_t value;
    uint32_t site;  /* local index, location, components */
    uint32_t label; /* tag, type, kind */
};

static inline uint32_t slot_local(struct slot slot)
{
    return slot.site & GPUTRACE_LOCAL_MASK;
}

static inline uint32_t slot_location(struct slot slot)
{
    return slot.site >> GPUTRACE_LOCATION_SHIFT & GPUTRACE_LOCATION_MASK;
}

static inline uint32_t slot_components(struct slot slot)
{
    return (slot.site >> GPUTRACE_COMPONENTS_SHIFT) + 1;
}

static inline uint32_t slot_tag(struct slot slot)
{
    return slot.label & GPUTRACE_TAG_MASK;
}

/* In a KIND_MORE slot, its role. */
static inline uint32_t slot_type(struct slot slot)
{
    return slot.label >> GPUTRACE_TYPE_SHIFT & 15;
}

static inline uint32_t slot_kind(struct slot slot)
{
    return slot.label >> GPUTRACE_KIND_SHIFT;
}

static inline uint32_t make_label(uint32_t tag, uint32_t type, uint32_t kind)
{
    return tag | type << GPUTRACE_TYPE_SHIFT | kind << GPUTRACE_KIND_SHIFT;
}

/* Whether a record's first slot holds all of its thread, tag and value. Most do, and take the fast paths. */
static inline bool slot_is_simple(struct slot slot)
{
    return slot_components(slot) == 1 && slot_type(slot) < TYPE_I64 && slot_tag(slot) != GPUTRACE_TAG_MASK;
}

enum { METAL_F32, METAL_I32, METAL_U32, METAL_F16, METAL_EVENT, METAL_BREAKPOINT_BITS = 0xDEAD };

/* Our type for each of its four, a byte apiece. */
enum {
    METAL_TYPES = TYPE_F32 << 8 * METAL_F32 | TYPE_I32 << 8 * METAL_I32 | TYPE_U32 << 8 * METAL_U32 |
                  TYPE_F16 << 8 * METAL_F16
};

/* The words of one of metal-debug's entries are thread, tag, type and bits. */
static inline struct slot slot_from_metal(struct slot raw)
{
    uint32_t tag = MIN(raw.value, GPUTRACE_TAG_MASK);
    if (raw.site < METAL_EVENT)
        return (struct slot){raw.group, raw.label, 0,
                             make_label(tag, METAL_TYPES >> 8 * raw.site & 15, KIND_VALUE)};
    bool is_break = raw.label == METAL_BREAKPOINT_BITS, bare = is_break || raw.label == 0;
    enum kind kind = raw.site > METAL_EVENT ? KIND_BLANK : is_break ? KIND_BREAK : KIND_ASSERT;
    return (struct slot){raw.group, bare ? 0 : raw.label, 0,
                         make_label(tag, bare ? TYPE_NONE : TYPE_F32, kind)};
}
