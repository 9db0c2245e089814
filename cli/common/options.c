#include "cli/common/options.h"

#include "trace/base/parse.h"

static const struct option_info {
    const char *name; /* with its dashes */
    const char *short_name, *value, *help;
} infos[OPT_COUNT] = {
    [OPT_OUTPUT] = {"--output", "-o", "FILE", "where to write; a name that ends in .zst is compressed"},
    [OPT_WHERE] = {"--where", NULL, "FILTER", "only these entries, as in 'tag == acc && x >= 60'"},
    [OPT_JSON] = {"--json", NULL, NULL, "print JSON"},
    [OPT_FORMAT] = {"--format", NULL, "FORMAT", "text (the default), csv or jsonl"},
    [OPT_FOLD] = {"--fold", NULL, NULL, "one row for each run of threads with equal values"},
    [OPT_PIVOT] = {"--pivot", NULL, NULL, "a row for each thread and iteration, a column for each tag"},
    [OPT_BINS] = {"--bins", NULL, "N", "how many bins (32)"},
    [OPT_RANGE] = {"--range", NULL, "LO,HI", "the range to bin (the least to the greatest value)"},
    [OPT_LOG] = {"--log", NULL, NULL, "bins of equal ratio, not equal width"},
    [OPT_GROUP] = {"--group", NULL, "N", "only this threadgroup"},
    [OPT_ATOL] = {"--atol", NULL, "X", "pass if |a-b| <= atol + rtol*|b|"},
    [OPT_RTOL] = {"--rtol", NULL, "X", "see --atol"},
    [OPT_ULP] = {"--ulp", NULL, "N", "also pass floats within N units in the last place"},
    [OPT_VIEW] = {"--view", NULL, "VIEW", "the slice, as in 'iter=0, M, N=0-16'"},
    [OPT_TAG] = {"--tag", NULL, "TAG", "only this tag; may be repeated"},
    [OPT_SIZE] = {"--size", NULL, "WxH[xD]", "the grid in threads, if the file does not record it"},
    [OPT_GROUP_SIZE] = {"--group-size", NULL, "WxH[xD]", "the threadgroup size, likewise"},
    [OPT_TAGS] = {"--tags", NULL, "FILE", "tag names (NAME.tags.json beside NAME.bin)"},
    [OPT_PATTERN] = {"--pattern", NULL, "PATTERN", "a text log's lines, as in 't={thread} {tag}={value}'"},
    [OPT_FIXED] = {"--fixed", NULL, NULL, "run the variant without the bug"},
    [OPT_GROUPS] = {"--groups", NULL, "X[,Y[,Z]]", "how many threadgroups to launch"},
    [OPT_BUFFER] = {"--buffer", NULL, "N=SOURCE",
                    "binding N (or SET:N) is FILE, a .npy, zeros:BYTES or poison:BYTES"},
    [OPT_SAVE] = {"--save", NULL, "N=FILE", "write binding N to a file, or a .npy, afterwards"},
    [OPT_PUSH] = {"--push", NULL, "LIST", "push constants, as in u32:5,f32:0.5"},
    [OPT_SPEC] = {"--spec", NULL, "ID=VALUE", "a specialisation constant"},
    [OPT_DEFINE] = {"--define", "-D", "NAME[=V]", "a macro for the compiler"},
    [OPT_INCLUDE] = {"--include", "-I", "DIR", "another folder to search for includes"},
    [OPT_REPEAT] = {"--repeat", NULL, "N", "dispatch N times, each from the same inputs"},
    [OPT_MAX_ENTRIES] = {"--max-entries", NULL, "N", "room for N scalar entries in each dispatch"},
    [OPT_ONLY] = {"--only", NULL, "FILTER", "log only these threads, groups or tags"},
    [OPT_WATCH_NAN] = {"--watch-nan", NULL, NULL, "find where NaNs are born, with no change to the source"},
    [OPT_WATCH_ACCESS] = {"--watch-access", NULL, NULL, "log each access to a buffer or to shared memory"},
    [OPT_WATCH_RACES] = {"--watch-races", NULL, NULL, "find shared-memory races and indices out of range"},
    [OPT_COMPARE_UNLOGGED] = {"--compare-unlogged", NULL, NULL,
                              "also run without logging, and say if the outputs differ"},
    [OPT_POISON] = {"--poison", NULL, "BINDING", "fill this output first, and report what stays unwritten"},
    [OPT_KERNEL] = {"--kernel", NULL, "REGEX", "only the kernels whose names match"},
    [OPT_SKIP] = {"--skip", NULL, "N", "pass over each kernel's first N dispatches"},
    [OPT_MAX_PER_KERNEL] = {"--max-per-kernel", NULL, "N", "keep N of each kernel (4); 0 for all"},
    [OPT_DISPATCH] = {"--dispatch", NULL, "N", "a recording's dispatch; record and replay take A..B too"},
    [OPT_ON_FINDING] = {"--on-finding", NULL, NULL, "keep only the first dispatch in which a watch fires"},
    [OPT_BINDING] = {"--binding", NULL, "BINDING", "a recorded binding, as N, SET:N or its name"},
    [OPT_AS] = {"--as", NULL, "TYPE[SHAPE]", "its type and shape, as in 'f16[45,64]'"},
    [OPT_BEFORE] = {"--before", NULL, NULL, "what it held before the dispatch, not after"},
    [OPT_SHADER] = {"--shader", NULL, "FILE", "an edited kernel to run instead, as source or SPIR-V"},
    [OPT_RECORD] = {"--record", NULL, "DIR", "keep the replay's own results as a recording"},
    [OPT_STRATEGY] = {"--strategy", NULL, "NAME", "random (the default) or exhaustive"},
    [OPT_TRIALS] = {"--trials", NULL, "N", "at most N trials (40, or all if exhaustive)"},
    [OPT_SECONDS] = {"--seconds", NULL, "SECONDS", "start no trial after so long"},
    [OPT_SEED] = {"--seed", NULL, "N", "for random choices (0)"},
    [OPT_SPACE] = {"--space", NULL, "FILE.json", "your own values to try, and constraints"},
    [OPT_CONFIG] = {"--config", NULL, "JSON", "run one trial, as in '{\"group_size\": 128}'"},
    [OPT_WARP] = {"--warp", NULL, "N", "threads to a request (the subgroup size, or 32)"},
    [OPT_TIMEOUT] = {"--timeout", NULL, "SECONDS", "then end the program or the trial"},
    [OPT_DEVICE] = {"--device", NULL, "NAME", "its number or part of its name (GPUTRACE_DEVICE)"},
    [OPT_COMPILER] = {"--compiler", NULL, "PROGRAM", "glslc or glslangValidator (GPUTRACE_COMPILER)"},
    [OPT_TARGET_ENV] = {"--target-env", NULL, "ENV", "what to compile for (vulkan1.1)"},
    [OPT_VALIDATE] = {"--validate", NULL, NULL, "run under the validation layer (GPUTRACE_VALIDATE=1)"},
    [OPT_COLOR] = {"--color", NULL, "WHEN", "auto (the default), always or never"},
    [OPT_HELP] = {"--help", "-h", NULL, "show this help"},
};

