/* Buffers writes, compresses them if asked, and renames a temporary file into place at the end. */
#include "trace/base/output.h"

#include "trace/base/input.h"
#include "trace/base/memory.h"
#include "trace/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/* The temporary file that output_abandon() removes. */
static char *_Atomic unfinished;

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* Whether something other than a plain file is there, such as a pipe or /dev/null. */
static bool is_special_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool fail_with_errno(struct output *output)
{
    const char *name = is_standard_output(output->path) ? "standard output" : output->path;
    output->task->reader_has_gone = errno == EPIPE;
    return task_fail(output->task, GPUTRACE_E_IO, "cannot write %s: %s", name, strerror(errno));
}

/* ---- Opening ---- */

static bool open_temporary(struct output *output)
{
    static atomic_uint serial;

    /* Writing to a link replaces the file that it points to. A file that does not exist has no real path. */
    output->target = realpath(output->path, NULL);
    if (!output->target)
        output->target = copy_string(output->task, output->path);
    if (!output->target)
        return false;

    struct text name = {0};
    text_format(&name, "%s.%ld-%u.tmp", output->target, (long)getpid(), serial++);
    if (name.failed)
        return task_out_of_memory(output->task);
    output->temporary = name.bytes;
    unfinished = output->temporary;

    output->fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (output->fd < 0)
        return fail_with_errno(output);

    /* It keeps the owners and the mode of the file that it replaces, as far as the system lets it. */
    struct stat old;
    if (stat(output->target, &old) == 0) {
        (void)!fchown(output->fd, old.st_uid, old.st_gid);
        fchmod(output->fd, old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    return true;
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

    if (is_standard_output(path))
        output->fd = dup(STDOUT_FILENO);
    else if (is_special_file(path))
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    else
        return open_temporary(output);
    if (output->fd < 0)
        return fail_with_errno(output);
    return true;
}

bool output_open_at(struct task *task, const char *path, uint64_t offset, struct output *output)
{
    *output = (struct output){.task = task, .path = path, .fd = open(path, O_WRONLY | O_CLOEXEC)};
    if (output->fd < 0)
        return fail_with_errno(output);

    off_t size = lseek(output->fd, 0, SEEK_END);
    if (size == (off_t)offset)
        return true;
    if (size < (off_t)offset || ftruncate(output->fd, (off_t)offset) != 0)
        return fail_with_errno(output);
    if (lseek(output->fd, 0, SEEK_END) < 0)
        return fail_with_errno(output);
    return true;
}

/* ---- Writing ---- */

static bool write_all(struct output *output, const uint8_t *bytes, size_t size)
{
    while (size > 0 && task_running(output->task)) {
        ssize_t written = write(output->fd, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return fail_with_errno(output);
        bytes += written;
        size -= (size_t)written;
    }
    return task_running(output->task);
}

/* Feeds bytes to the compressor and writes what comes out. ZSTD_e_end also finishes the frame. */
static bool compress(struct output *output, const void *bytes, size_t size, ZSTD_EndDirective directive)
{
    uint8_t packed[1 << 15];
    ZSTD_inBuffer in = {.src = bytes, .size = size};
    for (;;) {
        ZSTD_outBuffer out = {.dst = packed, .size = sizeof packed};
        size_t pending = ZSTD_compressStream2(output->compressor, &out, &in, directive);
        if (ZSTD_isError(pending))
            return task_out_of_memory(output->task);
        if (!write_all(output, packed, out.pos))
            return false;

        bool finished = directive == ZSTD_e_end ? pending == 0 : in.pos == in.size;
        if (finished)
            return true;
    }
}

static bool write_unbuffered(struct output *output, const void *bytes, size_t size)
{
    if (!task_running(output->task))
        return false;
    if (output->compressor)
        return compress(output, bytes, size, ZSTD_e_continue);
    return write_all(output, bytes, size);
}

static void flush_buffer(struct output *output)
{
    write_unbuffered(output, output->buffer, output->waiting);
    output->waiting = 0;
}

bool output_write(struct output *output, const void *bytes, size_t size)
{
    output->written += size;
    if (output->waiting + size > sizeof output->buffer)
        flush_buffer(output);
    if (size > sizeof output->buffer)
        return write_unbuffered(output, bytes, size);

    if (size > 0)
        memcpy(output->buffer + output->waiting, bytes, size);
    output->waiting += size;
    return task_running(output->task);
}

/* ---- Closing ---- */

static void rename_or_remove_temporary(struct output *output)
{
    if (task_running(output->task) && rename(output->temporary, output->target) != 0)
        fail_with_errno(output);
    if (!task_running(output->task))
        unlink(output->temporary);
}

bool output_close(struct output *output)
{
    struct task *task = output->task;
    flush_buffer(output);
    if (output->compressor && task_running(task))
        compress(output, NULL, 0, ZSTD_e_end);

    if (output->fd >= 0) {
        if (close(output->fd) != 0)
            fail_with_errno(output);
        if (output->temporary)
            rename_or_remove_temporary(output);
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

bool copy_file(struct task *task, const char *from, const char *to)
{
    struct input input;
    if (input_open(task, from, &input))
        write_file(task, to, input.bytes, input.size);
    input_close(&input);
    return task_running(task);
}

bool check_writable(struct task *task, const char *path)
{
    if (is_standard_output(path) || is_special_file(path))
        return true;

    /* Cancelling the trial makes output_close() remove the temporary file, and leave `path` alone. */
    struct task trial = {0};
    struct output output;
    output_open(&trial, path, &output);
    task_cancel(&trial);
    output_close(&output);

    if (trial.failed)
        return task_fail(task, trial.error.status, "%s", trial.error.message);
    return true;
}

void output_abandon(void)
{
    char *path = unfinished;
    if (path)
        unlink(path);
}
