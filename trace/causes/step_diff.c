/* Lists each thread's assignments on both sides, sorts them by what they assign, and merges the two lists. */
#include "trace/causes/step_diff.h"

#include "trace/steps/assignments.h"
#include "trace/steps/moments.h"

enum { MAX_SCALARS_COMPARED = 256 };

struct assignment {
    uint64_t variable, element; /* keys */
    uint32_t record, site;
};

typedef LIST(struct assignment) assignment_list;

struct differ {
    struct task *task;
    const struct tolerance *tolerance;
    struct step_diff *diff;
    bool has_same_program;
    struct map variables[2]; /* the keys of those that each kernel has */
    uint64_t *line_keys[2];  /* by site: a hash of the text of its line, or 0 until that is needed */
    assignment_list lists[2];
};

/* ---- Keys ---- */

/* 0 for one that has only an id, which means nothing in another module. */
static uint64_t variable_key(const struct differ *differ, const struct step_program *program, uint32_t index)
{
    const struct step_variable *variable = &program->variables.items[index];
    if (variable->kind == VARIABLE_BUFFER)
        return mix_keys(variable->set, variable->binding);
    if (variable->is_temporary || (*variable->name.text == '_' && !differ->has_same_program))
        return 0;
    const char *function =
        variable->kind == VARIABLE_LOCAL ? program->functions.items[variable->function].name.text : "";
    return mix_keys(string_key(function), string_key(variable->name.text));
}

static uint64_t result_key(const struct step_program *program, const struct step_site *site)
{
    return mix_keys(string_key(site_function(program, site)->name.text), string_key(site->name));
}

static void list_variables(struct differ *differ, const struct step_program *program, struct map *keys)
{
    for (uint32_t i = 0; i < program->variables.count; i++)
        map_put(differ->task, keys, variable_key(differ, program, i), 0);
    for (size_t i = 0; i < program->sites.count; i++)
        if (program->sites.items[i].name)
            map_put(differ->task, keys, result_key(program, &program->sites.items[i]), 0);
}

/* Elements go by their indices, so that padding an array changes nothing. */
static struct assignment assignment_at(const struct differ *differ, struct step step)
{
    const struct step_program *program = step_program(step);
    struct assignment assignment = {.record = step.record, .site = step.site};
    if (!site_writes(step_site(step))) {
        assignment.variable = result_key(program, step_site(step));
        return assignment;
    }
    struct address address = access_address(step);
    if (address.is_known)
        assignment.variable = variable_key(differ, program, address.variable);
    if (address_variable(program, &address)->kind == VARIABLE_BUFFER)
        assignment.element = address.offset;
    else if (address.depth > 0)
        assignment.element = bytes_key(address.path, address.depth * sizeof *address.path);
    return assignment;
}

static int compare_keys(const struct assignment *a, const struct assignment *b)
{
    return a->variable != b->variable ? compare_u64(a->variable, b->variable)
                                      : compare_u64(a->element, b->element);
}

static int compare_assignments(const void *first, const void *second)
{
    const struct assignment *a = first, *b = second;
    int order = compare_keys(a, b);
    return order ? order
                 : compare_u64((uint64_t)a->record << 32 | a->site, (uint64_t)b->record << 32 | b->site);
}

static void list_assignments(struct differ *differ, struct thread_steps *thread, size_t side)
{
    assignment_list *list = &differ->lists[side];
    list->count = 0;
    for (struct step step = first_step_of(thread, 0); step.thread && step.record < thread->gap;
         step = step_after(step)) {
        if (!site_writes(step_site(step)) && !step_site(step)->name)
            continue;
        struct assignment assignment = assignment_at(differ, step);
        if (assignment.variable && map_get(&differ->variables[!side], assignment.variable) != MAP_ABSENT)
            (void)LIST_PUSH(differ->task, list, assignment);
    }
    LIST_SORT(list, compare_assignments);
}

/* ---- One thread ---- */

static bool is_earlier(struct step step, struct step best)
{
    if (!best.thread)
        return true;
    if (step_barriers(step) != step_barriers(best))
        return step_barriers(step) < step_barriers(best);
    return step_number(step) < step_number(best);
}

static void compare_pair(struct differ *differ, const struct step steps[2])
{
    struct step_diff *diff = differ->diff;
    uint32_t scalars = MIN(step_scalars(steps[0]), step_scalars(steps[1]));
    bool is_known = false;
    for (uint32_t i = 0; i < MIN(scalars, MAX_SCALARS_COMPARED); i++) {
        struct value_ref a = {steps[0], i, true}, b = {steps[1], i, true};
        if (ref_scalar(a).type == TYPE_NONE || ref_scalar(b).type == TYPE_NONE)
            continue;
        is_known = true;
        if (scalars_agree(ref_scalar(a), ref_scalar(b), differ->tolerance))
            continue;
        diff->differing++;
        if (is_earlier(b.step, diff->first[1].step)) {
            diff->first[0] = a;
            diff->first[1] = b;
        }
        break;
    }
    diff->compared += is_known;
}

