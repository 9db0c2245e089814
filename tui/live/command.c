/* Starts shells. One that runs in the background gets a process group of its own, so that all that it starts
 * can be stopped, and writes to a temporary file, so that it never waits for us. */
#include "tui/live/command.h"

#include "trace/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MAX_WORDS = 4, GRACE_SECONDS = 2, POLL_MILLISECONDS = 5, STATUS_OF_SIGNAL = 128 };

static int shell_status(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_OF_SIGNAL + WTERMSIG(status);
}

/* Returns 0 or an errno, and frees the actions. */
static int spawn_shell(pid_t *pid, const char *script, const char *const *words,
                       posix_spawn_file_actions_t *actions, short flags)
{
    const char *arguments[4 + MAX_WORDS + 1] = {"sh", "-c", script, "sh"};
    for (size_t i = 0; words && words[i]; i++) {
        assert(i < MAX_WORDS);
        arguments[4 + i] = words[i];
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, flags);
    int error = posix_spawn(pid, "/bin/sh", actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(actions);
    return error;
}

/* ---- In the background ---- */

bool command_start(struct task *task, struct run_command *command)
{
    command_free(command);
    command->output = tmpfile();
    if (!command->output)
        return task_fail(task, GPUTRACE_E_IO, "cannot keep the command's output: %s", strerror(errno));
    int fd = fileno(command->output);
    fcntl(fd, F_SETFD, FD_CLOEXEC);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int error = spawn_shell(&command->pid, command->text, NULL, &actions, POSIX_SPAWN_SETPGROUP);
    if (error) {
        command->pid = 0;
        return task_fail(task, GPUTRACE_E_IO, "cannot run the command: %s", strerror(error));
    }
    command->runs++;
    return true;
}

bool command_has_just_ended(struct run_command *command)
{
    int status = 0;
    if (!command->pid || waitpid(command->pid, &status, WNOHANG) == 0)
        return false;
    command->pid = 0;
    command->status = shell_status(status);
    return true;
}

/* `gputrace capture` finishes its trace when it is asked to end, so the group gets a moment for that. */
void command_stop(struct run_command *command)
{
    pid_t group = command->pid;
    if (!group)
        return;
    kill(-group, SIGTERM);
    double deadline = seconds_now() + GRACE_SECONDS;
    while (kill(-group, 0) == 0 && seconds_now() < deadline) {
        command_has_just_ended(command);
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    if (kill(-group, 0) == 0)
        kill(-group, SIGKILL);
    if (command->pid)
        waitpid(command->pid, NULL, 0);
    command->pid = 0;
}

void command_free(struct run_command *command)
{
    command_stop(command);
    if (command->output)
        fclose(command->output);
    command->output = NULL;
}

uint64_t command_output_size(const struct run_command *command)
{
    struct stat status;
    return command->output && fstat(fileno(command->output), &status) == 0 ? (uint64_t)status.st_size : 0;
}

void command_read_output(const struct run_command *command, size_t most, struct text *out)
{
    uint64_t size = command_output_size(command);
    size_t wanted = MIN(size, most);
    if (wanted == 0 || !text_reserve(out, wanted))
        return;
    char *start = out->bytes + out->length;
    ssize_t got = pread(fileno(command->output), start, wanted, (off_t)(size - wanted));
    for (ssize_t i = 0; i < got; i++)
        if (start[i] == '\0')
            start[i] = ' ';
    text_end_at(out, start + MAX(got, 0));
}

/* ---- In the foreground ---- */

int run_in_terminal(int keyboard, const char *script, const char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, keyboard, STDIN_FILENO);
    pid_t pid;
    if (spawn_shell(&pid, script, words, &actions, 0) != 0)
        return -1;
    int status = 0;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return shell_status(status);
}
