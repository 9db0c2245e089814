/* Follows each run through the dependencies after it. Its writes must first be made available, and then
 * visible. */
#include "gpu/capture/layer/collect/overlaps.h"

#include "gpu/capture/layer/base/session.h"

enum { MAX_OPEN_RUNS = 1024, MAX_OVERLAPS = 32 };

/* ---- Runs ---- */

static void destroy_run(struct layer_device *device, struct object *object)
{
    struct watched_run *run = (struct watched_run *)object;
    free(run->log.records.items);
    object_release(device, run->footprint);
    object_release(device, run->addresses);
}

struct watched_run *watched_run_create(struct layer_device *device, struct dispatch_footprint *footprint)
{
    refresh_footprint(device, footprint);
    struct watched_run *run = object_create(sizeof *run, destroy_run);
    if (!run)
        return NULL;
    run->footprint = object_retain(footprint);
    run->addresses = footprint->addresses ? object_retain(footprint->addresses->known) : NULL;
    run->log = (struct access_log){.footprint = &footprint->footprint, .ranges = ranges_of(footprint)};
    return run;
}

static uint32_t descriptors_of(const struct watched_run *run)
{
    return run->log.footprint->plan->descriptors;
}

void overlaps_free(struct layer_device *device, struct overlaps *overlaps)
{
    for (size_t i = 0; i < overlaps->list.count; i++) {
        object_release(device, overlaps->list.items[i].run);
        free(overlaps->list.items[i].flushes);
    }
    free(overlaps->list.items);
}

/* ---- Dependencies ---- */

static void release_open_run(struct layer_device *device, struct open_run *open)
{
    object_release(device, open->run);
    free(open->writes);
}

static enum flush flush_of(const struct open_run *open, uint32_t descriptor)
{
    return open->is_ordered ? MAX(open->writes[descriptor], FLUSH_ORDERED) : FLUSH_NONE;
}

/* Returns whether nothing can race with the run any more. */
static bool apply_dependency(struct open_run *open, const struct dependency *dependency)
{
    const struct footprint *footprint = open->run->log.footprint;
    if (!dependency->waits_for_kernels && !(open->is_in_chain && dependency->waits_for_any))
        return false;
    open->is_in_chain |= dependency->holds_any;
    open->is_ordered |= dependency->holds_kernels;

    bool is_closed = open->is_ordered;
    for (uint32_t descriptor = 0; descriptor < descriptors_of(open->run); descriptor++) {
        uint8_t *flush = &open->writes[descriptor];
        bool is_covered = dependency_covers(dependency, footprint, descriptor);
        if (is_covered && dependency->flushes_writes)
            *flush = MAX(*flush, FLUSH_AVAILABLE);
        if (is_covered && dependency->shows_to_kernels && *flush == FLUSH_AVAILABLE)
            *flush = FLUSH_VISIBLE;
        const struct target *target = &footprint->targets[descriptor];
        bool is_known = target->stretch.size > 0 || descriptor == ADDRESS_DESCRIPTOR;
        is_closed &= !target->writes || !is_known || *flush == FLUSH_VISIBLE;
    }
    return is_closed;
}

void pass_dependency(struct layer_device *device, struct open_runs *open, const struct dependency *dependency)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->list.count; i++) {
        if (apply_dependency(&open->list.items[i], dependency))
            release_open_run(device, &open->list.items[i]);
        else
            open->list.items[kept++] = open->list.items[i];
    }
    open->list.count = kept;

    bool is_global = dependency->buffer.size == 0 && !dependency->image;
    if (is_global && dependency->flushes_writes && dependency->shows_to_kernels)
        open->has_forgotten = false;
}

void mark_as_submitted(struct open_runs *open)
{
    for (size_t i = 0; i < open->list.count; i++)
        open->list.items[i].is_submitted = true;
}

void close_runs(struct layer_device *device, struct open_runs *open)
{
    for (size_t i = 0; i < open->list.count; i++)
        release_open_run(device, &open->list.items[i]);
    free(open->list.items);
    *open = (struct open_runs){0};
}

/* ---- Overlaps ---- */

static bool could_race(enum flush flush, const struct target *earlier, const struct target *later)
{
    return (later->reads && is_exposed(flush, earlier->writes, false)) ||
           (later->writes && is_exposed(flush, earlier->writes, true));
}

/* Returns whether any two of their descriptors could race. If `records`, it has the accesses through those
 * recorded. */
static bool compare_footprints(const struct open_run *open, const struct watched_run *later, bool records,
                               struct overlaps *overlaps)
{
    const struct footprint *first = open->run->log.footprint, *second = later->log.footprint;
    const struct address_ranges *ranges = later->log.ranges ? later->log.ranges : open->run->log.ranges;
    bool found = false;
    for (uint32_t a = ADDRESS_DESCRIPTOR; a < descriptors_of(open->run); a++) {
        for (uint32_t b = ADDRESS_DESCRIPTOR; b < descriptors_of(later); b++) {
            if (!could_race(flush_of(open, a), &first->targets[a], &second->targets[b]) ||
                !may_meet(first, a, second, b, ranges))
                continue;
            bool is_too_late = open->is_submitted && !first->targets[a].is_recorded;
            if (!records || is_too_late || first->targets[a].is_sampled || second->targets[b].is_sampled) {
                overlaps->has_others = true;
                continue;
            }
            record_descriptor(open->run->footprint, a);
            record_descriptor(later->footprint, b);
            found = true;
        }
    }
    return found;
}

static void add_overlap(const struct open_run *open, struct overlaps *overlaps)
{
    struct task task = {0};
    struct overlap overlap = {open->run, allocate(&task, descriptors_of(open->run), 1)};
    if (!overlap.flushes || !LIST_PUSH(&task, &overlaps->list, overlap)) {
        free(overlap.flushes);
        session_check(&task);
        return;
    }
    object_retain(open->run);
    for (uint32_t descriptor = 0; descriptor < descriptors_of(open->run); descriptor++)
        overlap.flushes[descriptor] = (uint8_t)flush_of(open, descriptor);
}

void open_run(struct layer_device *device, struct open_runs *open, struct watched_run *run,
              struct overlaps *overlaps)
{
    overlaps->has_others = open->has_forgotten;
    for (size_t i = open->list.count; i-- > 0;) {
        bool has_room = overlaps->list.count < MAX_OVERLAPS;
        if (!has_room && overlaps->has_others)
            break;
        if (compare_footprints(&open->list.items[i], run, has_room, overlaps))
            add_overlap(&open->list.items[i], overlaps);
    }

    if (open->list.count == MAX_OPEN_RUNS) {
        release_open_run(device, &open->list.items[0]);
        memmove(open->list.items, open->list.items + 1, --open->list.count * sizeof *open->list.items);
        open->has_forgotten = true;
    }
    struct task task = {0};
    struct open_run added = {.run = run, .writes = allocate(&task, descriptors_of(run), 1)};
    if (added.writes && LIST_PUSH(&task, &open->list, added))
        object_retain(run);
    else
        free(added.writes);
    session_check(&task);
}
