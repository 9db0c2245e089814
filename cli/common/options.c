/* The table of options, and the parser and the --help that it drives. */
#include "cli/common/options.h"

#include "trace/base/parse.h"

static const struct option_info {
    const char *name;       /* with its dashes */
    const char *short_name; /* NULL if it has none */
    const char *value;      /* what --help calls its value; NULL for a flag */
    const char *help;
} infos[OPT_COUNT] = {
    [OPT_OUTPUT] = {"--output", "-o", "FILE", "where to write; a name that ends in .zst is compressed"},
    [OPT_WHERE] = {"--where", NULL, "FILTER",
                   "only these entries, as in 'tag == acc && x >= 60'; may be repeated"},
    [OPT_JSON] = {"--json", NULL, NULL, "print JSON"},
    [OPT_STRICT] = {"--strict", NULL, NULL, "also fail if any operation, or every dispatch, went unwatched"},
    [OPT_EXPECT] = {"--expect", NULL, "FILTER",
                    "list these findings last, and do not fail on them; may be repeated"},
    [OPT_REPLAY] = {"--replay", NULL, NULL, "run B's kernels on A's inputs, to see the error that each adds"},
    [OPT_FORMAT] = {"--format", NULL, "FORMAT", "text (the default), csv, jsonl or messages"},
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
    [OPT_NO_LOGGING] = {"--no-logging", NULL, NULL, "compile the kernel's dbg_ calls out"},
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
    [OPT_WATCH_RACES] = {"--watch-races", NULL, NULL,
                         "find races, missing barriers and indices out of range"},
    [OPT_WATCH_UNDEFINED] = {"--watch-undefined", NULL, NULL,
                             "find what works on one vendor and fails on the next"},
    [OPT_WATCH_SUSPECT] = {"--watch-suspect", NULL, NULL, "find what is legal, but often a bug"},
    [OPT_WATCH_LOOPS] = {"--watch-loops", NULL, "N",
                         "stop a thread after N passes of a loop, and name the loop"},
    [OPT_WATCH_ALL] = {"--watch-all", NULL, NULL, "--watch-nan, --watch-races and --watch-undefined"},
    [OPT_STEPS] = {"--steps", NULL, "FILTER", "record every step of the groups that hold these threads"},
    [OPT_MAX_STEPS] = {"--max-steps", NULL, "N", "room for N steps in each dispatch (20M)"},
    [OPT_WINDOW] = {"--window", NULL, "STEP", "if a thread does not fit, keep its steps from about here on"},
    [OPT_THREAD] = {"--thread", NULL, "N", "the thread, by its number"},
    [OPT_LINE] = {"--line", NULL, "[FILE:]L", "the line of source"},
    [OPT_NAME] = {"--name", NULL, "VARIABLE", "the variable, as in acc or 'tile[3][15]'"},
    [OPT_STEP] = {"--step", NULL, "S", "the thread's step, as `gputrace steps` numbers it"},
    [OPT_ELEMENT] = {"--element", NULL, "I", "the element of a recorded output, counted flat"},
    [OPT_GOOD] = {"--good", NULL, "N", "a recorded thread that is right, to follow what differs from it"},
    [OPT_INSTRUCTIONS] = {"--instructions", NULL, NULL,
                          "every instruction, not only assignments and branches"},
    [OPT_AGAINST] = {"--against", NULL, "NAME", "the other device, likewise"},
    [OPT_COMPARE_UNLOGGED] = {"--compare-unlogged", NULL, NULL,
                              "also run without logging, and say if the outputs differ"},
    [OPT_POISON] = {"--poison", NULL, "BINDING", "fill this output first, and report what stays unwritten"},
    [OPT_KERNEL] = {"--kernel", NULL, "REGEX", "only the kernels whose names match"},
    [OPT_SKIP] = {"--skip", NULL, "N", "pass over each kernel's first N dispatches"},
    [OPT_MAX_PER_KERNEL] = {"--max-per-kernel", NULL, "N", "keep N of each kernel (4); 0 for all"},
    [OPT_DISPATCH] = {"--dispatch", NULL, "N",
                      "only this dispatch; capture, record, replay and dispatches take A..B"},
    [OPT_TIME] = {"--time", NULL, NULL, "measure how long each dispatch takes on the device"},
    [OPT_ON_FINDING] = {"--on-finding", NULL, NULL, "keep only the first dispatch in which a watch fires"},
    [OPT_BINDING] = {"--binding", NULL, "BINDING", "a recorded binding, as N, SET:N or its name"},
    [OPT_AS] = {"--as", NULL, "TYPE", "the type of a binding or a raw .npy, as in bf16 or 'f16[45,64]'"},
    [OPT_BEFORE] = {"--before", NULL, NULL, "what it held before the dispatch, not after"},
    [OPT_DISASSEMBLE] = {"--disassemble", NULL, NULL, "print the instructions even if there is source"},
    [OPT_SHADER] = {"--shader", NULL, "FILE", "an edited kernel to run instead, as source or SPIR-V"},
    [OPT_RECORD] = {"--record", NULL, "DIR", "keep the replay's own results as a recording"},
    [OPT_STRATEGY] = {"--strategy", NULL, "NAME", "random (the default) or exhaustive"},
    [OPT_TRIALS] = {"--trials", NULL, "N", "at most N trials (40, or all if exhaustive)"},
    [OPT_SECONDS] = {"--seconds", NULL, "SECONDS", "start no trial after so long"},
    [OPT_SEED] = {"--seed", NULL, "N", "for random choices (0)"},
    [OPT_SPACE] = {"--space", NULL, "FILE.json", "your own values to try, and constraints"},
    [OPT_CONFIG] = {"--config", NULL, "JSON", "run one trial, as in '{\"group_size\": 128}'"},
    [OPT_WARP] = {"--warp", NULL, "N", "threads to a request (the subgroup size, or 32)"},
    [OPT_TIMEOUT] = {"--timeout", NULL, "SECONDS", "end a program, run, trial or check that takes longer"},
    [OPT_DEVICE] = {"--device", NULL, "NAME", "its number or part of its name (GPUTRACE_DEVICE)"},
    [OPT_COMPILER] = {"--compiler", NULL, "PROGRAM", "glslc or glslangValidator (GPUTRACE_COMPILER)"},
    [OPT_TARGET_ENV] = {"--target-env", NULL, "ENV", "what to compile for (vulkan1.1)"},
    [OPT_VALIDATE] = {"--validate", NULL, NULL, "run under the validation layer (GPUTRACE_VALIDATE=1)"},
    [OPT_CHECK] = {"--check", NULL, "NAME", "only the checks whose names start so"},
    [OPT_DEMO] = {"--demo", NULL, NULL, "run demo NAME (softmax) with its bug and without, and explore both"},
    [OPT_RUN] = {"--run", NULL, "COMMAND", "the shell command that writes the trace; R runs it"},
    [OPT_VERSION] = {"--version", NULL, NULL, "show the version"},
    [OPT_COLOR] = {"--color", NULL, "WHEN", "auto (the default), always or never"},
    [OPT_HELP] = {"--help", "-h", NULL, "show this help"},
};