/* Every command takes --color and --help too. Returns OPT_END after the last. */
static enum option_id nth_option(const struct command *command, size_t n)
{
    size_t own = 0;
    while (own < MAX_COMMAND_OPTIONS && command->options[own] != OPT_END)
        own++;
    return n < own ? command->options[n] : n == own ? OPT_COLOR : n == own + 1 ? OPT_HELP : OPT_END;
}

/* Sets *attached to the value in --name=VALUE or -xVALUE. */
static bool spells(const struct option_info *info, const char *word, const char **attached)
{
    size_t length = strlen(info->name);
    *attached = NULL;
    if (starts_with(word, info->name) && (word[length] == '\0' || word[length] == '=')) {
        *attached = word[length] ? word + length + 1 : NULL;
        return true;
    }
    if (!info->short_name || !starts_with(word, info->short_name))
        return false;
    *attached = word[2] ? word + 2 : NULL;
    return true;
}

/* Abbreviations are refused: one that works today would break when an option is added. */
static bool take_option(struct task *task, const struct command *command, char ***words,
                        struct arguments *arguments)
{
    const char *word = *(*words)++, *value = NULL;
    enum option_id id;
    for (size_t n = 0; (id = nth_option(command, n)) != OPT_END && !spells(&infos[id], word, &value);)
        n++;
    if (id == OPT_END)
        return task_fail(task, GPUTRACE_E_INVALID, "%s has no option %.60s: see `gputrace %s --help`",
                         command->name, word, command->name);
    if (!infos[id].value && value)
        return task_fail(task, GPUTRACE_E_INVALID, "%s takes no value", infos[id].name);
    if (infos[id].value && !value && !(value = *(*words)++))
        return task_fail(task, GPUTRACE_E_INVALID, "%s needs a value: %s %s", word, word, infos[id].value);
    return LIST_PUSH(task, &arguments->values[id], value ? value : "");
}

