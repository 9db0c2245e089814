/* Examines the machine, and then gives each check a folder of its own and runs it, or says why it cannot. */
#include "cli/doctor/checkup.h"

#include "cli/doctor/checks.h"
#include "cli/doctor/process.h"
#include "trace/base/clock.h"
#include "trace/base/tool.h"

#include <ftw.h>

/* A device that hangs on everything must not keep its user waiting for every check's timeout. */
enum { MAX_HANGS = 3 };

static const struct check *const check_lists[] = {logging_checks, watch_checks, result_checks};

#define DEVICE_CHECK "device"
#define LAYER_CHECK  "layer"

struct doctor {
    struct task *task;
    const struct checkup_options *options;
    struct checkup *checkup;
    unsigned hangs;
};

static void add_result(struct doctor *doctor, const char *name, enum check_status status, const char *detail,
                       double seconds)
{
    struct check_result result = {.name = name, .status = status, .seconds = seconds};
    snprintf(result.detail, sizeof result.detail, "%s", detail);
    if (interrupted() || !LIST_PUSH(doctor->task, &doctor->checkup->results, result))
        return;
    doctor->checkup->counts[status]++;
    if (doctor->options->on_result)
        doctor->options->on_result(doctor->options->context, &result);
}

/* ---- Folders ---- */

static int remove_item(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *folder)
{
    enum { MAX_OPEN_FOLDERS = 8 };
    nftw(folder, remove_item, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* ---- One check ---- */

/* Returns "" if it can run. */
static struct brief why_skipped(const struct doctor *doctor, const struct check *check)
{
    const struct machine *machine = doctor->checkup->machine;
    if (machine->vulkan_error.status != GPUTRACE_OK)
        return brief("there is no device to run it on");
    if (check->feature && !has_feature(&machine->vulkan.devices[machine->vulkan.chosen], check->feature))
        return brief("the device lacks %s", check->feature);
    if (check->needs_layer && !*machine->layer.text)
        return brief("it needs the layer");
    if (doctor->hangs >= MAX_HANGS)
        return brief("%d checks have hung already: run it alone with --check", MAX_HANGS);
    return (struct brief){""};
}

static void run_check(struct doctor *doctor, const struct check *check)
{
    struct brief skipped = why_skipped(doctor, check);
    if (*skipped.text) {
        add_result(doctor, check->name, CHECK_SKIPPED, skipped.text, 0);
        return;
    }
    struct scratch scratch;
    if (!scratch_create(doctor->task, &scratch))
        return;

    struct exam exam = {.folder = scratch.folder,
                        .device = doctor->checkup->machine->vulkan.chosen,
                        .seconds = doctor->options->seconds};
    double start = seconds_now();
    bool passed = check->run(&exam, check->subject) && task_running(&exam.task);
    double seconds = seconds_now() - start;
    exam_free(&exam);
    remove_tree(scratch.folder);

    if (exam.timed_out)
        doctor->hangs++;
    if (passed)
        add_result(doctor, check->name, CHECK_PASSED, exam.detail.text, seconds);
    else
        add_result(doctor, check->name, CHECK_FAILED, exam.task.error.message, seconds);
}

/* ---- All of them ---- */

static bool check_prefix(struct task *task, const char *prefix)
{
    if (starts_with(DEVICE_CHECK, prefix) || starts_with(LAYER_CHECK, prefix))
        return true;
    for (size_t i = 0; i < COUNT_OF(check_lists); i++)
        for (const struct check *check = check_lists[i]; check->name; check++)
            if (starts_with(check->name, prefix))
                return true;
    return task_fail(task, GPUTRACE_E_INVALID,
                     "no check's name starts with \"%.60s\": `gputrace doctor` shows them all", prefix);
}

/* A device that the user names and that does not exist is their mistake, and not the machine's. */
static bool examine(struct doctor *doctor)
{
    const struct checkup_options *options = doctor->options;
    struct scratch scratch;
    if (!scratch_create(doctor->task, &scratch))
        return false;
    struct machine *machine =
        examine_machine(doctor->task, options->device, scratch.paths[SCRATCH_LOG], options->seconds);
    scratch_remove(&scratch);

    doctor->checkup->machine = machine;
    if (!machine || interrupted())
        return false;
    if (machine->vulkan_error.status == GPUTRACE_E_INVALID)
        return task_fail(doctor->task, GPUTRACE_E_INVALID, "%s", machine->vulkan_error.message);
    if (options->on_machine)
        options->on_machine(options->context, machine);
    return true;
}

/* The other checks depend on these two, so they are always given. */
static void judge_machine(struct doctor *doctor)
{
    const struct machine *machine = doctor->checkup->machine;
    const struct inventory *vulkan = &machine->vulkan;
    if (machine->vulkan_error.status == GPUTRACE_OK)
        add_result(doctor, DEVICE_CHECK, CHECK_PASSED,
                   brief("opened device %" PRIu32 ", %.100s", vulkan->chosen,
                         vulkan->devices[vulkan->chosen].name.text)
                       .text,
                   0);
    else
        add_result(doctor, DEVICE_CHECK, CHECK_FAILED, machine->vulkan_error.message, 0);

    if (!machine->can_have_layer)
        add_result(doctor, LAYER_CHECK, CHECK_SKIPPED, "`capture` and `record` need Linux", 0);
    else if (*machine->layer.text)
        add_result(doctor, LAYER_CHECK, CHECK_PASSED, "it is installed", 0);
    else
        add_result(doctor, LAYER_CHECK, CHECK_FAILED, machine->layer_error.message, 0);
}

bool run_checkup(struct task *task, const struct checkup_options *options, struct checkup *checkup)
{
    struct doctor doctor = {.task = task, .options = options, .checkup = checkup};
    *checkup = (struct checkup){0};
    if (!check_prefix(task, options->prefix))
        return false;

    defer_interrupts();
    if (examine(&doctor)) {
        judge_machine(&doctor);
        for (size_t i = 0; i < COUNT_OF(check_lists); i++)
            for (const struct check *check = check_lists[i]; check->name; check++)
                if (starts_with(check->name, options->prefix) && task_running(task) && !interrupted())
                    run_check(&doctor, check);
    }
    resume_interrupts();
    return task_running(task);
}

void checkup_free(struct checkup *checkup)
{
    free(checkup->machine);
    free(checkup->results.items);
}
