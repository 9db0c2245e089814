/* Runs a command on a pseudo-terminal, and feeds what it writes to libvterm, which keeps the screen. */
#include "tests/support/terminal.h"

#include "trace/base/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, QUIET_MILLISECONDS = 15 };

static int note_property(VTermProp property, VTermValue *value, void *context)
{
    struct terminal *terminal = context;
    if (property == VTERM_PROP_ALTSCREEN)
        terminal->alternate_screen = value->boolean;
    if (property == VTERM_PROP_CURSORVISIBLE)
        terminal->cursor_hidden = !value->boolean;

    return true;
}

/* libvterm's memory lasts until the test ends, like all else that the test helpers return. */
static void *allocate_kept(size_t size, void *unused)
{
    (void)unused;
    return keep(calloc(size, 1));
}

static void leave_kept(void *block, void *unused)
{
    (void)block;
    (void)unused;
}

static void open_screen(struct terminal *terminal, int columns, int rows)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = note_property};
    static VTermAllocatorFunctions allocator = {allocate_kept, leave_kept};
    terminal->vterm = vterm_new_with_allocator(rows, columns, &allocator, NULL);
    vterm_set_utf8(terminal->vterm, true);
    terminal->screen = vterm_obtain_screen(terminal->vterm);
    vterm_screen_enable_altscreen(terminal->screen, true);
    vterm_screen_set_callbacks(terminal->screen, &callbacks, terminal);
    vterm_screen_reset(terminal->screen, true);
}

/* Runs in the child: makes the pseudo-terminal its own, and becomes the command. */
static void exec_on_terminal(const struct terminal *terminal, const char *command)
{
    setsid();
    ioctl(terminal->user_fd, TIOCSCTTY, 0);
    for (int fd = 0; fd <= 2; fd++)
        dup2(terminal->user_fd, fd);
    for (int number = 1; number < 32; number++)
        signal(number, SIG_DFL);
    setenv("TERM", "xterm-256color", true);
    unsetenv("LINES");
    unsetenv("COLUMNS");
    unsetenv("ESCDELAY");
    alarm(4 * PATIENCE_SECONDS);
    execl("/bin/sh", "sh", "-e", "-c", command, (char *)NULL);
    _exit(127);
}

struct terminal *terminal_run(int columns, int rows, const char *command, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, command);
    text_vformat(&line, command, arguments);
    va_end(arguments);

    struct terminal *terminal = keep(calloc(1, sizeof *terminal));
    terminal->fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(terminal->fd >= 0 && grantpt(terminal->fd) == 0 && unlockpt(terminal->fd) == 0);
    terminal->user_fd = open(ptsname(terminal->fd), O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert_eq(tcgetattr(terminal->user_fd, &terminal->first_modes), 0);
    open_screen(terminal, columns, rows);
    terminal_resize(terminal, columns, rows);
    terminal->child = fork();
    if (terminal->child == 0)
        exec_on_terminal(terminal, line.bytes);
    text_free(&line);
    return terminal;
}

void terminal_resize(struct terminal *terminal, int columns, int rows)
{
    /* libvterm cannot lay out a screen one column wide. */
    vterm_set_size(terminal->vterm, MAX(rows, 2), MAX(columns, 2));
    ioctl(terminal->fd, TIOCSWINSZ,
          &(struct winsize){.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns});
}

/* libvterm heeds only the first mode of a list, and curses asks for the mouse with 1006;1000. */
static void note_mouse(struct terminal *terminal, const char *output)
{
    static const char mode[] = ";1000";
    for (const char *at = strstr(output, mode); at; at = strstr(at + 1, mode))
        terminal->mouse = at[strlen(mode)] == 'h'; /* 'h' sets the mode, and 'l' resets it */
}

/* A long text comes in several reads. */
static void note_clipboard(struct terminal *terminal, const char *output)
{
    static const char start[] = ESC "]52;c;";
    const char *at = strstr(output, start);
    if (at) {
        terminal->copied = "";
        output = at + strlen(start);
    }
    if (!at && !terminal->is_copying)
        return;
    terminal->copied = format("%s%.*s", terminal->copied, (int)strcspn(output, "\a"), output);
    terminal->is_copying = !strchr(output, '\a');
}

