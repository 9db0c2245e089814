/* The outputs of this process. A command claims them before it reads anything. From then on no input can be
 * opened from one of them, however it is named or reached, and no other output can be the same file. The
 * library claims nothing. */
#pragma once

#include "trace/base/task.h"

#include <sys/stat.h>

enum claim_kind {
    CLAIM_NEW,      /* what is there now will be lost */
    CLAIM_IN_PLACE, /* it is an update of an input */
    CLAIM_GROWING,  /* as CLAIM_NEW, but it is written bit by bit, so other processes must keep off it */
};

/* `path` is a file or a folder, and need not exist. Standard output, pipes and devices are anyone's. */
bool claim_output(struct task *task, const char *path, enum claim_kind kind);

/* Fails if an input with this status would be lost. The error does not name it. */
bool check_not_claimed(struct task *task, const struct stat *status);

/* Whether two paths lead to one file or folder, which need not exist yet. */
bool is_same_place(const char *a, const char *b);

/* Whether another process has claimed it as CLAIM_GROWING, and has not ended. */
bool is_still_growing(const char *path);
