/* The table of options, and the parser and the --help that it drives. */
#include "cli/common/options.h"

#include "trace/base/parse.h"

static const struct option_info {
    const char *name;       /* with its dashes */
    const char *short_name; /* NULL if it has none */
    const char *value;      /* what --help calls its value; NULL for a flag */
    const char *help;       /* lines of at most 55 characters. A command may have its own: see own_help */
} infos[OPT_COUNT] = {
    [OPT_OUTPUT] = {"--output", "-o", "FILE", "the file to write; compressed if it ends in .zst"},
    [OPT_WHERE] = {"--where", NULL, "FILTER",
                   "use only the entries that match, as in\n"
                   "'tag == acc && x >= 60'; may be repeated"},
    [OPT_JSON] = {"--json", NULL, NULL, "print JSON"},
    [OPT_STRICT] = {"--strict", NULL, NULL,
                    "also fail if nothing was checked, if a watch could not\n"
                    "see some operation, or if a kernel that logs could\n"
                    "not be instrumented"},
    [OPT_EXPECT] = {"--expect", NULL, "FILTER",
                    "mark matching findings as expected: they are listed\n"
                    "last, and do not fail `check`; may be repeated"},
    [OPT_REPLAY] = {"--replay", NULL, NULL,
                    "for two recordings: run B's kernels on A's inputs, to\n"
                    "measure the error that each one adds"},
    [OPT_FORMAT] = {"--format", NULL, "FORMAT",
                    "text (the default), csv, jsonl, or messages, which\n"
                    "prints only the text of each printf"},
    [OPT_FOLD] = {"--fold", NULL, NULL, "merge consecutive threads that have equal values"},
    [OPT_PIVOT] = {"--pivot", NULL, NULL, "a row per thread and iteration, and a column per tag"},
    [OPT_BINS] = {"--bins", NULL, "N", "the number of bins (default: 32)"},
    [OPT_RANGE] = {"--range", NULL, "LO,HI", "the range to bin (default: from min to max)"},
    [OPT_LOG] = {"--log", NULL, NULL, "logarithmic bins"},
    [OPT_GROUP] = {"--group", NULL, "N", "show only this threadgroup"},
    [OPT_ATOL] = {"--atol", NULL, "X", "absolute tolerance: pass if |a-b| <= atol + rtol*|b|"},
    [OPT_RTOL] = {"--rtol", NULL, "X", "relative tolerance: see --atol"},
    [OPT_ULP] = {"--ulp", NULL, "N", "also pass floats within N units in the last place"},
    [OPT_VIEW] = {"--view", NULL, "VIEW", "the slice to show, as in 'iter=0, M, N=0-16'"},
    [OPT_TAG] = {"--tag", NULL, "TAG", "only this tag; may be repeated"},
    [OPT_SIZE] = {"--size", NULL, "WxH[xD]", "the grid size in threads, if the file lacks it"},
    [OPT_GROUP_SIZE] = {"--group-size", NULL, "WxH[xD]", "the threadgroup size, if the file lacks it"},
    [OPT_TAGS] = {"--tags", NULL, "FILE", "the tag names (default: NAME.tags.json for NAME.bin)"},
    [OPT_PATTERN] = {"--pattern", NULL, "PATTERN",
                     "how to parse the lines of a text log, as in\n"
                     "'t={thread} {tag}={value}'"},
    [OPT_FIXED] = {"--fixed", NULL, NULL, "run the kernel with its bug fixed"},
    [OPT_NO_LOGGING] = {"--no-logging", NULL, NULL, "compile the kernel without its dbg calls"},
    [OPT_GROUPS] = {"--groups", NULL, "X[,Y[,Z]]", "how many threadgroups to launch"},
    [OPT_BUFFER] = {"--buffer", NULL, "N=SOURCE",
                    "the contents of binding N or SET:N: a raw file, a .npy,\n"
                    "zeros:BYTES, or poison:BYTES, which reports the\n"
                    "elements that stay unwritten; may be repeated"},
    [OPT_SAVE] = {"--save", NULL, "N=FILE", "after the run, write binding N to a raw file or a .npy"},
    [OPT_PUSH] = {"--push", NULL, "LIST", "push constants, as in u32:5,f32:0.5"},
    [OPT_SPEC] = {"--spec", NULL, "ID=VALUE", "set a specialisation constant"},
    [OPT_DEFINE] = {"--define", "-D", "NAME[=V]", "define a macro for the compiler"},
    [OPT_INCLUDE] = {"--include", "-I", "DIR", "another folder to search for includes"},
    [OPT_REPEAT] = {"--repeat", NULL, "N",
                    "dispatch N times from the same inputs, and report the\n"
                    "output elements that vary"},
    [OPT_MAX_ENTRIES] = {"--max-entries", NULL, "N", "the log's capacity, in scalar entries per dispatch"},
    [OPT_ONLY] = {"--only", NULL, "FILTER",
                  "log only these threads, groups or tags, as in\n"
                  "'group == 3'"},
    [OPT_WATCH_NAN] = {"--watch-nan", NULL, NULL, "find where NaNs and overflows first appear"},
    [OPT_WATCH_ACCESS] = {"--watch-access", NULL, NULL,
                          "log each access to a buffer or to shared memory, for\n"
                          "`gputrace access`"},
    [OPT_WATCH_RACES] = {"--watch-races", NULL, NULL,
                         "find races, missing barriers, indices out of range and\n"
                         "uninitialised reads of shared memory"},
    [OPT_WATCH_UNDEFINED] = {"--watch-undefined", NULL, NULL,
                             "find undefined results, which differ between vendors"},
    [OPT_WATCH_SUSPECT] = {"--watch-suspect", NULL, NULL,
                           "find what is legal but often a bug, such as signed\n"
                           "overflow"},
    [OPT_WATCH_LOOPS] = {"--watch-loops", NULL, "N", "find endless loops: stop a thread after N iterations"},
    [OPT_WATCH_ALL] = {"--watch-all", NULL, NULL, "--watch-nan, --watch-races and --watch-undefined"},
    [OPT_STEPS] = {"--steps", NULL, "FILTER",
                   "record every instruction that these threads' groups\n"
                   "execute, for `gputrace steps` and `gputrace why`"},
    [OPT_MAX_STEPS] = {"--max-steps", NULL, "N", "the most steps to record per dispatch (default: 20M)"},
    [OPT_WINDOW] = {"--window", NULL, "STEP",
                    "if a thread's steps do not all fit, keep those from\n"
                    "about this step on, instead of its last ones"},
    [OPT_THREAD] = {"--thread", NULL, "N", "the thread, by its row-major index in the grid"},
    [OPT_LINE] = {"--line", NULL, "[FILE:]L", "start from the thread's last value on this source line"},
    [OPT_NAME] = {"--name", NULL, "VARIABLE", "with --line: the variable, as in acc or 'tile[3][15]'"},
    [OPT_STEP] = {"--step", NULL, "S", "start from this step, as `gputrace steps` numbers it"},
    [OPT_ELEMENT] = {"--element", NULL, "I", "in a recording: the output element, by its flat index"},
    [OPT_GOOD] = {"--good", NULL, "N",
                  "a thread whose result is right, to follow the values\n"
                  "that differ from it; it must have steps too"},
    [OPT_INSTRUCTIONS] = {"--instructions", NULL, NULL, "print every instruction"},
    [OPT_AGAINST] = {"--against", NULL, "NAME", "device B, by its number or part of its name"},
    [OPT_COMPARE_UNLOGGED] = {"--compare-unlogged", NULL, NULL,
                              "also run without logging, and say if the outputs differ"},
    [OPT_POISON] = {"--poison", NULL, "BINDING",
                    "fill this output with a special NaN first, and report\n"
                    "the elements that stay unwritten"},
    [OPT_KERNEL] = {"--kernel", NULL, "REGEX", "only the kernels whose names match"},
    [OPT_SKIP] = {"--skip", NULL, "N", "skip each kernel's first N dispatches"},
    [OPT_MAX_PER_KERNEL] = {"--max-per-kernel", NULL, "N",
                            "keep at most N dispatches of each kernel, or 0 for all\n"
                            "(default: 4, but all with --dispatch)"},
    [OPT_DISPATCH] = {"--dispatch", NULL, "N", "in a recording: the dispatch whose binding to open"},
    [OPT_TIME] = {"--time", NULL, NULL, "measure how long each dispatch takes on the device"},
    [OPT_ON_FINDING] = {"--on-finding", NULL, NULL,
                        "keep only the first dispatch in which a watch fires\n"
                        "(default watch: --watch-nan); the watches below need it"},
    [OPT_BINDING] = {"--binding", NULL, "BINDING", "in a recording: the binding, as N, SET:N or its name"},
    [OPT_AS] = {"--as", NULL, "TYPE",
                "the type and shape of that binding, as in 'f16[45,64]',\n"
                "or the type of a .npy that has none, as in bf16"},
    [OPT_BEFORE] = {"--before", NULL, NULL, "open the binding as it was before the dispatch"},
    [OPT_DISASSEMBLE] = {"--disassemble", NULL, NULL, "print the disassembly even if there is source"},
    [OPT_SHADER] = {"--shader", NULL, "FILE",
                    "run this kernel instead of the recorded one: GLSL, HLSL\n"
                    "or SPIR-V"},
    [OPT_RECORD] = {"--record", NULL, "DIR", "save the replay's results as a new recording"},
    [OPT_STRATEGY] = {"--strategy", NULL, "NAME", "random (the default) or exhaustive"},
    [OPT_TRIALS] = {"--trials", NULL, "N",
                    "run at most N trials (default: 40, but no limit with\n"
                    "--seconds or an exhaustive search)"},
    [OPT_SECONDS] = {"--seconds", NULL, "SECONDS", "start no new trial after this long"},
    [OPT_SEED] = {"--seed", NULL, "N", "the seed for random choices (default: 0)"},
    [OPT_SPACE] = {"--space", NULL, "FILE.json", "the settings and values to try, and their constraints"},
    [OPT_CONFIG] = {"--config", NULL, "JSON", "run just this trial, as in '{\"group_size\": 128}'"},
    [OPT_WARP] = {"--warp", NULL, "N",
                  "threads per warp (default: the device's subgroup size,\n"
                  "or 32 for a CPU device)"},
    [OPT_TIMEOUT] = {"--timeout", NULL, "SECONDS",
                     "after this long, end the program and all that it\n"
                     "started, save what there is, and exit with 124"},
    [OPT_DEVICE] = {"--device", NULL, "NAME",
                    "the Vulkan device, by its number or part of its name\n"
                    "(default: $GPUTRACE_DEVICE, or else a discrete GPU)"},
    [OPT_COMPILER] = {"--compiler", NULL, "PROGRAM", "glslc or glslangValidator (or set GPUTRACE_COMPILER)"},
    [OPT_TARGET_ENV] = {"--target-env", NULL, "ENV", "the compiler's target (default: vulkan1.1)"},
    [OPT_VALIDATE] = {"--validate", NULL, NULL,
                      "run under Vulkan's validation layer (or set\n"
                      "GPUTRACE_VALIDATE=1)"},
    [OPT_CHECK] = {"--check", NULL, "NAME", "run only the checks whose names start with NAME"},
    [OPT_DEMO] = {"--demo", NULL, NULL,
                  "run the demo NAME (default: softmax) with its bug and\n"
                  "without, and explore both runs"},
    [OPT_RUN] = {"--run", NULL, "COMMAND", "the shell command that writes TRACE; the key R runs it"},
    [OPT_VERSION] = {"--version", NULL, NULL, "show the version"},
    [OPT_COLOR] = {"--color", NULL, "WHEN", "auto (the default), always or never"},
    [OPT_HELP] = {"--help", "-h", NULL, "show this help"},
};

