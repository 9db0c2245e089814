/* Maps or reads an input file, decompresses zstd, and converts UTF-16 with iconv. */
#include "trace/base/input.h"

#include "trace/base/claims.h"
#include "trace/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum {
    READ_STEP = 1 << 16,          /* the least room that a read or a decompression is given */
    DECOMPRESS_STEP = 4 << 20,    /* the most that is decompressed between checks for cancellation */
    RELEASE_STEP = 64 << 20,      /* how much of a mapping one worker releases at a time */
    UNCHECKED_BYTES = 16 << 20,   /* so much is decompressed before anyone looks at it */
    MOST_COPIED_BYTES = 64 << 20, /* by input_open_steady() */
};

typedef LIST(uint8_t) byte_list;

/* ---- Opening and closing ---- */

uint64_t physical_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool check_fits_in_memory(struct task *task, uint64_t size)
{
    if (size > physical_memory() / 2)
        return task_fail(
            task, GPUTRACE_E_LIMIT,
            "holds more than half of this machine's memory: save it as a plain file and open that");
    return true;
}

/* Makes room for at least READ_STEP more bytes, unless the task has stopped. */
static bool make_room(struct task *task, byte_list *data)
{
    if (!task_running(task) || !check_fits_in_memory(task, data->count))
        return false;
    return LIST_RESERVE(task, data, data->count + READ_STEP);
}

bool input_read(struct task *task, int fd, struct input *input)
{
    byte_list data = {0};
    while (make_room(task, &data)) {
        ssize_t got = read(fd, data.items + data.count, data.capacity - data.count);
        if (got == 0)
            break;
        if (got > 0)
            data.count += (size_t)got;
        else if (errno != EINTR)
            task_fail(task, GPUTRACE_E_IO, "%s", strerror(errno));
    }
    *input = (struct input){.bytes = data.items, .size = data.count};
    return task_running(task);
}

static bool map_file(struct task *task, int fd, size_t size, struct input *input)
{
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED && errno == ENOMEM)
        return task_out_of_memory(task);
    if (bytes == MAP_FAILED)
        return false;
    *input = (struct input){.bytes = bytes, .size = size};
    return true;
}

static bool map_or_read(struct task *task, int fd, bool is_steady, struct input *input)
{
    struct stat status = {0};
    bool is_plain_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    if (is_plain_file && !check_not_claimed(task, &status))
        return false;
    /* Standard input may be a file of which the shell has already read a part. */
    if (!is_plain_file || status.st_size == 0 || lseek(fd, 0, SEEK_CUR) != 0)
        return input_read(task, fd, input);

    struct file_watch *watch = file_watch_start(task, fd, &status);
    if (!watch)
        return false;
    if (is_steady)
        file_hold_off_writers(watch);
    bool is_copied = is_steady && status.st_size <= MOST_COPIED_BYTES;
    if (!is_copied && map_file(task, fd, (size_t)status.st_size, input)) {
        input->mapped = watch;
        return !is_steady || check_not_rewritten(task, watch, "it");
    }

    if (input_read(task, fd, input) && is_copied)
        check_not_rewritten(task, watch, "it");
    file_let_writers_in(watch);
    file_watch_free(watch);
    return task_running(task);
}

bool input_map(struct task *task, int fd, struct input *input)
{
    *input = (struct input){0};
    return map_or_read(task, fd, false, input);
}

static bool open_path(struct task *task, const char *path, bool is_steady, struct input *input)
{
    *input = (struct input){0};
    if (is_standard_input(path))
        return map_or_read(task, STDIN_FILENO, is_steady, input);

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return task_fail(task, GPUTRACE_E_IO, "%s", strerror(errno));
    bool ok = map_or_read(task, fd, is_steady, input);
    close(fd);
    return ok;
}

bool input_open(struct task *task, const char *path, struct input *input)
{
    return open_path(task, path, false, input);
}

bool input_open_steady(struct task *task, const char *path, struct input *input)
{
    return open_path(task, path, true, input);
}

bool input_copy(struct task *task, const void *bytes, size_t size, struct input *input)
{
    uint8_t *copy = allocate(task, size, 1);
    *input = (struct input){.bytes = copy, .size = size};
    if (!copy)
        return false;
    if (size > 0)
        memcpy(copy, bytes, size);
    return true;
}

#ifdef MADV_DONTNEED
static void release_pages(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct input *input = context;
    madvise((void *)(input->bytes + item * RELEASE_STEP), RELEASE_STEP, MADV_DONTNEED);
}
#endif

static void unmap(struct input *input)
{
#ifdef MADV_DONTNEED
    /* Unmapping a large file on one core takes half as long as reading it did, so all cores drop its pages
     * first. */
    struct task task = {0};
    parallel_for(&task, input->size / RELEASE_STEP, release_pages, input);
#endif
    munmap((void *)input->bytes, input->size);
    file_watch_free(input->mapped);
}

