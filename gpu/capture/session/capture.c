/* Sets up a spool, has the Vulkan loader find the layer through the environment, starts the trace and the
 * program, and ends the trace with why it is incomplete or empty. The layer writes all that lies between. */
#include "gpu/capture/session/capture.h"

#include "gpu/capture/session/child.h"
#include "gpu/vulkan/device.h"
#include "trace/base/clock.h"
#include "trace/format/binary/saved.h"
#include "trace/open/open.h"
#include "trace/recording/recording.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_XDG_DATA_DIRS "/usr/local/share:/usr/share"

static struct path in_spool(const struct spool *spool, const char *name)
{
    return path_in(spool->folder, name);
}

/* Writes the text to a file, and frees it. */
static bool write_json(struct task *task, const char *path, struct json *json)
{
    if (json->text.failed)
        task_out_of_memory(task);
    else
        write_file(task, path, json->text.bytes, json->text.length);
    text_free(&json->text);
    return task_running(task);
}

/* ---- Getting the layer loaded ---- */

/* It is found from this program's own path, since a build or an install may have been moved. */
bool capture_find_layer(struct task *task, struct path *layer)
{
    char folder[PATH_MAX] = "";
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) > 0)
        folder[base_name(folder) - folder] = '\0';

    snprintf(layer->text, sizeof layer->text, "%s../lib/gputrace/libVkLayer_gputrace.so", folder);
    if (access(layer->text, R_OK) != 0)
        return task_fail(task, GPUTRACE_E_IO, "cannot find the layer, %.400s: install gputrace again",
                         layer->text);
    return true;
}

/* As an implicit layer, ours lies above any that the program or the user asks for, such as validation. */
static bool write_layer_manifest(struct task *task, const struct spool *spool)
{
    struct path layer;
    if (!capture_find_layer(task, &layer))
        return false;

    struct json json = {0};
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

    mkdir(in_spool(spool, "vulkan").text, 0700);
    mkdir(in_spool(spool, "vulkan/implicit_layer.d").text, 0700);
    return write_json(task, in_spool(spool, "vulkan/implicit_layer.d/gputrace.json").text, &json);
}

/* The loader looks for implicit layers under each folder of XDG_DATA_DIRS. */
static bool set_environment(struct task *task, const struct spool *spool)
{
    const char *others = getenv("XDG_DATA_DIRS");
    struct text folders = {0};
    text_format(&folders, "%s:%s", spool->folder, others && *others ? others : DEFAULT_XDG_DATA_DIRS);

    if (folders.failed || setenv("XDG_DATA_DIRS", folders.bytes, true) != 0 ||
        setenv(SPOOL_VARIABLE, spool->folder, true) != 0)
        task_out_of_memory(task);
    text_free(&folders);
    return task_running(task);
}

/* They are parsed and written again, so that a bad one is reported before the program starts. */
static bool copy_tag_files(struct task *task, const struct spool *spool, const string_list *files)
{
    for (uint32_t i = 0; i < files->count && task_running(task); i++) {
        struct symbols symbols = {0};
        if (symbols_load(task, files->items[i], &symbols)) {
            struct json json = {0};
            symbols_write(&json, &symbols);
            write_json(task, spool_tags_path(spool, i).text, &json);
        }
        symbols_free(&symbols);
    }
    return task_running(task);
}

static void copy_settings(const struct capture_options *options, struct spool_state *state)
{
    if (options->only)
        snprintf(state->only, sizeof state->only, "%s", options->only);
    state->tag_files = (uint32_t)options->tag_files.count;
    state->max_entries = options->max_entries;
    state->has_max_entries = options->max_entries != DEFAULT_CAPTURE_ENTRIES;
    state->watches = options->watches;
    state->loop_limit = options->loop_limit;
    state->choice = options->choice;
    state->takes_times = options->takes_times;
    state->has_timeout = options->timeout > 0;
    if (options->recording)
        state->recording = *options->recording;
}

/* Remove the spool even on failure. */
static bool prepare_spool(struct task *task, const struct capture_options *options, struct spool *spool)
{
    if (!spool_create(task, spool) || !write_layer_manifest(task, spool))
        return false;
    if (!copy_tag_files(task, spool, &options->tag_files))
        return false;
    copy_settings(options, spool->state);
    return set_environment(task, spool);
}

