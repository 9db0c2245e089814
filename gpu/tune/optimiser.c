/* Runs spirv-opt as a child process, on files in a scratch folder. */
#include "gpu/tune/optimiser.h"

#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/base/tool.h"

enum { MAX_FLAG_LENGTH = 100, MAX_QUOTED_LOG = 200 };

/* Returns the next flag, which is empty at the end, and moves past it. */
static struct span next_flag(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, " ");
    struct span flag = {.start = start, .length = strcspn(start, " ")};
    *cursor = start + flag.length;
    return flag;
}

static bool is_pass(struct span flag)
{
    if (span_is(flag, "-O") || span_is(flag, "-Os"))
        return true;
    bool is_long_flag = starts_with(flag.start, "--") && flag.length > strlen("--");
    return is_long_flag && strspn(flag.start, "-=0123456789abcdefghijklmnopqrstuvwxyz") == flag.length;
}

bool is_pass_list(const char *text)
{
    if (strcmp(text, NO_PASSES) == 0)
        return true;
    for (struct span flag = next_flag(&text); flag.length > 0; flag = next_flag(&text))
        if (!is_pass(flag))
            return false;
    return true;
}

/* Returns what run_tool() does. */
static int run_optimiser(struct task *task, const char *flags, const struct scratch *scratch)
{
    argument_list arguments = {0};
    add_argument(task, &arguments, "spirv-opt", "");
    for (struct span flag = next_flag(&flags); flag.length > 0; flag = next_flag(&flags))
        add_argument(task, &arguments, brief("%.*s", (int)MIN(flag.length, MAX_FLAG_LENGTH), flag.start).text,
                     "");
    add_argument(task, &arguments, "--scalar-block-layout", "");
    add_argument(task, &arguments, "-o", "");
    add_argument(task, &arguments, scratch->paths[SCRATCH_OUTPUT], "");
    add_argument(task, &arguments, scratch->paths[SCRATCH_INPUT], "");
    return run_tool(task, &arguments, scratch);
}

bool optimiser_is_installed(void)
{
    struct task task = {0};
    struct scratch scratch;
    if (!scratch_create(&task, &scratch))
        return false;
    int start_error = run_optimiser(&task, "--version", &scratch);
    scratch_remove(&scratch);
    return start_error <= 0;
}

/* Fails with the first line that spirv-opt printed. */
static bool fail_with_log(struct task *task, const struct scratch *scratch)
{
    struct task attempt = {0};
    char *log = read_text_file(&attempt, scratch->paths[SCRATCH_LOG]);
    const char *reason = log && *log ? log : "it crashed";
    task_fail(task, GPUTRACE_E_INVALID, "spirv-opt failed: %.*s",
              (int)MIN(strcspn(reason, "\n"), MAX_QUOTED_LOG), reason);
    free(log);
    return false;
}

/* An empty file leaves the words as they were. */
static bool read_module(struct task *task, const char *path, word_list *words)
{
    struct input file = {0};
    if (input_open(task, path, &file) && file.size > 0 &&
        LIST_RESERVE(task, words, file.size / sizeof(uint32_t) + 1)) {
        memcpy(words->items, file.bytes, file.size);
        words->count = file.size / sizeof(uint32_t);
    }
    input_close(&file);
    return task_running(task);
}

static bool optimise_in(struct task *task, const struct scratch *scratch, const char *passes,
                        word_list *words)
{
    if (!write_file(task, scratch->paths[SCRATCH_INPUT], words->items, words->count * sizeof *words->items))
        return false;
    int result = run_optimiser(task, passes, scratch);
    if (result < 0)
        return fail_with_log(task, scratch);
    if (result > 0)
        return task_fail(task, GPUTRACE_E_INVALID, "spirv-opt cannot be run: install spirv-tools");
    return read_module(task, scratch->paths[SCRATCH_OUTPUT], words);
}

bool optimise(struct task *task, const char *passes, word_list *words)
{
    if (strcmp(passes, NO_PASSES) == 0)
        return true;
    struct scratch scratch;
    if (!scratch_create(task, &scratch))
        return false;
    bool optimised = optimise_in(task, &scratch, passes, words);
    scratch_remove(&scratch);
    return optimised;
}
