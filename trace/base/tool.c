/* Makes scratch folders, and runs a tool with posix_spawn(), with no shell in between. */
#include "trace/base/tool.h"

#include "trace/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

bool scratch_create(struct task *task, struct scratch *scratch)
{
    static const char *const names[SCRATCH_FILES] = {"kernel.comp", "kernel.spv", "log"};
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";

    snprintf(scratch->folder, sizeof scratch->folder, "%s/gputrace-XXXXXX", parent);
    if (!mkdtemp(scratch->folder))
        return task_fail(task, GPUTRACE_E_IO, "cannot make %s: %s; set TMPDIR", scratch->folder,
                         strerror(errno));

    for (size_t i = 0; i < SCRATCH_FILES; i++)
        snprintf(scratch->paths[i], sizeof scratch->paths[i], "%s/%s", scratch->folder, names[i]);
    return true;
}

void scratch_remove(const struct scratch *scratch)
{
    for (size_t i = 0; i < SCRATCH_FILES; i++)
        unlink(scratch->paths[i]);
    rmdir(scratch->folder);
}

void add_argument(struct task *task, argument_list *arguments, const char *prefix, const char *rest)
{
    struct text argument = {0};
    text_format(&argument, "%s%s", prefix, rest);
    if (argument.failed)
        task_out_of_memory(task);
    if (argument.failed || !LIST_PUSH(task, arguments, argument.bytes))
        text_free(&argument);
}

/* Starts the tool with both of its outputs going to `log`. Returns 0 or an errno. */
static int spawn(char *const arguments[], const char *log, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;

    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    error = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns what run_tool() does. */
static int spawn_and_wait(char *const arguments[], const char *log)
{
    pid_t child;
    int error = spawn(arguments, log, &child);
    if (error)
        return error;

    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0 ? 0 : -1;
}

int run_tool(struct task *task, argument_list *arguments, const struct scratch *scratch)
{
    int result = ENOMEM;
    bool has_arguments = task_running(task) && arguments->count > 0;
    if (has_arguments && LIST_PUSH(task, arguments, NULL))
        result = spawn_and_wait(arguments->items, scratch->paths[SCRATCH_LOG]);

    for (size_t i = 0; i < arguments->count; i++)
        free(arguments->items[i]);
    free(arguments->items);
    return result;
}
