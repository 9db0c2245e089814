/* The options of gputrace and gputrace-tui. One table drives parsing, --help and, through that, shell
 * completion. Each command lists the options that it takes. */
#pragma once

#include "gpu/compile/preprocess.h"

enum option_id {
    OPT_END, /* ends a list of options */
    OPT_OUTPUT,
    OPT_WHERE,
    OPT_JSON,
    OPT_STRICT,
    OPT_EXPECT,
    OPT_REPLAY,
    OPT_FORMAT,
    OPT_FOLD,
    OPT_PIVOT,
    OPT_BINS,
    OPT_RANGE,
    OPT_LOG,
    OPT_GROUP,
    OPT_VIEW,
    OPT_ATOL,
    OPT_RTOL,
    OPT_ULP,
    OPT_TAG,
    OPT_SIZE,
    OPT_GROUP_SIZE,
    OPT_TAGS,
    OPT_PATTERN,
    OPT_FIXED,
    OPT_NO_LOGGING,
    OPT_GROUPS,
    OPT_BUFFER,
    OPT_SAVE,
    OPT_PUSH,
    OPT_SPEC,
    OPT_DEFINE,
    OPT_INCLUDE,
    OPT_REPEAT,
    OPT_MAX_ENTRIES,
    OPT_ONLY,
    OPT_WATCH_NAN,
    OPT_WATCH_ACCESS,
    OPT_WATCH_RACES,
    OPT_WATCH_UNDEFINED,
    OPT_WATCH_SUSPECT,
    OPT_WATCH_LOOPS,
    OPT_WATCH_ALL,
    OPT_STEPS,
    OPT_MAX_STEPS,
    OPT_WINDOW,
    OPT_THREAD,
    OPT_LINE,
    OPT_NAME,
    OPT_STEP,
    OPT_ELEMENT,
    OPT_GOOD,
    OPT_INSTRUCTIONS,
    OPT_AGAINST,
    OPT_COMPARE_UNLOGGED,
    OPT_POISON,
    OPT_KERNEL,
    OPT_SKIP,
    OPT_MAX_PER_KERNEL,
    OPT_DISPATCH,
    OPT_TIME,
    OPT_ON_FINDING,
    OPT_BINDING,
    OPT_AS,
    OPT_BEFORE,
    OPT_DISASSEMBLE,
    OPT_SHADER,
    OPT_RECORD,
    OPT_STRATEGY,
    OPT_TRIALS,
    OPT_SECONDS,
    OPT_SEED,
    OPT_SPACE,
    OPT_CONFIG,
    OPT_WARP,
    OPT_TIMEOUT,
    OPT_DEVICE,
    OPT_COMPILER,
    OPT_TARGET_ENV,
    OPT_VALIDATE,
    OPT_CHECK,
    OPT_DEMO,
    OPT_RUN,
    OPT_VERSION,
    OPT_COLOR,
    OPT_HELP,
    OPT_COUNT
};

enum { MAX_COMMAND_OPTIONS = 40, MAX_OWN_HELP = 6 };

/* What one command's --help says of an option, where the table's shared wording would be wrong for it. */
struct option_help {
    enum option_id id;
    const char *value; /* what to call its value; NULL for a flag */
    const char *help;
};

/* What a command line may hold, and what --help says about it. */
struct syntax {
    const char *command;  /* such as "diff"; NULL for gputrace-tui, which has no commands */
    const char *operands; /* as the usage line shows them */
    size_t least_operands, most_operands;
    enum option_id options[MAX_COMMAND_OPTIONS]; /* without --help, and a command's --color */
    struct option_help own_help[MAX_OWN_HELP];
    const char *details, *examples; /* lines of at most 80 characters */
};

/* All zeros is an empty one. The strings belong to argv. */
struct arguments {
    string_list operands;
    string_list values[OPT_COUNT]; /* one for each time that the option was given; "" for a flag */
};

/* `argv` holds only the words after the program and its command. Free the arguments even on failure. */
bool parse_arguments(struct task *task, const struct syntax *syntax, int argc, char **argv,
                     struct arguments *arguments);
void arguments_free(struct arguments *arguments);

/* Fails with the usage line, for a wrong number of operands. */
bool fail_usage(struct task *task, const struct syntax *syntax, bool too_few);

/* Prints the usage, the options and the examples on standard output. */
void print_help(const struct syntax *syntax);

/* The last value given, or NULL if the option is absent. */
const char *option(const struct arguments *arguments, enum option_id id);

/* Fails with a message such as: --bins "x": expected WHAT. */
bool fail_option(struct task *task, enum option_id id, const char *value, const char *what);

/* These read an option's value as a number, and leave the result alone if the option is absent. */
bool option_count(struct task *task, const struct arguments *arguments, enum option_id id, uint64_t least,
                  uint64_t most, uint64_t *count);
bool option_non_negative(struct task *task, const struct arguments *arguments, enum option_id id,
                         double *number);
