/* Loads the buffers of `gputrace run` from raw files and NumPy arrays, or fills them, and saves
 * them again. */
#include "cli/commands/buffers.h"

#include "cli/commands/diagnostics.h"
#include "trace/base/output.h"
#include "trace/base/parse.h"

enum { MAX_NUMBER_BYTES = 31 };

bool parse_u32(struct span text, uint32_t *number)
{
    uint64_t wide;
    if (text.length > MAX_NUMBER_BYTES ||
        !parse_count(brief("%.*s", (int)text.length, text.start).text, &wide))
        return false;
    *number = (uint32_t)wide;
    return wide <= UINT32_MAX;
}

/* Reads the N or SET:N before the equals sign into the buffer. Returns what follows the sign, or NULL if that
 * is empty or the text has another form. */
static const char *parse_binding(const char *text, struct run_buffer *buffer)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals[1] == '\0')
        return NULL;

    const char *colon = memchr(text, ':', (size_t)(equals - text));
    if (colon && !parse_u32((struct span){text, (size_t)(colon - text)}, &buffer->set))
        return NULL;
    const char *binding = colon ? colon + 1 : text;
    if (!parse_u32((struct span){binding, (size_t)(equals - binding)}, &buffer->binding))
        return NULL;
    return equals + 1;
}

/* The position of the buffer with the same set and binding, or the set's count if there is none. */
static size_t find_buffer(const struct buffer_set *set, const struct run_buffer *wanted)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->buffers[i].set == wanted->set && set->buffers[i].binding == wanted->binding)
            return i;
    return set->count;
}

/* ---- --buffer ---- */

static bool is_fill(const char *source)
{
    return starts_with(source, "zeros:") || starts_with(source, "poison:");
}

/* Reads zeros:SIZE or poison:SIZE, where SIZE is in bytes, or is a type and a shape such as f32[60,64]. */
static bool parse_fill(struct buffer_files *files, struct run_buffer *buffer)
{
    const char *size = strchr(files->source, ':') + 1;
    buffer->fill = starts_with(files->source, "poison:") ? POISON_WORD : 0;

    struct array array;
    if (!array_parse_text(size, &array))
        return parse_count(size, &buffer->size);
    files->array = array;
    buffer->size = array.count * array_item_size(&array);
    return true;
}

/* A NumPy array gives its elements, and any other file its bytes. */
static bool load_file(struct task *task, struct buffer_files *files, struct run_buffer *buffer)
{
    struct input *input = &files->input;
    if (!input_open(task, files->source, input))
        return false;

    if (!npy_recognises(input->bytes, input->size)) {
        if (ends_with(files->source, ".npy"))
            return task_fail(task, GPUTRACE_E_CORRUPT, "it is not a NumPy array");
        buffer->bytes = input->bytes;
        buffer->size = input->size;
        return true;
    }

    if (!npy_parse(task, input->bytes, input->size, &files->array))
        return false;
    files->packed = array_pack(task, &files->array);
    buffer->bytes = files->packed;
    buffer->size = files->array.count * array_item_size(&files->array);
    return files->packed != NULL;
}

static bool add_buffer(struct task *task, struct buffer_set *set, const char *text)
{
    struct run_buffer *buffer = &set->buffers[set->count];
    struct buffer_files *files = &set->files[set->count];
    files->source = parse_binding(text, buffer);
    if (!files->source || (is_fill(files->source) && !parse_fill(files, buffer)))
        return fail_option(task, OPT_BUFFER, text,
                           "N=FILE, N=zeros:BYTES or N=poison:BYTES, where BYTES may be like f32[60,64]");
    if (find_buffer(set, buffer) < set->count)
        return fail_option(task, OPT_BUFFER, text, "each binding only once");

    set->count++; /* from here on it may hold something to free */
    if (!is_fill(files->source) && !load_file(task, files, buffer))
        return task_blame(task, files->source);

    const struct array *array = &files->array;
    if (array->type != TYPE_NONE && !array->is_raw && array->rank > 0 && array->rank <= MAX_AXES)
        buffer->layout = array;
    return true;
}

