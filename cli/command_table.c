/* Lists the commands. A new one needs a file in cli/commands/ that defines NAME_command, and a row here. */
#include "cli/command_table.h"

#define FOR_EACH_COMMAND(ROW)                                                                                \
    ROW(summary_command)                                                                                     \
    ROW(check_command)                                                                                       \
    ROW(dispatches_command)                                                                                  \
    ROW(kernel_command)                                                                                      \
    ROW(dump_command)                                                                                        \
    ROW(stats_command)                                                                                       \
    ROW(hist_command)                                                                                        \
    ROW(grid_command)                                                                                        \
    ROW(tensor_command)                                                                                      \
    ROW(diff_command)                                                                                        \
    ROW(steps_command)                                                                                       \
    ROW(why_command)                                                                                         \
    ROW(report_command)                                                                                      \
    ROW(run_command)                                                                                         \
    ROW(capture_command)                                                                                     \
    ROW(record_command)                                                                                      \
    ROW(replay_command)                                                                                      \
    ROW(bisect_command)                                                                                      \
    ROW(tune_command)                                                                                        \
    ROW(access_command)                                                                                      \
    ROW(stalls_command)                                                                                      \
    ROW(doctor_command)                                                                                      \
    ROW(demo_command)                                                                                        \
    ROW(preprocess_command)                                                                                  \
    ROW(convert_command)

#define DECLARE(name) extern const struct command name;
FOR_EACH_COMMAND(DECLARE)

#define ADDRESS_OF(name) &name,
const struct command *const commands[] = {FOR_EACH_COMMAND(ADDRESS_OF) NULL};

const struct command *find_command(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(commands[i]->syntax.command, name) == 0)
            return commands[i];
    return NULL;
}
