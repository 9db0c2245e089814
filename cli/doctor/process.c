/* Forks a child, and waits for it until a deadline. */
#include "cli/doctor/process.h"

#include "trace/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 2000, GRACE_SECONDS = 2, STATUS_NO_LOG = 126 };

/* ---- Interrupts ---- */

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
static void (*earlier_handlers[COUNT_OF(interrupts)])(int);
static volatile sig_atomic_t pending_interrupt;

static void note_interrupt(int number)
{
    pending_interrupt = number;
}

void defer_interrupts(void)
{
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        earlier_handlers[i] = signal(interrupts[i], note_interrupt);
        if (earlier_handlers[i] == SIG_IGN)
            signal(interrupts[i], SIG_IGN);
    }
}

bool interrupted(void)
{
    return pending_interrupt != 0;
}

void resume_interrupts(void)
{
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        signal(interrupts[i], earlier_handlers[i]);
    if (interrupted())
        raise(pending_interrupt);
}

/* ---- The child ---- */

static _Noreturn void be_child(int (*body)(void *context), void *context, const char *log)
{
    resume_interrupts();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* a crash must leave no file in the user's folder */
    int fd = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0 || dup2(fd, STDOUT_FILENO) < 0 || dup2(fd, STDERR_FILENO) < 0)
        _exit(STATUS_NO_LOG);
    _exit(body(context));
}

/* Returns whether the child ended in time. */
static bool wait_for(pid_t child, double seconds, bool heeds_interrupts, int *status)
{
    double deadline = seconds_now() + seconds;
    while (waitpid(child, status, WNOHANG) != child) {
        if (seconds_now() > deadline || (heeds_interrupts && interrupted()))
            return false;
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

/* The first signal lets `capture` end the program under it. A process that is stuck in the kernel's driver
 * outlives even the second, so that is not waited for without end either. */
static void end_child(pid_t child)
{
    int status;
    kill(child, SIGTERM);
    if (wait_for(child, GRACE_SECONDS, false, &status))
        return;
    kill(child, SIGKILL);
    wait_for(child, GRACE_SECONDS, false, &status);
}

struct process_end run_in_process(int (*body)(void *context), void *context, const char *log, double seconds)
{
    signal(SIGCHLD, SIG_DFL); /* if our caller ignores it, there would be no status to wait for */
    fflush(stdout);
    pid_t child = fork();
    if (child < 0)
        return (struct process_end){.why = brief("could not start: %s", strerror(errno))};
    if (child == 0)
        be_child(body, context, log);

    int status = 0;
    if (!wait_for(child, seconds, true, &status)) {
        end_child(child);
        return (struct process_end){.timed_out = true, .why = brief("did not finish in %g seconds", seconds)};
    }
    if (WIFSIGNALED(status))
        return (struct process_end){
            .why = brief("crashed with signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)))};
    return (struct process_end){.exited = true, .status = WEXITSTATUS(status)};
}
