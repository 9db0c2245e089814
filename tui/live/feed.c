/* Files are polled with stat(), which works on network file systems too.
 *
 * Readers take a whole input, so growth means reading it all again. That happens once it has grown by a
 * quarter, which adds up to five times the cost of one reading however large it gets. Slower growth is caught
 * up with in at most a twentieth of the time that passes. */
#include "tui/live/feed.h"

#include "gpu/spirv/show/kernel_text.h"
#include "trace/base/clock.h"
#include "trace/base/path.h"
#include "trace/format/text/read.h"
#include "trace/open/open.h"
#include "trace/profile/open_profile.h"
#include "trace/recording/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    GROWTH_DIVISOR = 4,
    REST_PER_READING = 19,
    MOST_COPIED_BYTES = 64 << 20 /* a larger file is mapped, so that its first screen comes at once */
};

bool feed_start(struct task *task, struct feed *feed, void (*wake)(void))
{
    feed->fd = -1;
    struct stat status;
    int result = is_standard_input(feed->path) ? fstat(STDIN_FILENO, &status) : stat(feed->path, &status);
    if (result != 0 || S_ISDIR(status.st_mode))
        return true;

    /* Standard input may be a file of which the shell has read a part, and that can be read only once too. */
    bool is_half_read = is_standard_input(feed->path) && lseek(STDIN_FILENO, 0, SEEK_CUR) > 0;
    if (S_ISREG(status.st_mode) && !is_half_read)
        return true;
    int fd = is_standard_input(feed->path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                           : open(feed->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return task_fail(task, GPUTRACE_E_IO, "%.300s: %s", input_name(feed->path), strerror(errno));
    feed->pipe = pipe_reader_start(task, fd, wake);
    return feed->pipe != NULL;
}

static void unpin(struct feed *feed)
{
    if (feed->fd >= 0)
        close(feed->fd);
    file_watch_free(feed->watch);
    feed->fd = -1;
    feed->watch = NULL;
    feed->status = (struct stat){0};
}

void feed_stop(struct feed *feed)
{
    if (!feed->path)
        return;
    unpin(feed);
    pipe_reader_free(feed->pipe);
}

/* ---- Noticing a change ---- */

/* The file whose changes count. A recording's jobs go to its journal until it is finished. */
static struct path watched_path(const struct feed *feed)
{
    struct path path = path_in(feed->path, JOURNAL_NAME);
    if (!is_folder(feed->path))
        snprintf(path.text, sizeof path.text, "%s", feed->path);
    else if (access(path.text, F_OK) != 0)
        path = path_in(feed->path, MANIFEST_NAME);
    return path;
}

static bool growth_is_due(const struct feed *feed, uint64_t before, uint64_t now)
{
    return now >= before + before / GROWTH_DIVISOR || seconds_now() >= feed->next_catch_up;
}

static enum change poll_pipe(struct feed *feed)
{
    struct pipe_state before = feed->pipe_state;
    struct pipe_state now = pipe_reader_state(feed->pipe);
    if (now.has_ended != before.has_ended)
        return CHANGE_GROWTH;
    return now.size > before.size && growth_is_due(feed, before.size, now.size) ? CHANGE_GROWTH : CHANGE_NONE;
}

static bool continues_run(const struct feed *feed, const struct stat *now)
{
    if (feed->is_recording)
        return feed->is_unfinished;
    if (!is_same_file(now, &feed->status))
        return false;
    return feed->is_unfinished || !file_was_rewritten(feed->watch);
}

enum change feed_poll(struct feed *feed, bool is_urgent)
{
    if (feed->pipe)
        return poll_pipe(feed);
    struct stat now;
    if (is_standard_input(feed->path) || stat(watched_path(feed).text, &now) != 0 || !S_ISREG(now.st_mode))
        return CHANGE_NONE;
    struct stat before = feed->seen;
    feed->seen = now;
    if (is_same_version(&now, &feed->status))
        return CHANGE_NONE;

    if (continues_run(feed, &now)) {
        bool is_due = is_urgent || growth_is_due(feed, (uint64_t)feed->status.st_size, (uint64_t)now.st_size);
        return is_due ? CHANGE_GROWTH : CHANGE_NONE;
    }

    /* A new file is left alone until the next poll, by when most writers have finished. */
    bool has_waited = !is_same_version(&before, &feed->status) && is_same_file(&before, &now);
    return is_urgent || (has_waited && now.st_size > 0) ? CHANGE_NEW_RUN : CHANGE_NONE;
}

/* ---- Reading ---- */

void feed_pin(struct feed *feed)
{
    if (feed->pipe) {
        feed->pipe_state = pipe_reader_state(feed->pipe);
        return;
    }
    if (is_standard_input(feed->path))
        return;
    struct stat before = feed->status;
    int fd = open(watched_path(feed).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    unpin(feed); /* only now, so that the new file cannot have been given the old one's number */
    feed->is_recording = is_folder(feed->path);
    feed->fd = fd;
    if (fd >= 0 && fstat(fd, &feed->status) == 0)
        feed->watch = file_watch_start(&(struct task){0}, fd, &feed->status);
    else
        stat(watched_path(feed).text, &feed->status); /* so that it is not tried again until it changes */
    feed->is_written_in_place |=
        fd >= 0 && is_same_file(&before, &feed->status) && !is_same_version(&before, &feed->status);
    feed->seen = feed->status;
}

/* A line that is still being written could end in half a number. */
static void leave_out_last_line(struct input *input)
{
    if (!log_recognises(input->bytes, input->size))
        return;
    while (input->size > 0 && input->bytes[input->size - 1] != '\n')
        input->size--;
}

/* Leaves the input empty where trace_open() is to open the path itself, or to say why it cannot. */
static bool read_pinned_bytes(struct task *task, const struct feed *feed, struct input *input)
{
    if (feed->pipe && feed->pipe_state.has_failed)
        return task_fail(task, GPUTRACE_E_IO, "%s", pipe_reader_error(feed->pipe));
    if (feed->pipe) {
        if (pipe_reader_copy(task, feed->pipe, feed->pipe_state.size, input) && feed_is_flowing(feed))
            leave_out_last_line(input);
        return task_running(task);
    }
    if (feed->fd < 0 || feed->is_recording)
        return true;

    uint64_t most_copied = feed->is_written_in_place ? physical_memory() / 8 : MOST_COPIED_BYTES;
    if ((uint64_t)feed->status.st_size > most_copied)
        return input_map(task, feed->fd, input);
    return input_read(task, feed->fd, input);
}

struct trace *feed_read(struct task *task, const struct feed *feed)
{
    struct input input = {0};
    struct open_options options = feed->options;
    options.opened = &input;
    struct trace *trace = NULL;
    if (read_pinned_bytes(task, feed, &input))
        trace = trace_open(task, feed->path, &options);
    else
        task_blame(task, input_name(feed->path));
    input_close(&input);

    if (trace && add_kernel_listings(task, trace))
        return trace;
    trace_free(trace);
    return NULL;
}

bool feed_holds_profile(const struct feed *feed)
{
    enum { BYTES_SAMPLED = 1 << 20 };
    if (feed->options.pattern || feed_is_flowing(feed))
        return false;
    struct input head = {0};
    bool is_profile = false;
    if (!feed->pipe)
        is_profile = peek_at_profile(feed->path, &head);
    else if (pipe_reader_copy(&(struct task){0}, feed->pipe, MIN(feed->pipe_state.size, BYTES_SAMPLED),
                              &head))
        is_profile = profile_recognises(&head);
    input_close(&head);
    return is_profile;
}

void feed_note_cost(struct feed *feed, double seconds)
{
    feed->next_catch_up = seconds_now() + REST_PER_READING * seconds;
}
