/* Reads --dispatch ranges and --kernel patterns. */
#include "cli/commands/choosers.h"

#include "trace/base/parse.h"

enum { MAX_NUMBER_BYTES = 100 };

/* An end that is missing keeps the value that it has. */
static bool parse_range(const char *text, uint64_t *first, uint64_t *last)
{
    const char *dots = strstr(text, "..");
    if (!dots) {
        if (!parse_count(text, first))
            return false;
        *last = *first;
        return true;
    }

    struct brief before = brief("%.*s", (int)MIN(dots - text, MAX_NUMBER_BYTES), text);
    const char *after = dots + strlen("..");
    if (*before.text && !parse_count(before.text, first))
        return false;
    if (*after && !parse_count(after, last))
        return false;
    return *first <= *last;
}

bool read_dispatch_range(struct cli *cli, uint64_t *first, uint64_t *last)
{
    const char *text = cli_option(cli, OPT_DISPATCH);
    *first = 0;
    *last = UINT64_MAX;
    if (text && !parse_range(text, first, last))
        return fail_option(&cli->task, OPT_DISPATCH, text, "a number, or a range such as 10..20");
    return true;
}

bool compile_kernel_regex(struct cli *cli, regex_t *regex)
{
    const char *pattern = has_option(cli, OPT_KERNEL) ? cli_option(cli, OPT_KERNEL) : ".*";
    int error = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (error == 0)
        return true;

    char why[100];
    regerror(error, regex, why, sizeof why);
    return fail_option(&cli->task, OPT_KERNEL, pattern, brief("a regular expression (%s)", why).text);
}
