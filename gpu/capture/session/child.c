#include "gpu/capture/session/child.h"

#include "trace/base/clock.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { GRACE_SECONDS = 2, POLL_MICROSECONDS = 10000, TIMED_OUT = 124 };

static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction earlier[COUNT_OF(forwarded)];
static volatile pid_t running;

/* What a terminal sends has no sender, and has reached the whole process group already. */
static void forward(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    if (running > 0 && info->si_pid != 0)
        kill(running, number);
}

bool child_start(struct task *task, char *const *command, struct child *child)
{
    posix_spawnattr_t attributes;
    sigset_t ignored_by_us;
    sigemptyset(&ignored_by_us);
    sigaddset(&ignored_by_us, SIGPIPE);
    sigaddset(&ignored_by_us, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    *child = (struct child){0};
    int error = posix_spawnp(&child->pid, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (error)
        return task_fail(task, GPUTRACE_E_INVALID, "cannot run %.200s: %s", command[0], strerror(error));
    running = child->pid;
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        sigaction(forwarded[i], &(struct sigaction){.sa_sigaction = forward, .sa_flags = SA_SIGINFO},
                  &earlier[i]);
    return true;
}

void child_wait(struct child *child, double timeout)
{
    double deadline = seconds_now() + timeout;
    int status = 0;
    for (pid_t ended; (ended = waitpid(child->pid, &status, timeout > 0 ? WNOHANG : 0)) == 0 ||
                      (ended < 0 && errno == EINTR);) {
        if (timeout > 0 && seconds_now() > deadline) {
            kill(child->pid, child->timed_out ? SIGKILL : SIGTERM);
            child->timed_out = true;
            deadline += GRACE_SECONDS;
        }
        usleep(ended == 0 ? POLL_MICROSECONDS : 0);
    }
    running = 0;
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        sigaction(forwarded[i], &earlier[i], NULL);
    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = child->timed_out ? TIMED_OUT : child->signal ? 128 + child->signal : WEXITSTATUS(status);
}
