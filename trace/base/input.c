#include "trace/base/input.h"

#include "trace/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { READ_STEP = 1 << 16, RELEASE_STEP = 64 << 20, MAX_TEXT_BYTES = 256 << 20 };

typedef LIST(uint8_t) byte_list;

/* What cannot be mapped must fit in memory, with room left to analyse it. */
static bool check_fits(struct task *task, uint64_t size)
{
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
    return size <= limit ||
           task_fail(task, GPUTRACE_E_LIMIT,
                     "holds more than half of this machine's memory: save it as a plain file and open that");
}

static bool make_room(struct task *task, byte_list *data)
{
    return task_running(task) && check_fits(task, data->count) &&
           LIST_RESERVE(task, data, data->count + READ_STEP);
}

static bool read_stream(struct task *task, int fd, struct input *input)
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

static bool map_or_read(struct task *task, int fd, struct input *input)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        lseek(fd, 0, SEEK_CUR) != 0)
        return read_stream(task, fd, input);
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return errno == ENOMEM ? task_out_of_memory(task) : read_stream(task, fd, input);
    *input = (struct input){.bytes = bytes, .size = (size_t)status.st_size, .mapped = true};
    return true;
}

bool input_open(struct task *task, const char *path, struct input *input)
{
    *input = (struct input){0};
    if (strcmp(path, "-") == 0)
        return map_or_read(task, STDIN_FILENO, input);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return task_fail(task, GPUTRACE_E_IO, "%s", strerror(errno));
    bool ok = map_or_read(task, fd, input);
    close(fd);
    return ok;
}

bool input_copy(struct task *task, const void *bytes, size_t size, struct input *input)
{
    uint8_t *copy = allocate(task, size, 1);
    *input = (struct input){.bytes = copy, .size = size};
    if (copy && size)
        memcpy(copy, bytes, size);
    return copy;
}

/* Returns whether the stream ended in the middle of a frame. */
static bool inflate(struct task *task, ZSTD_DCtx *context, const struct input *input, byte_list *plain)
{
    ZSTD_inBuffer in = {input->bytes, input->size, 0};
    task_begin_phase(task, "decompressing", input->size);
    while (make_room(task, plain)) {
        ZSTD_outBuffer out = {plain->items + plain->count, MIN(plain->capacity - plain->count, 1u << 22), 0};
        size_t pending = ZSTD_decompressStream(context, &out, &in);
        if (ZSTD_isError(pending))
            return task_fail(task, GPUTRACE_E_CORRUPT, "the zstd stream is damaged near byte %zu (%s)",
                             in.pos, ZSTD_getErrorName(pending));
        plain->count += out.pos;
        task->done = in.pos;
        if (in.pos == in.size && (pending == 0 || out.pos < out.size))
            return pending != 0;
    }
    return false;
}

bool input_decompress(struct task *task, struct input *input)
{
    if (input->size < 4 || load_u32(input->bytes) != ZSTD_MAGICNUMBER)
        return true;
    unsigned long long stated = ZSTD_getFrameContentSize(input->bytes, input->size);
    if (stated < ZSTD_CONTENTSIZE_ERROR && !check_fits(task, stated))
        return false;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        return task_out_of_memory(task);

    byte_list plain = {0};
    bool cut = inflate(task, context, input, &plain);
    ZSTD_freeDCtx(context);
    input_close(input);
    *input = (struct input){.bytes = plain.items, .size = plain.count, .cut = cut};
    return task_running(task);
}

#ifdef MADV_DONTNEED
static void release_stretch(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct input *input = context;
    madvise((void *)(input->bytes + item * RELEASE_STEP), RELEASE_STEP, MADV_DONTNEED);
}
#endif

void input_close(struct input *input)
{
#ifdef MADV_DONTNEED
    /* On one core, unmapping a large file takes half as long as reading it did. */
    if (input->mapped)
        parallel_for(&(struct task){0}, input->size / RELEASE_STEP, release_stretch, input);
#endif

    if (input->mapped)
        munmap((void *)input->bytes, input->size);
    else
        free((void *)input->bytes);
    *input = (struct input){0};
}

/* A character that the end of the file cuts through is left out. */
static char *convert_utf16(struct task *task, const struct input *input, size_t *length)
{
    size_t left = input->size, room = input->size / 2 * 3;
    char *text = allocate(task, room + 1, 1), *from = (char *)input->bytes, *to = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    bool ok = text && opened && (iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == EINVAL);
    if (opened)
        iconv_close(converter);
    if (ok) {
        *length = (size_t)(to - text);
        return text;
    }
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
    input_close(input);
    *input = converted;
    return converted.bytes;
}

char *decode_text(struct task *task, const struct input *input)
{
    const uint8_t *bytes = input->bytes;
    bool utf16 = has_utf16_mark(bytes, input->size);
    size_t mark = utf8_mark_length(bytes, input->size);
    if (input->size > MAX_TEXT_BYTES || (!utf16 && input->size && memchr(bytes, 0, input->size))) {
        task_fail(task, GPUTRACE_E_CORRUPT, "is not a UTF-8 text file of at most 256 MiB");
        return NULL;
    }
    return utf16 ? convert_utf16(task, input, &(size_t){0})
                 : copy_span(task, (struct span){mark ? (const char *)bytes + mark : (const char *)bytes,
                                                 input->size - mark});
}

char *read_text_file(struct task *task, const char *path)
{
    struct input input;
    char *text = input_open(task, path, &input) ? decode_text(task, &input) : NULL;
    input_close(&input);
    if (!text)
        task_blame(task, input_name(path));
    return text;
}
