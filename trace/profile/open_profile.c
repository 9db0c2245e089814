#include "trace/profile/open_profile.h"

#include "trace/base/path.h"
#include "trace/base/text.h"
#include "trace/base/tool.h"

#include <unistd.h>

bool peek_at_profile(const char *path, struct input *input)
{
    struct task task = {0};
    if (is_folder(path) || (strcmp(path, "-") == 0 && isatty(STDIN_FILENO)))
        return false;
    if (input_open(&task, path, input))
        return profile_recognises(input);
    input_close(input);
    *input = (struct input){0};
    return false;
}

/* A name that a shell would not take as it stands is left for the user to fill in. */
static bool fail_with_command(struct task *task, const char *path, const char *cause)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./+-";
    bool is_plain = *path != '-' && !path[strspn(path, plain)] && strlen(path) < 100;
    return task_fail(task, GPUTRACE_E_INVALID, "%s: run `ncu -i %s " EXPORT_OPTIONS " > profile.csv`", cause,
                     is_plain ? path : "REPORT.ncu-rep");
}

/* Replaces a report with its source page. */
static bool export_report(struct task *task, const char *path, struct input *input)
{
    static const char *const options[] = {"--page", "source", "--csv", "--print-source", "sass"};
    struct scratch scratch;
    argument_list arguments = {0};
    if (!input->mapped || strcmp(path, "-") == 0)
        return fail_with_command(task, "-", "a report must be a plain file");
    if (!scratch_create(task, &scratch))
        return false;
    add_argument(task, &arguments, "", "ncu");
    add_argument(task, &arguments, "", "-i");
    add_argument(task, &arguments, *path == '-' ? "./" : "", path);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        add_argument(task, &arguments, "", options[i]);
    int error = run_tool(task, &arguments, &scratch);
    input_close(input);
    *input = (struct input){0};
    if (error > 0)
        fail_with_command(task, path, "a report needs ncu, which is not on PATH");
    else if (input_open(task, scratch.paths[SCRATCH_LOG], input) && error &&
             !(input->size > 2 && *input->bytes == '='))
        fail_with_command(task, path, "ncu could not export the report");
    scratch_remove(&scratch);
    return task_running(task);
}

bool profile_open(struct task *task, const char *path, struct input *input, struct profile *profile)
{
    *profile = (struct profile){0};
    if ((!input->bytes && !input_open(task, path, input)) || !input_decompress(task, input))
        task_blame(task, input_name(path));
    else if (!is_ncu_report(input) || export_report(task, path, input))
        profile_read(task, input_name(path), input, profile);
    input_close(input);
    *input = (struct input){0};
    return task_running(task);
}