void input_close(struct input *input)
{
    if (input->mapped)
        unmap(input);
    else
        free((void *)input->bytes);
    *input = (struct input){0};
}

bool input_replace(struct task *task, struct input *input, struct input made)
{
    check_not_rewritten(task, input->mapped, "it");
    input_close(input);
    *input = made;
    return task_running(task);
}

/* ---- zstd ---- */

/* Decompresses every frame of the input. Sets `*cut` if the input ends in the middle of one. */
static void decompress_frames(struct task *task, ZSTD_DCtx *context, const struct input *input,
                              stream_check *check, byte_list *plain, bool *cut)
{
    ZSTD_inBuffer in = {.src = input->bytes, .size = input->size};
    task_begin_phase(task, "decompressing", input->size);
    while (make_room(task, plain)) {
        ZSTD_outBuffer out = {.dst = plain->items + plain->count,
                              .size = MIN(plain->capacity - plain->count, DECOMPRESS_STEP)};
        size_t pending = ZSTD_decompressStream(context, &out, &in);
        if (ZSTD_isError(pending)) {
            task_fail(task, GPUTRACE_E_CORRUPT, "the zstd stream is damaged near byte %zu (%s)", in.pos,
                      ZSTD_getErrorName(pending));
            return;
        }
        plain->count += out.pos;
        task->done = in.pos;
        if (plain->count >= UNCHECKED_BYTES && !check(task, plain->items, plain->count, in.pos))
            return;

        bool has_more_output = pending != 0 && out.pos == out.size;
        if (in.pos == in.size && !has_more_output) {
            *cut = pending != 0;
            return;
        }
    }
}

bool input_decompress(struct task *task, struct input *input, stream_check *check)
{
    if (input->size < sizeof(uint32_t) || load_u32(input->bytes) != ZSTD_MAGICNUMBER)
        return true;
    unsigned long long stated = ZSTD_getFrameContentSize(input->bytes, input->size);
    bool states_size = stated != ZSTD_CONTENTSIZE_ERROR && stated != ZSTD_CONTENTSIZE_UNKNOWN;
    if (states_size && !check_fits_in_memory(task, stated))
        return false;

    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        return task_out_of_memory(task);
    byte_list plain = {0};
    bool cut = false;
    decompress_frames(task, context, input, check, &plain, &cut);
    ZSTD_freeDCtx(context);

    return input_replace(task, input, (struct input){.bytes = plain.items, .size = plain.count, .cut = cut});
}

/* ---- Text ---- */

/* Converts the input into `text`, which has `room` bytes. A character that the end of the file cuts through
 * is left out. */
static bool iconv_utf16(const struct input *input, char *text, size_t room, size_t *length)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;

    char *from = (char *)input->bytes;
    size_t left = input->size;
    char *to = text;
    bool ok = iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == EINVAL;
    iconv_close(converter);
    if (ok)
        *length = (size_t)(to - text);
    return ok;
}

/* Returns the text in UTF-8, with a NUL after it. */
static char *convert_utf16(struct task *task, const struct input *input, size_t *length)
{
    size_t room = input->size / 2 * 3; /* two bytes of UTF-16 give at most three of UTF-8 */
    char *text = allocate(task, room + 1, 1);
    if (!text || iconv_utf16(input, text, room, length))
        return text;

    free(text);
    task_fail(task, GPUTRACE_E_CORRUPT, "cannot be read as UTF-16: save it as UTF-8");
    return NULL;
}

bool input_to_utf8(struct task *task, struct input *input)
{
    if (!has_utf16_mark(input->bytes, input->size))
        return true;

    struct input converted = {.cut = input->cut};
    converted.bytes = (const uint8_t *)convert_utf16(task, input, &converted.size);
    return input_replace(task, input, converted);
}

char *decode_text(struct task *task, const struct input *input)
{
    bool is_utf16 = has_utf16_mark(input->bytes, input->size);
    bool is_binary = !is_utf16 && input->size > 0 && memchr(input->bytes, 0, input->size);
    if (input->size > MAX_TEXT_BYTES || is_binary) {
        task_fail(task, GPUTRACE_E_CORRUPT, "is not a UTF-8 text file of at most 256 MiB");
        return NULL;
    }
    if (is_utf16) {
        size_t length;
        return convert_utf16(task, input, &length);
    }

    struct span text = {(const char *)input->bytes, input->size};
    size_t mark = utf8_mark_length(input->bytes, input->size);
    if (mark > 0)
        text = (struct span){text.start + mark, text.length - mark};
    return copy_span(task, text);
}

char *read_text_file(struct task *task, const char *path)
{
    struct input input;
    char *text = NULL;
    if (input_open(task, path, &input))
        text = decode_text(task, &input);
    input_close(&input);

    if (!text)
        task_blame(task, input_name(path));
    return text;
}
