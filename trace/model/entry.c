/* Decodes records: gathers the fields of a first slot and its continuations, and checks that they are all
 * there and name a thread of the grid. */
#include "trace/model/entry.h"

/* The first slot has one word of the value. Three continuations hold the rest of four 64-bit components. */
enum { MAX_VALUE_WORDS = 1 + 3 * PAYLOAD_WORDS };

/* What a record's slots hold, before it is checked. */
struct record_fields {
    uint64_t group;
    uint32_t local;
    bool has_identity;
    uint32_t value_words[MAX_VALUE_WORDS];
    unsigned value_word_count;
    uint32_t rank;             /* that its index claims to have */
    uint32_t index_word_count; /* how many components its index slots have room for */
};

static void read_continuation(struct slot more, struct entry *entry, struct record_fields *fields)
{
    switch (slot_type(more)) {
    case GPUTRACE_ROLE_IDENTITY:
        /* It counts only right after a first slot that asks for it. */
        if (entry->length == 1 && entry->tag == GPUTRACE_TAG_MASK) {
            fields->has_identity = true;
            entry->tag = more.group;
            fields->group |= (uint64_t)more.value << 32;
            fields->local = more.site;
        }
        break;
    case GPUTRACE_ROLE_VALUE:
        if (fields->value_word_count < MAX_VALUE_WORDS) {
            fields->value_words[fields->value_word_count++] = more.group;
            fields->value_words[fields->value_word_count++] = more.value;
            fields->value_words[fields->value_word_count++] = more.site;
        }
        break;
    case GPUTRACE_ROLE_STEP: entry->calls = more.group; break;
    case GPUTRACE_ROLE_INDEX:
        fields->rank = slot_tag(more);
        fields->index_word_count += PAYLOAD_WORDS;
        break;
    default: break; /* entry_payload() reads the other roles on demand */
    }
}

static void read_continuations(const struct dispatch *dispatch, struct entry *entry,
                               struct record_fields *fields)
{
    uint32_t first = entry->position - dispatch->base;
    uint32_t limit = MIN(dispatch->slot_count - first, MAX_RECORD_SLOTS);
    for (; entry->length < limit; entry->length++) {
        struct slot more = dispatch->slots[first + entry->length];
        if (slot_kind(more) != KIND_MORE)
            break;
        read_continuation(more, entry, fields);
    }
}

/* Returns false if some words of the value are missing. */
static bool assemble_value(struct slot head, const struct record_fields *fields, struct value *value)
{
    enum type type = slot_type(head);
    unsigned count = type == TYPE_NONE ? 0 : slot_components(head);
    unsigned width = type_words(type);
    *value = (struct value){.type = type, .count = count};
    if (count * width > fields->value_word_count)
        return false;

    for (size_t i = 0; i < count; i++) {
        const uint32_t *words = &fields->value_words[width * i];
        uint64_t high = type_is_wide(type) ? words[1] : 0;
        value->bits[i] = (high << 32 | words[0]) & type_mask(type);
    }
    return true;
}

/* Sets all but the thread and the value, from the first slot. */
static void begin_entry(const struct dispatch *dispatch, uint32_t position, struct slot head,
                        struct entry *entry)
{
    entry->dispatch = dispatch;
    entry->position = position;
    entry->tag = slot_tag(head);
    entry->location = slot_location(head);
    entry->calls = slot_type(head) == TYPE_NONE ? head.value : 0;
    entry->kind = record_kind(head);
    entry->length = 1;
}

static bool is_in_grid(const struct geometry *geometry, struct slot head, const struct record_fields *fields)
{
    if (fields->group >= group_limit(geometry) || fields->local >= local_limit(geometry))
        return false;
    /* The fast paths take the thread from the first slot alone, so an identity slot must agree with it. */
    return !geometry->narrow || fields->local == slot_local(head);
}

static bool has_whole_index(const struct record_fields *fields)
{
    return fields->rank >= 1 && fields->rank <= MAX_AXES && fields->rank <= fields->index_word_count;
}

enum record_state entry_decode(const struct dispatch *dispatch, uint32_t position, struct entry *entry)
{
    struct slot head = slot_at(dispatch, position);
    begin_entry(dispatch, position, head, entry);
    if (!kind_is_valid(slot_kind(head)) || slot_type(head) >= TYPE_COUNT)
        return RECORD_TORN;

