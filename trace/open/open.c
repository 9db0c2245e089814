#include "trace/open/open.h"
#include "trace/base/wording.h"
#include "trace/format/binary/npy.h"
#include "trace/format/binary/readers.h"
#include "trace/format/text/read.h"
#include "trace/profile/profile.h"
#include "trace/recording/binding_trace.h"
#include "trace/recording/recording.h"

#include <unistd.h>

static const struct reader {
    const char *format;
    bool (*recognises)(const uint8_t *bytes, size_t size);
    bool (*read)(struct task *task, struct trace *trace);
} readers[] = {
    {"gputrace", saved_recognises, saved_read},
    {"NumPy array", npy_recognises, npy_read},
    {"raw buffer", raw_recognises, raw_read},
    {"metal-debug", metal_recognises, metal_read},
};

/* NULL for text. */
static const char *guess_contents(const uint8_t *bytes, size_t size)
{
    static const struct {
        const char *magic, *guess;
    } known[] = {
        {"\x03\x02\x23\x07", "it is SPIR-V, which `gputrace run` takes"},
        {"\x1F\x8B", "it is compressed with gzip, so unpack it first"},
        {"\177ELF", "it is a program"},
        {"PK\3\4", "it is a zip or .npz file, so unpack one array from it"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (size >= strlen(known[i].magic) && memcmp(bytes, known[i].magic, strlen(known[i].magic)) == 0)
            return known[i].guess;
    return log_recognises(bytes, size) ? NULL : "its format is unknown";
}

static bool read_by_content(struct task *task, struct trace *trace, const struct open_options *options)
{
    const struct input *input = &trace->input;
    if (input->size == 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "%s",
                         input->cut
                             ? "the compressed file is cut short before its first block ends"
                             : "the file is empty: check that the program that writes it ran to the end");
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i].recognises(input->bytes, input->size)) {
            trace->format = readers[i].format;
            return readers[i].read(task, trace);
        }
    }
    if (all_zero(input->bytes, input->size))
        return task_fail(
            task, GPUTRACE_E_CORRUPT,
            "the file is all zeros, so nothing was recorded: put the buffer's size in its first word, "
            "bind it, and wait for the dispatch before you dump it");
    if (!(options && options->pattern) && profile_recognises(input))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "not a trace: it is a profile or a SASS listing, which `gputrace stalls` reads");
    const char *guess = guess_contents(input->bytes, input->size);
    return guess ? task_fail(task, GPUTRACE_E_CORRUPT,
                             "not a trace: %s. Expected a saved trace, a raw debug buffer, a metal-debug "
                             "buffer, a .npy or a text log",
                             guess)
                 : log_read(task, trace, options ? options : &(struct open_options){0});
}

static bool apply_sizes(struct task *task, struct geometry *geometry, const struct open_options *options)
{
    if (!geometry->by_thread || geometry->known > KNOWS_GLOBAL)
        return true;
    if (options->size[0] && geometry->known == KNOWS_ALL)
        memcpy(geometry->size, options->size, sizeof geometry->size);
    if (options->group_size[0])
        memcpy(geometry->group_size, options->group_size, sizeof geometry->group_size);
    if (!geometry_complete(geometry))
        return task_fail(task, GPUTRACE_E_INVALID, "%s or %s is too large", phrase(PHRASE_SIZE),
                         phrase(PHRASE_GROUP_SIZE));
    if (!geometry->threads && geometry->group_threads > geometry->group_size[0])
        return task_fail(task, GPUTRACE_E_INVALID, "a %s with several axes needs %s too",
                         phrase(PHRASE_GROUP_SIZE), phrase(PHRASE_SIZE));
    return true;
}

static bool apply_tags(struct task *task, struct trace *trace, const char *path, bool overrule)
{
    struct symbols symbols = {0};
    symbols_load(task, path, &symbols);
    for (size_t i = 0; i < trace->symbols.count && task_running(task); i++)
        symbols_merge(task, trace->symbols.items[i], &symbols, overrule);
    symbols_free(&symbols);
    return task_running(task);
}

static bool apply_tags_beside(struct task *task, struct trace *trace, const char *trace_path)
{
    char *path = tags_path_beside(task, trace_path);
    bool ok = path && (access(path, F_OK) != 0 || apply_tags(task, trace, path, false));
    free(path);
    return ok;
}

static bool read_input(struct task *task, struct trace *trace, const struct open_options *options)
{
    if (!input_decompress(task, &trace->input) || !read_by_content(task, trace, options))
        return false;
    if (trace->input.cut)
        trace_note(task, &trace->incomplete, "the compressed file is cut short");
    for (size_t i = 0; options && !trace_is_array(trace) && i < trace->dispatches.count && task_running(task);
         i++)
        apply_sizes(task, &trace->dispatches.items[i].geometry, options);
    return task_running(task) && trace_seal(task, trace);
}

static struct trace *keep_if_running(const struct task *task, struct trace *trace)
{
    if (task_running(task))
        return trace;
    trace_free(trace);
    return NULL;
}

static bool take_input(struct task *task, const char *path, const struct open_options *options,
                       struct input *input)
{
    if (!options || !options->opened || !options->opened->bytes)
        return input_open(task, path, input);
    *input = *options->opened;
    *options->opened = (struct input){0};
    return true;
}

struct trace *trace_open(struct task *task, const char *path, const struct open_options *options)
{
    struct trace *trace = trace_create(task, input_name(path));
    if (trace && is_folder(path)) {
        if (recording_read(task, trace, path, options ? &options->binding : &(struct binding_choice){0}))
            trace_seal(task, trace);
    } else if (!trace || !take_input(task, path, options, &trace->input) || !read_input(task, trace, options))
        task_blame(task, input_name(path));
    else if (trace_is_array(trace) || trace->is_text)
        return trace;
    else if (options && options->tags_path)
        apply_tags(task, trace, options->tags_path, true);
    else if (strcmp(path, "-") != 0)
        apply_tags_beside(task, trace, path);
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
