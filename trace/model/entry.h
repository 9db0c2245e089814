/* One record, decoded. */
#pragma once

#include "trace/model/trace.h"

struct entry {
    const struct dispatch *dispatch;
    uint64_t thread;
    struct value value;
    uint32_t position;
    uint32_t tag, location;
    uint32_t calls; /* debug calls that the thread had made, this one included; 0 if not recorded */
    enum kind kind;
    unsigned length; /* in slots; entry_read() leaves out those of an index */
};

enum record_state {
    RECORD_WHOLE,
    RECORD_TORN, /* blank, half written, or not the start of a record */
    RECORD_STRAY /* names a thread outside the grid */
};

static inline struct slot slot_at(const struct dispatch *dispatch, uint32_t position)
{
    struct slot slot = dispatch->slots[position - dispatch->base];
    return dispatch->metal ? slot_from_metal(slot) : slot;
}

/* Checks whatever lies at a position in the dispatch. */
enum record_state entry_decode(const struct dispatch *dispatch, uint32_t position, struct entry *entry);

/* The rest take the position of a whole record. */
void entry_read(const struct dispatch *dispatch, uint32_t position, struct entry *entry);
struct entry entry_at(const struct trace *trace, uint32_t position);
/* The three words of the record's continuation with that role, if it has one. */
bool entry_payload(const struct entry *entry, uint32_t role, uint32_t words[3]);
/* False unless it is an element of a tensor, or of a tile in a Triton log. */
bool entry_index(const struct entry *entry, struct tensor_index *index);
/* Those that its tag declares, or else the default ones. */
struct axes entry_axes(const struct entry *entry, const struct tensor_index *index);
/* How many hits it stands for. */
uint64_t entry_hits(const struct entry *entry);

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
    const struct slot *slot = &dispatch->slots[position - dispatch->base];
    if (dispatch->metal)
        return slot->value;
    return slot_tag(slot[0]) == GPUTRACE_TAG_MASK ? slot[1].group : slot_tag(slot[0]);
}

/* The usual element is a simple record whose second slot holds its whole index. Returns that slot, or NULL.
 */
static inline const struct slot *usual_index(const struct dispatch *dispatch, uint32_t position)
{
    const struct slot *head = &dispatch->slots[position - dispatch->base];
    bool usual = !dispatch->metal && position - dispatch->base + 1 < dispatch->slot_count &&
                 slot_kind(*head) == KIND_TENSOR && slot_is_simple(*head) &&
                 head[1].label - make_label(1, GPUTRACE_ROLE_INDEX, KIND_MORE) < 3;
    return usual ? head + 1 : NULL;
}

/* The kind of finding that an entry is, or KIND_BLANK. A logged NaN or infinity is a KIND_NAN. */
static inline enum kind finding_kind(const struct entry *entry)
{
    if (kind_is_finding(entry->kind))
        return entry->kind;
    for (unsigned i = 0; i < entry->value.count; i++)
        if (!scalar_is_finite(value_component(&entry->value, i)))
            return KIND_NAN;
    return KIND_BLANK;
}

static inline const char *entry_tag_name(const struct entry *entry, struct brief *spare)
{
    return tag_name(entry->dispatch->symbols, entry->tag, spare);
}

static inline struct source_line entry_source(const struct entry *entry)
{
    return symbols_locate(entry->dispatch->symbols, entry->location);
}
