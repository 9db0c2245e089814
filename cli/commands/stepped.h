/* What the commands that read steps share: choosing the dispatch and the thread. */
#pragma once

#include "cli/commands/command.h"
#include "trace/steps/steps.h"

/* Opens the steps of the dispatch that --dispatch names. Without that, it takes the first that has the
 * thread of --thread, or any steps. They become cli->steps[0]. */
struct steps *open_chosen_steps(struct cli *cli, const struct trace *trace);

/* The thread that an option names. If it was not recorded, the error says which were. */
struct thread_steps *chosen_thread(struct cli *cli, struct steps *steps, enum option_id option);