bool parse_arguments(struct task *task, const struct command *command, int argc, char **argv,
                     struct arguments *arguments)
{
    bool options_ended = false;
    for (char **words = argv; words < argv + argc && task_running(task);) {
        if (options_ended || (*words)[0] != '-' || !(*words)[1])
            (void)LIST_PUSH(task, &arguments->operands, *words++);
        else if ((options_ended = strcmp(*words, "--") == 0))
            words++;
        else
            take_option(task, command, &words, arguments);
    }
    size_t count = arguments->operands.count;
    if (!option(arguments, OPT_HELP) && (count < command->least_operands || count > command->most_operands))
        task_fail(task, GPUTRACE_E_INVALID, "too %s arguments; usage: gputrace %s %s",
                  count < command->least_operands ? "few" : "many", command->name, command->operands);
    return task_running(task);
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->operands.items);
    for (size_t i = 0; i < OPT_COUNT; i++)
        free(arguments->values[i].items);
}

void print_command_help(const struct command *command)
{
    printf("Usage: gputrace %s %s [OPTION...]\n\n%s\n\nOptions:\n", command->name, command->operands,
           command->details);
    enum option_id id;
    for (size_t n = 0; (id = nth_option(command, n)) != OPT_END; n++) {
        const struct option_info *info = &infos[id];
        struct brief usage = brief("%s%s%s %s", info->short_name ? info->short_name : "",
                                   info->short_name ? ", " : "", info->name, info->value ? info->value : "");
        printf("  %-22s %s\n", usage.text, info->help);
    }
    printf("\nExamples:\n%s", command->examples);
}

const char *option(const struct arguments *arguments, enum option_id id)
{
    return arguments->values[id].count ? *LIST_LAST(&arguments->values[id]) : NULL;
}

bool fail_option(struct task *task, enum option_id id, const char *value, const char *what)
{
    return task_fail(task, GPUTRACE_E_INVALID, "%s \"%.100s\": expected %s", infos[id].name, value, what);
}

bool option_count(struct task *task, const struct arguments *arguments, enum option_id id, uint64_t least,
                  uint64_t most, uint64_t *count)
{
    const char *value = option(arguments, id);
    struct brief range = most == UINT64_MAX
                             ? brief("a whole number")
                             : brief("a whole number from %" PRIu64 " to %" PRIu64, least, most);
    return !value || (parse_count(value, count) && *count >= least && *count <= most) ||
           fail_option(task, id, value, range.text);
}

bool option_tolerance(struct task *task, const struct arguments *arguments, enum option_id id,
                      double *tolerance)
{
    const char *value = option(arguments, id);
    return !value || (parse_finite(value, tolerance) && *tolerance >= 0) ||
           fail_option(task, id, value, "a number, 0 or more");
}
