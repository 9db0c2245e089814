/* gputrace kernel: the source of a dispatch's kernel, or its disassembly, or its SPIR-V as a file. */
#include "cli/commands/choosers.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "gpu/spirv/show/kernel_text.h"
#include "trace/base/output.h"
#include "trace/recording/recording.h"

enum { KERNELS_SUGGESTED = 6 };

/* ---- Choosing a dispatch ---- */

/* Is offered every dispatch in turn. It chooses the first that --dispatch and --kernel select, provided that
 * they all have the same module. */
struct chooser {
    struct task *task;
    uint64_t number; /* ANY_JOB if there is no --dispatch */
    regex_t kernel;

    uint32_t chosen;
    struct map modules;    /* the different ones that were selected */
    char suggestions[320]; /* the first dispatch of some of those */
};

static void offer(struct chooser *chooser, uint32_t number, const char *kernel, uint64_t module)
{
    bool is_selected = chooser->number == ANY_JOB || chooser->number == number;
    if (!is_selected || !kernel_matches(&chooser->kernel, kernel) ||
        map_get(&chooser->modules, module) != MAP_ABSENT)
        return;

    size_t earlier = chooser->modules.count;
    if (earlier == 0)
        chooser->chosen = number;
    if (earlier < KERNELS_SUGGESTED)
        append_to(chooser->suggestions, sizeof chooser->suggestions, "%s%" PRIu32 " (%.36s)",
                  earlier ? ", " : "", number, kernel);
    map_put(chooser->task, &chooser->modules, module, 0);
}

static bool check_choice(struct cli *cli, const struct chooser *chooser)
{
    size_t count = chooser->modules.count;
    if (count == 0)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "%.200s has no such dispatch: `gputrace dispatches` lists those that it has",
                         operand(cli, 0));
    if (count > 1)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "there are %s kernels, so say which with --dispatch: %s%s", brief_count(count).text,
                         chooser->suggestions, count > KERNELS_SUGGESTED ? ", ..." : "");
    return task_running(&cli->task);
}

/* ---- Showing its kernel ---- */

struct shown_kernel {
    const char *name;
    const void *spirv; /* NULL if it was not kept */
    size_t size;
    const struct symbols *symbols; /* a trace's, which may have the source as it was written; or NULL */
};

/* Tabs and line breaks stay as they are. Whatever else could control a terminal is spelt out. */
static void print_text(struct cli *cli, const char *text)
{
    FILE *out = begin_output(cli)->out;
    const char *at = text;
    while (*at) {
        if (*at == '\n' || *at == '\t' || starts_with(at, "\r\n")) {
            fputc(*at, out);
            at++;
        } else {
            fputs(glyph_next(&at).bytes, out);
        }
    }
    if (!ends_with(text, "\n"))
        fputc('\n', out);
}

static size_t count_texts(const struct symbols *symbols)
{
    size_t count = 0;
    for (size_t i = 0; i < symbols->files.count; i++)
        if (symbols->files.items[i].text)
            count++;
    return count;
}

/* A file that is alone gets no heading, so that the output can be compiled. */
static void print_files(struct cli *cli, const struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->files.count; i++) {
        const struct source_file *file = &symbols->files.items[i];
        if (symbols->files.count > 1)
            say_line(begin_output(cli), STYLE_ACCENT, "// ---- %s%s ----", file->name,
                     file->text ? "" : ": its text was not kept");
        if (file->text)
            print_text(cli, file->text);
    }
}

/* Returns whether there is any source. A trace's symbols have it from before `preprocess`, but they leave out
 * a text that does not match its line numbers, which the module may still have. */
static bool print_source_files(struct cli *cli, const struct shown_kernel *kernel)
{
    struct symbols embedded = {0};
    const struct symbols *best = kernel->symbols ? kernel->symbols : &embedded;
    size_t texts = count_texts(best);
    bool is_whole = texts > 0 && texts == best->files.count;
    if (!is_whole && kernel->spirv &&
        read_kernel_sources(&cli->task, kernel->spirv, kernel->size, &embedded) &&
        embedded.files.count > texts)
        best = &embedded;

    bool has_source = task_running(&cli->task) && count_texts(best) > 0;
    if (has_source)
        print_files(cli, best);
    symbols_free(&embedded);
    return has_source;
}

static void print_disassembly(struct cli *cli, const struct shown_kernel *kernel)
{
    struct text text = {0};
    struct brief fallback;
    if (disassemble_kernel(&cli->task, kernel->spirv, kernel->size, &text, &fallback)) {
        if (!has_option(cli, OPT_DISASSEMBLE))
            warn("%s holds no source, so these are its instructions", kernel->name);
        if (*fallback.text)
            warn("%s; listing only the functions", fallback.text);
        print_text(cli, text_string(&text));
    }
    text_free(&text);
}