static struct step step_of(struct thread_steps *thread, struct assignment assignment)
{
    return (struct step){thread, assignment.record, assignment.site};
}

static uint64_t line_key(struct differ *differ, size_t side, struct step step)
{
    uint64_t *key = &differ->line_keys[side][step.site];
    if (*key == 0) {
        struct span text = source_text(step_site(step)->line);
        *key = (text.start ? bytes_key(text.start, text.length) : 0) | 1;
    }
    return *key;
}

static void note_unpaired(struct step_diff *diff, size_t side, struct step step)
{
    diff->unpaired[side]++;
    if (is_earlier(step, diff->first_unpaired)) {
        diff->first_unpaired = step;
        diff->unpaired_side = side;
    }
}

/* Pairs the assignments to one element. If one side has more, its extra ones are taken to be those that come
 * from another line of text than the other side's next. A thread that is cut has no count to go by. */
static void pair_runs(struct differ *differ, struct thread_steps *const threads[2], size_t at[2],
                      const size_t ends[2])
{
    bool is_cut = thread_is_cut(threads[0]) || thread_is_cut(threads[1]);
    while (at[0] < ends[0] || at[1] < ends[1]) {
        size_t left[] = {ends[0] - at[0], ends[1] - at[1]};
        size_t longer = left[1] > left[0];
        struct step steps[2] = {0};
        for (size_t side = 0; side < 2; side++)
            if (left[side] > 0)
                steps[side] = step_of(threads[side], differ->lists[side].items[at[side]]);

        bool are_both_there = left[0] > 0 && left[1] > 0;
        if (are_both_there && (is_cut || left[0] == left[1] ||
                               line_key(differ, 0, steps[0]) == line_key(differ, 1, steps[1]))) {
            compare_pair(differ, steps);
            at[!longer]++;
        } else if (!is_cut) {
            note_unpaired(differ->diff, longer, steps[longer]);
        }
        at[longer]++;
    }
}

static void compare_threads(struct differ *differ, struct thread_steps *const threads[2])
{
    struct step_diff *diff = differ->diff;
    const assignment_list *lists = differ->lists;
    uint64_t faults_before = diff->differing + diff->unpaired[0] + diff->unpaired[1];
    list_assignments(differ, threads[0], 0);
    list_assignments(differ, threads[1], 1);

    size_t at[2] = {0, 0};
    while (at[0] < lists[0].count || at[1] < lists[1].count) {
        bool is_b_next =
            at[0] == lists[0].count ||
            (at[1] < lists[1].count && compare_keys(&lists[1].items[at[1]], &lists[0].items[at[0]]) < 0);
        struct assignment key = lists[is_b_next].items[at[is_b_next]];
        size_t ends[2] = {at[0], at[1]};
        for (size_t side = 0; side < 2; side++)
            while (ends[side] < lists[side].count && compare_keys(&lists[side].items[ends[side]], &key) == 0)
                ends[side]++;
        pair_runs(differ, threads, at, ends);
    }
    diff->threads++;
    diff->threads_left_out += thread_is_cut(threads[0]) || thread_is_cut(threads[1]);
    diff->differing_threads += diff->differing + diff->unpaired[0] + diff->unpaired[1] > faults_before;
}

bool diff_steps(struct task *task, struct steps *const steps[2], const struct tolerance *tolerance,
                struct step_diff *diff)
{
    struct differ differ = {.task = task,
                            .tolerance = tolerance,
                            .diff = diff,
                            .has_same_program = have_same_program(steps[0]->dispatch, steps[1]->dispatch)};
    struct map in_a = {0};
    for (size_t side = 0; side < 2; side++) {
        list_variables(&differ, &steps[side]->program, &differ.variables[side]);
        differ.line_keys[side] = allocate(task, steps[side]->program.sites.count, sizeof(uint64_t));
    }
    for (uint32_t i = 0; i < steps[0]->thread_count; i++)
        map_put(task, &in_a, steps[0]->log->threads[i].number, i);

    uint64_t in_both = 0;
    for (uint32_t i = 0; i < steps[1]->thread_count && task_running(task); i++) {
        uint32_t partner = map_get(&in_a, steps[1]->log->threads[i].number);
        if (partner == MAP_ABSENT)
            continue;
        struct thread_steps *threads[] = {steps_thread(steps[0], partner), steps_thread(steps[1], i)};
        in_both++;
        compare_threads(&differ, threads);
    }
    diff->threads_left_out += (uint64_t)steps[0]->thread_count + steps[1]->thread_count - 2 * in_both;

    for (size_t side = 0; side < 2; side++) {
        map_free(&differ.variables[side]);
        free(differ.lists[side].items);
        free(differ.line_keys[side]);
    }
    map_free(&in_a);
    return steps_ok(task, steps[0]) && steps_ok(task, steps[1]);
}