/* ---- Starting ---- */

/* A pipe, a device, a read-only or a compressed file cannot be appended to. The trace is then built in the
 * spool, and copied out at the end. */
static bool is_appendable(const char *path)
{
    if (!path || strcmp(path, "-") == 0 || ends_with(path, ".zst"))
        return false;
    struct stat status;
    return stat(path, &status) != 0 || (S_ISREG(status.st_mode) && access(path, W_OK) == 0);
}

static struct path spooled_trace(const struct spool *spool)
{
    return in_spool(spool, "trace.bin");
}

/* The layers get absolute paths, since the program may change its folder. */
static void make_absolute(struct task *task, const char *path, char *absolute)
{
    if (!realpath(path, absolute))
        task_fail(task, GPUTRACE_E_IO, "%.300s: %s", path, strerror(errno));
}

static bool write_trace_start(struct output *output, const struct capture_options *options)
{
    if (!saved_write_start(output) ||
        !saved_write_info(output, "watches", watches_text(options->watches).text))
        return false;
    return options->only ? saved_write_info(output, "only", options->only) : true;
}

static void start_recording(struct task *task, const char *folder, struct spool_state *state)
{
    state->has_old_recording = has_our_manifest(folder);
    if (state->has_old_recording || recording_create(task, folder))
        make_absolute(task, folder, state->recording.folder);
}

/* No output appears until the program has started. Until then the spool's lock keeps the program's layer from
 * writing. */
static void start(struct task *task, const struct capture_options *options, struct spool *spool,
                  struct child *child)
{
    struct spool_state *state = spool->state;
    struct path spooled = spooled_trace(spool);
    const char *path = is_appendable(options->trace_path) ? options->trace_path : spooled.text;
    spool_lock(spool);
    if (access(path, F_OK) == 0) {
        make_absolute(task, path, state->old_trace);
        path = spooled.text;
    }

    struct output output;
    if (output_open(task, path, &output) && write_trace_start(&output, options))
        child_start(task, options->command, child);
    if (output_close(&output))
        make_absolute(task, path, state->trace_path);
    state->final_end = output.written;
    state->provisional_end = output.written;
    state->symbol_tables = 1; /* the start of the trace has an empty one */

    if (options->recording && task_running(task))
        start_recording(task, options->recording->folder, state);
    spool_unlock(spool);
}

/* ---- While the program runs ---- */

enum { FIRST_NOTICE_SECONDS = 2 }; /* of compiling; each later notice comes after twice as long */

struct observer {
    const struct capture_options *options;
    const struct spool_state *state;
    struct roster_monitor monitor;
    double last_look;
    double compile_seconds; /* in all, since a program may compile hundreds of kernels one after another */
    double next_notice;     /* in the same terms */
};

static void observe(void *context)
{
    struct observer *observer = context;
    roster_poll(&observer->state->roster, &observer->monitor);

    double now = seconds_now();
    if (observer->state->compiling > 0)
        observer->compile_seconds += now - observer->last_look;
    observer->last_look = now;
    if (observer->compile_seconds >= observer->next_notice && observer->options->on_slow_compile) {
        observer->options->on_slow_compile(observer->compile_seconds);
        observer->next_notice *= 2;
    }
}

/* Returns why the program's work may not all be there, or "". */
static struct brief why_cut_short(const struct observer *observer, const struct child *child)
{
    const struct spool_state *state = observer->state;
    if (child->timed_out)
        return brief("the program timed out");
    if (state->device_lost)
        return brief("the device was lost");
    if (child->signal)
        return brief("the program was killed by signal %d (%s)", child->signal, strsignal(child->signal));
    if (child->survivor.pid)
        return brief("%s was still running when the program ended: wait for it, or give --timeout",
                     process_text(child->survivor.pid, child->survivor.name).text);