/* "gputrace diff" or "gputrace-tui". */
static struct brief invocation(const struct syntax *syntax)
{
    return syntax->command ? brief("gputrace %s", syntax->command) : brief("gputrace-tui");
}

/* The option's row of the table, with the command's own wording if it has some. */
static struct option_info option_in(const struct syntax *syntax, enum option_id id)
{
    struct option_info info = infos[id];
    for (size_t i = 0; i < COUNT_OF(syntax->own_help); i++) {
        if (syntax->own_help[i].id == id) {
            info.value = syntax->own_help[i].value;
            info.help = syntax->own_help[i].help;
        }
    }
    assert(!info.value == !infos[id].value);
    return info;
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

    struct option_info info = option_in(syntax, id);
    bool is_flag = !info.value;
    if (is_flag && value)
        return task_fail(task, GPUTRACE_E_INVALID, "%s takes no value", info.name);
    if (!value)
        value = is_flag ? "" : take_word(words);
    if (!value)
        return task_fail(task, GPUTRACE_E_INVALID, "%s needs a value: %s %s", word, word, info.value);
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

static void print_option_help(struct option_info info)
{
    struct brief usage = {""};
    if (info.short_name)
        append_to(usage.text, sizeof usage.text, "%s, ", info.short_name);
    append_to(usage.text, sizeof usage.text, "%s %s", info.name, info.value ? info.value : "");

    const char *label = usage.text;
    const char *line = info.help;
    while (*line) {
        int length = (int)strcspn(line, "\n");
        printf("  %-22s %.*s\n", label, length, line);
        label = "";
        line += length;
        if (*line == '\n')
            line++;
    }
}

void print_help(const struct syntax *syntax)
{
    printf("Usage: %s [OPTION...] %s\n\n%s\n\nOptions:\n", invocation(syntax).text, syntax->operands,
           syntax->details);
    struct option_list accepted = accepted_options(syntax);
    for (size_t i = 0; i < accepted.count; i++)
        print_option_help(option_in(syntax, accepted.ids[i]));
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