/* "gputrace diff" or "gputrace-tui". */
static struct brief invocation(const struct syntax *syntax)
{
    return syntax->command ? brief("gputrace %s", syntax->command) : brief("gputrace-tui");
}

struct option_list {
    enum option_id ids[MAX_COMMAND_OPTIONS + 2];
    size_t count;
};

/* The options that a syntax lists, and then those that it takes without listing them. */
static struct option_list accepted_options(const struct syntax *syntax)
{
    struct option_list list = {0};
    for (size_t i = 0; i < MAX_COMMAND_OPTIONS && syntax->options[i] != OPT_END; i++)
        list.ids[list.count++] = syntax->options[i];
    if (syntax->command)
        list.ids[list.count++] = OPT_COLOR;
    list.ids[list.count++] = OPT_HELP;
    return list;
}

/* Whether a word names this option. If so, sets *attached to the value in --name=VALUE or -xVALUE, or to
 * NULL. Abbreviations are refused: one that works today would break when an option is added. */
static bool names_option(const char *word, const struct option_info *info, const char **attached)
{
    if (starts_with(word, info->name)) {
        const char *rest = word + strlen(info->name);
        *attached = *rest == '=' ? rest + 1 : NULL;
        return *rest == '\0' || *rest == '=';
    }
    if (info->short_name && starts_with(word, info->short_name)) {
        const char *rest = word + strlen(info->short_name);
        *attached = *rest ? rest : NULL;
        return true;
    }
    return false;
}

/* OPT_END if the syntax has no such option. */
static enum option_id find_option(const struct syntax *syntax, const char *word, const char **attached)
{
    struct option_list accepted = accepted_options(syntax);
    for (size_t i = 0; i < accepted.count; i++)
        if (names_option(word, &infos[accepted.ids[i]], attached))
            return accepted.ids[i];
    return OPT_END;
}

