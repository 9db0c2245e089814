/* Keeps the roster with atomics alone, since a process may die at any moment, and asks the kernel how a
 * process that did not sign out has ended. */
#include "gpu/capture/session/roster.h"

#include "trace/base/process_tree.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Signing in and out ---- */

static struct roster_line *own_line;

/* A child that was forked inherits this handler, but the line is not its own. */
static void sign_out(void)
{
    pid_t pid = getpid();
    atomic_compare_exchange_strong(&own_line->pid, &pid, 0);
}

static void read_own_name(struct roster_line *line)
{
    FILE *file = fopen("/proc/self/comm", "re");
    if (!file || !fgets(line->name, sizeof line->name, file))
        *line->name = '\0';
    line->name[strcspn(line->name, "\n")] = '\0';
    if (file)
        fclose(file);
}

/* Takes the first line whose pid is `expected`. */
static struct roster_line *take_line(struct roster *roster, pid_t expected)
{
    for (size_t i = 0; i < ROSTER_SIZE; i++) {
        pid_t found = expected;
        if (atomic_compare_exchange_strong(&roster->lines[i].pid, &found, getpid()))
            return &roster->lines[i];
    }
    return NULL;
}

void roster_sign_in(struct roster *roster)
{
    own_line = take_line(roster, getpid()); /* it has one if it used Vulkan before an exec() */
    if (!own_line)
        own_line = take_line(roster, 0);
    if (!own_line)
        return;
    read_own_name(own_line);
    atexit(sign_out);
}

/* ---- Asking the kernel ---- */

#ifdef SYS_pidfd_open

/* The first 64 bytes of Linux 6.15's struct pidfd_info, which older headers lack. */
struct pidfd_exit_info {
    uint64_t mask;
    uint8_t unused[52];
    int32_t status;
};

enum { PIDFD_HAS_EXIT_STATUS = 8 };
#define GET_PIDFD_EXIT_INFO _IOWR(0xFF, 11, struct pidfd_exit_info)

static int open_handle(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

/* Gives the status that waitpid() gave to the process's parent. False if the kernel cannot tell. */
static bool find_status(int fd, int *status)
{
    struct pidfd_exit_info info = {.mask = PIDFD_HAS_EXIT_STATUS};
    if (ioctl(fd, GET_PIDFD_EXIT_INFO, &info) != 0 || !(info.mask & PIDFD_HAS_EXIT_STATUS))
        return false;
    *status = info.status;
    return true;
}

#else

static int open_handle(pid_t pid)
{
    (void)pid;
    return -1;
}

static bool find_status(int fd, int *status)
{
    (void)fd;
    (void)status;
    return false;
}

#endif

/* ---- The monitor ---- */

static void close_handle(struct process_handle *handle)
{
    if (handle->pid && handle->fd >= 0)
        close(handle->fd);
    handle->pid = 0;
}

void roster_poll(const struct roster *roster, struct roster_monitor *monitor)
{
    for (size_t i = 0; i < ROSTER_SIZE; i++) {
        pid_t pid = roster->lines[i].pid;
        struct process_handle *handle = &monitor->handles[i];
        if (pid == handle->pid)
            continue;
        close_handle(handle);
        if (pid)
            *handle = (struct process_handle){.pid = pid, .fd = open_handle(pid)};
    }
}

struct brief roster_first_loss(const struct roster *roster, const struct roster_monitor *monitor, pid_t child)
{
    for (size_t i = 0; i < ROSTER_SIZE; i++) {
        pid_t pid = roster->lines[i].pid;
        if (pid == 0 || pid == child)
            continue;

        struct brief process = process_text(pid, roster->lines[i].name);
        int status = 0;
        if (monitor->handles[i].pid != pid || !find_status(monitor->handles[i].fd, &status))
            return brief("%s was killed, or has not exited normally", process.text);
        if (WIFSIGNALED(status))
            return brief("%s was killed by signal %d (%s)", process.text, WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    }
    return (struct brief){""};
}

void roster_monitor_close(struct roster_monitor *monitor)
{
    for (size_t i = 0; i < ROSTER_SIZE; i++)
        close_handle(&monitor->handles[i]);
}
