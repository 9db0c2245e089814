/* Finds the tables of a log of steps, and checks that they lie within it. */
#include "trace/model/step_log.h"

enum { SLOT_SIZE = STEP_SLOT_WORDS * sizeof(uint32_t) };

uint64_t step_log_tables_size(const struct step_log_header *header)
{
    return sizeof *header + (uint64_t)header->site_count * sizeof(struct logged_site) +
           (uint64_t)header->constant_count * sizeof(struct logged_constant) +
           (uint64_t)header->binding_count * sizeof(struct logged_binding) +
           (uint64_t)header->thread_count * sizeof(struct logged_thread);
}

static bool has_whole_groups(const struct step_log_header *header)
{
    uint64_t threads = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        threads *= header->group_size[axis];
        if (threads == 0 || threads > MAX_STEP_GROUP_THREADS || header->groups[axis] == 0)
            return false;
    }
    return header->thread_count > 0 && header->thread_count % threads == 0;
}

/* Threads that shared slots would let a small file take any amount of memory to index. */
static bool threads_lie_apart(const struct step_log *log, uint64_t slots)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < log->header->thread_count; i++) {
        const struct logged_thread *thread = &log->threads[i];
        if (thread->first_slot < end)
            return false;
        end = (uint64_t)thread->first_slot + thread->slot_count;
    }
    return end <= slots;
}

bool step_log_open(struct task *task, const void *bytes, size_t size, struct step_log *log)
{
    const struct step_log_header *header = bytes;
    if (size >= sizeof *header && header->version > STEP_LOG_VERSION)
        return task_fail(task, GPUTRACE_E_VERSION,
                         "its steps were recorded by a newer release: upgrade gputrace");
    if (size < sizeof *header || step_log_tables_size(header) > size || !has_whole_groups(header))
        return task_fail(task, GPUTRACE_E_CORRUPT, "the tables of its steps are impossible");

    struct step_log opened = {.header = header, .size = size, .sites = (const void *)(header + 1)};
    opened.constants = (const void *)(opened.sites + header->site_count);
    opened.bindings = (const void *)(opened.constants + header->constant_count);
    opened.threads = (const void *)(opened.bindings + header->binding_count);
    opened.words = (const void *)(opened.threads + header->thread_count);
    if (!threads_lie_apart(&opened, (size - step_log_tables_size(header)) / SLOT_SIZE))
        return task_fail(task, GPUTRACE_E_CORRUPT, "a thread's steps lie outside their section");
    *log = opened;
    return true;
}

const struct logged_thread *step_log_find_thread(const struct step_log *log, uint64_t number)
{
    for (uint32_t i = 0; log->header && i < log->header->thread_count; i++)
        if (log->threads[i].number == number)
            return &log->threads[i];
    return NULL;
}

uint64_t step_log_executed(const struct step_log *log)
{
    uint64_t steps = 0;
    for (uint32_t i = 0; log->header && i < log->header->thread_count; i++)
        steps += log->threads[i].steps;
    return steps;
}

bool describe_step_cuts(const struct step_log *log, struct text *out)
{
    const struct step_log_header *header = log->header;
    uint32_t groups = header->thread_count / step_log_group_threads(header);
    if (groups < header->groups_chosen)
        text_format(out, "the steps of only the first %s of the %s that were chosen fit; ",
                    brief_count(groups).text, brief_plural(header->groups_chosen, "group", "groups").text);
    if (header->flags & STEP_LOG_IS_CUT)
        text_format(out, "not all of the %s that ran fit, and --window moves the later ones that are kept; ",
                    brief_plural(step_log_executed(log), "step", "steps").text);
    bool lacks_any = groups < header->groups_chosen || (header->flags & STEP_LOG_IS_CUT);
    if (lacks_any)
        text_add(out, "--max-steps allows more, up to what the device can bind");
    return lacks_any;
}
