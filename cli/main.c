/* The gputrace program. It finds the command that its first argument names, parses the rest, runs the
 * command, and prints the error if that failed. */
#include "cli/command_table.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/outputs.h"
#include "cli/commands/progress.h"
#include "trace/base/output.h"
#include "trace/base/wording.h"

#include <signal.h>
#include <unistd.h>

/* ---- Signals ---- */

/* Removes a half-written file, and then lets the signal end the program. */
static void on_interrupt(int number)
{
    output_abandon(); // NOLINT(bugprone-signal-handler): it only calls unlink()
    signal(number, SIG_DFL);
    raise(number);
}

/* Inputs are mapped into memory, so reading one that has shrunk raises SIGBUS. */
static void on_bus_error(int number)
{
    static const char message[] = "gputrace: an input file shrank or became unreadable while it was open: "
                                  "let its writer finish, then try again\n";
    static atomic_flag handled = ATOMIC_FLAG_INIT;
    (void)number;

    /* Several workers may hit it at once. All but the first wait here for the exit. */
    while (atomic_flag_test_and_set(&handled))
        pause();
    output_abandon(); // NOLINT(bugprone-signal-handler): it only calls unlink()
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_TROUBLE);
}

/* A signal that the caller ignores, as nohup does with SIGHUP, stays ignored. */
static void catch_signal(int number, void (*handler)(int))
{
    if (signal(number, handler) == SIG_IGN)
        signal(number, SIG_IGN);
}

static void handle_signals(void)
{
    catch_signal(SIGBUS, on_bus_error);
    catch_signal(SIGINT, on_interrupt);
    catch_signal(SIGTERM, on_interrupt);
    catch_signal(SIGHUP, on_interrupt);

    /* A closed pipe or a file size limit then fails the write, and the command ends in good order. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* ---- Running a command ---- */

static bool terminal_takes_colour(void)
{
    const char *no_color = getenv("NO_COLOR");
    if (no_color && *no_color)
        return false;
    const char *term = getenv("TERM");
    if (term && strcmp(term, "dumb") == 0)
        return false;
    return isatty(STDOUT_FILENO);
}

static bool choose_colour(struct cli *cli)
{
    const char *when = cli_option(cli, OPT_COLOR);
    if (!when || strcmp(when, "auto") == 0)
        cli->printer.colour = terminal_takes_colour();
    else if (strcmp(when, "always") == 0)
        cli->printer.colour = true;
    else if (strcmp(when, "never") != 0)
        return fail_option(&cli->task, OPT_COLOR, when, "auto, always or never");
    return true;
}

/* Prints an error, then the filter or view that it lies in, and a caret under the place. */
static void report_text_fault(const struct text_fault *fault, const char *message)
{
    int column = 1; /* in characters */
    int indent = 0; /* in cells, of which a character may take several */
    const char *at = fault->text;
    while (*at && at < fault->text + fault->offset) {
        indent += glyph_next(&at).width;
        column++;
    }

    warn("%s, column %d: %s", fault->what, column, message);
    fputs("  ", stderr);
    print_safely(stderr, fault->text);
    fprintf(stderr, "\n  %*s^\n", indent, "");
}

static int parse_and_run(struct cli *cli, const struct command *command, int argc, char **argv)
{
    if (!parse_arguments(&cli->task, &command->syntax, argc, argv, &cli->arguments) || !choose_colour(cli))
        return EXIT_TROUBLE;
    if (has_option(cli, OPT_HELP)) {
        print_help(&command->syntax);
        return EXIT_CLEAN;
    }

    if (!claim_outputs(cli, command))
        return EXIT_TROUBLE;

    progress_start(&cli->task);
    int status = command->run(cli);
    progress_stop();
    for (size_t i = 0; i < COUNT_OF(cli->traces); i++)
        if (cli->traces[i])
            check_not_rewritten(&cli->task, cli->traces[i]->input.mapped, cli->traces[i]->name);
    return status;
}

/* `argv` holds the words after the command's name. */
static int execute(const struct command *command, int argc, char **argv)
{
    struct cli cli = {0};
    cli.printer = (struct printer){
        .task = &cli.task,
        .out = stdout,
        .unicode = locale_is_utf8(),
    };
    int status = parse_and_run(&cli, command, argc, argv);

    /* This fails if the task has failed, or if the last of the output cannot be written. */
    if (!printer_finish(&cli.printer)) {
        if (cli.fault.text)
            report_text_fault(&cli.fault, cli.task.error.message);
        else if (cli.task.reader_has_gone) /* as `head` does. Programs then end quietly, by this signal */
            on_interrupt(SIGPIPE);
        else
            warn("%s", cli.task.error.message);
        status = EXIT_TROUBLE;
    }
    cli_free(&cli);
    return status;
}

/* ---- The first argument ---- */

static void print_overview(FILE *out)
{
    fputs("Usage: gputrace COMMAND [ARGUMENT...]\n"
          "\n"
          "A debugger for GPU compute kernels. It finds which thread went wrong first, on\n"
          "which line, and what the wrong threads have in common.\n"
          "\n"
          "A trace is a file of entries: the values that kernels logged, each under a name,\n"
          "its tag. A watch is a check that gputrace adds to a kernel, such as --watch-nan.\n"
          "A finding is a failed assert, a breakpoint or watch hit, or a logged NaN or Inf.\n"
          "A recording is a folder of dispatches with their memory, ready to be replayed.\n"
          "\n"
          "Commands:\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-11s %s\n", commands[i]->syntax.command, commands[i]->summary);
    fputs("\nExamples:\n"
          "  gputrace demo -o bad.bin && gputrace summary bad.bin\n"
          "  gputrace run kernel.comp --groups 64 --buffer 0=input.bin -o trace.bin\n"
          "  gputrace diff good.bin bad.bin\n\n"
          "`gputrace COMMAND --help` describes a command, and `man gputrace` all of them.\n"
          "gputrace-tui explores a trace interactively. --version shows the version.\n"
          "Exit status: 0 success; 1 a check failed or the inputs differ; 2 an error.\n",
          out);
}

static int status_after_flush(void)
{
    return fflush(stdout) == 0 ? EXIT_CLEAN : EXIT_TROUBLE;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* Runs the command with this name, or prints the version. `argv` holds the words after the name. */
static int run_by_name(const char *name, int argc, char **argv)
{
    const struct command *command = find_command(name);
    if (command)
        return execute(command, argc, argv);
    if (strcmp(name, "--version") == 0) {
        puts("gputrace " GPUTRACE_VERSION);
        return status_after_flush();
    }

    if (access(name, F_OK) == 0)
        warn("\"%.200s\" is a file, not a command: try `gputrace summary` on it, or gputrace-tui", name);
    else
        warn("no command is called \"%.200s\": see `gputrace --help`", name);
    return EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    use_command_line_wording();
    handle_signals();

    if (argc < 2) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    if (!asks_for_help(argv[1]))
        return run_by_name(argv[1], argc - 2, argv + 2);
    if (argc > 2) /* `gputrace help diff` is `gputrace diff --help` */
        return run_by_name(argv[2], 1, (char *[]){"--help", NULL});
    print_overview(stdout);
    return status_after_flush();
}
