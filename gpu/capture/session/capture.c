#include "gpu/capture/session/capture.h"

#include "gpu/capture/session/child.h"
#include "gpu/capture/session/spool.h"
#include "gpu/vulkan/device.h"
#include "trace/base/input.h"
#include "trace/format/binary/saved.h"
#include "trace/recording/recording.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static struct path in_folder(const struct spool *spool, const char *name)
{
    return path_in(spool->folder, name);
}

/* ---- Getting the layer loaded ---- */

/* Beside this program, in a build or an install that may have moved. */
static bool find_layer(struct task *task, struct path *layer)
{

    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        self[base_name(self) - self] = '\0';
    snprintf(layer->text, sizeof layer->text, "%s../lib/gputrace/libVkLayer_gputrace.so", self);
    return access(layer->text, R_OK) == 0 ||
           task_fail(task, GPUTRACE_E_IO, "cannot find the layer, %.400s: install gputrace again",
                     layer->text);
}

static bool write_json(struct task *task, const char *path, struct json *json)
{
    bool ok = json->text.failed ? task_out_of_memory(task)
                                : write_file(task, path, json->text.bytes, json->text.length);
    text_free(&json->text);
    return ok;
}

/* As an implicit layer, ours lies above any that the program or the user asks for, such as validation. */
static bool write_manifest(struct task *task, const struct spool *spool)
{
    struct path layer;
    struct json json = {0};
    if (!find_layer(task, &layer))
        return false;
    mkdir(in_folder(spool, "vulkan").text, 0700);
    mkdir(in_folder(spool, "vulkan/implicit_layer.d").text, 0700);
    json_open(&json, NULL, '{');
    json_string(&json, "file_format_version", "1.1.2");
    json_open(&json, "layer", '{');
    json_string(&json, "name", "VK_LAYER_GPUTRACE_capture");
    json_string(&json, "type", "GLOBAL");
    json_bytes(&json, "library_path", layer.text);
    json_string(&json, "api_version", "1.4.0");
    json_string(&json, "implementation_version", "1");
    json_string(&json, "description", "gputrace capture");
    json_literal(&json, "disable_environment", "{\"GPUTRACE_NO_LAYER\": \"1\"}");
    json_close(&json, '}');
    json_close(&json, '}');
    return write_json(task, in_folder(spool, "vulkan/implicit_layer.d/gputrace.json").text, &json);
}

static bool set_environment(struct task *task, const struct spool *spool)
{
    const char *folders = getenv("XDG_DATA_DIRS");
    struct text text = {0};
    text_format(&text, "%s:%s", spool->folder, folders && *folders ? folders : "/usr/local/share:/usr/share");
    bool ok = !text.failed && setenv("XDG_DATA_DIRS", text.bytes, true) == 0 &&
              setenv(SPOOL_VARIABLE, spool->folder, true) == 0;
    text_free(&text);
    return ok || task_out_of_memory(task);
}

/* They are read here first, so that a bad one is reported before the program starts. */
static bool pass_on_tags(struct task *task, const struct spool *spool, const string_list *files)
{
    for (size_t i = 0; i < files->count && task_running(task); i++) {
        struct symbols symbols = {0};
        struct json json = {0};
        if (symbols_load(task, files->items[i], &symbols)) {
            symbols_write(&json, &symbols);
            write_json(task, in_folder(spool, brief("%zu.tags.json", i).text).text, &json);
        }
        symbols_free(&symbols);
    }
    spool->state->tag_files = (uint32_t)files->count;
    return task_running(task);
}

/* ---- The trace ---- */

