#include "gpu/capture/session/spool.h"

#include "trace/format/binary/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static bool map_state(struct task *task, struct spool *spool, bool create)
{
    char path[sizeof spool->folder + 8];
    snprintf(path, sizeof path, "%s/state", spool->folder);
    spool->fd = open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT | O_EXCL : 0), 0600);
    bool ok =
        spool->fd >= 0 && (!create || write(spool->fd, &(struct spool_state){.version = GPUTRACE_VERSION},
                                            sizeof *spool->state) == sizeof *spool->state);
    void *state =
        ok ? mmap(NULL, sizeof *spool->state, PROT_READ | PROT_WRITE, MAP_SHARED, spool->fd, 0) : MAP_FAILED;
    if (state == MAP_FAILED)
        return task_fail(task, GPUTRACE_E_IO, "cannot use %.300s: %s", path, strerror(errno));
    spool->state = state;
    return strcmp(spool->state->version, GPUTRACE_VERSION) == 0 ||
           task_fail(task, GPUTRACE_E_VERSION, "the layer is of another release");
}

bool spool_create(struct task *task, struct spool *spool)
{
    const char *base = getenv("TMPDIR");
    *spool = (struct spool){.fd = -1};
    snprintf(spool->folder, sizeof spool->folder, "%s/gputrace-XXXXXX", base && *base == '/' ? base : "/tmp");
    if (mkdtemp(spool->folder))
        return map_state(task, spool, true);
    task_fail(task, GPUTRACE_E_IO, "cannot make %.300s: %s; set TMPDIR", spool->folder, strerror(errno));
    *spool->folder = '\0';
    return false;
}

bool spool_join(struct task *task, struct spool *spool)
{
    const char *folder = getenv(SPOOL_VARIABLE);
    *spool = (struct spool){.fd = -1};
    snprintf(spool->folder, sizeof spool->folder, "%s", folder ? folder : "");
    return folder ? map_state(task, spool, false)
                  : task_fail(task, GPUTRACE_E_INVALID, "no capture is running");
}

void spool_close(struct spool *spool)
{
    if (spool->state)
        munmap(spool->state, sizeof *spool->state);
    if (spool->fd >= 0)
        close(spool->fd);
    spool->state = NULL;
}

void spool_lock(const struct spool *spool)
{
    while (flock(spool->fd, LOCK_EX) != 0 && errno == EINTR) {
    }
}

void spool_unlock(const struct spool *spool)
{
    flock(spool->fd, LOCK_UN);
}

bool spool_begin(struct task *task, struct spool *spool, struct output *output)
{
    spool_lock(spool);
    struct spool_state *state = spool->state;
    state->snapshot_end = state->end;
    return output_open_at(task, state->trace_path, state->end, output);
}

bool spool_end(struct spool *spool, struct output *output, bool is_snapshot)
{
    struct spool_state *state = spool->state;
    bool ok = output_close(output);
    if (ok)
        state->snapshot_end = state->end + output->written;
    if (ok && !is_snapshot)
        state->end = state->snapshot_end;
    spool_unlock(spool);
    return ok;
}

bool spool_add_info(struct task *task, struct spool *spool, const char *key, const char *value)
{
    struct output output;
    if (spool_begin(task, spool, &output))
        saved_write_info(&output, key, value);
    return spool_end(spool, &output, false);
}