    struct brief loss = roster_first_loss(&state->roster, &observer->monitor, child->pid);
    if (*loss.text)
        return loss;
    if (state->unfinished > 0)
        return brief("the program ended while a dispatch was running");
    if (child->reported_signal)
        return brief("the program exited with %d, which stands for an end by signal %d (%s)", child->status,
                     child->reported_signal, strsignal(child->reported_signal));
    return brief("%s", child->was_interrupted && child->status != 0 ? "the program was interrupted" : "");
}

/* Returns what why_cut_short() does. */
static struct brief wait_for_program(const struct capture_options *options, const struct spool_state *state,
                                     struct child *child)
{
    struct observer observer = {
        .options = options, .state = state, .last_look = seconds_now(), .next_notice = FIRST_NOTICE_SECONDS};
    child_wait(child, options->timeout, observe, &observer);
    struct brief cut_short = why_cut_short(&observer, child);
    roster_monitor_close(&observer.monitor);
    return cut_short;
}

/* ---- Finishing ---- */

/* To tell the causes apart, this process starts Vulkan itself, in the program's environment. If the layer
 * loads, it counts the instance. */
static const char *why_no_instance(const struct spool_state *state)
{
    if (!vulkan_starts())
        return "Vulkan does not start on this machine: install a GPU driver or mesa-vulkan-drivers";
    if (state->instances == 0)
        return "the layer was not loaded: the Vulkan loader skips it under GPUTRACE_NO_LAYER or "
               "VK_LOADER_LAYERS_DISABLE";
    if (getenv("NCNN_VULKAN_DRIVER"))
        return "the program never called the Vulkan loader. With NCNN_VULKAN_DRIVER set, ncnn loads the "
               "driver "
               "itself, which no layer can see: unset it";
    if (getenv("VK_ICD_FILENAMES") || getenv("VK_DRIVER_FILES"))
        return "the program never called the Vulkan loader. Some, such as ncnn, load the driver themselves "
               "if VK_ICD_FILENAMES or VK_DRIVER_FILES is set, and then no layer can see them: "
               "set VK_ADD_DRIVER_FILES instead";
    return "the program did not use Vulkan, or it cleared its environment first, or it loaded a driver "
           "without the Vulkan loader";
}

static const char *why_no_kernel_logs(const struct spool_state *state)
{
    if (state->untouched_pipelines > 0)
        return "the kernels that log ran untouched";
    if (state->watches)
        return "no kernel has logging calls or anything to watch";
    return "no kernel has logging calls: add debugPrintfEXT or gputrace.glsl calls, or use --watch-nan";
}

static const char *why_nothing_was_recorded(const struct spool_state *state)
{
    if (!state->has_chosen_any)
        return "no dispatch matched the options";
    if (state->watched_in_part)
        return "no watch fired, but some operations were left unchecked: `gputrace capture` with the same "
               "watches lists them";
    return "no watch fired in the dispatches that were chosen";
}

/* Returns what to tell the user if the trace or the recording turns out to be empty, or NULL. */
static const char *explain_if_empty(const struct spool_state *state)
{
    if (state->instances == 0)
        return why_no_instance(state);
    if (state->dispatches == 0)
        return "the program used Vulkan, but dispatched no compute kernel";
    if (spool_is_recording(state))
        return why_nothing_was_recorded(state);
    if (state->logging_pipelines == 0)
        return why_no_kernel_logs(state);
    if (*state->only && state->watches)
        return "no watch or logging call gave anything that --only keeps";
    if (state->watches == WATCH_NAN)
        return "no NaN was computed or loaded, and no logging call was reached";
    if (state->watches)
        return "no watch fired, and no logging call was reached";
    return NULL;
}

struct reason {
    char text[512];
};

/* Returns "" if it is complete. */
static struct reason why_incomplete(const struct spool_state *state, struct brief cut_short)
{
    struct reason reason = {""};
    if (*cut_short.text) {
        append_to(reason.text, sizeof reason.text, "%s", cut_short.text);
        if (state->logs_are_hidden && state->unfinished > 0)
            append_to(reason.text, sizeof reason.text,
                      "; to see how far each thread got, run it again with --timeout");
    } else if (*state->error) {
        append_to(reason.text, sizeof reason.text, "%s", state->error);
    } else if (state->logs_given_up > 0) {
        append_to(reason.text, sizeof reason.text,
                  "%s could not log, for lack of device memory: try --max-entries or --kernel",
                  brief_plural(state->logs_given_up, "dispatch", "dispatches").text);
    }
    return reason;
}

