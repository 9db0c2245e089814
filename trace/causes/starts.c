/* Entries and steps come from two runs, so an entry is matched to a step by its thread and line, and then by
 * what it says happened there. */
#include "trace/causes/starts.h"

#include "trace/causes/hazards.h"
#include "trace/model/hazard.h"
#include "trace/steps/assignments.h"
#include "trace/steps/moments.h"

struct value_ref notable_scalar(struct step step, struct thread_steps *good)
{
    enum { MAX_COMPARED = 256 };
    struct value_ref ref = {.step = step, .is_outcome = step_site(step)->kind == SITE_ATOMIC};
    struct step twin = good ? aligned_step(step, good) : (struct step){0};
    if (find_non_finite(step, &ref.component))
        return ref;
    for (uint32_t i = twin.thread ? MIN(step_scalars(step), MAX_COMPARED) : 0; i-- > 0;)
        if (!same_scalar(ref_scalar((struct value_ref){.step = step, .component = i}),
                         ref_scalar((struct value_ref){.step = twin, .component = i})))
            ref.component = i;
    return ref;
}

/* ---- A line ---- */

/* "v" names all of v[2].x, and "v[2].x" one scalar of a store to v[2]. That is then set as the component. */
static bool has_name(struct step step, const char *wanted, uint32_t *component)
{
    enum { MAX_SCALARS_NAMED = 256 };
    struct text name = {0};
    bool is_named = add_value_name((struct value_ref){.step = step, .component = WHOLE_VALUE}, &name);
    bool matches = is_named && starts_with(text_string(&name), wanted) &&
                   !is_word_byte(text_string(&name)[strlen(wanted)]);
    bool may_name_part = is_named && starts_with(wanted, text_string(&name));
    for (uint32_t i = 0; !matches && may_name_part && i < MIN(step_scalars(step), MAX_SCALARS_NAMED); i++) {
        text_clear(&name);
        add_value_name((struct value_ref){.step = step, .component = i}, &name);
        matches = strcmp(text_string(&name), wanted) == 0;
        *component = matches ? i : *component;
    }
    text_free(&name);
    return matches;
}

static bool is_on_line(const struct step_site *site, const char *file, uint32_t line)
{
    return site->line.line == line && (!file || (site->line.file && ends_with(site->line.file->name, file)));
}

struct step last_value_on_line(struct thread_steps *thread, const char *file, uint32_t line, const char *name,
                               uint32_t *component)
{
    const struct step_program *program = &thread->steps->program;
    struct step best = {0};
    bool best_assigns = false;
    *component = WHOLE_VALUE;
    for (uint32_t site = 0; site < program->sites.count; site++) {
        if (!is_on_line(&program->sites.items[site], file, line) || program->sites.items[site].type == 0)
            continue;
        struct record_list records = site_records(thread, site);
        for (uint32_t i = records.count; i-- > 0;) {
            struct step step = {thread, records.items[i], site};
            uint32_t part = WHOLE_VALUE;
            if (name && !has_name(step, name, &part))
                continue;
            bool assigns = is_assignment(step);
            if (!best.thread || assigns > best_assigns ||
                (assigns == best_assigns && step_is_before(best, step))) {
                best = step;
                best_assigns = assigns;
                *component = part;
            }
            break;
        }
    }
    return best;
}

struct step last_output(struct thread_steps *thread)
{
    struct step step = thread_lacks_end(thread) ? (struct step){0} : final_step(thread);
    for (; step.thread; step = step_before(step)) {
        struct address address =
            step_site(step)->may_write_shared ? access_address(step) : (struct address){0};
        if (address.is_known && address_variable(step_program(step), &address)->kind == VARIABLE_BUFFER)
            break;
    }
    return step;
}

/* ---- An entry ---- */

static bool is_recorded(const struct entry *entry, const struct dispatch *dispatch, uint64_t thread)
{
    return (!dispatch || entry->dispatch == dispatch) && (thread == NO_THREAD || entry->thread == thread) &&
           step_log_find_thread(&entry->dispatch->steps, entry->thread);
}

bool find_recorded_hit(const struct trace *trace, const uint64_t *hits, const struct dispatch *dispatch,
                       uint64_t thread, struct entry *hit)
{
    const struct entry given = *hit;
    if (given.position == NO_POSITION || is_recorded(&given, dispatch, thread))
        return given.position != NO_POSITION;

    bool has_found = false;
    for (uint32_t word = 0; word < divide_up(trace->position_count, 64); word++) {
        FOR_EACH_BIT (bit, hits[word]) {
            struct entry entry = entry_at(trace, word * 64 + (uint32_t)bit);
            bool is_same =
                entry.tag == given.tag && entry.location == given.location && entry.kind == given.kind;
            bool is_earlier = !has_found || (entry.dispatch == hit->dispatch && entry.thread < hit->thread);
            if (is_same && is_earlier && is_recorded(&entry, dispatch, thread)) {
                *hit = entry;
                has_found = true;
            }
        }
    }
    return has_found;
}

