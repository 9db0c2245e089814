#include "trace/base/output.h"

#include "trace/base/memory.h"
#include "trace/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

static char *_Atomic unfinished;

static bool fail_with_errno(struct output *output)
{
    return task_fail(output->task, GPUTRACE_E_IO, "cannot write %s: %s",
                     strcmp(output->path, "-") ? output->path : "standard output", strerror(errno));
}

static bool open_temporary(struct output *output)
{
    static atomic_uint serial;
    output->target = realpath(output->path, NULL);
    if (!output->target && !(output->target = copy_string(output->task, output->path)))
        return false;

    struct text name = {0};
    text_format(&name, "%s.%ld-%u.tmp", output->target, (long)getpid(), serial++);
    if (name.failed)
        return task_out_of_memory(output->task);
    unfinished = output->temporary = name.bytes;
    output->fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return output->fd >= 0 || fail_with_errno(output);
}

static bool is_special_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool output_open(struct task *task, const char *path, struct output *output)
{
    *output = (struct output){.task = task, .path = path, .fd = -1};
    if (ends_with(path, ".zst")) {
        output->compressor = ZSTD_createCCtx();
        if (!output->compressor)
            return task_out_of_memory(task);
        ZSTD_CCtx_setParameter(output->compressor, ZSTD_c_checksumFlag, 1);
    }
    if (strcmp(path, "-") == 0)
        output->fd = dup(STDOUT_FILENO);
    else if (is_special_file(path))
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    else
        return open_temporary(output);
    return output->fd >= 0 || fail_with_errno(output);
}

bool output_open_at(struct task *task, const char *path, uint64_t offset, struct output *output)
{
    *output = (struct output){.task = task, .path = path, .fd = open(path, O_WRONLY | O_CLOEXEC)};
    off_t size = output->fd >= 0 ? lseek(output->fd, 0, SEEK_END) : -1;
    return size == (off_t)offset ||
           (size > (off_t)offset && ftruncate(output->fd, (off_t)offset) == 0 &&
            lseek(output->fd, 0, SEEK_END) >= 0) ||
           fail_with_errno(output);
}

static bool write_all(struct output *output, const uint8_t *bytes, size_t size)
{
    while (size > 0 && task_running(output->task)) {
        ssize_t written = write(output->fd, bytes, size);
        if (written < 0 && errno != EINTR)
            return fail_with_errno(output);
        bytes += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
    return task_running(output->task);
}

static bool compress(struct output *output, const void *bytes, size_t size, ZSTD_EndDirective directive)
{
    uint8_t packed[1 << 15];
    ZSTD_inBuffer in = {bytes, size, 0};
    size_t pending;
    do {
        ZSTD_outBuffer out = {packed, sizeof packed, 0};
        pending = ZSTD_compressStream2(output->compressor, &out, &in, directive);
        if (ZSTD_isError(pending))
            return task_out_of_memory(output->task);
        if (!write_all(output, packed, out.pos))
            return false;
    } while (directive == ZSTD_e_end ? pending > 0 : in.pos < in.size);
    return true;
}

static bool pass_on(struct output *output, const void *bytes, size_t size)
{
    if (output->compressor && task_running(output->task))
        return compress(output, bytes, size, ZSTD_e_continue);
    return write_all(output, bytes, size);
}

bool output_write(struct output *output, const void *bytes, size_t size)
{
    output->written += size;
    if (output->waiting + size > sizeof output->buffer) {
        pass_on(output, output->buffer, output->waiting);
        output->waiting = 0;
    }
    if (size > sizeof output->buffer)
        return pass_on(output, bytes, size);
    if (size)
        memcpy(output->buffer + output->waiting, bytes, size);
    output->waiting += size;
    return task_running(output->task);
}

bool output_close(struct output *output)
{
    struct task *task = output->task;
    pass_on(output, output->buffer, output->waiting);
    if (output->compressor && task_running(task))
        compress(output, NULL, 0, ZSTD_e_end);
    if (output->fd >= 0 && close(output->fd) != 0)
        fail_with_errno(output);
    if (output->temporary && output->fd >= 0) {
        if (task_running(task) && rename(output->temporary, output->target) != 0)
            fail_with_errno(output);
        if (!task_running(task))
            unlink(output->temporary);
    }
    unfinished = NULL;
    ZSTD_freeCCtx(output->compressor);
    free(output->temporary);
    free(output->target);
    return task_running(task);
}

bool write_file(struct task *task, const char *path, const void *bytes, size_t size)
{
    struct output output;
    if (output_open(task, path, &output))
        output_write(&output, bytes, size);
    return output_close(&output);
}

bool check_writable(struct task *task, const char *path)
{
    if (strcmp(path, "-") == 0 || is_special_file(path))
        return true;
    struct task trial = {0};
    struct output output;
    output_open(&trial, path, &output);
    task_cancel(&trial);
    output_close(&output);
    return !trial.failed || task_fail(task, trial.error.status, "%s", trial.error.message);
}

void output_abandon(void)
{
    char *path = unfinished;
    if (path)
        unlink(path);
}