static void show(struct cli *cli, const struct shown_kernel *kernel)
{
    bool wants_source = !has_option(cli, OPT_OUTPUT) && !has_option(cli, OPT_DISASSEMBLE);
    if ((wants_source && print_source_files(cli, kernel)) || !task_running(&cli->task))
        return;
    if (!kernel->spirv) {
        task_fail(
            &cli->task, GPUTRACE_E_INVALID,
            "%.200s does not hold the SPIR-V of %.100s. Only `run`, `capture` and `replay` keep it, and in "
            "release 0.1.0 they did not: trace the program again, or use `gputrace record`",
            operand(cli, 0), kernel->name);
        return;
    }

    if (!has_option(cli, OPT_OUTPUT)) {
        print_disassembly(cli, kernel);
        return;
    }
    const char *path = output_path(cli, "kernel.spv", OUTPUT_BINARY);
    if (path && write_file(&cli->task, path, kernel->spirv, kernel->size))
        warn("wrote %s: the SPIR-V of %s", output_name(path), kernel->name);
}

/* ---- The command ---- */

static void show_recorded(struct cli *cli, struct chooser *chooser)
{
    struct task *task = &cli->task;
    struct recording recording;
    if (recording_open(task, operand(cli, 0), &recording)) {
        /* A job that was skipped has no module. If it is asked for, recording_job() says so. */
        for (size_t i = 0; i < recording.jobs.count; i++) {
            const struct job *job = &recording.jobs.items[i];
            if (!job->skipped || job->number == chooser->number)
                offer(chooser, job->number, job->kernel, string_key(job->spirv.hash));
        }
        struct job *job =
            check_choice(cli, chooser) ? recording_job(task, &recording, chooser->chosen) : NULL;
        if (job && blob_load(task, recording.folder, job->spirv_size, &job->spirv))
            show(cli, &(struct shown_kernel){job->kernel, job->spirv.bytes, job->spirv_size, NULL});
    }
    recording_free(&recording);
}

static void show_traced(struct cli *cli, struct chooser *chooser)
{
    const struct trace *trace = open_whole_trace(cli);
    if (!trace)
        return;

    /* The findings about a run's outputs have dispatches of their own, with no kernel behind them. */
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        const char *name = dispatch->kernel ? dispatch->kernel : "";
        if (!dispatch->is_array || i == 0 || i == chooser->number)
            offer(chooser, dispatch->number, name, dispatch->module ? dispatch->module : string_key(name));
    }
    if (!check_choice(cli, chooser))
        return;

    const struct dispatch *dispatch = &trace->dispatches.items[chooser->chosen];
    const struct kept_module *module = modules_find(&trace->modules, dispatch->module);
    struct shown_kernel kernel = {.name = dispatch->kernel ? dispatch->kernel : "its kernel",
                                  .symbols = dispatch->symbols};
    if (module) {
        kernel.spirv = module->bytes;
        kernel.size = module->size;
    }
    show(cli, &kernel);
}

static int run_kernel_command(struct cli *cli)
{
    struct chooser chooser = {.task = &cli->task, .number = ANY_JOB};
    if (!option_count(&cli->task, &cli->arguments, OPT_DISPATCH, 0, UINT32_MAX, &chooser.number) ||
        !compile_kernel_regex(cli, &chooser.kernel))
        return EXIT_TROUBLE;

    if (is_folder(operand(cli, 0)))
        show_recorded(cli, &chooser);
    else
        show_traced(cli, &chooser);
    regfree(&chooser.kernel);
    map_free(&chooser.modules);
    return EXIT_CLEAN;
}

const struct command kernel_command = {
    .summary = "print a kernel's source or disassembly, or save its SPIR-V",
    .run = run_kernel_command,
    .syntax.command = "kernel",
    .syntax.operands = "TRACE|DIR",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_DISPATCH, OPT_KERNEL, OPT_DISASSEMBLE, OPT_OUTPUT},
    .syntax.own_help = {{OPT_DISPATCH, "N", "the kernel of this dispatch"},
                        {OPT_KERNEL, "REGEX", "the kernel whose name matches"},
                        {OPT_OUTPUT, "FILE.spv", "print nothing, and save the program's original SPIR-V"}},
    .syntax.details = "Prints the source of a dispatch's kernel, or its disassembly if there is no\n"
                      "source. The disassembly comes from spirv-dis. If that is not installed, gputrace\n"
                      "lists the module's functions itself.",
    .syntax.examples = "  gputrace kernel trace.bin --dispatch 12\n"
                       "  gputrace kernel recording --kernel softmax -o softmax.spv\n",
};
