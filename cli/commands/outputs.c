/* Checks a command's outputs before it writes to them. */
#include "cli/commands/outputs.h"

#include "cli/commands/progress.h"
#include "trace/base/output.h"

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

bool is_same_file(const char *a, const char *b)
{
    struct stat status_a;
    struct stat status_b;
    if (stat(a, &status_a) != 0 || stat(b, &status_b) != 0)
        return false;
    return status_a.st_dev == status_b.st_dev && status_a.st_ino == status_b.st_ino;
}
