/* Opening a file has these steps: decompress it; find the format that recognises it, or else take it as a
 * text log; apply the sizes that the user gave; seal the trace; and apply a file of tag names.
 *
 * To add a format, write its reader in trace/format/, and give it a row in `formats`. */
#include "trace/open/open.h"

#include "trace/base/path.h"
#include "trace/base/wording.h"
#include "trace/format/binary/array_trace.h"
#include "trace/format/binary/metal.h"
#include "trace/format/binary/npy.h"
#include "trace/format/binary/npz.h"
#include "trace/format/binary/raw.h"
#include "trace/format/binary/safetensors.h"
#include "trace/format/binary/saved.h"
#include "trace/format/text/read.h"
#include "trace/profile/profile.h"
#include "trace/recording/binding_trace.h"

#include <unistd.h>

static const struct open_options no_options = {0};

/* ---- Choosing a reader ---- */

struct format {
    const char *name;        /* what reports call it */
    const char *description; /* for the list of what was expected */

    /* Whether a file, of at least one byte, is of this format. One that is cut or damaged should be too. */
    bool (*recognises)(const uint8_t *bytes, size_t size);

    /* Adds symbols and dispatches to the trace, from trace->input. They may point into that. */
    bool (*read)(struct task *task, struct trace *trace);
};

/* The first to recognise a file reads it, so those that go by a magic number come before those that guess. */
static const struct format formats[] = {
    {"gputrace", "a saved trace", saved_recognises, saved_read},
    {"NumPy array", "a .npy", npy_recognises, npy_read},
    {"NumPy arrays", "a .npz", npz_recognises, npz_read},
    {"safetensors", "a .safetensors", safetensors_recognises, safetensors_read},
    {"raw buffer", "a raw debug buffer", raw_recognises, raw_read},
    {"metal-debug", "a metal-debug buffer", metal_recognises, metal_read},
};

/* Files that we cannot read, but that a user may well try. They are considered only after `formats`. */
static const struct {
    const char *magic, *what_it_is;
} foreign_formats[] = {
    {"\x03\x02\x23\x07", "it is SPIR-V, which `gputrace run` takes"},
    {"\x1F\x8B", "it is compressed with gzip, so unpack it first"},
    {"\177ELF", "it is a program"},
};

static bool fail_not_a_trace(struct task *task, const char *what_it_is)
{
    char expected[200] = "";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        append_to(expected, sizeof expected, "%s%s", i > 0 ? ", " : "", formats[i].description);
    return task_fail(task, GPUTRACE_E_CORRUPT, "not a trace: %s. Expected %s or a text log", what_it_is,
                     expected);
}

/* Passes a file that no format recognises if it could be a text log, and otherwise says what it is. */
static bool check_could_be_log(struct task *task, const struct input *input,
                               const struct open_options *options)
{
    if (all_zero(input->bytes, input->size))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "the file is all zeros, so nothing was recorded: put the buffer's size in its first "
                         "word, bind it, and wait for the dispatch before you dump it");
    if (!options->pattern && profile_recognises(input))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "not a trace: it is a profile or a SASS listing, which `gputrace stalls` reads");

    static const char pytorch_magic[] = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46"; /* before it used zip archives */
    if (input->size >= strlen(pytorch_magic) &&
        memcmp(input->bytes, pytorch_magic, strlen(pytorch_magic)) == 0)
        return task_fail(task, GPUTRACE_E_INVALID, PYTORCH_ADVICE);
    for (size_t i = 0; i < COUNT_OF(foreign_formats); i++) {
        const char *magic = foreign_formats[i].magic;
        if (input->size >= strlen(magic) && memcmp(input->bytes, magic, strlen(magic)) == 0)
            return fail_not_a_trace(task, foreign_formats[i].what_it_is);
    }
    if (!log_recognises(input->bytes, input->size))
        return fail_not_a_trace(task, "its format is unknown");
    return true;
}

/* A small stream can hold gigabytes, so its start must be that of something that we read. Text has no magic
 * number, but no log that is worth reading shrinks a thousandfold. */
static bool check_stream(struct task *task, const uint8_t *bytes, size_t size, size_t packed_size)
{
    enum { HEAD_BYTES = 1 << 16, MOST_TEXT_OF_ANY_RATIO = 64 << 20, GREATEST_TEXT_RATIO = 1000 };
    struct input head = {.bytes = bytes, .size = MIN(size, HEAD_BYTES)};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].recognises(head.bytes, head.size))
            return true;
    if (!check_could_be_log(task, &head, &no_options))
        return false;
    if (size > MOST_TEXT_OF_ANY_RATIO && size / GREATEST_TEXT_RATIO > packed_size)
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "it is over 64 MiB of text that is compressed more than %d to 1: if it is a log, "
                         "unpack it with `zstd -d`",
                         GREATEST_TEXT_RATIO);
    return true;
}

static bool read_by_content(struct task *task, struct trace *trace, const struct open_options *options)
{
    const struct input *input = &trace->input;
    if (input->size == 0 && input->cut)
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "the compressed file is cut short before its first block ends");
    if (input->size == 0)
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "the file is empty: check that the program that writes it ran to the end");

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].recognises(input->bytes, input->size)) {
            trace->format = formats[i].name;
            return formats[i].read(task, trace);
        }
    }

    if (!check_could_be_log(task, input, options))
        return false;
    return log_read(task, trace, options);
}

/* ---- Applying the options ---- */

