/* The thread appends to a buffer under a lock. It polls, so that it can be stopped while the pipe is quiet.
 */
#include "tui/live/pipe_reader.h"

#include "tui/jobs/worker.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50, READ_BYTES = 1 << 16 };

struct pipe_reader {
    int fd;
    void (*wake)(void);
    pthread_t thread;
    struct task task;

    pthread_mutex_t lock; /* over the bytes themselves */
    LIST(uint8_t) bytes;
    atomic_size_t size;
    atomic_bool has_ended;
};

static void append(struct pipe_reader *reader, const uint8_t *bytes, size_t size)
{
    size_t total = reader->bytes.count + size;
    pthread_mutex_lock(&reader->lock);
    /* Each reading takes a copy, and the one before it is still on show. */
    if (check_fits_in_memory(&reader->task, 2 * (uint64_t)total) &&
        LIST_RESERVE(&reader->task, &reader->bytes, total)) {
        memcpy(reader->bytes.items + reader->bytes.count, bytes, size);
        reader->bytes.count = total;
        reader->size = total;
    }
    pthread_mutex_unlock(&reader->lock);
}

static void *read_until_end(void *argument)
{
    struct pipe_reader *reader = argument;
    uint8_t buffer[READ_BYTES];
    while (task_running(&reader->task)) {
        if (poll(&(struct pollfd){.fd = reader->fd, .events = POLLIN}, 1, POLL_MILLISECONDS) == 0)
            continue;
        ssize_t got = read(reader->fd, buffer, sizeof buffer);
        if (got == 0)
            break;
        if (got > 0)
            append(reader, buffer, (size_t)got);
        else if (errno != EINTR && errno != EAGAIN)
            task_fail(&reader->task, GPUTRACE_E_IO, "%s", strerror(errno));
    }
    reader->has_ended = true;
    reader->wake();
    return NULL;
}

struct pipe_reader *pipe_reader_start(struct task *task, int fd, void (*wake)(void))
{
    struct pipe_reader *reader = allocate(task, 1, sizeof *reader);
    if (reader) {
        *reader = (struct pipe_reader){.fd = fd, .wake = wake, .lock = PTHREAD_MUTEX_INITIALIZER};
        if (start_background_thread(&reader->thread, read_until_end, reader))
            return reader;
    }
    free(reader);
    close(fd);
    task_out_of_memory(task);
    return NULL;
}

void pipe_reader_free(struct pipe_reader *reader)
{
    if (!reader)
        return;
    task_cancel(&reader->task);
    pthread_join(reader->thread, NULL);
    close(reader->fd);
    free(reader->bytes.items);
    free(reader);
}

struct pipe_state pipe_reader_state(struct pipe_reader *reader)
{
    bool has_ended = reader->has_ended; /* first, since the size is final only after that */
    return (struct pipe_state){
        .size = reader->size, .has_ended = has_ended, .has_failed = has_ended && reader->task.failed};
}

bool pipe_reader_copy(struct task *task, struct pipe_reader *reader, size_t size, struct input *input)
{
    pthread_mutex_lock(&reader->lock);
    assert(size <= reader->bytes.count);
    bool ok = input_copy(task, reader->bytes.items, size, input);
    pthread_mutex_unlock(&reader->lock);
    return ok;
}

const char *pipe_reader_error(const struct pipe_reader *reader)
{
    return reader->task.error.message;
}