/* Any of the reasons may be NULL. */
static bool write_trace_end(struct output *output, const char *incomplete, const char *unwatched,
                            const char *if_empty)
{
    if (incomplete && !saved_write_info(output, "incomplete", incomplete))
        return false;
    if (unwatched && !saved_write_info(output, "unwatched", unwatched))
        return false;
    if (if_empty && !saved_write_info(output, "if_empty", if_empty))
        return false;
    return saved_write_end(output);
}

static bool finish(struct task *task, struct spool *spool, struct brief cut_short,
                   struct capture_report *report)
{
    struct spool_state *state = spool->state;
    bool saw_nothing = state->instances == 0; /* which does not prove that nothing ran */
    const char *if_empty = explain_if_empty(state);
    struct reason reason = why_incomplete(state, cut_short);
    const char *incomplete = *reason.text ? reason.text : NULL;

    bool trace_says_enough =
        incomplete || state->logging_pipelines || state->untouched_pipelines || state->has_remarks;
    *report = (struct capture_report){
        .max_entries_lowered = state->max_entries_lowered,
        .dispatches = state->dispatches,
        .why_empty = trace_says_enough && !spool_is_recording(state) ? NULL : if_empty,
    };

    /* What the dispatches in flight had logged is all that we will get of them. */
    state->final_end = state->provisional_end;
    struct output output;
    spool_lock(spool);
    spool_replace_old_output(task, spool);
    spool_unlock(spool);
    if (spool_begin(task, spool, &output))
        write_trace_end(&output, incomplete, saw_nothing && state->watches ? if_empty : NULL, if_empty);
    if (spool_is_recording(state) && task_running(task))
        recording_finish(task, state->recording.folder, state->dispatches, incomplete);

    /* An error stops the writing of any process that outlives the program. */
    snprintf(state->error, sizeof state->error, "ended");
    return spool_end(spool, &output, SPOOL_FINAL);
}

/* A program that failed before its first dispatch has nothing to show that is worth an old output. */
static bool keeps_old_output(const struct capture_options *options, const struct spool_state *state,
                             const struct child *child)
{
    struct stat status;
    bool has_old_file = options->trace_path && stat(options->trace_path, &status) == 0 &&
                        S_ISREG(status.st_mode) && !is_appendable(options->trace_path);
    bool has_old = has_old_file || *state->old_trace || state->has_old_recording;
    return has_old && state->dispatches == 0 && (child->status != 0 || child->timed_out);
}

/* An error stops the writing of any process that outlives the program. */
static void abandon(struct spool *spool)
{
    spool_lock(spool);
    snprintf(spool->state->error, sizeof spool->state->error, "ended");
    *spool->state->old_trace = '\0';
    spool->state->has_old_recording = false;
    spool_unlock(spool);
}

/* It reads our own copy, since the user's may have gone into a pipe. */
static struct trace *read_back(struct task *task, const struct spool *spool, const char *name)
{
    struct trace *trace = trace_open(task, spool->state->trace_path, NULL);
    char *copy = trace ? copy_string(task, name) : NULL;
    if (copy) {
        free(trace->name);
        trace->name = copy;
    }
    return trace;
}

bool capture_program(struct task *task, const struct capture_options *options, struct capture_report *report)
{
    struct spool spool;
    struct child child = {0};
    if (prepare_spool(task, options, &spool))
        start(task, options, &spool, &child);
    struct brief cut_short = {""};
    if (child.pid > 0)
        cut_short = wait_for_program(options, spool.state, &child);

    if (task_running(task) && keeps_old_output(options, spool.state, &child)) {
        abandon(&spool);
        report->kept_old_output = true;
    } else if (task_running(task) && finish(task, &spool, cut_short, report) && options->trace_path) {
        if (!is_appendable(options->trace_path))
            copy_file(task, spooled_trace(&spool).text, options->trace_path);
        report->trace = read_back(task, &spool, options->trace_path);
    }
    report->status = child.status;
    spool_remove(&spool);
    return task_running(task);
}
