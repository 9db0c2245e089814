/* Compares a file's status and its two ends with what they were, and holds a lease on it. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for leases
#include "trace/base/file_watch.h"

#include "trace/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { END_BYTES = 1024 };

struct ends {
    uint8_t first[END_BYTES], last[END_BYTES];
};

struct file_watch {
    int fd;
    struct stat status;
    struct ends ends;
};

bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool is_same_version(const struct stat *a, const struct stat *b)
{
    return is_same_file(a, b) && a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* They are the ends of the part that is mapped. */
static bool read_ends(const struct file_watch *watch, struct ends *ends)
{
    *ends = (struct ends){0};
    off_t size = MIN(watch->status.st_size, END_BYTES);
    return pread(watch->fd, ends->first, (size_t)size, 0) == size &&
           pread(watch->fd, ends->last, (size_t)size, watch->status.st_size - size) == size;
}

struct file_watch *file_watch_start(struct task *task, int fd, const struct stat *status)
{
    struct file_watch *watch = allocate(task, 1, sizeof *watch);
    if (!watch)
        return NULL;
    *watch = (struct file_watch){.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0), .status = *status};
    if (watch->fd < 0) {
        task_fail(task, GPUTRACE_E_IO, "%s", strerror(errno));
        free(watch);
        return NULL;
    }
    read_ends(watch, &watch->ends); /* if the file has shrunk already, its status will say so */
    return watch;
}

void file_watch_free(struct file_watch *watch)
{
    if (watch)
        close(watch->fd);
    free(watch);
}

bool file_was_rewritten(const struct file_watch *watch)
{
    if (!watch)
        return false;
    struct stat now;
    struct ends ends;
    if (fstat(watch->fd, &now) != 0 || !read_ends(watch, &ends))
        return true;
    if (memcmp(&ends, &watch->ends, sizeof ends) != 0)
        return true;
    return now.st_size <= watch->status.st_size && !is_same_version(&now, &watch->status);
}

bool check_not_rewritten(struct task *task, const struct file_watch *watch, const char *name)
{
    if (!file_was_rewritten(watch))
        return true;
    return task_fail(task, GPUTRACE_E_IO,
                     "%.300s was rewritten while it was open: let its writer finish, then open it again",
                     name);
}

/* ---- Leases ---- */

#ifdef F_SETLEASE
void file_hold_off_writers(const struct file_watch *watch)
{
    /* A writer's arrival is announced by a signal, which by default would end the process. This one does
     * nothing. */
    if (watch && fcntl(watch->fd, F_SETSIG, SIGURG) == 0)
        fcntl(watch->fd, F_SETLEASE, F_RDLCK);
}

void file_let_writers_in(const struct file_watch *watch)
{
    if (watch)
        fcntl(watch->fd, F_SETLEASE, F_UNLCK);
}
#else
void file_hold_off_writers(const struct file_watch *watch)
{
    (void)watch;
}

void file_let_writers_in(const struct file_watch *watch)
{
    (void)watch;
}
#endif