    struct record_fields fields = {
        .group = head.group, .local = slot_local(head), .value_words = {head.value}, .value_word_count = 1};
    if (dispatch->metal) {
        entry->tag = tag_at(dispatch, position);
    } else {
        read_continuations(dispatch, entry, &fields);
        if (slot_tag(head) == GPUTRACE_TAG_MASK && !fields.has_identity)
            return RECORD_TORN;
    }
    if (!assemble_value(head, &fields, &entry->value))
        return RECORD_TORN;

    if (!is_in_grid(&dispatch->geometry, head, &fields))
        return RECORD_OUTSIDE_GRID;
    entry->thread = geometry_thread(&dispatch->geometry, fields.group, fields.local);

    bool needs_index = entry->kind == KIND_TENSOR && !dispatch->is_array;
    if (needs_index && !has_whole_index(&fields))
        return RECORD_TORN;
    return RECORD_WHOLE;
}

void entry_read(const struct dispatch *dispatch, uint32_t position, struct entry *entry)
{
    struct slot head = slot_at(dispatch, position);
    enum type type = slot_type(head);
    bool is_logged_value = slot_kind(head) == KIND_VALUE || slot_kind(head) == KIND_TENSOR;
    if (!slot_is_simple(head) || !is_logged_value || type == TYPE_NONE) {
        entry_decode(dispatch, position, entry);
        return;
    }

    begin_entry(dispatch, position, head, entry);
    entry->thread = geometry_thread(&dispatch->geometry, head.group, slot_local(head));
    entry->value = (struct value){.bits = {head.value & type_mask(type)}, .type = type, .count = 1};
}

struct entry entry_at(const struct trace *trace, uint32_t position)
{
    struct entry entry;
    entry_read(dispatch_at(trace, position), position, &entry);
    return entry;
}

bool entry_payload(const struct entry *entry, uint32_t role, uint32_t words[PAYLOAD_WORDS])
{
    const struct slot *slots = entry->dispatch->slots + (entry->position - entry->dispatch->base);
    for (size_t i = 1; i < entry->length; i++) {
        if (slot_type(slots[i]) == role) {
            memcpy(words, &slots[i], PAYLOAD_WORDS * sizeof *words);
            return true;
        }
    }
    return false;
}

uint64_t entry_hits(const struct entry *entry)
{
    uint32_t payload[PAYLOAD_WORDS];
    if (!entry_payload(entry, GPUTRACE_ROLE_STEP, payload))
        return 1;
    uint64_t repeats = payload[1];
    return 1 + repeats;
}

/* Adds the components that an index slot holds, up to the rank that it states. */
static void append_index_slot(struct slot slot, struct tensor_index *index)
{
    const uint32_t words[PAYLOAD_WORDS] = {slot.group, slot.value, slot.site};
    uint32_t rank = MIN(slot_tag(slot), MAX_AXES);
    for (size_t i = 0; i < PAYLOAD_WORDS && index->rank < rank; i++)
        index->at[index->rank++] = (int32_t)words[i];
}

bool entry_index(const struct entry *entry, struct tensor_index *index)
{
    const struct dispatch *dispatch = entry->dispatch;
    index->rank = 0;
    bool may_have_index = entry->kind == KIND_TENSOR || dispatch->geometry.by_thread;
    if (!may_have_index)
        return false;

    if (dispatch->is_array) {
        const struct axes *axes = symbols_axes(dispatch->symbols, entry->tag);
        if (axes)
            *index = unflatten_index(axes, entry->thread);
    }

    const struct slot *slots = &dispatch->slots[entry->position - dispatch->base];
    uint32_t continuations = continuation_count(dispatch, entry->position);
    for (uint32_t i = 1; i <= continuations; i++)
        if (slot_type(slots[i]) == GPUTRACE_ROLE_INDEX)
            append_index_slot(slots[i], index);
    return entry->kind == KIND_TENSOR || index->rank > 0;
}

struct axes entry_axes(const struct entry *entry, const struct tensor_index *index)
{
    const struct axes *declared = symbols_axes(entry->dispatch->symbols, entry->tag);
    return declared ? *declared : default_axes(index->rank);
}
