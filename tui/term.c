#include "tui/term.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <langinfo.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE_MILLISECONDS = 25, MAX_SIDE = 2000 };

static struct {
    SCREEN *screen;
    FILE *keyboard;
    int wake_pipe[2];
    bool mouse;
    struct look {
        attr_t attributes;
        short pair;
    } looks[ROLE_COUNT];

    /* For handlers that cannot call curses. */
    struct termios original_modes;
    char restore_sequence[256];
} term;

static volatile sig_atomic_t active, fatal_signal, resized, suspend_wanted;

/* ---- Signals ---- */

void term_wake(void)
{
    (void)!write(term.wake_pipe[1], "", 1);
}

static void note_signal(int number)
{
    if (number == SIGWINCH)
        resized = true;
    else if (number == SIGTSTP)
        suspend_wanted = true;
    else
        fatal_signal = number;
    term_wake();
}

static void on_crash(int number)
{
    static const char shrunk[] =
        "gputrace-tui: the trace file shrank or became unreadable while it was open: "
        "let its writer finish, then try again\n";
    static atomic_flag handled = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&handled))
        pause(); /* another thread crashed first */
    if (active) {
        (void)!write(STDOUT_FILENO, term.restore_sequence, strlen(term.restore_sequence));
        tcsetattr(STDOUT_FILENO, TCSANOW, &term.original_modes);
    }
    if (number == SIGBUS) {
        (void)!write(STDERR_FILENO, shrunk, sizeof shrunk - 1);
        _exit(2);
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that we were told to ignore, as nohup does, stays ignored. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && (before.sa_handler != SIG_IGN || number == SIGWINCH))
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

bool term_prepare(struct task *task)
{
    term.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "r");
    if (!term.keyboard || !isatty(STDOUT_FILENO))
        return task_fail(task, GPUTRACE_E_IO,
                         "there is no terminal to draw on: use `gputrace summary` for a report in text");
    if (pipe(term.wake_pipe) != 0)
        return task_fail(task, GPUTRACE_E_IO, "cannot make a pipe: too many files are open");
    for (size_t i = 0; i < 2; i++) {
        fcntl(term.wake_pipe[i], F_SETFL, O_NONBLOCK);
        fcntl(term.wake_pipe[i], F_SETFD, FD_CLOEXEC);
    }
    handle(SIGBUS, on_crash);
    return true;
}

/* ---- Colour ---- */

static void define_look(enum role role, attr_t attributes, int foreground, int background)
{
    short pair = (short)(role + 1);
    bool coloured =
        (foreground >= 0 || background >= 0) && init_pair(pair, (short)foreground, (short)background) == OK;
    term.looks[role] = (struct look){attributes, (short)(coloured ? pair : 0)};
}

/* Only the default background is used behind text, and no yellow or white on it, so a light one works too. */
static void define_colours(void)
{
    static const short viridis[HEAT_LEVELS] = {53, 54, 55, 61,  25,  31,  30,  36,
                                               35, 71, 77, 113, 149, 148, 184, 226};
    static const short basic[] = {COLOR_BLUE, COLOR_CYAN, COLOR_GREEN, COLOR_YELLOW};
    bool rich = COLORS >= 256;
    define_look(ROLE_BAD, A_BOLD, COLOR_RED, -1);
    define_look(ROLE_WARNING, A_NORMAL, COLOR_MAGENTA, -1);
    define_look(ROLE_GOOD, A_NORMAL, COLOR_GREEN, -1);
    define_look(ROLE_ACCENT, A_NORMAL, rich ? 32 : COLOR_CYAN, -1);
    define_look(ROLE_BAR, A_BOLD, rich ? 231 : COLOR_WHITE, rich ? 24 : COLOR_BLUE);
    define_look(ROLE_ALARM, A_BOLD, rich ? 231 : COLOR_WHITE, rich ? 160 : COLOR_RED);
    if (rich)
        define_look(ROLE_FAINT, A_NORMAL, 244, -1);
    for (int level = 0; level < HEAT_LEVELS; level++) {
        int colour = rich ? viridis[level] : basic[level * 4 / HEAT_LEVELS];
        bool dark = level < (rich ? HEAT_LEVELS / 2 : HEAT_LEVELS / 4);
        int ink = rich ? (dark ? 231 : 16) : (dark ? COLOR_WHITE : COLOR_BLACK);
        define_look(ROLE_HEAT + level, A_NORMAL, rich ? colour : ink, colour);
        define_look(ROLE_HEAT_TEXT + level, A_NORMAL, ink, colour);
    }
}