enum fit { FIT_NONE, FIT_LINE, FIT_VALUE, FIT_EXACT };

static enum fit fit_to_value(const struct entry *entry, struct value_ref *ref)
{
    const struct step_site *site = step_site(ref->step);
    struct scalar first = ref_scalar(*ref);
    if (entry->kind == KIND_ASSERT || entry->kind == KIND_BREAK) {
        bool decided_it = first.type == TYPE_BOOL && first.bits == (entry->kind == KIND_BREAK) &&
                          site->kind == SITE_OPERATION;
        return decided_it ? FIT_EXACT : FIT_LINE;
    }
    if (entry->kind == KIND_NAN && find_non_finite(ref->step, &ref->component))
        return site->kind == SITE_OPERATION || is_assignment(ref->step) ? FIT_EXACT : FIT_VALUE;
    bool has_value = entry->value.count > 0 && first.type == entry->value.type &&
                     step_scalars(ref->step) == entry->value.count;
    for (unsigned i = 0; has_value && i < entry->value.count; i++)
        has_value = same_scalar(ref_scalar((struct value_ref){.step = ref->step, .component = i}),
                                value_component(&entry->value, i));
    if (has_value)
        *ref = notable_scalar(ref->step, NULL);
    return has_value ? FIT_EXACT : FIT_LINE;
}

static enum fit fit_to_entry(const struct entry *entry, struct value_ref *ref, struct step_causes *causes)
{
    if (!kind_is_hazard(entry->kind) && entry->kind != KIND_UNDEFINED)
        return fit_to_value(entry, ref);
    if (site_writes(step_site(ref->step)) && access_address(ref->step).is_out_of_range)
        return FIT_EXACT;
    for (uint32_t i = 0; i < MIN(MAX(step_scalars(ref->step), 1), MAX_COMPONENTS); i++) {
        struct value_ref part = {.step = ref->step, .component = i};
        if (why_undefined(part) || (list_causes(&part.step.thread->steps->task, part, causes) &&
                                    is_faulty_origin(causes->writer.origin))) {
            *ref = part;
            return FIT_EXACT;
        }
    }
    return step_site(ref->step)->may_write_shared ? FIT_VALUE : FIT_LINE;
}

/* The first step that fits exactly, or else the last of those that fit best. */
static enum fit search_location(struct thread_steps *thread, uint32_t location, const struct entry *entry,
                                struct value_ref *best)
{
    struct step_causes causes = {0};
    enum fit best_fit = FIT_NONE;
    for (struct step step = first_step_of(thread, 0); step.thread && best_fit != FIT_EXACT;
         step = step_after(step)) {
        if (step_site(step)->location != location || step_site(step)->type == 0)
            continue;
        struct value_ref ref = {.step = step};
        enum fit fit = fit_to_entry(entry, &ref, &causes);
        if (fit > best_fit || (fit == best_fit && fit == FIT_LINE)) {
            best_fit = fit;
            *best = ref;
        }
    }
    free(causes.list.items);
    return best_fit;
}

/* Of the two threads in a race, it is the one that reads that gets a wrong value. */
struct value_ref value_of_entry(struct steps *steps, const struct entry *entry)
{
    struct value_ref ref = {0};
    struct hazard hazard;
    if (entry_hazard(entry, &hazard) && entry->kind == KIND_RACE && access_writes(hazard.access) &&
        hazard.other_dispatch == entry->dispatch && find_thread_steps(steps, hazard.other_thread)) {
        const struct source_file *file = hazard.other_source.file;
        uint32_t location = file ? file->base + hazard.other_source.line : entry->location;
        if (search_location(find_thread_steps(steps, hazard.other_thread), location, entry, &ref) ==
            FIT_EXACT)
            return ref;
    }
    struct thread_steps *thread = find_thread_steps(steps, entry->thread);
    return thread && search_location(thread, entry->location, entry, &ref) ? ref : (struct value_ref){0};
}

/* ---- Any thread ---- */

static struct value_ref first_non_finite_in(struct thread_steps *thread, uint32_t most_barriers)
{
    struct value_ref ref = {.step = first_step_of(thread, 0)};
    for (; ref.step.thread; ref.step = step_after(ref.step)) {
        const struct step_site *site = step_site(ref.step);
        if (site->kind == SITE_BARRIER && step_barriers(ref.step) >= most_barriers)
            break;
        if (site->word && find_non_finite(ref.step, &ref.component) && is_alarming(ref_scalar(ref)))
            return ref;
    }
    return (struct value_ref){0};
}

struct value_ref first_non_finite(struct steps *steps)
{
    struct value_ref first = {0};
    for (uint32_t i = 0; i < steps->thread_count; i++) {
        if (first.step.thread && i % steps->group_threads == 0)
            break;
        struct value_ref ref = first_non_finite_in(
            steps_thread(steps, i), first.step.thread ? step_barriers(first.step) : UINT32_MAX);
        if (ref.step.thread && (!first.step.thread || step_barriers(ref.step) < step_barriers(first.step)))
            first = ref;
    }
    return first;
}
