/* A .npz is a zip archive of .npy files, each named after its array. libzip unpacks them into one block. */
#include "trace/format/binary/npz.h"

#include "trace/format/binary/array_trace.h"
#include "trace/format/binary/npy.h"

#ifdef HAVE_LIBZIP
#include <zip.h>
#endif

bool npz_recognises(const uint8_t *bytes, size_t size)
{
    return size >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "PK\5\6", 4) == 0);
}

/* PyTorch's archives start with a member called NAME/data.pkl. */
static bool is_pytorch_archive(const struct input *input)
{
    enum { NAME_LENGTH_AT = 26, NAME_AT = 30 };
    static const char ending[] = "data.pkl";
    if (input->size < NAME_AT)
        return false;
    size_t length = load_u32(input->bytes + NAME_LENGTH_AT) & UINT16_MAX;
    return length >= strlen(ending) && length <= input->size - NAME_AT &&
           memcmp(input->bytes + NAME_AT + length - strlen(ending), ending, strlen(ending)) == 0;
}

#ifdef HAVE_LIBZIP

enum { MEMBER_ALIGNMENT = 64, FIRST_READ = 1 << 12, READ_STEP = 4 << 20 };

static bool fail_in_archive(struct task *task, zip_error_t *error)
{
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY)
        return task_out_of_memory(task);
    return task_fail(task, GPUTRACE_E_CORRUPT, "the zip archive is damaged or cut short (%s)",
                     zip_error_strerror(error));
}

/* Checks that every member is an array, and adds up the room that they need. */
static bool measure_members(struct task *task, zip_t *archive, uint64_t *total)
{
    zip_int64_t count = zip_get_num_entries(archive, 0);
    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t member;
        if (zip_stat_index(archive, (zip_uint64_t)i, 0, &member) != 0)
            return fail_in_archive(task, zip_get_error(archive));
        if (ends_with(member.name, "data.pkl"))
            return task_fail(task, GPUTRACE_E_INVALID, PYTORCH_ADVICE);
        if (!ends_with(member.name, ".npy"))
            return task_fail(task, GPUTRACE_E_INVALID,
                             "it is a zip archive, but \"%.100s\" in it is no .npy: unpack it", member.name);
        *total = add_saturating(*total, add_saturating(member.size, MEMBER_ALIGNMENT));
    }
    if (count <= 0)
        return task_fail(task, GPUTRACE_E_INVALID, "the archive holds no arrays");
    return check_fits_in_memory(task, *total);
}

/* It looks at the first bytes before it unpacks the rest, and reads past the end so that the CRC is checked.
 */
static bool unpack_member(struct task *task, zip_file_t *file, uint8_t *bytes, uint64_t size)
{
    uint64_t done = 0;
    for (zip_int64_t got = 1; got > 0 && done <= size && task_running(task);) {
        got = zip_fread(file, bytes + done, MIN(size + 1 - done, done == 0 ? FIRST_READ : READ_STEP));
        if (got < 0)
            return fail_in_archive(task, zip_file_get_error(file));
        done += (uint64_t)got;
        task_advance(task, (uint64_t)got);
        if (!npy_recognises(bytes, done))
            return task_fail(task, GPUTRACE_E_CORRUPT, "it is not a NumPy array");
    }
    if (done != size)
        return task_fail(task, GPUTRACE_E_CORRUPT, "it does not have the size that the archive states");
    return task_running(task);
}

/* Returns where the next member goes. */
static uint8_t *read_member(struct task *task, struct trace *trace, zip_t *archive, zip_uint64_t index,
                            uint8_t *at)
{
    zip_stat_t member;
    zip_file_t *file =
        zip_stat_index(archive, index, 0, &member) == 0 ? zip_fopen_index(archive, index, 0) : NULL;
    if (!file) {
        fail_in_archive(task, zip_get_error(archive));
        return at;
    }
    char *name = copy_span(task, (struct span){member.name, strlen(member.name) - strlen(".npy")});
    struct array array;
    if (name && unpack_member(task, file, at, member.size) && npy_parse(task, at, member.size, &array))
        add_array(task, trace, &array, name);
    if (name)
        task_blame(task, brief("array \"%.100s\"", name).text);
    free(name);
    zip_fclose(file);
    return at + round_up(member.size + 1, MEMBER_ALIGNMENT);
}

static void read_archive(struct task *task, struct trace *trace, zip_t *archive, struct input *unpacked)
{
    uint64_t total = 0;
    uint8_t *at = measure_members(task, archive, &total) ? allocate_dense(task, total, 1) : NULL;
    *unpacked = (struct input){.bytes = at, .size = total};
    task_begin_phase(task, "unpacking", total);
    for (zip_int64_t i = 0; at && i < zip_get_num_entries(archive, 0) && task_running(task); i++)
        at = read_member(task, trace, archive, (zip_uint64_t)i, at);
}

static bool unpack_arrays(struct task *task, struct trace *trace)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_buffer_create(trace->input.bytes, trace->input.size, 0, &error);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    struct input unpacked = {0};
    if (archive) {
        read_archive(task, trace, archive, &unpacked);
        zip_discard(archive);
    } else {
        fail_in_archive(task, &error);
        zip_source_free(source);
    }
    zip_error_fini(&error);
    return input_replace(task, &trace->input, unpacked);
}

#else

static bool unpack_arrays(struct task *task, struct trace *trace)
{
    (void)trace;
    return task_fail(
        task, GPUTRACE_E_INVALID,
        "it is a zip or .npz file, and this build has no libzip: unpack it, or install libzip and "
        "build again");
}

#endif

bool npz_read(struct task *task, struct trace *trace)
{
    if (is_pytorch_archive(&trace->input))
        return task_fail(task, GPUTRACE_E_INVALID, PYTORCH_ADVICE);
    return unpack_arrays(task, trace);
}
