/* An entry is one record, decoded from its slots. Entries are not stored: they are decoded on demand from
 * their position, and the inline functions here get single fields without decoding the rest. */
#pragma once

#include "trace/model/trace.h"

struct entry {
    const struct dispatch *dispatch;
    uint64_t thread;
    struct value value;
    uint32_t position;
    uint32_t tag;
    uint32_t location; /* see symbols_locate(); 0 if unknown */
    uint32_t calls;    /* debug calls that the thread had made, this one included; 0 if not recorded */
    enum kind kind;
    unsigned length; /* in slots; entry_read() may leave out those of an index */
};

enum record_state {
    RECORD_WHOLE,
    RECORD_TORN,        /* blank, half written, or not the start of a record */
    RECORD_OUTSIDE_GRID /* it names a thread that the grid does not have */
};

/* The slot at a position in the dispatch, in our layout. */
static inline struct slot slot_at(const struct dispatch *dispatch, uint32_t position)
{
    struct slot slot = dispatch->slots[position - dispatch->base];
    return dispatch->metal ? slot_from_metal(slot) : slot;
}

/* Decodes whatever lies at a position in the dispatch, trusting nothing. */
enum record_state entry_decode(const struct dispatch *dispatch, uint32_t position, struct entry *entry);

/* ---- The rest need the position of a whole record, such as a scan or an index gives ---- */

/* As entry_decode(), and faster. */
void entry_read(const struct dispatch *dispatch, uint32_t position, struct entry *entry);

/* As entry_read(), after finding the dispatch. */
struct entry entry_at(const struct trace *trace, uint32_t position);

/* Gets the payload of the record's continuation slot with that role. Returns false if it has none. */
bool entry_payload(const struct entry *entry, uint32_t role, uint32_t words[PAYLOAD_WORDS]);

/* Gets the index of an element of a tensor, or of a list in a text log. Returns false for other entries. */
bool entry_index(const struct entry *entry, struct tensor_index *index);

/* The axes that an element's tag declares, or else the default ones for its index. */
struct axes entry_axes(const struct entry *entry, const struct tensor_index *index);

/* How many hits the entry stands for: a thread that hits a finding again and again logs it once. */
uint64_t entry_hits(const struct entry *entry);

/* How many continuation slots follow a record's first slot. */
static inline uint32_t continuation_count(const struct dispatch *dispatch, uint32_t position)
{
    if (dispatch->metal)
        return 0;
    uint32_t first = position - dispatch->base;
    uint32_t limit = MIN(dispatch->slot_count - first, MAX_RECORD_SLOTS);
    uint32_t length = 1;
    while (length < limit && slot_kind(dispatch->slots[first + length]) == KIND_MORE)
        length++;
    return length - 1;
}

static inline uint64_t thread_at(const struct dispatch *dispatch, uint32_t position)
{
    struct slot slot = dispatch->slots[position - dispatch->base];
    if (dispatch->geometry.by_thread)
        return slot.group;
    if (dispatch->geometry.narrow)
        return narrow_thread(&dispatch->geometry, slot.group, slot_local(slot));

    struct entry entry;
    entry_read(dispatch, position, &entry);
    return entry.thread;
}

static inline uint32_t tag_at(const struct dispatch *dispatch, uint32_t position)
{
    const struct slot *slots = &dispatch->slots[position - dispatch->base];
    if (dispatch->metal)
        return slots[0].value; /* its second word is the whole tag */
    if (slot_tag(slots[0]) == GPUTRACE_TAG_MASK)
        return slots[1].group; /* the first word of the identity slot */
    return slot_tag(slots[0]);
}

/* The usual element of a tensor is a simple record whose second slot holds its whole index. Returns that
 * slot, or NULL for any other record. */
static inline const struct slot *usual_index(const struct dispatch *dispatch, uint32_t position)
{
    uint32_t first = position - dispatch->base;
    if (dispatch->metal || first + 1 >= dispatch->slot_count)
        return NULL;
    const struct slot *head = &dispatch->slots[first];
    if (slot_kind(*head) != KIND_TENSOR || !slot_is_simple(*head))
        return NULL;

    /* An index slot has its rank in place of the tag, so one range of labels tests kind, role and rank. */
    uint32_t label = head[1].label;
    bool holds_whole_index = label >= make_label(1, GPUTRACE_ROLE_INDEX, KIND_MORE) &&
                             label <= make_label(PAYLOAD_WORDS, GPUTRACE_ROLE_INDEX, KIND_MORE);
    return holds_whole_index ? &head[1] : NULL;
}

struct usual_access {
    uint64_t address;
    uint32_t bytes;
};

/* The usual access to memory has its address, with a slot for the high word if it has 64 bits, and then its
 * width. Returns false for any other record. */
static inline bool read_usual_access(const struct dispatch *dispatch, uint32_t position,
                                     struct usual_access *access)
{
    uint32_t first = position - dispatch->base;
    const struct slot *head = &dispatch->slots[first];
    bool is_access = slot_kind(*head) == KIND_GLOBAL || slot_kind(*head) == KIND_SHARED;
    if (dispatch->metal || !is_access || slot_components(*head) != 1 || slot_tag(*head) == GPUTRACE_TAG_MASK)
        return false;
    bool is_wide = slot_type(*head) == TYPE_U64;
    if ((!is_wide && slot_type(*head) != TYPE_U32) || first + 1 + is_wide >= dispatch->slot_count)
        return false;
    if (is_wide && head[1].label != make_label(0, GPUTRACE_ROLE_VALUE, KIND_MORE))
        return false;

    const struct slot *width = &head[1 + is_wide];
    *access = (struct usual_access){.address = (is_wide ? (uint64_t)head[1].group << 32 : 0) | head->value,
                                    .bytes = width->group};
    return width->label == make_label(0, GPUTRACE_ROLE_BYTES, KIND_MORE);
}

/* The kind of finding that an entry is, or KIND_BLANK if it is none. A logged NaN or infinity is a KIND_NAN.
 */
static inline enum kind finding_kind(const struct entry *entry)
{
    if (kind_is_finding(entry->kind))
        return entry->kind;
    for (unsigned i = 0; i < entry->value.count; i++)
        if (!scalar_is_finite(value_component(&entry->value, i)))
            return KIND_NAN;
    return KIND_BLANK;
}

/* Whether its value is only the index at which a race, or another hazard, happened. */
static inline bool entry_holds_index(const struct entry *entry)
{
    return kind_is_hazard(entry->kind) && entry->value.count > 0;
}

/* See tag_name(). */
static inline const char *entry_tag_name(const struct entry *entry, struct brief *spare)
{
    return tag_name(entry->dispatch->symbols, entry->tag, spare);
}

static inline bool entry_has_line(const struct entry *entry)
{
    return location_has_line(entry->dispatch->symbols, entry->location);
}

static inline struct source_line entry_source(const struct entry *entry)
{
    return symbols_locate(entry->dispatch->symbols, entry->location);
}
