/* The name's ending chooses the format. A file appears whole or not at all, and one that exists is replaced
 * only once the user has been told. */
#include "tui/app/saving.h"

#include "trace/base/claims.h"
#include "trace/recording/folder_rules.h"
#include "trace/report/entries_report.h"
#include "trace/tensor/export.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

/* ---- For views ---- */

void write_selected_entries(const struct view *view, struct printer *printer)
{
    struct scope scope = selected_scope(&view->session->worker, view->session->side);
    print_entries(printer, &scope, scope.index, DUMP_CSV, false);
}

void write_entries_of_tag(const struct view *view, struct printer *printer)
{
    const struct trace_session *session = view->session;
    struct scope scope = selected_scope(&session->worker, session->side);
    uint64_t *selection = select_tag(printer->task, &scope, session->tag ? session->tag : "");
    scope.selection = selection;
    if (selection)
        print_entries(printer, &scope, scope.index, DUMP_CSV, false);
    free(selection);
}

struct records begin_csv(struct printer *printer, const char *const *headings)
{
    struct records records = records_begin(printer, DUMP_CSV);
    for (; *headings; headings++)
        record_heading(&records, *headings);
    record_end_headings(&records);
    return records;
}

void record_scalar(struct records *records, struct scalar scalar)
{
    record_value(
        records, NULL,
        &(struct value){.bits = {scalar.bits}, .type = scalar.type, .count = scalar.type != TYPE_NONE});
}

void record_double(struct records *records, double x)
{
    record_scalar(records, (struct scalar){.bits = (uint64_t)double_bits(x), .type = TYPE_F64});
}

/* ---- The job ---- */

struct saved_view {
    const struct view *view;
};