static void define_looks(void)
{
    const char *no_color = getenv("NO_COLOR");
    term.looks[ROLE_STRONG].attributes = term.looks[ROLE_BAD].attributes =
        term.looks[ROLE_WARNING].attributes = A_BOLD;
    term.looks[ROLE_BAR].attributes = A_REVERSE;
    term.looks[ROLE_ALARM].attributes = A_REVERSE | A_BOLD;
    if (!(no_color && *no_color) && has_colors() && start_color() == OK && use_default_colors() == OK &&
        COLOR_PAIRS > ROLE_COUNT)
        define_colours();
}

/* ---- Opening and closing ---- */

static void remember_how_to_restore(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    append_to(term.restore_sequence, sizeof term.restore_sequence, "\033[?1006;1000l");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence && (intptr_t)sequence != -1)
            append_to(term.restore_sequence, sizeof term.restore_sequence, "%s", sequence);
    }
}

bool term_open(struct task *task)
{
    static const int noted[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP};
    tcgetattr(STDOUT_FILENO, &term.original_modes);
    for (size_t i = 0; i < COUNT_OF(noted); i++)
        handle(noted[i], note_signal);
    handle(SIGSEGV, on_crash);
    handle(SIGABRT, on_crash);

    term.screen = newterm(NULL, stdout, term.keyboard);
    const char *addressing = term.screen ? tigetstr("cup") : NULL;
    active = term.screen != NULL;
    if (!addressing)
        return task_fail(task, GPUTRACE_E_IO,
                         "cannot draw on a terminal of type \"%.60s\": set TERM, or use `gputrace summary`",
                         getenv("TERM") ? getenv("TERM") : "");
    remember_how_to_restore();
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);
    define_looks();
    return true;
}

void term_close(void)
{
    if (active) {
        endwin();
        active = false;
        delscreen(term.screen);
    }
    if (fatal_signal) {
        signal(fatal_signal, SIG_DFL);
        raise(fatal_signal);
    }
}

void term_use_mouse(bool on)
{
    mmask_t wanted = BUTTON1_PRESSED | BUTTON4_PRESSED;
#ifdef BUTTON5_PRESSED
    wanted |= BUTTON5_PRESSED;
#endif
    if (on != term.mouse) {
        mousemask(on ? wanted : 0, NULL);
        mouseinterval(0);
    }
    term.mouse = on;
}

/* ---- Events ---- */

static void follow_size(void)
{
    struct winsize size;
    resized = false;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(MIN(size.ws_row, MAX_SIDE), MIN(size.ws_col, MAX_SIDE));
    clearok(curscr, true);
}

static void suspend(void)
{
    suspend_wanted = false;
    endwin();
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    handle(SIGTSTP, note_signal);
    refresh();
    follow_size();
}

static struct event mouse_event(void)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return (struct event){.kind = EVENT_REDRAW};
    int key = mouse.bstate & BUTTON1_PRESSED ? K_CLICK : mouse.bstate & BUTTON4_PRESSED ? K_WHEEL_UP : 0;
#ifdef BUTTON5_PRESSED
    key = mouse.bstate & BUTTON5_PRESSED ? K_WHEEL_DOWN : key;
#endif
    return (struct event){key ? EVENT_KEY : EVENT_REDRAW, key, mouse.x, mouse.y};
}

