/* The 16-byte slot that every log is made of. A record is one slot, then up to 15 continuation slots for
 * whatever does not fit. docs/format.md gives the bits. */
#pragma once

#include "trace/model/hazard_layout.h"
#include "trace/model/value.h"

/* The call or watch that wrote a record. Files hold these numbers. */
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
    KIND_UNDEFINED = GPUTRACE_KIND_UNDEFINED,
    KIND_SUSPECT = GPUTRACE_KIND_SUSPECT_OR_LOOP,
    KIND_MORE = GPUTRACE_KIND_MORE, /* a continuation slot */
    KIND_LOOP,                      /* it is too large for a slot: see record_kind() */
    KIND_COUNT
};

extern const char *const kind_names[KIND_COUNT];

/* Whether a record can have this kind. `kind` may come straight from a file. */
static inline bool kind_is_valid(uint32_t kind)
{
    return kind != KIND_BLANK && kind != KIND_MORE && kind < KIND_COUNT;
}

/* Whether it is one of the kinds that the race watch logs: see hazard.h. */
static inline bool kind_is_hazard(enum kind kind)
{
    return kind == KIND_RACE || kind == KIND_BOUNDS || kind == KIND_UNWRITTEN;
}

/* Whether every entry of this kind is a finding, whatever its value. */
static inline bool kind_is_finding(enum kind kind)
{
    switch (kind) {
    case KIND_NAN:
    case KIND_RANGE:
    case KIND_ASSERT:
    case KIND_BREAK:
    case KIND_UNDEFINED:
    case KIND_SUSPECT:
    case KIND_LOOP: return true;
    default: return kind_is_hazard(kind);
    }
}

enum {
    MAX_RECORD_SLOTS = 16,
    PAYLOAD_WORDS = 3,    /* a continuation slot carries data in all its words but the label */
    LABEL_FIELD_MASK = 15 /* the type and the kind have four bits each */
};

struct slot {
    uint32_t group; /* the group's row-major index, or the thread's if the geometry is `by_thread` */
    uint32_t value; /* the first word of the value */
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

/* GPUTRACE_TAG_MASK means that the tag is in the identity slot that follows. */
static inline uint32_t slot_tag(struct slot slot)
{
    return slot.label & GPUTRACE_TAG_MASK;
}

/* The type of a record's value, or the role of a continuation slot. */
static inline uint32_t slot_type(struct slot slot)
{
    return slot.label >> GPUTRACE_TYPE_SHIFT & LABEL_FIELD_MASK;
}

static inline uint32_t slot_kind(struct slot slot)
{
    return slot.label >> GPUTRACE_KIND_SHIFT;
}

/* The kind of the record that a slot starts. A stopped loop is stored as a KIND_SUSPECT with no value. */
static inline enum kind record_kind(struct slot head)
{
    return slot_kind(head) == KIND_SUSPECT && slot_type(head) == TYPE_NONE ? KIND_LOOP : slot_kind(head);
}

/* What a record's first slot holds for its kind. */
static inline uint32_t stored_kind(enum kind kind)
{
    return kind == KIND_LOOP ? KIND_SUSPECT : kind;
}

static inline uint32_t make_label(uint32_t tag, uint32_t type, uint32_t kind)
{
    return tag | type << GPUTRACE_TYPE_SHIFT | kind << GPUTRACE_KIND_SHIFT;
}

/* Whether a record's first slot holds all of its thread, tag and value. Most do, and take the fast paths. */
static inline bool slot_is_simple(struct slot slot)
{
    return slot_components(slot) == 1 && !type_is_wide(slot_type(slot)) &&
           slot_tag(slot) != GPUTRACE_TAG_MASK;
}

/* ---- metal-debug's entries, which are also 16 bytes, and are translated as they are read ---- */

/* Its type codes. An event is a failed assert or a breakpoint. */
enum { METAL_F32, METAL_I32, METAL_U32, METAL_F16, METAL_EVENT };

/* The bits of an event that is a breakpoint. */
enum { METAL_BREAKPOINT_BITS = 0xDEAD };

/* Our type for each of its four value types, packed a byte each so that a vector shuffle can look it up. */
enum {
    METAL_TYPES = TYPE_F32 << 8 * METAL_F32 | TYPE_I32 << 8 * METAL_I32 | TYPE_U32 << 8 * METAL_U32 |
                  TYPE_F16 << 8 * METAL_F16
};

/* Translates one of metal-debug's entries, whose four words are thread, tag, type code and bits. An entry
 * with an unknown type code becomes a blank slot. */
static inline struct slot slot_from_metal(struct slot raw)
{
    uint32_t tag = MIN(raw.value, GPUTRACE_TAG_MASK);
    uint32_t code = raw.site;
    uint32_t bits = raw.label;
    struct slot slot = {.group = raw.group};

    if (code < METAL_EVENT) {
        slot.value = bits;
        slot.label = make_label(tag, METAL_TYPES >> 8 * code & LABEL_FIELD_MASK, KIND_VALUE);
    } else if (code > METAL_EVENT) {
        slot.label = make_label(tag, TYPE_NONE, KIND_BLANK);
    } else if (bits == METAL_BREAKPOINT_BITS) {
        slot.label = make_label(tag, TYPE_NONE, KIND_BREAK);
    } else {
        slot.value = bits;
        slot.label = make_label(tag, bits ? TYPE_F32 : TYPE_NONE, KIND_ASSERT);
    }
    return slot;
}