static bool has_ending(const char *path, const char *ending)
{
    return strlen(path) > strlen(ending) && strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

static void save_csv(struct task *task, const struct view *view, const char *path)
{
    struct output output;
    if (output_open(task, path, &output)) {
        struct printer printer = {.task = task, .out = fdopen(dup(output.fd), "w")};
        if (printer.out) {
            view->type->write_csv(view, &printer);
            printer_finish(&printer);
            fclose(printer.out);
        } else {
            task_fail(task, GPUTRACE_E_IO, "%.300s: %s", path, strerror(errno));
        }
    }
    output_close(&output);
}

static void save_slice(struct task *task, const struct tensor *tensor, const struct slice *slice,
                       const char *path, struct brief *outcome)
{
    struct dense_slice dense;
    if (export_slice(task, tensor, slice, &dense) && dense_slice_save(task, &dense, path))
        *outcome = brief(": %.30s as %.40s", tensor->name, array_text(&dense.array).text);
    if (dense.unwritten)
        append_to(outcome->text, sizeof outcome->text, ", with %s for %s unwritten",
                  type_is_float(dense.array.type) ? "NaN" : "0", brief_count(dense.unwritten).text);
    dense_slice_free(&dense);
}

static void save_npy(struct task *task, const struct view *view, const char *path, struct brief *outcome)
{
    const struct trace_session *session = view->session;
    struct slice slice;
    const struct tensor *shown = view->type->tensor ? view->type->tensor(view, &slice) : NULL;
    if (shown) {
        save_slice(task, shown, &slice, path, outcome);
        return;
    }
    struct scope scope = selected_scope(&session->worker, session->side);
    struct tensor tensor = {0};
    if (!dispatch_has_tag(task, &scope, session_dispatch(session), session->tag)) {
        task_fail(task, GPUTRACE_E_INVALID, "this dispatch has no selected entry of \"%.100s\"",
                  session->tag);
    } else if (tensor_build(task, &scope, session_dispatch(session), session->tag, &tensor)) {
        slice = whole_slice(&tensor.shape.axes);
        save_slice(task, &tensor, &slice, path, outcome);
    }
    tensor_free(&tensor);
}

/* Its key's tag is the path, and its result a struct brief to go after that in the notice. */
static void run_save(struct task *task, const struct worker *worker, const struct job_key *key, void *outcome)
{
    (void)worker;
    const struct saved_view *saved = key->settings;
    task_begin_phase(task, "saving", 0);
    if (has_ending(key->tag, ".npy"))
        save_npy(task, saved->view, key->tag, outcome);
    else
        save_csv(task, saved->view, key->tag);
}

static const struct job_type save_job = {
    .settings_size = sizeof(struct saved_view),
    .result_size = sizeof(struct brief),
    .run = run_save,
};

void continue_saving(struct trace_session *session)
{
    struct saving *saving = &session->saving;
    if (!saving->is_active)
        return;
    struct saved_view saved = {app_top(session->app)};
    struct job_key key = {.side = session->side, .tag = saving->path, .settings = &saved};
    const struct brief *outcome = worker_ask(&session->worker, &save_job, &key);
    const gputrace_error *error = worker_error(&session->worker, &save_job);
    if (outcome)
        app_notice(session->app, "saved %.200s%s", saving->path, outcome->text);
    else if (error)
        app_notice(session->app, "%s", error->message);
    saving->is_active = !outcome && !error;
}

bool cancel_saving(struct trace_session *session)
{
    if (!session->saving.is_active)
        return false;
    bool has_finished =
        session->worker.finished && session->worker.running && session->worker.running->type == &save_job;
    if (has_finished)
        return true; /* the next frame says so */
    session->saving.is_active = false;
    worker_forget(&session->worker, &save_job);
    app_notice(session->app, "saving was cancelled");
    return true;
}

/* ---- The prompt ---- */

static bool can_save_npy(const struct trace_session *session)
{
    return session_tag(session) && !session_compares(session) && session_trace(session)->dispatches.count > 0;
}

static bool is_on_show(const struct trace_session *session, const char *path)
{
    for (enum side side = SIDE_A; side <= SIDE_B; side++)
        if (session->live.feeds[side].path && is_same_place(path, session->live.feeds[side].path))
            return true;
    return false;
}

static bool check_destination(struct task *task, struct trace_session *session, const char *path)
{
    struct saving *saving = &session->saving;
    if (!has_ending(path, ".csv") && !has_ending(path, ".npy"))
        return task_fail(task, GPUTRACE_E_INVALID, "the name must end in .csv or .npy");
    if (has_ending(path, ".npy") && !can_save_npy(session))
        return task_fail(task, GPUTRACE_E_INVALID, "this view has no tag to save as an array: use .csv");
    if (is_on_show(session, path))
        return task_fail(task, GPUTRACE_E_INVALID, "that is the file on show");
    if (!check_no_link_in_recording(task, path) || !check_writable(task, path))
        return false;
    if (access(path, F_OK) != 0 || strcmp(saving->confirmed, path) == 0)
        return true;
    snprintf(saving->confirmed, sizeof saving->confirmed, "%s", path);
    return task_fail(task, GPUTRACE_E_INVALID, "it exists; Enter again replaces it");
}

static void apply_path(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct trace_session *session = context;
    struct task task = {0};
    if (app_top(session->app)->type->write_csv && check_destination(&task, session, prompt->text)) {
        worker_forget(&session->worker, &save_job);
        snprintf(session->saving.path, sizeof session->saving.path, "%s", prompt->text);
        session->saving.is_active = true;
    }
    prompt_set_error(prompt, &task);
}

void ask_where_to_save(struct trace_session *session)
{
    static const struct prompt_use use = {
        .label = "save as",
        .help = ".csv for the view, .npy for its tag",
        .apply = apply_path,
        .waits_for_enter = true,
    };
    const struct view *view = app_top(session->app);
    if (!view->type->write_csv) {
        app_notice(session->app, "this view has no table to save; y copies its text");
        return;
    }
    struct brief name = brief("%s.%s", view_title(view), view->type->tensor ? "npy" : "csv");
    for (char *blank = strchr(name.text, ' '); blank; blank = strchr(blank, ' '))
        *blank = '-';
    *session->saving.confirmed = '\0';
    app_open_prompt(session->app, &use, session, name.text);
}