/* A pipe, a device or a compressed file cannot be appended to, so it gets a copy at the end. */
static bool is_appendable(const char *path)
{
    struct stat status;
    return path && strcmp(path, "-") != 0 && !ends_with(path, ".zst") &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

/* An old trace is replaced only once the program has started, which the lock keeps from writing until then.
 */
static bool start(struct task *task, const struct capture_options *options, struct spool *spool,
                  struct child *child)
{
    struct spool_state *state = spool->state;
    struct path inner = in_folder(spool, "trace.bin");
    const char *path = is_appendable(options->trace_path) ? options->trace_path : inner.text;
    struct output output;
    spool_lock(spool);
    if (output_open(task, path, &output) && saved_write_start(&output) &&
        (!options->only || saved_write_info(&output, "only", options->only)))
        child_start(task, options->command, child);
    if (output_close(&output) && !realpath(path, state->trace_path))
        task_fail(task, GPUTRACE_E_IO, "%.300s: %s", path, strerror(errno));
    const char *folder = options->recording ? options->recording->folder : NULL;
    if (folder && task_running(task) && recording_create(task, folder) &&
        !realpath(folder, state->recording.folder))
        task_fail(task, GPUTRACE_E_IO, "%.300s: %s", folder, strerror(errno));
    state->end = state->snapshot_end = output.written;
    state->symbol_tables = 1;
    spool_unlock(spool);
    return task_running(task);
}

static struct brief why_incomplete(const struct spool_state *state, const struct child *child)
{
    if (child->timed_out)
        return brief("the program timed out");
    if (state->device_lost)
        return brief("the device was lost");
    if (child->signal)
        return brief("the program was killed by signal %d (%s)", child->signal, strsignal(child->signal));
    return state->unfinished > 0 ? brief("the program ended while a dispatch was running")
                                 : (struct brief){""};
}

static const char *why_nothing_logged(const struct spool_state *state)
{
    if (state->instances == 0) {
        /* To tell the two apart, load Vulkan here, with the same environment. */
        if (!vulkan_starts())
            return "Vulkan does not start on this machine: install a GPU driver or mesa-vulkan-drivers";
        return state->instances ? "the program did not use Vulkan, or it cleared its environment first"
                                : "the layer was not loaded: the Vulkan loader skips it under "
                                  "GPUTRACE_NO_LAYER or VK_LOADER_LAYERS_DISABLE";
    }
    if (state->dispatches == 0)
        return "the program used Vulkan, but dispatched no compute kernel";
    if (*state->recording.folder)
        return state->recording.on_finding ? "no watch fired in the dispatches that were chosen"
                                           : "no dispatch matched the options";
    if (state->logging_pipelines == 0 && state->untouched_pipelines > 0)
        return "the kernels that log ran untouched";
    if (state->logging_pipelines == 0)
        return state->watches ? "no kernel has logging calls or anything to watch"
                              : "no kernel has logging calls: add debugPrintfEXT or gputrace.glsl calls, "
                                "or use --watch-nan";
    return state->watches == WATCH_NAN ? "no NaN was born or loaded, and no logging call was reached"
           : state->watches            ? "no watch fired, and no logging call was reached"
                                       : NULL;
}

static bool finish(struct task *task, struct spool *spool, const struct child *child,
                   struct capture_report *report)
{
    struct spool_state *state = spool->state;
    struct brief incomplete = why_incomplete(state, child);
    const char *empty = why_nothing_logged(state),
               *reason = *incomplete.text ? incomplete.text : state->error;
    bool eventful = *reason || state->logging_pipelines || state->untouched_pipelines || state->has_remarks;
    *report = (struct capture_report){child->status, state->max_entries_lowered, state->dispatches,
                                      eventful && !*state->recording.folder ? NULL : empty};
    struct output output;
    state->end = state->snapshot_end;
    if (spool_begin(task, spool, &output) && (!*reason || saved_write_info(&output, "incomplete", reason)) &&
        (!empty || saved_write_info(&output, "if_empty", empty)))
        saved_write_end(&output);
    if (*state->recording.folder && task_running(task))
        recording_finish(task, state->recording.folder, state->dispatches, *reason ? reason : NULL);
    snprintf(state->error, sizeof state->error,
             "ended"); /* which stops any process that outlives the program */
    return spool_end(spool, &output, false);
}

static bool copy_out(struct task *task, const struct spool *spool, const char *path)
{
    struct input input;
    bool ok = input_open(task, in_folder(spool, "trace.bin").text, &input) &&
              write_file(task, path, input.bytes, input.size);
    input_close(&input);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

bool capture_program(struct task *task, const struct capture_options *options, struct capture_report *report)
{
    struct spool spool;
    struct child child = {0};
    if (spool_create(task, &spool) && write_manifest(task, &spool) &&
        pass_on_tags(task, &spool, &options->tag_files) && set_environment(task, &spool)) {
        snprintf(spool.state->only, sizeof spool.state->only, "%s", options->only ? options->only : "");
        spool.state->max_entries = options->max_entries;
        spool.state->has_max_entries = options->max_entries != DEFAULT_CAPTURE_ENTRIES;
        spool.state->watches = options->watches;
        spool.state->recording = options->recording ? *options->recording : spool.state->recording;
        start(task, options, &spool, &child);
    }
    if (child.pid > 0)
        child_wait(&child, options->timeout);
    if (task_running(task) && finish(task, &spool, &child, report) && options->trace_path &&
        !is_appendable(options->trace_path))
        copy_out(task, &spool, options->trace_path);

    spool_close(&spool);
    if (*spool.folder)
        nftw(spool.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return task_running(task);
}
