/* What a command of gputrace is, and the state that it runs with.
 *
 * Each command is a .c file of this folder with no header. It defines a `struct command`, which
 * cli/command_table.c lists. The files that have headers are what the commands share. */
#pragma once

#include "cli/common/operands.h"
#include "trace/query/filter.h"
#include "trace/report/printer.h"
#include "trace/steps/steps.h"

enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

/* An error in a filter or a view that the user typed, for main() to point at. */
struct text_fault {
    const char *what; /* "filter" or "view" */
    const char *text; /* NULL if the error lies in no such text */
    size_t offset;
};

/* One run of one command. cli_free() frees all that it points to, so a command can return at any point. */
struct cli {
    struct task task;
    struct arguments arguments;
    struct printer printer; /* of standard output: see begin_output() */
    struct text_fault fault;

    bool only_compares;         /* it shows only the few elements of an array that a diff picks out */
    struct input peeked;        /* operand 0, if it has been read to see what it is */
    struct trace *traces[2];    /* those that the command has opened or made */
    struct steps *steps[2];     /* of a dispatch of each */
    struct filter *filter;      /* from --where and the tags asked for, or from --only */
    struct filter *step_filter; /* from --steps */
    struct text filter_text;
    uint64_t *selections[2]; /* what the filter matches in each trace */
    uint64_t *expected;      /* what --expect matches in the first */
};

struct command {
    struct syntax syntax;
    const char *summary;   /* its line in `gputrace --help` */
    bool runs_program;     /* its operands are another program's command line */
    bool updates_in_place; /* -o may name its operand */

    /* Returns the exit status. If it leaves the task failed, main() prints the error and exits with
     * EXIT_TROUBLE, whatever it returned. */
    int (*run)(struct cli *cli);
};

void cli_free(struct cli *cli);

/* The last value given for an option, or NULL if it is absent. */
static inline const char *cli_option(const struct cli *cli, enum option_id id)
{
    return option(&cli->arguments, id);
}

static inline bool has_option(const struct cli *cli, enum option_id id)
{
    return cli_option(cli, id) != NULL;
}

/* Every value given for an option, in order. */
static inline const string_list *option_values(const struct cli *cli, enum option_id id)
{
    return &cli->arguments.values[id];
}

/* NULL if there are not so many. */
static inline const char *operand(const struct cli *cli, size_t i)
{
    return i < cli->arguments.operands.count ? cli->arguments.operands.items[i] : NULL;
}

/* Notes that the task's error lies at an offset in a filter. The text must outlive the command. */
void blame_filter(struct cli *cli, const char *text, size_t offset);

/* Parses a filter that the user typed. On failure it returns NULL, and notes where the error lies. */
struct filter *parse_user_filter(struct cli *cli, const char *text);