/* A terminal may send cursor keys in a form that its description does not list, as in ESC [ H. */
static int decode_escape(void)
{
    static const char letters[] = "ABDCHF", digits[] = "147856";
    static const int by_letter[] = {K_UP, K_DOWN, K_LEFT, K_RIGHT, K_HOME, K_END};
    static const int by_digit[] = {K_HOME, K_END, K_HOME, K_END, K_PAGE_UP, K_PAGE_DOWN};
    int introducer = getch();
    if (introducer != '[' && introducer != 'O') {
        if (introducer != ERR)
            ungetch(introducer);
        return K_ESCAPE;
    }
    int first = getch(), last = first;
    while (last >= ' ' && last < '@')
        last = getch();
    const char *letter = last > 0 && last < 0x80 ? strchr(letters, last) : NULL;
    const char *digit = last == '~' ? strchr(digits, first) : NULL;
    return letter ? by_letter[letter - letters] : digit ? by_digit[digit - digits] : 0;
}

static struct event key_event(int code)
{
    static const int translations[][2] = {
        {KEY_UP, K_UP},     {KEY_DOWN, K_DOWN},          {KEY_LEFT, K_LEFT},   {KEY_RIGHT, K_RIGHT},
        {KEY_HOME, K_HOME}, {KEY_PPAGE, K_PAGE_UP},      {KEY_END, K_END},     {KEY_NPAGE, K_PAGE_DOWN},
        {KEY_DC, K_DELETE}, {KEY_BTAB, K_BACK_TAB},      {KEY_ENTER, K_ENTER}, {KEY_BACKSPACE, K_BACKSPACE},
        {'\n', K_ENTER},    {CONTROL('H'), K_BACKSPACE},
    };
    if (code == KEY_MOUSE)
        return mouse_event();
    if (code == CONTROL('L'))
        clearok(curscr, true);
    int key = code == K_ESCAPE ? decode_escape() : code < 0x100 ? code : 0;
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        key = code == translations[i][0] ? translations[i][1] : key;
    return (struct event){.kind = key ? EVENT_KEY : EVENT_REDRAW, .key = key};
}

struct event term_next_event(int milliseconds)
{
    int code = fatal_signal ? ERR : getch();
    bool woken = resized || suspend_wanted;
    if (code == ERR && !fatal_signal) {
        struct pollfd sources[] = {{fileno(term.keyboard), POLLIN, 0}, {term.wake_pipe[0], POLLIN, 0}};
        char drained[64];
        poll(sources, COUNT_OF(sources), milliseconds);
        woken |= read(term.wake_pipe[0], drained, sizeof drained) > 0;
        code = getch();
        if (code == ERR && sources[0].revents & (POLLHUP | POLLERR | POLLNVAL))
            return (struct event){.kind = EVENT_QUIT};
    }
    if (fatal_signal)
        return (struct event){.kind = EVENT_QUIT};
    if (suspend_wanted)
        suspend();
    if (resized)
        follow_size();
    return code != ERR ? key_event(code) : (struct event){.kind = woken ? EVENT_REDRAW : EVENT_NONE};
}

/* ---- Drawing ---- */

void term_begin_frame(struct canvas *canvas)
{
    canvas->unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    canvas->rich_colour = term.looks[ROLE_HEAT].pair && COLORS >= 256;
    canvas_reset(canvas, COLS, LINES);
}

static void show_cell(const struct screen_cell *cell)
{
    struct look look = term.looks[cell->role];
    if (cell->flags & CELL_SELECTED) {
        look.attributes ^= A_REVERSE;
        look.pair = (short)(cell->role == ROLE_BAD ? look.pair : 0);
    }
    wchar_t characters[COUNT_OF(cell->code_points) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(cell->code_points); i++)
        characters[i] = (wchar_t)cell->code_points[i];
    cchar_t complex;
    setcchar(&complex, characters, look.attributes | (cell->flags & CELL_UNDERLINED ? A_UNDERLINE : 0),
             look.pair, NULL);
    add_wch(&complex);
}

void term_show(const struct canvas *canvas)
{
    const struct screen_cell *cell = canvas->cells;
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++, cell++)
            if (cell->code_points[0] && move(y, x) == OK)
                show_cell(cell);
    curs_set(canvas->cursor_x >= 0);
    if (canvas->cursor_x >= 0)
        move(canvas->cursor_y, canvas->cursor_x);
    refresh();
}
