/* Walks a path from its start, looking for a recording and for what lies under it. */
#include "trace/recording/folder_rules.h"

#include "trace/base/path.h"
#include "trace/recording/recording.h"

#include <libgen.h>
#include <sys/stat.h>

bool check_no_link_in_recording(struct task *task, const char *path)
{
    bool is_inside = *path != '/' && has_our_manifest(".");
    for (size_t end = 0; path[end];) {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");
        struct path so_far;
        snprintf(so_far.text, sizeof so_far.text, "%.*s", (int)end, path);

        struct stat status;
        if (lstat(so_far.text, &status) != 0)
            return true;
        if (is_inside && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
            return task_fail(task, GPUTRACE_E_INVALID,
                             "%.300s is a %s inside a recording, which is never followed: remove it, or "
                             "name another output",
                             so_far.text, S_ISLNK(status.st_mode) ? "link" : "pipe or a device");
        is_inside = strcmp(base_name(so_far.text), "..") != 0 && is_inside;
        is_inside = is_inside || has_our_manifest(so_far.text);
    }
    return true;
}

bool check_not_part_of_recording(struct task *task, const char *path)
{
    struct path place;
    if (!realpath(path, place.text))
        return true;
    bool is_part = strcmp(base_name(place.text), MANIFEST_NAME) == 0;
    is_part = is_part || strcmp(base_name(place.text), JOURNAL_NAME) == 0;
    char *folder = dirname(place.text);
    if (strcmp(base_name(folder), BLOB_FOLDER) == 0) {
        is_part = true;
        folder = dirname(folder);
    }
    if (is_part && has_our_manifest(folder))
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "%.300s is part of a recording, and the output would overwrite it: name another output", path);
    return true;
}
