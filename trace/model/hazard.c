/* Unpacks the operands of hazard_layout.h, and finds the other thread, which may be of an earlier dispatch.
 */
#include "trace/model/hazard.h"

enum { MAX_RANK = 2 };

/* Any bits yield a valid kind, since they come from a file. */
static enum access_kind access_kind_at(uint32_t accesses, uint32_t shift)
{
    return (enum access_kind)((accesses >> shift & GPUTRACE_ACCESS_MASK) % ACCESS_KINDS);
}

/* The format of the tag, which places the indices; or "" in a trace of release 0.1.0. */
static const char *element_format(const struct entry *entry)
{
    const struct message *message = symbols_message(entry->dispatch->symbols, entry->tag);
    return message ? message->format : "";
}

/* A trace's dispatches lie side by side. One may have been taken out since, so the module must agree. */
static const struct dispatch *earlier_dispatch(const struct dispatch *own, uint32_t distance, uint32_t module)
{
    if (distance == 0 || distance > own->number)
        return NULL;
    const struct dispatch *earlier = own - distance;
    return (uint32_t)earlier->module == module ? earlier : NULL;
}

static void find_other_thread(const struct entry *entry, uint32_t local_index, uint32_t location,
                              struct hazard *hazard)
{
    enum { GROUP, DISTANCE, MODULE };
    const struct dispatch *dispatch = entry->dispatch;
    if (dispatch->geometry.by_thread) {
        hazard->other_source = symbols_locate(dispatch->symbols, location);
        hazard->has_other_line = location != 0 && location != entry->location;
        return;
    }

    uint32_t other[PAYLOAD_WORDS] = {0};
    bool names_group = entry_payload(entry, GPUTRACE_ROLE_OTHER, other);
    if (hazard->cause == GPUTRACE_CAUSE_OTHER_DISPATCH)
        dispatch = earlier_dispatch(dispatch, other[DISTANCE], other[MODULE]);
    hazard->other_dispatch = dispatch;
    if (!dispatch)
        return;

    const struct geometry *geometry = &dispatch->geometry;
    uint64_t group =
        names_group ? other[GROUP] : coordinate_of(&entry->dispatch->geometry, entry->thread, COORD_GROUP);
    if (!geometry->by_thread && local_index < geometry->group_threads && group < group_limit(geometry))
        hazard->other_thread = geometry_thread(geometry, group, local_index);

    hazard->other_source = symbols_locate(dispatch->symbols, location);
    bool is_own_line = location == entry->location && dispatch->module == entry->dispatch->module;
    hazard->has_other_line = location != 0 && !is_own_line;
}

bool entry_hazard(const struct entry *entry, struct hazard *hazard)
{
    enum { OTHER_LOCAL_INDEX, ACCESSES, DETAIL };
    uint32_t operands[PAYLOAD_WORDS];
    if (entry->position == NO_POSITION)
        return false;
    bool is_of_two_atomics =
        entry->kind == KIND_SUSPECT && entry_payload(entry, GPUTRACE_ROLE_OTHER, operands);
    if (!kind_is_hazard(entry->kind) && !is_of_two_atomics)
        return false;
    if (!entry_payload(entry, GPUTRACE_ROLE_OPERANDS, operands))
        return false;

    const char *format = element_format(entry);
    *hazard = (struct hazard){
        .access = access_kind_at(operands[ACCESSES], GPUTRACE_OWN_ACCESS_SHIFT),
        .cause = operands[ACCESSES] >> GPUTRACE_CAUSE_SHIFT,
        .other_access = access_kind_at(operands[ACCESSES], GPUTRACE_OTHER_ACCESS_SHIFT),
        .other_dispatch = entry->dispatch,
        .other_thread = NO_THREAD,
        .size = operands[DETAIL],
        .rank = *format ? count_conversions(format) : operands[DETAIL] & GPUTRACE_RANK_MASK,
        .second_index = operands[DETAIL] >> GPUTRACE_SECOND_INDEX_SHIFT,
    };
    hazard->rank = MIN(hazard->rank, MAX_RANK);
    if (entry->kind == KIND_RACE || is_of_two_atomics)
        find_other_thread(entry, operands[OTHER_LOCAL_INDEX], operands[ACCESSES] & GPUTRACE_LOCATION_MASK,
                          hazard);
    return true;
}

void hazard_element(const struct entry *entry, const struct hazard *hazard, struct text *out)
{
    static const char *const plain_formats[MAX_RANK + 1] = {"", "[%u]", "[%u][%u]"};
    const char *format = element_format(entry);
    if (!*format) {
        struct brief spare;
        text_add(out, entry_tag_name(entry, &spare));
        format = plain_formats[hazard->rank];
    }

    struct value indices[MAX_RANK] = {entry->value};
    if (entry->value.count > 0)
        indices[1] = value_of_scalar(scalar_unsigned(hazard->second_index));
    format_values(format, indices, MAX_RANK, out);
}
