#include "trace/model/entry.h"

/* A record's fields, gathered from its slots. */
struct parts {
    uint64_t group;
    uint32_t local;
    uint32_t words[10];
    unsigned word_count;
    bool has_identity;
    uint32_t rank, index_words;
};

static void read_continuations(const struct dispatch *dispatch, struct entry *entry, struct parts *parts)
{
    uint32_t index = entry->position - dispatch->base;
    uint32_t limit = MIN(dispatch->slot_count - index, MAX_RECORD_SLOTS);
    for (; entry->length < limit; entry->length++) {
        struct slot more = dispatch->slots[index + entry->length];
        if (slot_kind(more) != KIND_MORE)
            break;
        if (slot_type(more) == GPUTRACE_ROLE_IDENTITY && entry->length == 1 &&
            entry->tag == GPUTRACE_TAG_MASK) {
            parts->has_identity = true;
            entry->tag = more.group;
            parts->group |= (uint64_t)more.value << 32;
            parts->local = more.site;
        } else if (slot_type(more) == GPUTRACE_ROLE_VALUE && parts->word_count < COUNT_OF(parts->words)) {
            parts->words[parts->word_count++] = more.group;
            parts->words[parts->word_count++] = more.value;
            parts->words[parts->word_count++] = more.site;
        } else if (slot_type(more) == GPUTRACE_ROLE_STEP) {
            entry->calls = more.group;
        } else if (slot_type(more) == GPUTRACE_ROLE_INDEX) {
            parts->rank = slot_tag(more);
            parts->index_words += 3;
        }
    }
}

static bool assemble_value(struct slot head, const struct parts *parts, struct value *value)
{
    enum type type = slot_type(head);
    unsigned count = type == TYPE_NONE ? 0 : slot_components(head), width = type >= TYPE_I64 ? 2 : 1;
    *value = (struct value){.type = type, .count = count};
    if (count * width > parts->word_count)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t high = width == 2 ? parts->words[2 * i + 1] : 0;
        value->bits[i] = (high << 32 | parts->words[width * i]) & type_mask(type);
    }
    return true;
}

static void begin_entry(const struct dispatch *dispatch, uint32_t position, struct slot head,
                        struct entry *entry)
{
    entry->dispatch = dispatch;
    entry->position = position;
    entry->tag = slot_tag(head);
    entry->location = slot_location(head);
    entry->calls = slot_type(head) == TYPE_NONE ? head.value : 0;
    entry->kind = slot_kind(head);
    entry->length = 1;
}

enum record_state entry_decode(const struct dispatch *dispatch, uint32_t position, struct entry *entry)
{
    struct slot head = slot_at(dispatch, position);
    begin_entry(dispatch, position, head, entry);
    if (slot_kind(head) == KIND_BLANK || slot_kind(head) >= KIND_COUNT || slot_type(head) >= TYPE_COUNT)
        return RECORD_TORN;

    struct parts parts = {
        .group = head.group, .local = slot_local(head), .words = {head.value}, .word_count = 1};
    if (dispatch->metal)
        entry->tag = tag_at(dispatch, position);
    else
        read_continuations(dispatch, entry, &parts);
    bool lacks_identity = !dispatch->metal && slot_tag(head) == GPUTRACE_TAG_MASK && !parts.has_identity;
    bool lacks_index = entry->kind == KIND_TENSOR && !dispatch->is_array &&
                       parts.rank - 1 >= MIN(parts.index_words, MAX_AXES);
    if (lacks_identity || !assemble_value(head, &parts, &entry->value))
        return RECORD_TORN;

    const struct geometry *geometry = &dispatch->geometry;
    if (parts.group >= group_limit(geometry) || parts.local >= local_limit(geometry) ||
        (geometry->narrow && parts.local != slot_local(head)))
        return RECORD_STRAY;
    entry->thread = geometry_thread(geometry, parts.group, parts.local);
    return lacks_index ? RECORD_TORN : RECORD_WHOLE;
}

void entry_read(const struct dispatch *dispatch, uint32_t position, struct entry *entry)
{
    struct slot head = slot_at(dispatch, position);
    enum type type = slot_type(head);
    if (!slot_is_simple(head) || (slot_kind(head) != KIND_VALUE && slot_kind(head) != KIND_TENSOR) ||
        type == TYPE_NONE) {
        entry_decode(dispatch, position, entry);
        return;
    }
    begin_entry(dispatch, position, head, entry);
    entry->thread = geometry_thread(&dispatch->geometry, head.group, slot_local(head));
    entry->value = (struct value){{head.value & type_mask(type)}, type, 1};
}

struct entry entry_at(const struct trace *trace, uint32_t position)
{
    struct entry entry;
    entry_read(dispatch_at(trace, position), position, &entry);
    return entry;
}

bool entry_payload(const struct entry *entry, uint32_t role, uint32_t words[3])
{
    const struct slot *slots = entry->dispatch->slots + (entry->position - entry->dispatch->base);
    for (size_t i = 1; i < entry->length; i++) {
        if (slot_type(slots[i]) == role) {
            memcpy(words, &slots[i], 3 * sizeof *words);
            return true;
        }
    }
    return false;
}

uint64_t entry_hits(const struct entry *entry)
{
    uint32_t step[3];
    return entry_payload(entry, GPUTRACE_ROLE_STEP, step) ? step[1] + UINT64_C(1) : 1;
}

bool entry_index(const struct entry *entry, struct tensor_index *index)
{
    const struct dispatch *dispatch = entry->dispatch;
    index->rank = 0;
    if (entry->kind != KIND_TENSOR && dispatch->geometry.known != KNOWS_GROUP && !dispatch->is_array)
        return false;
    const struct axes *axes = dispatch->is_array ? symbols_axes(dispatch->symbols, entry->tag) : NULL;
    if (axes)
        *index = unflatten_index(axes, entry->thread);
    uint32_t first = entry->position - dispatch->base,
             end = MIN(dispatch->slot_count, first + MAX_RECORD_SLOTS);
    for (uint32_t i = first + 1; i < end && slot_kind(dispatch->slots[i]) == KIND_MORE; i++) {
        struct slot more = dispatch->slots[i];
        const uint32_t words[] = {more.group, more.value, more.site};
        for (size_t n = 0;
             slot_type(more) == GPUTRACE_ROLE_INDEX && n < 3 && index->rank < MIN(slot_tag(more), MAX_AXES);
             n++)
            index->at[index->rank++] = (int32_t)words[n];
    }
    return entry->kind == KIND_TENSOR || index->rank;
}

struct axes entry_axes(const struct entry *entry, const struct tensor_index *index)
{
    const struct axes *declared = symbols_axes(entry->dispatch->symbols, entry->tag);
    return declared ? *declared : default_axes(index->rank);
}
