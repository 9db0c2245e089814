/* Frees what a command has opened, and parses a user's filter, noting where an error in it lies. */
#include "cli/commands/command.h"

void cli_free(struct cli *cli)
{
    for (size_t i = 0; i < COUNT_OF(cli->traces); i++) {
        trace_free(cli->traces[i]);
        free(cli->selections[i]);
    }
    free(cli->expected);
    input_close(&cli->peeked);
    steps_free(cli->steps[0]);
    steps_free(cli->steps[1]);
    filter_free(cli->filter);
    filter_free(cli->step_filter);
    text_free(&cli->filter_text);
    arguments_free(&cli->arguments);
}

void blame_filter(struct cli *cli, const char *text, size_t offset)
{
    cli->fault = (struct text_fault){.what = "filter", .text = text, .offset = offset};
}

struct filter *parse_user_filter(struct cli *cli, const char *text)
{
    size_t offset = 0;
    struct filter *filter = filter_parse(&cli->task, text, &offset);
    if (!filter && cli->task.error.status == GPUTRACE_E_INVALID)
        blame_filter(cli, text, offset);
    return filter;
}
