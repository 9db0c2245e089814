/* The start and end of a public call, and the checks of its arguments. */
#include "trace/api/call.h"

/* A struct_size above this was never set. */
enum { MAX_OPTIONS_SIZE = 4096 };

const char *gputrace_version(void)
{
    return GPUTRACE_VERSION;
}

struct task *call_begin(struct call *call)
{
    *call = (struct call){.callers_locale = uselocale(neutral_locale())};
    return &call->task;
}

gputrace_status call_end(struct call *call, gputrace_error *error)
{
    for (size_t i = 0; i < COUNT_OF(call->files); i++)
        file_let_writers_in(call->files[i]);
    uselocale(call->callers_locale);
    return task_finish(&call->task, error);
}

bool call_hold_file(struct task *task, const struct file_watch *file, const char *name)
{
    struct call *call = (struct call *)task;
    if (!file)
        return true;
    bool has_another = call->files[0] && call->files[0] != file;
    call->files[has_another] = file;
    file_hold_off_writers(file);
    return check_not_rewritten(task, file, name);
}

void fail_null_argument(struct task *task, const char *name)
{
    task_fail(task, GPUTRACE_E_INVALID, "`%s` must not be NULL", name);
}

void read_options(struct task *task, const void *given, void *options, size_t size)
{
    memset(options, 0, size);
    if (!given)
        return;

    size_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size == 0 || given_size % sizeof(size_t) != 0 || given_size > MAX_OPTIONS_SIZE) {
        task_fail(task, GPUTRACE_E_INVALID, "`struct_size` is %zu: set it to the sizeof the options",
                  given_size);
        return;
    }
    if (given_size > size && !all_zero((const uint8_t *)given + size, given_size - size)) {
        task_fail(task, GPUTRACE_E_VERSION,
                  "an option is set that libgputrace " GPUTRACE_VERSION
                  " does not have: use a later release");
        return;
    }
    memcpy(options, given, MIN(given_size, size));
}
