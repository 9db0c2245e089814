/* Tells whether a mapped file still holds what it held when it was opened. Whoever rewrites a file in place
 * changes the mapping under its readers; replacing it by a rename, as we do, leaves the mapping alone. */
#pragma once

#include "trace/base/task.h"

#include <sys/stat.h>

struct file_watch;

bool is_same_file(const struct stat *a, const struct stat *b);

/* Whether they are of one file, with one size and time of last change. */
bool is_same_version(const struct stat *a, const struct stat *b);

/* `fd` stays the caller's. Returns NULL on failure. */
struct file_watch *file_watch_start(struct task *task, int fd, const struct stat *status);

/* The functions below take NULL for a file that cannot change. */
void file_watch_free(struct file_watch *watch);

/* A file that has only been appended to, as a capture's is, has not been rewritten. This is safe to call
 * from a signal handler. */
bool file_was_rewritten(const struct file_watch *watch);

/* Fails if it was. */
bool check_not_rewritten(struct task *task, const struct file_watch *watch, const char *name);

/* From the first to the second, whoever opens the file to write it has to wait. Linux allows this if the file
 * is the user's own and nobody is writing it yet; otherwise they do nothing. */
void file_hold_off_writers(const struct file_watch *watch);
void file_let_writers_in(const struct file_watch *watch);
