/* Spawns the captured program, passes signals on to it, and waits for it. */
#include "gpu/capture/session/child.h"

#include "trace/base/clock.h"

#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { POLL_MICROSECONDS = 10000, STATUS_OF_SIGNALS = 128 };

/* How long a program's helpers get to notice that it has ended, before they count as left running. */
#define LINGER_SECONDS 0.25

/* ---- Signals ---- */

static const int forwarded_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction earlier_actions[COUNT_OF(forwarded_signals)];
static volatile pid_t running_child; /* 0 once it has ended */
static volatile sig_atomic_t interrupted;

/* A signal from the terminal has no sender, and has reached the whole process group already. */
static void forward_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    interrupted = true;
    if (running_child > 0 && info->si_pid != 0)
        kill(running_child, number);
}

/* It only cuts a sleep short. */
static void notice_child(int number)
{
    (void)number;
}

static void start_forwarding(pid_t child)
{
    assert(running_child == 0);
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO};
    running_child = child;
    interrupted = false;
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaction(forwarded_signals[i], &action, &earlier_actions[i]);
}

static void stop_forwarding(void)
{
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaction(forwarded_signals[i], &earlier_actions[i], NULL);
}

/* ---- The process ---- */

/* Returns 0 or an error number. The program starts with `mask` as its blocked signals. */
static int spawn(char *const *command, const sigset_t *mask, pid_t *pid)
{
    /* It must not inherit our ignoring of these. */
    sigset_t ignored_by_us;
    sigemptyset(&ignored_by_us);
    sigaddset(&ignored_by_us, SIGPIPE);
    sigaddset(&ignored_by_us, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(pid, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

bool child_start(struct task *task, char *const *command, struct child *child)
{
    *child = (struct child){0};
    child->has_terminal = tcgetattr(STDIN_FILENO, &child->terminal) == 0;
    process_tree_begin(&child->tree);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = notice_child, .sa_flags = SA_RESTART}, NULL);

    /* A signal that comes as the program starts must wait until it can be passed on. */
    sigset_t held;
    sigset_t usual;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaddset(&held, forwarded_signals[i]);
    pthread_sigmask(SIG_BLOCK, &held, &usual);
    int error = spawn(command, &usual, &child->pid);
    if (!error)
        start_forwarding(child->pid);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);

    if (!error)
        return true;
    process_tree_free(&child->tree);
    return task_fail(task, GPUTRACE_E_INVALID, "cannot run %.200s: %s", command[0], strerror(error));
}

/* Returns the signal that a shell means by an exit status, if it is one that cuts work short; or else 0. */
static int signal_of_status(int status)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGILL,  SIGABRT,
                                SIGBUS, SIGFPE, SIGKILL, SIGSEGV, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (status == STATUS_OF_SIGNALS + fatal[i])
            return fatal[i];
    return 0;
}

/* Collects the status of the child if it has ended, and that of any orphan that we have inherited. */
static void reap(struct child *child)
{
    int status = 0;
    for (pid_t ended = waitpid(-1, &status, WNOHANG); ended > 0; ended = waitpid(-1, &status, WNOHANG)) {
        if (ended != running_child)
            continue;
        running_child = 0;
        child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        child->status = child->signal ? STATUS_OF_SIGNALS + child->signal : WEXITSTATUS(status);
        child->reported_signal = signal_of_status(child->status);
    }
}

static bool has_survivor(struct child *child)
{
    reap(child);
    child->survivor = (struct process){0};
    return process_tree_is_running(&child->tree, &child->survivor);
}

static void end_everything(struct child *child)
{
    process_tree_end(&child->tree);
    reap(child);
    if (running_child)
        kill(running_child, SIGKILL); /* the system does not show us the tree */
    running_child = 0;

    /* An interactive program had no chance to put the terminal back as it found it. */
    if (child->has_terminal && tcgetpgrp(STDIN_FILENO) == getpgrp())
        tcsetattr(STDIN_FILENO, TCSANOW, &child->terminal);
}

void child_wait(struct child *child, double timeout, void (*meanwhile)(void *context), void *context)
{
    double deadline = timeout > 0 ? seconds_now() + timeout : INFINITY;
    for (reap(child); running_child && seconds_now() < deadline; reap(child)) {
        meanwhile(context);
        usleep(POLL_MICROSECONDS);
    }

    if (timeout == 0)
        deadline = seconds_now() + LINGER_SECONDS;
    while (has_survivor(child) && seconds_now() < deadline && !interrupted) {
        meanwhile(context);
        usleep(POLL_MICROSECONDS);
    }

    if (timeout > 0 && (running_child || child->survivor.pid)) {
        child->timed_out = seconds_now() >= deadline;
        end_everything(child);
    }
    if (child->timed_out)
        child->status = STATUS_TIMED_OUT;
    child->was_interrupted = interrupted;
    stop_forwarding();
    process_tree_free(&child->tree);
}
