/* A thread gets one entry for each pair of sites. */
#include "gpu/races/race_list.h"

enum { MAX_RACES = 1 << 18, MAX_ENTRY_SLOTS = 5 };

void add_race(struct task *task, struct race_list *list, struct race race, bool is_same_again)
{
    uint64_t parts[] = {race.kind, race.own.site, race.other.site, race.earlier.module, race.cause, 0};
    uint64_t of_sites = bytes_key(parts, sizeof parts);
    parts[COUNT_OF(parts) - 1] = thread_of_record(&race.own) + 1;
    uint64_t of_thread = bytes_key(parts, sizeof parts);

    uint32_t first = map_get(&list->by_sites, of_sites);
    uint32_t number = map_get(&list->by_thread, of_thread);
    if (number == MAP_ABSENT && list->races.count >= MAX_RACES)
        number = first;
    if (number != MAP_ABSENT) {
        uint32_t *count = &list->races.items[number].count;
        *count += !is_same_again && *count < UINT32_MAX;
        return;
    }

    race.count = 1;
    number = (uint32_t)list->races.count;
    if (LIST_PUSH(task, &list->races, race) && map_put(task, &list->by_thread, of_thread, number) &&
        first == MAP_ABSENT)
        map_put(task, &list->by_sites, of_sites, number);
}

/* ---- Entries ---- */

static void find_indices(const struct planned_site *site, const struct record *record,
                         uint32_t indices[MAX_SUBSCRIPTS])
{
    indices[0] = record->offset;
    indices[1] = 0;
    if (site->addressing == BY_TEXEL) {
        indices[0] = record->offset % (1u << TEXEL_Y_SHIFT);
        indices[1] = record->offset >> TEXEL_Y_SHIFT;
    }
    uint32_t rest = record->offset;
    for (size_t i = 0; i < MAX_SUBSCRIPTS && site->subscripts[i].stride > 0; i++) {
        rest -= MIN(rest, site->subscripts[i].skip);
        indices[i] = rest / site->subscripts[i].stride;
        rest %= site->subscripts[i].stride;
    }
}

static struct slot continuation(uint32_t role, uint32_t x, uint32_t y, uint32_t z)
{
    return (struct slot){x, y, z, make_label(0, role, KIND_MORE)};
}

/* Returns the slot after the entry's. */
static struct slot *write_entry(const struct race_list *list, const struct race *race, uint32_t step,
                                struct slot *slot)
{
    const struct planned_site *own = site_of(list->log, &race->own);
    const struct planned_site *other = site_of(race->earlier.log, &race->other);
    uint32_t indices[MAX_SUBSCRIPTS];
    find_indices(own, &race->own, indices);

    bool needs_identity = race->own.local > GPUTRACE_LOCAL_MASK;
    *slot++ =
        (struct slot){race->own.group, indices[0],
                      (race->own.local & GPUTRACE_LOCAL_MASK) | own->location << GPUTRACE_LOCATION_SHIFT,
                      make_label(needs_identity ? GPUTRACE_TAG_MASK : own->tag, TYPE_U32, race->kind)};
    if (needs_identity)
        *slot++ = continuation(GPUTRACE_ROLE_IDENTITY, own->tag, 0, race->own.local);

    uint32_t accesses = other->location | (uint32_t)other->kind << GPUTRACE_OTHER_ACCESS_SHIFT |
                        (uint32_t)own->kind << GPUTRACE_OWN_ACCESS_SHIFT |
                        race->cause << GPUTRACE_CAUSE_SHIFT;
    *slot++ = continuation(GPUTRACE_ROLE_STEP, step, race->count - 1, 0);
    *slot++ = continuation(GPUTRACE_ROLE_OPERANDS, race->other.local, accesses,
                           indices[1] << GPUTRACE_SECOND_INDEX_SHIFT);
    *slot++ = continuation(GPUTRACE_ROLE_OTHER, race->other.group, race->earlier.distance,
                           (uint32_t)race->earlier.module);
    return slot;
}

/* A record does not say how many checks its thread had made. A bad index or an undefined value is more often
 * the cause of a race than its effect, so these entries are given a step after all the others. */
static uint32_t step_after_all(const struct dispatch *dispatch)
{
    uint32_t last = 0;
    for (uint32_t i = 0; i < dispatch->slot_count; i++)
        if (dispatch->slots[i].label == make_label(0, GPUTRACE_ROLE_STEP, KIND_MORE))
            last = MAX(last, dispatch->slots[i].group);
    return last + (last < UINT32_MAX);
}

/* It also gives back the memory that the records took. */
bool add_race_entries(struct task *task, const struct race_list *list, struct dispatch *dispatch)
{
    struct slot *slots =
        allocate(task, dispatch->slot_count + list->races.count * MAX_ENTRY_SLOTS, sizeof *slots);
    if (!slots)
        return false;
    if (dispatch->slot_count > 0)
        memcpy(slots, dispatch->slots, dispatch->slot_count * sizeof *slots);

    uint32_t step = step_after_all(dispatch);
    struct slot *end = slots + dispatch->slot_count;
    for (size_t i = 0; i < list->races.count; i++)
        end = write_entry(list, &list->races.items[i], step, end);

    free(dispatch->owned_slots);
    dispatch->slots = dispatch->owned_slots = slots;
    dispatch->slot_count = (uint32_t)(end - slots);
    return true;
}

void race_list_free(struct race_list *list)
{
    free(list->races.items);
    map_free(&list->by_thread);
    map_free(&list->by_sites);
    map_free(&list->same_value_sites);
}
