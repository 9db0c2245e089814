/* Spawns the captured program, passes signals on to it, and waits for it. */
#include "gpu/capture/session/child.h"

#include "trace/base/clock.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum {
    GRACE_SECONDS = 2, /* between SIGTERM and SIGKILL */
    POLL_MICROSECONDS = 10000,
    STATUS_TIMED_OUT = 124, /* as timeout(1) gives */
    STATUS_OF_SIGNALS = 128,
};

/* ---- Signals ---- */

static const int forwarded_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction earlier_actions[COUNT_OF(forwarded_signals)];
static volatile pid_t running_child;

/* A signal from the terminal has no sender, and has reached the whole process group already. */
static void forward_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (running_child > 0 && info->si_pid != 0)
        kill(running_child, number);
}

static void start_forwarding(pid_t child)
{
    assert(running_child == 0);
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO};
    running_child = child;
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaction(forwarded_signals[i], &action, &earlier_actions[i]);
}

static void stop_forwarding(void)
{
    running_child = 0;
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaction(forwarded_signals[i], &earlier_actions[i], NULL);
}

/* ---- The process ---- */

bool child_start(struct task *task, char *const *command, struct child *child)
{
    /* It must not inherit our ignoring of these. */
    sigset_t ignored_by_us;
    sigemptyset(&ignored_by_us);
    sigaddset(&ignored_by_us, SIGPIPE);
    sigaddset(&ignored_by_us, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    *child = (struct child){0};
    int error = posix_spawnp(&child->pid, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (error)
        return task_fail(task, GPUTRACE_E_INVALID, "cannot run %.200s: %s", command[0], strerror(error));

    start_forwarding(child->pid);
    return true;
}

/* Returns the status that waitpid() gives. With a timeout, it polls. */
static int wait_for_status(struct child *child, double timeout)
{
    bool has_timeout = timeout > 0;
    double deadline = seconds_now() + timeout;
    for (;;) {
        int status = 0;
        pid_t ended = waitpid(child->pid, &status, has_timeout ? WNOHANG : 0);
        if (ended > 0 || (ended < 0 && errno != EINTR))
            return status;

        if (has_timeout && seconds_now() > deadline) {
            kill(child->pid, child->timed_out ? SIGKILL : SIGTERM);
            child->timed_out = true;
            deadline += GRACE_SECONDS;
        }
        if (ended == 0)
            usleep(POLL_MICROSECONDS);
    }
}

void child_wait(struct child *child, double timeout)
{
    int status = wait_for_status(child, timeout);
    stop_forwarding();

    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (child->timed_out)
        child->status = STATUS_TIMED_OUT;
    else if (child->signal)
        child->status = STATUS_OF_SIGNALS + child->signal;
    else
        child->status = WEXITSTATUS(status);
}
