/* Checks a command's outputs before it writes to them. */
#include "cli/commands/outputs.h"

#include "cli/commands/progress.h"
#include "trace/base/claims.h"
#include "trace/base/output.h"
#include "trace/recording/folder_rules.h"

#include <sys/stat.h>
#include <unistd.h>

struct printer *begin_output(struct cli *cli)
{
    /* What goes down a pipe may reach the screen too. Only with a plain file can the progress go on. */
    bool is_plain_file = !isatty(STDOUT_FILENO) && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
    if (!is_plain_file)
        progress_stop();
    return &cli->printer;
}

const char *output_path(struct cli *cli, const char *example, enum output_content content)
{
    const char *path = cli_option(cli, OPT_OUTPUT);
    if (!path || !*path) {
        task_fail(&cli->task, GPUTRACE_E_INVALID, "say where to write, as in -o %s", example);
        return NULL;
    }
    if (content == OUTPUT_BINARY && is_standard_output(path) && isatty(STDOUT_FILENO)) {
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "the output is binary, and standard output is a terminal: name a file, or pipe it");
        return NULL;
    }
    return check_writable(&cli->task, path) ? path : NULL;
}

/* ---- Claiming ---- */

static bool claim(struct task *task, const char *path, enum claim_kind kind)
{
    return check_no_link_in_recording(task, path) && check_not_part_of_recording(task, path) &&
           claim_output(task, path, kind);
}

/* What follows the = of "0=in.npy" or "--out=x", or else the whole word. */
static const char *after_equals(const char *word)
{
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : word;
}

static bool claim_saved_buffer(struct cli *cli, const char *path)
{
    const string_list *buffers = option_values(cli, OPT_BUFFER);
    bool is_update = false;
    for (size_t i = 0; i < buffers->count; i++)
        is_update = is_update || is_same_place(path, after_equals(buffers->items[i]));
    return claim(&cli->task, path, is_update ? CLAIM_IN_PLACE : CLAIM_NEW);
}

/* We cannot see what another program opens, but its command line may name our output. */
static bool check_program_spares(struct cli *cli, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return true;
    for (size_t i = 0; operand(cli, i); i++) {
        const char *word = operand(cli, i);
        bool may_be_path = i == 0 ? strchr(word, '/') != NULL : exists || strpbrk(word, "./");
        if (may_be_path && (is_same_place(path, word) || is_same_place(path, after_equals(word))))
            return task_fail(
                &cli->task, GPUTRACE_E_INVALID,
                "%.300s is on the program's command line, and the output would overwrite it: name "
                "another output",
                path);
    }
    return true;
}

static bool claim_main_output(struct cli *cli, const struct command *command, const char *path)
{
    if (!*path || is_standard_output(path))
        return true;
    if (command->runs_program)
        return claim(&cli->task, path, CLAIM_GROWING) && check_program_spares(cli, path);
    bool is_update = command->updates_in_place && is_same_place(path, operand(cli, 0));
    return claim(&cli->task, path, is_update ? CLAIM_IN_PLACE : CLAIM_NEW);
}

bool claim_outputs(struct cli *cli, const struct command *command)
{
    if (has_option(cli, OPT_OUTPUT) && !claim_main_output(cli, command, cli_option(cli, OPT_OUTPUT)))
        return false;
    if (has_option(cli, OPT_RECORD) && !claim(&cli->task, cli_option(cli, OPT_RECORD), CLAIM_GROWING))
        return false;
    const string_list *saves = option_values(cli, OPT_SAVE);
    for (size_t i = 0; i < saves->count; i++)
        if (!claim_saved_buffer(cli, after_equals(saves->items[i])))
            return false;
    return true;
}

const char *output_file_beside_results(struct cli *cli)
{
    if (!has_option(cli, OPT_OUTPUT) || !is_standard_output(cli_option(cli, OPT_OUTPUT)))
        return output_path(cli, "trace.bin", OUTPUT_BINARY);
    task_fail(&cli->task, GPUTRACE_E_INVALID, "-o must name a file, since the results go to standard output");
    return NULL;
}
