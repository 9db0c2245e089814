/* Opens the file of a profile. A binary report is first exported to CSV by running ncu. */
#include "trace/profile/open_profile.h"

#include "trace/base/path.h"
#include "trace/base/text.h"
#include "trace/base/tool.h"

#include <unistd.h>

bool peek_at_profile(const char *path, struct input *input)
{
    bool is_keyboard = is_standard_input(path) && isatty(STDIN_FILENO);
    if (is_keyboard || is_folder(path))
        return false;

    struct task quiet = {0};
    if (!input_open(&quiet, path, input)) {
        input_close(input);
        return false;
    }
    return profile_recognises(input);
}

/* Whether a shell and ncu would both take the path as it stands, and it fits in a message. */
static bool is_plain_path(const char *path)
{
    enum { MAX_LENGTH = 99 };
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./+-";
    return *path != '-' && strspn(path, plain) == strlen(path) && strlen(path) <= MAX_LENGTH;
}

/* Gives the command that exports the report. A path that is not plain is left for the user to fill in. */
static bool fail_with_command(struct task *task, const char *path, const char *cause)
{
    return task_fail(task, GPUTRACE_E_INVALID, "%s: run `ncu -i %s " EXPORT_OPTIONS " > profile.csv`", cause,
                     is_plain_path(path) ? path : "REPORT.ncu-rep");
}

/* Returns what run_tool() does. */
static int run_ncu(struct task *task, const char *path, const struct scratch *scratch)
{
    static const char *const options[] = {"--page", "source", "--csv", "--print-source", "sass"};
    argument_list arguments = {0};
    add_argument(task, &arguments, "", "ncu");
    add_argument(task, &arguments, "", "-i");
    add_argument(task, &arguments, *path == '-' ? "./" : "", path);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        add_argument(task, &arguments, "", options[i]);
    return run_tool(task, &arguments, scratch);
}

/* Replaces a report with its source page. */
static bool export_report(struct task *task, const char *path, struct input *input)
{
    if (!input->mapped || is_standard_input(path))
        return fail_with_command(task, "-", "a report must be a plain file");
    struct scratch scratch;
    if (!scratch_create(task, &scratch))
        return false;

    int result = run_ncu(task, path, &scratch);
    input_close(input);
    if (result > 0) {
        fail_with_command(task, path, "a report needs ncu, which is not on PATH");
    } else if (input_open(task, scratch.paths[SCRATCH_LOG], input)) {
        /* If ncu printed a message of its own, the parser will quote that. */
        bool has_message = input->size > 2 && input->bytes[0] == '=';
        if (result != 0 && !has_message)
            fail_with_command(task, path, "ncu could not export the report");
    }
    scratch_remove(&scratch);
    return task_running(task);
}

static bool check_stream(struct task *task, const uint8_t *bytes, size_t size, size_t packed_size)
{
    (void)bytes;
    (void)packed_size;
    return size <= MAX_TEXT_BYTES ||
           task_fail(task, GPUTRACE_E_LIMIT, "it holds more than 256 MiB, the limit for a profile");
}

/* Leaves text in the input. */
static bool load_text(struct task *task, const char *path, struct input *input)
{
    if (!input->bytes && !input_open(task, path, input))
        return task_blame(task, input_name(path));
    if (!input_decompress(task, input, check_stream))
        return task_blame(task, input_name(path));
    if (is_ncu_report(input))
        return export_report(task, path, input);
    return true;
}

bool profile_open(struct task *task, const char *path, struct input *input, struct profile *profile)
{
    *profile = (struct profile){0};
    if (load_text(task, path, input))
        profile_read(task, input_name(path), input, profile);
    input_close(input);
    return task_running(task);
}
