/* Keeps the list of claimed outputs, and the locks by which processes see each other's. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for the locks of open file descriptions
#include "trace/base/claims.h"

#include "trace/base/file_watch.h"
#include "trace/base/map.h"
#include "trace/base/memory.h"
#include "trace/base/path.h"
#include "trace/base/text.h"

#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

struct claim {
    char *place;
    bool would_lose_file;
    struct stat old_file;
};

/* It is complete before any other thread starts, and lasts as long as the process. */
static LIST(struct claim) claims;

/* The absolute path with no links in it, of something that may not exist yet. */
static struct path place_of(const char *path)
{
    struct path place;
    if (realpath(path, place.text))
        return place;

    struct path for_folder;
    snprintf(for_folder.text, sizeof for_folder.text, "%s", path);
    struct path for_name = for_folder;
    if (!realpath(dirname(for_folder.text), place.text))
        return for_name;
    return path_in(place.text, basename(for_name.text));
}

bool is_same_place(const char *a, const char *b)
{
    return strcmp(place_of(a).text, place_of(b).text) == 0;
}

/* ---- Other processes ---- */

/* The output itself cannot bear the lock, since it is replaced, and a lock file could be left behind. So the
 * lock is on its folder, at the byte whose offset is the hash of its name. A folder takes only read locks,
 * which do not exclude each other, but we can ask whether anyone else has one. */
static bool is_busy_elsewhere(const char *place, bool takes_lock)
{
#ifdef F_OFD_SETLK
    struct path folder;
    snprintf(folder.text, sizeof folder.text, "%s", place);
    int fd = open(dirname(folder.text), O_RDONLY | O_CLOEXEC);
    struct flock lock = {
        .l_type = F_RDLCK, .l_start = (off_t)(string_key(base_name(place)) >> 2), .l_len = 1};
    if (fd < 0)
        return false;
    if (takes_lock)
        fcntl(fd, F_OFD_SETLK, &lock);

    lock.l_type = F_WRLCK;
    bool is_busy = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (!takes_lock)
        close(fd);
    return is_busy;
#else
    (void)place;
    (void)takes_lock;
    return false; /* only Linux has a capture to keep off */
#endif
}

/* ---- Claims ---- */

bool claim_output(struct task *task, const char *path, enum claim_kind kind)
{
    struct claim claim = {0};
    bool exists = stat(path, &claim.old_file) == 0;
    bool is_stream = exists && !S_ISREG(claim.old_file.st_mode) && !S_ISDIR(claim.old_file.st_mode);
    if (!*path || strcmp(path, "-") == 0 || is_stream)
        return true;

    struct path place = place_of(path);
    for (size_t i = 0; i < claims.count; i++)
        if (strcmp(claims.items[i].place, place.text) == 0)
            return task_fail(task, GPUTRACE_E_INVALID,
                             "%.300s is named as two outputs, and one would be lost: give each its own name",
                             path);
    if (is_busy_elsewhere(place.text, kind == CLAIM_GROWING))
        return task_fail(task, GPUTRACE_E_IO,
                         "another gputrace is still writing %.300s: wait for it, or name another output",
                         path);

    claim.would_lose_file = exists && kind != CLAIM_IN_PLACE;
    claim.place = copy_string(task, place.text);
    return claim.place && LIST_PUSH(task, &claims, claim);
}

bool check_not_claimed(struct task *task, const struct stat *status)
{
    for (size_t i = 0; i < claims.count; i++)
        if (claims.items[i].would_lose_file && is_same_version(&claims.items[i].old_file, status))
            return task_fail(task, GPUTRACE_E_INVALID,
                             "it is an input, and the output would overwrite it: name another output");
    return true;
}

bool is_still_growing(const char *path)
{
    return is_busy_elsewhere(place_of(path).text, false);
}
