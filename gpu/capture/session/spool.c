/* Makes, joins and removes the spool's folder, maps its state, and appends to the trace under flock(). */
#include "gpu/capture/session/spool.h"

#include "trace/format/binary/saved.h"
#include "trace/model/modules.h"
#include "trace/recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_OPEN_FOLDERS = 8 }; /* while it is removed */

static struct path state_path(const struct spool *spool)
{
    return path_in(spool->folder, "state");
}

struct path spool_tags_path(const struct spool *spool, uint32_t n)
{
    return path_in(spool->folder, brief("%" PRIu32 ".tags.json", n).text);
}

static bool fail_state(struct task *task, const struct spool *spool)
{
    int error = errno;
    return task_fail(task, GPUTRACE_E_IO, "cannot use %.300s: %s", state_path(spool).text, strerror(error));
}

static bool map_state(struct task *task, struct spool *spool)
{
    void *state = mmap(NULL, sizeof *spool->state, PROT_READ | PROT_WRITE, MAP_SHARED, spool->fd, 0);
    if (state == MAP_FAILED)
        return fail_state(task, spool);
    spool->state = state;
    return true;
}

static bool make_folder(struct task *task, struct spool *spool)
{
    const char *base = getenv("TMPDIR");
    if (!base || *base != '/')
        base = "/tmp";
    snprintf(spool->folder, sizeof spool->folder, "%s/gputrace-XXXXXX", base);
    if (mkdtemp(spool->folder))
        return true;

    task_fail(task, GPUTRACE_E_IO, "cannot make %.300s: %s; set TMPDIR", spool->folder, strerror(errno));
    *spool->folder = '\0';
    return false;
}

bool spool_create(struct task *task, struct spool *spool)
{
    *spool = (struct spool){.fd = -1};
    if (!make_folder(task, spool))
        return false;

    const struct spool_state initial = {.version = GPUTRACE_VERSION};
    spool->fd = open(state_path(spool).text, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
    if (spool->fd < 0 || write(spool->fd, &initial, sizeof initial) != sizeof initial)
        return fail_state(task, spool);
    return map_state(task, spool);
}

bool spool_join(struct task *task, struct spool *spool)
{
    *spool = (struct spool){.fd = -1};
    const char *folder = getenv(SPOOL_VARIABLE);
    if (!folder)
        return task_fail(task, GPUTRACE_E_INVALID, "no capture is running");
    snprintf(spool->folder, sizeof spool->folder, "%s", folder);

    spool->fd = open(state_path(spool).text, O_RDWR | O_CLOEXEC);
    if (spool->fd < 0)
        return fail_state(task, spool);
    if (!map_state(task, spool))
        return false;
    if (strcmp(spool->state->version, GPUTRACE_VERSION) != 0)
        return task_fail(task, GPUTRACE_E_VERSION, "the layer is of another release");
    roster_sign_in(&spool->state->roster);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status;
    (void)kind;
    (void)position;
    return remove(path);
}

void spool_remove(struct spool *spool)
{
    if (spool->state)
        munmap(spool->state, sizeof *spool->state);
    if (spool->fd >= 0)
        close(spool->fd);
    if (*spool->folder)
        nftw(spool->folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    *spool = (struct spool){.fd = -1};
}

/* ---- Appending to the trace ---- */

void spool_lock(const struct spool *spool)
{
    while (flock(spool->fd, LOCK_EX) != 0 && errno == EINTR)
        continue;
}

void spool_unlock(const struct spool *spool)
{
    flock(spool->fd, LOCK_UN);
}

bool spool_replace_old_output(struct task *task, struct spool *spool)
{
    struct spool_state *state = spool->state;
    if (state->has_old_recording && recording_create(task, state->recording.folder))
        state->has_old_recording = false;
    if (*state->old_trace && copy_file(task, state->trace_path, state->old_trace)) {
        memcpy(state->trace_path, state->old_trace, sizeof state->trace_path);
        *state->old_trace = '\0';
    }
    return task_running(task);
}

bool spool_begin(struct task *task, struct spool *spool, struct output *output)
{
    struct spool_state *state = spool->state;
    spool_lock(spool);
    if (state->dispatches > 0)
        spool_replace_old_output(task, spool);
    state->provisional_end = state->final_end;
    return output_open_at(task, state->trace_path, state->final_end, output);
}

bool spool_end(struct spool *spool, struct output *output, enum spool_write kind)
{
    struct spool_state *state = spool->state;
    bool written = output_close(output);
    if (written) {
        state->provisional_end = state->final_end + output->written;
        if (kind == SPOOL_FINAL)
            state->final_end = state->provisional_end;
    }
    spool_unlock(spool);
    return written;
}

bool spool_add_info(struct task *task, struct spool *spool, const char *key, const char *value)
{
    struct output output;
    if (spool_begin(task, spool, &output))
        saved_write_info(&output, key, value);
    return spool_end(spool, &output, SPOOL_FINAL);
}

/* An empty file in the spool marks each module that the trace has. */
bool spool_add_module(struct task *task, struct spool *spool, const void *bytes, size_t size)
{
    struct path mark = path_in(spool->folder, module_hash_text(module_hash(bytes, size)).text);
    int fd = open(mark.text, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
    if (fd < 0 && errno == EEXIST)
        return true;
    if (fd >= 0)
        close(fd);

    struct output output;
    if (spool_begin(task, spool, &output))
        saved_write_module(&output, bytes, size);
    return spool_end(spool, &output, SPOOL_FINAL);
}
