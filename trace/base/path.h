/* Paths of files and folders. */
#pragma once

#include "trace/base/common.h"

#include <limits.h>

/* A path returned by value. It has room for any folder that the system accepts, and a short name in it. */
struct path {
    char text[PATH_MAX + 64];
};

struct path path_in(const char *folder, const char *name);
bool is_folder(const char *path);