/* The words that are still to be parsed. */
struct words {
    char **next, **end;
};

/* NULL after the last. */
static const char *take_word(struct words *words)
{
    return words->next < words->end ? *words->next++ : NULL;
}

/* Stores the option that `word` names. Its value, if it needs one and has none attached, is the next word. */
static bool take_option(struct task *task, const struct syntax *syntax, const char *word, struct words *words,
                        struct arguments *arguments)
{
    const char *value = NULL;
    enum option_id id = find_option(syntax, word, &value);
    if (id == OPT_END)
        return task_fail(task, GPUTRACE_E_INVALID, "%s has no option %.60s: see `%s --help`",
                         syntax->command ? syntax->command : "the explorer", word, invocation(syntax).text);

    const struct option_info *info = &infos[id];
    bool is_flag = !info->value;
    if (is_flag && value)
        return task_fail(task, GPUTRACE_E_INVALID, "%s takes no value", info->name);
    if (!value)
        value = is_flag ? "" : take_word(words);
    if (!value)
        return task_fail(task, GPUTRACE_E_INVALID, "%s needs a value: %s %s", word, word, info->value);
    return LIST_PUSH(task, &arguments->values[id], value);
}

bool fail_usage(struct task *task, const struct syntax *syntax, bool too_few)
{
    return task_fail(task, GPUTRACE_E_INVALID, "too %s arguments; usage: %s %s", too_few ? "few" : "many",
                     invocation(syntax).text, syntax->operands);
}

bool parse_arguments(struct task *task, const struct syntax *syntax, int argc, char **argv,
                     struct arguments *arguments)
{
    struct words words = {.next = argv, .end = argv + argc};
    bool options_ended = false;
    while (words.next < words.end && task_running(task)) {
        const char *word = take_word(&words);
        bool is_operand = options_ended || word[0] != '-' || strcmp(word, "-") == 0;
        if (is_operand)
            (void)LIST_PUSH(task, &arguments->operands, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else
            take_option(task, syntax, word, &words, arguments);
    }
    if (!task_running(task))
        return false;

    size_t count = arguments->operands.count;
    bool too_few = count < syntax->least_operands;
    if (!option(arguments, OPT_HELP) && (too_few || count > syntax->most_operands))
        return fail_usage(task, syntax, too_few);
    return true;
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->operands.items);
    for (size_t i = 0; i < OPT_COUNT; i++)
        free(arguments->values[i].items);
}

static void print_option_help(const struct option_info *info)
{
    struct brief usage = {""};
    if (info->short_name)
        append_to(usage.text, sizeof usage.text, "%s, ", info->short_name);
    append_to(usage.text, sizeof usage.text, "%s %s", info->name, info->value ? info->value : "");
    printf("  %-22s %s\n", usage.text, info->help);
}

void print_help(const struct syntax *syntax)
{
    printf("Usage: %s %s [OPTION...]\n\n%s\n\nOptions:\n", invocation(syntax).text, syntax->operands,
           syntax->details);
    struct option_list accepted = accepted_options(syntax);
    for (size_t i = 0; i < accepted.count; i++)
        print_option_help(&infos[accepted.ids[i]]);
    printf("\nExamples:\n%s", syntax->examples);
}

const char *option(const struct arguments *arguments, enum option_id id)
{
    const string_list *values = &arguments->values[id];
    return values->count ? *LIST_LAST(values) : NULL;
}

bool fail_option(struct task *task, enum option_id id, const char *value, const char *what)
{
    return task_fail(task, GPUTRACE_E_INVALID, "%s \"%.100s\": expected %s", infos[id].name, value, what);
}

bool option_count(struct task *task, const struct arguments *arguments, enum option_id id, uint64_t least,
                  uint64_t most, uint64_t *count)
{
    const char *value = option(arguments, id);
    if (!value)
        return true;
    if (parse_count(value, count) && *count >= least && *count <= most)
        return true;
    if (most == UINT64_MAX)
        return fail_option(task, id, value, "a whole number");
    return fail_option(task, id, value,
                       brief("a whole number from %" PRIu64 " to %" PRIu64, least, most).text);
}

bool option_non_negative(struct task *task, const struct arguments *arguments, enum option_id id,
                         double *number)
{
    const char *value = option(arguments, id);
    if (!value)
        return true;
    if (parse_finite(value, number) && *number >= 0)
        return true;
    return fail_option(task, id, value, "a number, 0 or more");
}