/* ---- --save ---- */

static bool plan_save(struct task *task, struct buffer_set *set, const char *text)
{
    struct run_buffer wanted = {0};
    const char *path = parse_binding(text, &wanted);
    size_t i = find_buffer(set, &wanted);
    if (!path || i == set->count || set->files[i].save_path)
        return fail_option(task, OPT_SAVE, text, "N=FILE, once, for a binding that has a --buffer");

    set->buffers[i].read_back = true;
    set->files[i].save_path = path;
    return check_writable(task, path);
}

/* A saved array has the type and shape of its source. Failing that, it is one row of the type that the kernel
 * declares, or of bytes. */
static struct array layout_to_save(const struct run_buffer *buffer, const struct buffer_files *files)
{
    if (files->array.type != TYPE_NONE)
        return files->array;
    bool fits_declared_type =
        type_is_number(buffer->element) && buffer->size % element_size(buffer->element) == 0;
    enum type type = fits_declared_type ? buffer->element : TYPE_U8;
    return (struct array){.type = type, .rank = 1, .shape = {buffer->size / element_size(type)}};
}

static void save_buffer(struct task *task, const struct run_buffer *buffer, const struct buffer_files *files)
{
    if (!buffer->result) {
        warn("the kernel does not use binding %" PRIu32 ", so %s was not written", buffer->binding,
             files->save_path);
        return;
    }
    if (!ends_with(files->save_path, ".npy")) {
        write_file(task, files->save_path, buffer->result, buffer->size);
        return;
    }

    struct array layout = layout_to_save(buffer, files);
    struct output output;
    if (output_open(task, files->save_path, &output) && npy_write_header(&output, &layout))
        output_write(&output, buffer->result, buffer->size);
    output_close(&output);
}

/* NumPy's default types have 64 bits, and a kernel's seldom do, so that is a common slip. Other types are
 * allowed into a binding of integers, which may well hold packed values. */
static void warn_of_wrong_type(const struct run_buffer *buffer, const struct buffer_files *files)
{
    enum type given = files->array.type;
    enum type declared = buffer->element;
    if (given == TYPE_NONE || declared == TYPE_NONE || given == declared)
        return;
    if (type_is_float(declared) || (type_is_wide(given) && !type_is_wide(declared)))
        warn("%s holds %s, but the kernel reads binding %" PRIu32 " as %s; the bytes were passed as they are",
             files->source, type_infos[given].name, buffer->binding, type_infos[declared].name);
}

/* ---- The set ---- */

bool buffers_read(struct cli *cli, struct buffer_set *set)
{
    struct task *task = &cli->task;
    const string_list *buffers = option_values(cli, OPT_BUFFER);
    const string_list *saves = option_values(cli, OPT_SAVE);
    *set = (struct buffer_set){0};
    set->buffers = allocate(task, buffers->count, sizeof *set->buffers);
    set->files = allocate(task, buffers->count, sizeof *set->files);
    if (!set->buffers || !set->files)
        return false;

    for (size_t i = 0; i < buffers->count; i++)
        if (!add_buffer(task, set, buffers->items[i]))
            return false;
    for (size_t i = 0; i < saves->count; i++)
        if (!plan_save(task, set, saves->items[i]))
            return false;
    return true;
}

void buffers_save(struct task *task, const struct buffer_set *set)
{
    for (size_t i = 0; i < set->count && task_running(task); i++) {
        warn_of_wrong_type(&set->buffers[i], &set->files[i]);
        if (set->files[i].save_path)
            save_buffer(task, &set->buffers[i], &set->files[i]);
    }
}

void buffers_free(struct buffer_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        input_close(&set->files[i].input);
        free(set->files[i].packed);
        free(set->buffers[i].result);
    }
    free(set->files);
    free(set->buffers);
}
