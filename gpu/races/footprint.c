/* Works out which descriptors and addresses overlap, and writes the table. */
#include "gpu/races/footprint.h"

void aim_at_image(struct target *target, uint64_t space, const struct image_shape *shape, uint32_t level,
                  uint32_t first_layer, uint32_t layers)
{
    uint64_t depth = shape->dimensions == 3 ? level_extent(shape, level, 2) : layers;
    target->stretch = (struct stretch){space, (uint64_t)first_layer << 32, depth << 32};
    target->width = level_extent(shape, level, 0);
    target->height = level_extent(shape, level, 1);
}

/* ---- Device addresses ---- */

static int compare_addresses(const void *a, const void *b)
{
    return compare_u64(((const struct addressed_range *)a)->address,
                       ((const struct addressed_range *)b)->address);
}

void settle_ranges(struct address_ranges *ranges, size_t capacity)
{
    LIST_SORT(&ranges->list, compare_addresses);
    size_t kept = 0;
    bool all_fit = true;
    for (size_t i = 0; i < ranges->list.count; i++) {
        struct addressed_range next = ranges->list.items[i];
        struct addressed_range *last = kept ? &ranges->list.items[kept - 1] : NULL;
        if (last && next.address - last->address < last->stretch.size)
            last->stretch.size = MAX(last->stretch.size, next.address - last->address + next.stretch.size);
        else
            ranges->list.items[kept++] = next;
        all_fit &= ranges->list.items[kept - 1].stretch.size <= UINT32_MAX;
    }
    capacity = MIN(capacity, MAX_ADDRESS_RANGES);
    ranges->is_complete = all_fit && kept <= capacity;
    ranges->list.count = MIN(kept, capacity);
}

void write_range_table(const struct address_ranges *ranges, uint32_t *words)
{
    const uint32_t heading[] = {(uint32_t)ranges->list.count, ranges->is_complete, 0, 0};
    memcpy(words, heading, sizeof heading);
    for (size_t i = 0; i < ranges->list.count; i++) {
        const struct addressed_range *range = &ranges->list.items[i];
        const uint32_t slot[] = {(uint32_t)range->address, (uint32_t)(range->address >> 32),
                                 (uint32_t)MIN(range->stretch.size, UINT32_MAX), 0};
        memcpy(words + (1 + i) * COUNT_OF(slot), slot, sizeof slot);
    }
}

/* ---- Descriptors ---- */

/* Each descriptor starts in a space of its own, at the far end of the numbers. */
bool footprint_init(struct task *task, const struct access_plan *plan, struct footprint *footprint)
{
    *footprint = (struct footprint){
        plan, allocate(task, MAX(plan->descriptors, FIRST_BOUND_DESCRIPTOR), sizeof(struct target)), false};
    if (!footprint->targets)
        return false;

    footprint->targets[ADDRESS_DESCRIPTOR] =
        (struct target){.reads = plan->reads_addresses, .writes = plan->writes_addresses};
    for (size_t i = 0; i < plan->bindings.count && plan->descriptors > 0; i++) {
        const struct planned_binding *binding = &plan->bindings.items[i];
        for (uint32_t descriptor = binding->first; descriptor < binding->first + binding->count; descriptor++)
            footprint->targets[descriptor] = (struct target){.stretch.space = UINT64_MAX - descriptor,
                                                             .reads = binding->reads,
                                                             .writes = binding->writes,
                                                             .is_sampled = binding->is_sampled};
    }
    return true;
}

static bool has_address(const struct target *target, const struct address_ranges *ranges)
{
    for (size_t i = 0; ranges && i < ranges->list.count; i++)
        if (stretches_overlap(&target->stretch, &ranges->list.items[i].stretch))
            return true;
    return false;
}

bool may_meet(const struct footprint *a, uint32_t in_a, const struct footprint *b, uint32_t in_b,
              const struct address_ranges *ranges)
{
    const struct target *first = &a->targets[in_a], *second = &b->targets[in_b];
    if (!(first->reads || first->writes) || !(second->reads || second->writes))
        return false;
    if (in_a == ADDRESS_DESCRIPTOR)
        return in_b == ADDRESS_DESCRIPTOR || has_address(second, ranges);
    return in_b == ADDRESS_DESCRIPTOR ? has_address(first, ranges)
                                      : stretches_overlap(&first->stretch, &second->stretch);
}

void choose_recorded_targets(struct footprint *footprint, const struct address_ranges *ranges)
{
    for (uint32_t written = ADDRESS_DESCRIPTOR; written < footprint->plan->descriptors; written++) {
        if (!footprint->targets[written].writes)
            continue;
        for (uint32_t other = ADDRESS_DESCRIPTOR; other < footprint->plan->descriptors; other++)
            if (other == written || may_meet(footprint, written, footprint, other, ranges))
                footprint->targets[other].is_recorded = true;
    }
}

void write_descriptor_table(const struct footprint *footprint, uint32_t *words)
{
    for (size_t descriptor = 0; descriptor < ranges_at(footprint->plan) / DESCRIPTOR_WORDS; descriptor++) {
        struct target target =
            descriptor < footprint->plan->descriptors ? footprint->targets[descriptor] : (struct target){0};
        words[descriptor * DESCRIPTOR_WORDS] =
            target.stretch.size <= UINT32_MAX ? (uint32_t)target.stretch.size : 0;
        words[descriptor * DESCRIPTOR_WORDS + 1] = target.is_recorded;
    }
}
