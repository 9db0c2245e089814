/* One table of options drives parsing, --help and, through that, shell completion. */
#pragma once

#include "gpu/compile/preprocess.h"

enum option_id {
    OPT_END,
    OPT_OUTPUT,
    OPT_WHERE,
    OPT_JSON,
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
    OPT_COMPARE_UNLOGGED,
    OPT_POISON,
    OPT_KERNEL,
    OPT_SKIP,
    OPT_MAX_PER_KERNEL,
    OPT_DISPATCH,
    OPT_ON_FINDING,
    OPT_BINDING,
    OPT_AS,
    OPT_BEFORE,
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
    OPT_COLOR,
    OPT_HELP,
    OPT_COUNT
};

enum { MAX_COMMAND_OPTIONS = 28 };

struct cli;

struct command {
    const char *name, *operands, *summary;
    size_t least_operands, most_operands;
    int (*run)(struct cli *cli);
    enum option_id options[MAX_COMMAND_OPTIONS];
    const char *details, *examples;
};

struct arguments {
    string_list operands;
    string_list values[OPT_COUNT]; /* each time that the option was given; "" for a flag */
};

bool parse_arguments(struct task *task, const struct command *command, int argc, char **argv,
                     struct arguments *arguments);
void arguments_free(struct arguments *arguments);
void print_command_help(const struct command *command);

/* The last value given, or NULL. */
const char *option(const struct arguments *arguments, enum option_id id);

/* Fails with: --bins "x": expected WHAT. */
bool fail_option(struct task *task, enum option_id id, const char *value, const char *what);

/* These leave the result alone if the option is absent. */
bool option_count(struct task *task, const struct arguments *arguments, enum option_id id, uint64_t least,
                  uint64_t most, uint64_t *count);
bool option_tolerance(struct task *task, const struct arguments *arguments, enum option_id id,
                      double *tolerance);
