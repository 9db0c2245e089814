#include "cli/commands/cli.h"
#include "trace/base/output.h"
#include "trace/base/wording.h"

#include <langinfo.h>
#include <signal.h>
#include <unistd.h>

static void print_overview(FILE *out)
{
    fputs("Usage: gputrace COMMAND [ARGUMENT...]\n\n"
          "Finds which GPU thread went wrong first, on which line, and what the wrong threads "
          "share.\n\nCommands:\n",
          out);
    for (const struct command *command = commands; command->run; command++)
        fprintf(out, "  %-11s %s\n", command->syntax.command, command->summary);
    fputs("\nExamples:\n"
          "  gputrace demo -o bad.bin && gputrace summary bad.bin\n"
          "  gputrace run kernel.comp --groups 64 --buffer 0=input.bin -o trace.bin\n"
          "  gputrace diff good.bin bad.bin\n\n"
          "`gputrace COMMAND --help` has more; gputrace-tui explores a trace; --version shows the version.\n"
          "Exit status: 0 clean or equal; 1 findings, differences or an incomplete trace; 2 trouble.\n",
          out);
}

static void on_signal(int number)
{
    static const char shrunk[] = "gputrace: an input file shrank or became unreadable while it was open: "
                                 "let its writer finish, then try again\n";
    static atomic_flag handled = ATOMIC_FLAG_INIT;
    while (number == SIGBUS && atomic_flag_test_and_set(&handled))
        pause();      /* another worker hit it first */
    output_abandon(); // NOLINT(bugprone-signal-handler): it only calls unlink()
    if (number == SIGBUS) {
        (void)!write(STDERR_FILENO, shrunk, sizeof shrunk - 1);
        _exit(EXIT_TROUBLE);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_signals(void)
{
    static const int fatal[] = {SIGBUS, SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], on_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);

    /* A closed pipe or a file size limit then fails the write, which is reported like any other error. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static bool choose_colour(struct cli *cli)
{
    const char *when = cli_option(cli, OPT_COLOR), *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
    if (!when || strcmp(when, "auto") == 0)
        cli->printer.colour =
            isatty(STDOUT_FILENO) && !(no_color && *no_color) && !(term && strcmp(term, "dumb") == 0);
    else if (strcmp(when, "always") == 0)
        cli->printer.colour = true;
    else if (strcmp(when, "never") != 0)
        return fail_option(&cli->task, OPT_COLOR, when, "auto, always or never");
    return true;
}

static void report_error(const struct cli *cli)
{
    if (!cli->bad_filter) {
        warn("%s", cli->task.error.message);
        return;
    }
    int indent = 0, column = 1;
    for (const char *at = cli->bad_filter; *at && at < cli->bad_filter + cli->bad_offset; column++)
        indent += glyph_next(&at).width;
    warn("%s, column %d: %s", cli->bad_filter == cli_option(cli, OPT_VIEW) ? "view" : "filter", column,
         cli->task.error.message);
    fputs("  ", stderr);
    print_safely(stderr, cli->bad_filter);
    fprintf(stderr, "\n  %*s^\n", indent, "");
}

static int run_command(const struct command *command, int argc, char **argv)
{
    struct cli cli = {0};
    cli.printer = (struct printer){
        .task = &cli.task, .out = stdout, .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0};
    int status = EXIT_CLEAN;
    if (parse_arguments(&cli.task, &command->syntax, argc, argv, &cli.arguments) && choose_colour(&cli)) {
        progress_start(&cli.task);
        if (cli_option(&cli, OPT_HELP))
            print_help(&command->syntax);
        else
            status = command->run(&cli);
        progress_stop();
    }
    if (!printer_finish(&cli.printer)) {
        report_error(&cli);
        status = EXIT_TROUBLE;
    }
    for (size_t i = 0; i < COUNT_OF(cli.traces); i++) {
        trace_free(cli.traces[i]);
        free(cli.selections[i]);
    }
    input_close(&cli.peeked);
    filter_free(cli.filter);
    text_free(&cli.filter_text);
    arguments_free(&cli.arguments);
    return status;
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
    bool wants_help =
        strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    const char *name = argv[wants_help && argc > 2 ? 2 : 1];
    for (const struct command *command = commands; command->run; command++)
        if (strcmp(command->syntax.command, name) == 0)
            return wants_help ? run_command(command, 1, (char *[]){"--help", NULL})
                              : run_command(command, argc - 2, argv + 2);

    if (wants_help && argc == 2) {
        print_overview(stdout);
    } else if (strcmp(name, "--version") == 0) {
        puts("gputrace " GPUTRACE_VERSION);
    } else {
        warn(access(name, F_OK) == 0
                 ? "\"%.200s\" is a file, not a command: try `gputrace summary` on it, or gputrace-tui"
                 : "no command is called \"%.200s\": see `gputrace --help`",
             name);
        return EXIT_TROUBLE;
    }
    return fflush(stdout) == 0 ? EXIT_CLEAN : EXIT_TROUBLE;
}