/* The user's sizes apply where slots hold thread numbers. A text log's reader has already used them for its
 * grid, since it numbers the threads by that. */
static bool apply_sizes(struct task *task, struct dispatch *dispatch, const struct open_options *options)
{
    struct geometry *geometry = &dispatch->geometry;
    if (!geometry->by_thread || !knows_global_position(geometry))
        return true;

    if (options->size[0] && geometry->known == KNOWS_ALL)
        memcpy(geometry->size, options->size, sizeof geometry->size);
    if (options->group_size[0])
        memcpy(geometry->group_size, options->group_size, sizeof geometry->group_size);
    if (!geometry_complete(geometry))
        return task_fail(task, GPUTRACE_E_INVALID, "%s or %s is too large", phrase(PHRASE_SIZE),
                         phrase(PHRASE_GROUP_SIZE));

    bool group_has_several_axes = geometry->group_threads > geometry->group_size[0];
    if (group_has_several_axes && geometry->threads == 0)
        return task_fail(task, GPUTRACE_E_INVALID, "a %s with several axes needs %s too",
                         phrase(PHRASE_GROUP_SIZE), phrase(PHRASE_SIZE));
    return true;
}

/* Merges a .tags.json into each of the trace's symbol tables. */
static void apply_tags(struct task *task, struct trace *trace, const char *path, bool overrule)
{
    struct symbols symbols = {0};
    symbols_load(task, path, &symbols);
    for (size_t i = 0; i < trace->symbols.count && task_running(task); i++)
        symbols_merge(task, trace->symbols.items[i], &symbols, overrule);
    symbols_free(&symbols);
}

/* A .tags.json that merely lies beside the trace adds names, but overrules none. */
static void apply_tags_beside(struct task *task, struct trace *trace, const char *trace_path)
{
    char *path = tags_path_beside(task, trace_path);
    if (path && access(path, F_OK) == 0)
        apply_tags(task, trace, path, false);
    free(path);
}

/* ---- Opening ---- */

static bool finish_arrays(struct task *task, struct trace *trace, const struct open_options *options)
{
    if (!type_raw_arrays(task, trace, options->binding.layout))
        return false;
    return options->leaves_elements ? leave_array_elements(task, trace) : add_array_elements(task, trace);
}

/* Fills and seals a trace whose input is open. `options` may be NULL. */
static bool read_input(struct task *task, struct trace *trace, const struct open_options *options)
{
    if (!input_decompress(task, &trace->input, check_stream))
        return false;
    if (!read_by_content(task, trace, options ? options : &no_options))
        return false;
    if (trace->input.cut && !trace_set_once(task, &trace->incomplete, "the compressed file is cut short"))
        return false;

    if (trace->lacks_elements)
        return finish_arrays(task, trace, options ? options : &no_options);

    /* An array has a shape of its own. */
    if (options && !trace_is_array(trace))
        for (size_t i = 0; i < trace->dispatches.count; i++)
            if (!apply_sizes(task, &trace->dispatches.items[i], options))
                return false;
    return task_running(task) && trace_seal(task, trace);
}

/* Opens the file, or takes it from the options if the caller has opened it already. */
static bool take_input(struct task *task, const char *path, const struct open_options *options,
                       struct input *input)
{
    if (options && options->is_steady)
        return input_open_steady(task, path, input);
    if (!options || !options->opened || !options->opened->bytes)
        return input_open(task, path, input);
    *input = *options->opened;
    *options->opened = (struct input){0};
    return true;
}

static void read_file(struct task *task, struct trace *trace, const char *path,
                      const struct open_options *options)
{
    if (!take_input(task, path, options, &trace->input) || !read_input(task, trace, options)) {
        task_blame(task, input_name(path));
        return;
    }

    /* The tags of an array or a text log have no numbers that a file of names could refer to. */
    if (trace_is_array(trace) || trace->is_text)
        return;
    if (options && options->tags_path)
        apply_tags(task, trace, options->tags_path, true);
    else if (strcmp(path, "-") != 0)
        apply_tags_beside(task, trace, path);
}

static void read_folder(struct task *task, struct trace *trace, const char *path,
                        const struct open_options *options)
{
    const struct binding_choice *binding = options ? &options->binding : &no_options.binding;
    if (!recording_read(task, trace, path, binding))
        return;
    if (options && options->leaves_elements)
        leave_array_elements(task, trace);
    else
        add_array_elements(task, trace);
}

/* Returns the trace, or frees it if the task has stopped. */
static struct trace *keep_if_running(const struct task *task, struct trace *trace)
{
    if (task_running(task))
        return trace;
    trace_free(trace);
    return NULL;
}

struct trace *trace_open(struct task *task, const char *path, const struct open_options *options)
{
    struct trace *trace = trace_create(task, input_name(path));
    if (!trace)
        task_blame(task, input_name(path));
    else if (is_folder(path))
        read_folder(task, trace, path, options);
    else
        read_file(task, trace, path, options);
    if (trace)
        file_let_writers_in(trace->input.mapped);
    return keep_if_running(task, trace);
}

struct trace *trace_open_bytes(struct task *task, const char *name, const void *bytes, size_t size,
                               const struct open_options *options)
{
    struct trace *trace = trace_create(task, name);
    if (!trace || !input_copy(task, bytes, size, &trace->input) || !read_input(task, trace, options))
        task_blame(task, name);
    else if (options && options->tags_path && !trace_is_array(trace))
        apply_tags(task, trace, options->tags_path, true);
    return keep_if_running(task, trace);
}
