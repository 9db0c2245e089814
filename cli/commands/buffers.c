#include "cli/commands/buffers.h"

#include "cli/commands/cli.h"
#include "trace/base/parse.h"

bool parse_u32(const char *text, size_t length, uint32_t *number)
{
    uint64_t wide;
    bool ok = length < 32 && parse_count(brief("%.*s", (int)length, text).text, &wide) && wide <= UINT32_MAX;
    *number = ok ? (uint32_t)wide : 0;
    return ok;
}

/* Reads the N or SET:N before the equals sign, and returns what follows that. */
static const char *parse_binding(const char *text, struct run_buffer *buffer)
{
    size_t length = strcspn(text, "="), set_length = strcspn(text, ":=");
    size_t skip = set_length < length ? set_length + 1 : 0;
    bool ok = text[length] && text[length + 1] && (!skip || parse_u32(text, set_length, &buffer->set)) &&
              parse_u32(text + skip, length - skip, &buffer->binding);
    return ok ? text + length + 1 : NULL;
}

static size_t find_buffer(const struct run_options *options, const struct run_buffer *wanted)
{
    size_t i = 0;
    while (i < options->buffer_count &&
           (options->buffers[i].set != wanted->set || options->buffers[i].binding != wanted->binding))
        i++;
    return i;
}

/* BYTES, or a type and a shape such as f32[60,64]. */
static bool parse_size(const char *text, struct buffer_files *file, uint64_t *size)
{
    struct array array;
    if (!array_parse_text(text, &array))
        return parse_count(text, size);
    file->array = array;
    *size = array.count * element_size(array.type);
    return true;
}

static bool load_file(struct task *task, struct buffer_files *file, struct run_buffer *buffer)
{
    const struct input *input = &file->input;
    if (!input_open(task, file->source, &file->input))
        return false;
    buffer->bytes = input->bytes;
    buffer->size = input->size;
    if (!npy_recognises(input->bytes, input->size))
        return !ends_with(file->source, ".npy") ||
               task_fail(task, GPUTRACE_E_CORRUPT, "it is not a NumPy array");
    if (!npy_parse(task, input->bytes, input->size, &file->array))
        return false;
    buffer->bytes = file->packed = array_pack(task, &file->array);
    buffer->size = file->array.count * element_size(file->array.type);
    return file->packed;
}

bool buffers_add(struct task *task, struct run_options *options, struct buffer_files *files, const char *text)
{
    struct run_buffer buffer = {0};
    struct buffer_files *file = &files[options->buffer_count];
    const char *source = file->source = parse_binding(text, &buffer);
    bool is_fill = source && (starts_with(source, "zeros:") || starts_with(source, "poison:"));
    if (!source || (is_fill && !parse_size(strchr(source, ':') + 1, file, &buffer.size)))
        return fail_option(task, OPT_BUFFER, text,
                           "N=FILE, N=zeros:BYTES or N=poison:BYTES, where BYTES may be like f32[60,64]");
    if (find_buffer(options, &buffer) < options->buffer_count)
        return fail_option(task, OPT_BUFFER, text, "each binding only once");
    if (is_fill)
        buffer.fill = starts_with(source, "poison:") ? POISON_WORD : 0;
    else if (!load_file(task, file, &buffer))
        task_blame(task, source);
    buffer.layout =
        file->array.type && file->array.rank && file->array.rank <= MAX_AXES ? &file->array : NULL;
    options->buffers[options->buffer_count++] = buffer;
    return task_running(task);
}

bool buffers_plan_save(struct task *task, struct run_options *options, struct buffer_files *files,
                       const char *text)
{
    struct run_buffer wanted = {0};
    const char *path = parse_binding(text, &wanted);
    size_t i = find_buffer(options, &wanted);
    if (!path || i == options->buffer_count || files[i].save_path)
        return fail_option(task, OPT_SAVE, text, "N=FILE, once, for a binding that has a --buffer");
    options->buffers[i].read_back = true;
    files[i].save_path = path;
    return check_writable(task, path);
}

/* It has the type and shape of its source, or else is one row of what the kernel declares, or of bytes. */
static void save_array(struct task *task, const struct run_buffer *buffer, const struct buffer_files *file)
{
    bool typed = buffer->element > TYPE_BOOL && buffer->size % element_size(buffer->element) == 0;
    struct array array = {.type = typed ? buffer->element : TYPE_U8, .rank = 1};
    struct output output;
    array.shape[0] = buffer->size / element_size(array.type);
    if (output_open(task, file->save_path, &output) &&
        npy_write_header(&output, file->array.type ? &file->array : &array))
        output_write(&output, buffer->result, buffer->size);
    output_close(&output);
}

/* NumPy's default types have 64 bits, and a kernel's seldom do. Integers may well hold packed values. */
static void check_type(const struct run_buffer *buffer, const struct buffer_files *file)
{
    enum type given = file->array.type, wanted = buffer->element;
    if (given && wanted && given != wanted &&
        (type_is_float(wanted) || (given >= TYPE_I64 && wanted < TYPE_I64)))
        warn("%s holds %s, but the kernel reads binding %" PRIu32 " as %s; the bytes were passed as they are",
             file->source, type_infos[given].name, buffer->binding, type_infos[wanted].name);
}

void buffers_save(struct task *task, const struct run_options *options, const struct buffer_files *files)
{
    for (size_t i = 0; i < options->buffer_count && task_running(task); i++) {
        const struct run_buffer *buffer = &options->buffers[i];
        check_type(buffer, &files[i]);
        if (buffer->result && ends_with(files[i].save_path, ".npy"))
            save_array(task, buffer, &files[i]);
        else if (buffer->result)
            write_file(task, files[i].save_path, buffer->result, buffer->size);
        else if (buffer->read_back)
            warn("the kernel does not use binding %" PRIu32 ", so %s was not written", buffer->binding,
                 files[i].save_path);
    }
}

void buffers_free(struct run_options *options, struct buffer_files *files)
{
    for (size_t i = 0; i < options->buffer_count; i++) {
        input_close(&files[i].input);
        free(files[i].packed);
        free(options->buffers[i].result);
    }
}