void terminal_drain(struct terminal *terminal)
{
    char bytes[1 << 14];
    struct pollfd output = {.fd = terminal->fd, .events = POLLIN};
    while (poll(&output, 1, QUIET_MILLISECONDS) > 0) {
        ssize_t count = read(terminal->fd, bytes, sizeof bytes - 1);
        if (count <= 0)
            return;
        bytes[count] = '\0';
        note_mouse(terminal, bytes);
        note_clipboard(terminal, bytes);
        vterm_input_write(terminal->vterm, bytes, (size_t)count);
    }
}

static const char *line_text(const struct terminal *terminal, int row, int first_column)
{
    int rows, columns;
    char line[4096];
    vterm_get_size(terminal->vterm, &rows, &columns);
    size_t size = vterm_screen_get_text(terminal->screen, line, sizeof line,
                                        (VTermRect){row, row + 1, first_column, columns});
    return row < rows ? format("%.*s\n", (int)size, line) : NULL;
}

const char *screen_text(const struct terminal *terminal)
{
    int rows, columns;
    struct text text = {0};
    vterm_get_size(terminal->vterm, &rows, &columns);
    for (int row = 0; row < rows; row++)
        text_add(&text, line_text(terminal, row, 0));
    return keep(text.bytes);
}

void terminal_kill(const struct terminal *terminal)
{
    kill(-terminal->child, SIGKILL);
}

/* Waits until the text is on the screen, or until it is not. */
static void await_state(struct terminal *terminal, const char *text, bool shown)
{
    double start = seconds_now();
    while (true) {
        terminal_drain(terminal);
        bool is_on_screen = strstr(screen_text(terminal), text) != NULL;
        if (is_on_screen == shown)
            return;
        if (seconds_now() - start > PATIENCE_SECONDS) {
            terminal_kill(terminal);
            cr_assert_fail("\"%s\" is %s the screen:\n%s", text, shown ? "not on" : "still on",
                           screen_text(terminal));
        }
    }
}

void await(struct terminal *terminal, const char *text)
{
    await_state(terminal, text, true);
}

void await_gone(struct terminal *terminal, const char *text)
{
    await_state(terminal, text, false);
}

void press(struct terminal *terminal, const char *keys, const char *text)
{
    cr_assert_eq(write(terminal->fd, keys, strlen(keys)), (ssize_t)strlen(keys));
    if (text)
        await(terminal, text);
}

void click(struct terminal *terminal, VTermPos where, const char *text)
{
    const char *button = format(ESC "[<0;%d;%d", where.col + 1, where.row + 1);
    press(terminal, format("%sM%sm", button, button), text);
}

const char *copy_text(struct terminal *terminal)
{
    terminal->copied = NULL;
    press(terminal, "y", "copied: ");
    cr_assert(terminal->copied);
    return succeed("echo '%s' | base64 -d", terminal->copied);
}

VTermPos locate(const struct terminal *terminal, const char *text)
{
    VTermPos at = {0, 0};
    expect_in(screen_text(terminal), text);
    while (!strstr(line_text(terminal, at.row, 0), text))
        at.row++;
    while (!starts_with(line_text(terminal, at.row, at.col), text))
        at.col++;
    return at;
}

VTermScreenCell cell_at(const struct terminal *terminal, VTermPos where)
{
    VTermScreenCell cell;
    vterm_screen_get_cell(terminal->screen, where, &cell);
    return cell;
}

int terminal_finish(struct terminal *terminal)
{
    int status = 0;
    double start = seconds_now();
    while (waitpid(terminal->child, &status, WNOHANG) == 0) {
        terminal_drain(terminal);
        if (seconds_now() - start > PATIENCE_SECONDS) {
            terminal_kill(terminal);
            cr_assert_fail("it does not exit:\n%s", screen_text(terminal));
        }
    }
    terminal_drain(terminal);
    expect_not_in(screen_text(terminal), "Sanitizer");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void terminal_quit(struct terminal *terminal)
{
    press(terminal, "q", NULL);
    cr_expect_eq(terminal_finish(terminal), 0);
    expect_restored(terminal);
}

void expect_restored(const struct terminal *terminal)
{
    struct termios modes;
    cr_assert_eq(tcgetattr(terminal->fd, &modes), 0);
    cr_expect(modes.c_lflag == terminal->first_modes.c_lflag &&
              modes.c_iflag == terminal->first_modes.c_iflag &&
              modes.c_oflag == terminal->first_modes.c_oflag);
    cr_expect(!terminal->alternate_screen && !terminal->cursor_hidden && !terminal->mouse);
}
