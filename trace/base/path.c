/* Joins paths, and asks the file system what one is. */
#include "trace/base/path.h"

#include <stdio.h>
#include <sys/stat.h>

struct path path_in(const char *folder, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
