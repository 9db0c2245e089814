/* Drives the terminal through curses, and gives it back as it was, however the program ends.
 *
 * Signal handlers only set a flag and write to a pipe. term_next_event() polls that pipe beside the keyboard,
 * and does the work. Only a crash is handled on the spot, with calls that are safe in a handler. */
#include "tui/core/term.h"

#include "trace/base/text.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    ESCAPE_MILLISECONDS = 25, /* to wait after Esc for the rest of a key */
    MAX_SIDE = 2000,          /* in cells; a larger window is used only in part */
    DEFAULT_COLOUR = -1,
    RICH_COLOURS = 256,
    LEAST_PAIRS = 32,       /* for the roles, with eight colours */
    PAIRS_FOR_HALVES = 1024 /* for the roles, and any two colours of one heat map */
};

/* How a role is drawn. */
struct look {
    attr_t attributes;
    short pair;
    short colour; /* for half a cell */
};

static struct {
    SCREEN *screen;
    FILE *keyboard;
    int wake_pipe[2];
    bool mouse;
    bool has_rich_colour;
    struct look looks[ROLE_COUNT];

    /* By foreground and background, each less DEFAULT_COLOUR; 0 until it is first needed. */
    short pairs[RICH_COLOURS + 1][RICH_COLOURS + 1];
    short pairs_made;

    /* For handlers that cannot call curses. */
    struct termios original_modes;
    char restore_sequence[256];
    const struct file_watch *files[2];
} term;

static volatile sig_atomic_t active; /* curses has the screen */
static volatile sig_atomic_t fatal_signal, resized, suspend_wanted;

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

void term_watch_files(const struct file_watch *a, const struct file_watch *b)
{
    term.files[0] = a;
    term.files[1] = b;
}

/* SIGBUS is no fault of ours: it is how a mapped file that has shrunk shows itself. Nor is a crash of a job
 * whose file was rewritten under it. */
static void on_crash(int number)
{
    static const char shrunk[] = "gputrace-tui: the trace file shrank or was rewritten while it was open: "
                                 "let its writer finish, then try again\n";
    static atomic_flag handled = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&handled))
        pause(); /* another thread crashed first */
    if (active) {
        (void)!write(STDOUT_FILENO, term.restore_sequence, strlen(term.restore_sequence));
        tcsetattr(STDOUT_FILENO, TCSANOW, &term.original_modes);
    }
    if (number == SIGBUS || file_was_rewritten(term.files[0]) || file_was_rewritten(term.files[1])) {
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
    if (sigaction(number, NULL, &before) != 0)
        return;
    if (before.sa_handler != SIG_IGN || number == SIGWINCH)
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

/* Makes the pair if it is new. If the terminal has no more, it gives the default one. */
static short pair_for(int foreground, int background)
{
    short *pair = &term.pairs[foreground - DEFAULT_COLOUR][background - DEFAULT_COLOUR];
    short next = (short)(term.pairs_made + 1);
    if (!*pair && init_pair(next, (short)foreground, (short)background) == OK) {
        *pair = next;
        term.pairs_made = next;
    }
    return *pair;
}

static void define_look(enum role role, attr_t attributes, int foreground, int background)
{
    term.looks[role] =
        (struct look){.attributes = attributes,
                      .pair = pair_for(foreground, background),
                      .colour = (short)(background == DEFAULT_COLOUR ? foreground : background)};
}

/* Numbers are those of xterm's 256 colours. A heat map runs through the viridis palette or, if its data is
 * signed, from blue through grey to orange. Neither has red, which is for alarms. */
static void define_rich_colours(void)
{
    enum {
        BLACK = 16,
        DARK_BLUE = 24,
        BLUE = 32,
        TEAL = 37,
        PURPLE = 134,
        RED = 160,
        ORANGE = 172,
        PINK = 207,
        WHITE = 231,
        GREY = 244
    };
    static const short viridis[HEAT_LEVELS] = {53, 54, 55, 61,  25,  31,  30,  36,
                                               35, 71, 77, 113, 149, 148, 184, 226};
    static const short diverging[ALL_LEVELS - HEAT_LEVELS] = {123, 81,  45,  39,  32,  25,  24, 238,
                                                              94,  130, 172, 208, 214, 220, 228};
    static const short tints[HUE_COUNT][TINTS_PER_HUE] = {
        [HUE_GREEN] = {34, 108, 70, 72, 106},  [HUE_BLUE] = {74, 33, 37, 69, 110},
        [HUE_RED] = {167, 208, 131, 174, 178}, [HUE_PURPLE] = {170, 135, 139, 168, 98},
        [HUE_GREY] = {103, 144, 66, 245, 101},
    };
    define_look(ROLE_FAINT, A_NORMAL, GREY, DEFAULT_COLOUR);
    define_look(ROLE_ACCENT, A_NORMAL, BLUE, DEFAULT_COLOUR);
    define_look(ROLE_KEYWORD, A_NORMAL, PURPLE, DEFAULT_COLOUR);
    define_look(ROLE_TYPE, A_NORMAL, TEAL, DEFAULT_COLOUR);
    define_look(ROLE_NUMBER, A_NORMAL, ORANGE, DEFAULT_COLOUR);
    define_look(ROLE_CURRENT_TAB, A_BOLD, WHITE, BLUE);
    define_look(ROLE_BAR, A_BOLD, WHITE, DARK_BLUE);
    define_look(ROLE_ALARM, A_BOLD, WHITE, RED);
    define_look(ROLE_CURSOR, A_NORMAL, BLACK, PINK);
    for (int level = 0; level < HEAT_LEVELS; level++) {
        int ink = level < HEAT_LEVELS / 2 ? WHITE : BLACK;
        define_look(ROLE_HEAT + level, A_NORMAL, viridis[level], viridis[level]);
        define_look(ROLE_HEAT_TEXT + level, A_NORMAL, ink, viridis[level]);
    }
    for (int level = HEAT_LEVELS; level < ALL_LEVELS; level++) {
        int colour = diverging[level - HEAT_LEVELS];
        int ink = abs(level - ZERO_LEVEL) <= LEVELS_PER_SIGN / 2 ? WHITE : BLACK;
        define_look(ROLE_HEAT + level, A_NORMAL, colour, colour);
        define_look(ROLE_HEAT_TEXT + level, A_NORMAL, ink, colour);
    }
    for (enum hue hue = 0; hue < HUE_COUNT; hue++)
        for (unsigned tint = 0; tint < TINTS_PER_HUE; tint++)
            define_look(series_role(hue, tint), A_NORMAL, tints[hue][tint], DEFAULT_COLOUR);
}

/* Shades that are blocks are drawn in the colour, since a full one would cover any background. */
static void define_basic_heat(int level, int colour)
{
    int ink = colour == COLOR_BLUE ? COLOR_WHITE : COLOR_BLACK;
    bool is_block = locale_is_utf8() && (level < HEAT_LEVELS || level > ZERO_LEVEL);
    if (is_block)
        define_look(ROLE_HEAT + level, A_NORMAL, colour, COLOR_BLACK);
    else
        define_look(ROLE_HEAT + level, A_NORMAL, ink, colour);
    define_look(ROLE_HEAT_TEXT + level, A_NORMAL, ink, colour);
}

/* With eight colours, four levels of heat share each, and their shades of ink tell them apart. */
static void define_basic_colours(void)
{
    static const short ramp[] = {COLOR_BLUE, COLOR_CYAN, COLOR_GREEN, COLOR_YELLOW};
    static const short hues[HUE_COUNT] = {COLOR_GREEN, COLOR_CYAN, COLOR_RED, COLOR_MAGENTA, DEFAULT_COLOUR};
    define_look(ROLE_ACCENT, A_NORMAL, COLOR_CYAN, DEFAULT_COLOUR);
    define_look(ROLE_KEYWORD, A_NORMAL, COLOR_MAGENTA, DEFAULT_COLOUR);
    define_look(ROLE_TYPE, A_NORMAL, COLOR_CYAN, DEFAULT_COLOUR);
    define_look(ROLE_BAR, A_BOLD, COLOR_WHITE, COLOR_BLUE);
    define_look(ROLE_ALARM, A_BOLD, COLOR_WHITE, COLOR_RED);
    for (int level = 0; level < HEAT_LEVELS; level++) {
        int colour = ramp[level * (int)COUNT_OF(ramp) / HEAT_LEVELS];
        define_basic_heat(level, colour);
    }
    for (int level = HEAT_LEVELS; level < ALL_LEVELS; level++) {
        int colour = level < ZERO_LEVEL ? COLOR_CYAN : COLOR_YELLOW;
        define_basic_heat(level, level == ZERO_LEVEL ? COLOR_WHITE : colour);
    }
    for (enum hue hue = 0; hue < HUE_COUNT; hue++)
        for (unsigned tint = 0; tint < TINTS_PER_HUE; tint++)
            define_look(series_role(hue, tint), A_NORMAL, hues[hue], DEFAULT_COLOUR);
}

static bool start_colour(void)
{
    const char *no_color = getenv("NO_COLOR");
    if ((no_color && *no_color) || !has_colors())
        return false;
    return start_color() == OK && use_default_colors() == OK && COLOR_PAIRS > LEAST_PAIRS;
}

/* Text keeps the user's own background, and is never yellow or white on it, so a light one works too. */
static void define_looks(void)
{
    for (enum role role = 0; role < ROLE_COUNT; role++)
        term.looks[role] = (struct look){.colour = DEFAULT_COLOUR};
    term.looks[ROLE_STRONG].attributes = A_BOLD;
    term.looks[ROLE_BAD].attributes = A_BOLD;
    term.looks[ROLE_WARNING].attributes = A_BOLD;
    term.looks[ROLE_KEYWORD].attributes = A_BOLD;
    term.looks[ROLE_MATCH].attributes = A_REVERSE | A_UNDERLINE;
    term.looks[ROLE_CURRENT_TAB].attributes = A_BOLD;
    term.looks[ROLE_BAR].attributes = A_REVERSE;
    term.looks[ROLE_ALARM].attributes = A_REVERSE | A_BOLD;
    if (!start_colour())
        return;

    define_look(ROLE_BAD, A_BOLD, COLOR_RED, DEFAULT_COLOUR);
    define_look(ROLE_WARNING, A_NORMAL, COLOR_MAGENTA, DEFAULT_COLOUR);
    define_look(ROLE_GOOD, A_NORMAL, COLOR_GREEN, DEFAULT_COLOUR);
    define_look(ROLE_STRING, A_NORMAL, COLOR_GREEN, DEFAULT_COLOUR);
    define_look(ROLE_MATCH, A_NORMAL, COLOR_BLACK, COLOR_YELLOW);
    term.has_rich_colour = COLORS >= RICH_COLOURS && COLOR_PAIRS > ROLE_COUNT;
    if (term.has_rich_colour)
        define_rich_colours();
    else
        define_basic_colours();
}

/* ---- Opening and closing ---- */

/* Gathers the escape codes that turn off the mouse, the attributes, the keypad and the alternate screen, and
 * show the cursor, for on_crash() to send. */
static void remember_how_to_restore(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    append_to(term.restore_sequence, sizeof term.restore_sequence, "\033[?1006;1000l");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        bool exists = sequence && (intptr_t)sequence != -1;
        if (exists)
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
    active = term.screen != NULL;
    bool can_move_cursor = term.screen && tigetstr("cup");
    if (!can_move_cursor)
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

void term_repaint(void)
{
    clearok(curscr, true);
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

/* Gives the terminal back, stops until the shell resumes us, and takes it again. */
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

int term_lend(void)
{
    endwin();
    return fileno(term.keyboard);
}

void term_take_back(void)
{
    /* The keys that send these were meant for the other program. */
    if (fatal_signal == SIGINT || fatal_signal == SIGQUIT)
        fatal_signal = 0;
    suspend_wanted = false;
    refresh();
    follow_size();
}

/* 0 for what means nothing to us. */
static int mouse_key(mmask_t buttons)
{
#ifdef BUTTON5_PRESSED
    if (buttons & BUTTON5_PRESSED)
        return K_WHEEL_DOWN;
#endif
    if (buttons & BUTTON1_PRESSED)
        return K_CLICK;
    return buttons & BUTTON4_PRESSED ? K_WHEEL_UP : 0;
}

/* Call it after an ESC. A terminal may send a cursor key in a form that its description does not list, as in
 * ESC [ H, and curses then passes the bytes on. Returns 0 for a sequence that is no key of ours. */
static int decode_escape(void)
{
    int introducer = getch();
    if (introducer != '[' && introducer != 'O') {
        if (introducer != ERR)
            ungetch(introducer);
        return K_ESCAPE;
    }

    /* Any parameters come first, and a byte from @ on ends the sequence. */
    int first = getch();
    int last = first;
    while (last >= ' ' && last < '@')
        last = getch();
    if (last == '~') {
        switch (first) {
        case '1':
        case '7': return K_HOME;
        case '4':
        case '8': return K_END;
        case '5': return K_PAGE_UP;
        case '6': return K_PAGE_DOWN;
        default: return 0;
        }
    }
    switch (last) {
    case 'A': return K_UP;
    case 'B': return K_DOWN;
    case 'C': return K_RIGHT;
    case 'D': return K_LEFT;
    case 'F': return K_END;
    case 'H': return K_HOME;
    default: return 0;
    }
}

/* From what getch() returned to one of our keys, or 0. */
static int translate_key(int code)
{
    switch (code) {
    case KEY_UP: return K_UP;
    case KEY_DOWN: return K_DOWN;
    case KEY_LEFT: return K_LEFT;
    case KEY_RIGHT: return K_RIGHT;
    case KEY_HOME: return K_HOME;
    case KEY_END: return K_END;
    case KEY_PPAGE: return K_PAGE_UP;
    case KEY_NPAGE: return K_PAGE_DOWN;
    case KEY_DC: return K_DELETE;
    case KEY_BTAB: return K_BACK_TAB;
    case KEY_ENTER:
    case '\n': return K_ENTER;
    case KEY_BACKSPACE:
    case CONTROL('H'): return K_BACKSPACE;
    case K_ESCAPE: return decode_escape();
    default: return code <= UINT8_MAX ? code : 0;
    }
}

static struct event key_event(int code)
{
    struct event event = {0};
    MEVENT mouse;
    if (code != KEY_MOUSE)
        event.key = translate_key(code);
    else if (getmouse(&mouse) == OK)
        event = (struct event){.key = mouse_key(mouse.bstate), .x = mouse.x, .y = mouse.y};

    if (code == CONTROL('L'))
        term_repaint();
    event.kind = event.key ? EVENT_KEY : EVENT_REDRAW;
    return event;
}

struct wakeup {
    bool by_pipe; /* term_wake() was called */
    bool hung_up; /* the terminal has gone */
};

static struct wakeup wait_for_input(int milliseconds)
{
    struct pollfd keyboard_and_pipe[] = {
        {.fd = fileno(term.keyboard), .events = POLLIN},
        {.fd = term.wake_pipe[0], .events = POLLIN},
    };
    char discarded[64];
    poll(keyboard_and_pipe, COUNT_OF(keyboard_and_pipe), milliseconds);
    return (struct wakeup){.by_pipe = read(term.wake_pipe[0], discarded, sizeof discarded) > 0,
                           .hung_up = keyboard_and_pipe[0].revents & (POLLHUP | POLLERR | POLLNVAL)};
}

struct event term_next_event(int milliseconds)
{
    if (fatal_signal)
        return (struct event){.kind = EVENT_QUIT};
    bool needs_redraw = resized || suspend_wanted;
    struct wakeup wakeup = {0};
    int code = getch();
    if (code == ERR) {
        wakeup = wait_for_input(milliseconds);
        code = getch();
    }
    if (fatal_signal || (code == ERR && wakeup.hung_up))
        return (struct event){.kind = EVENT_QUIT};

    if (suspend_wanted)
        suspend();
    if (resized)
        follow_size();
    if (code != ERR)
        return key_event(code);
    return (struct event){.kind = needs_redraw || wakeup.by_pipe ? EVENT_REDRAW : EVENT_NONE};
}

/* ---- Drawing ---- */

bool term_has_half_blocks(void)
{
    return locale_is_utf8() && term.has_rich_colour && COLOR_PAIRS >= PAIRS_FOR_HALVES;
}

void term_begin_frame(struct canvas *canvas)
{
    canvas->unicode = locale_is_utf8();
    canvas->rich_colour = term.has_rich_colour;
    canvas_reset(canvas, COLS, LINES);
}

static void show_cell(const struct screen_cell *cell)
{
    struct look look = term.looks[cell->role];
    if (cell->flags & CELL_HALVED)
        look = (struct look){.pair = pair_for(look.colour, term.looks[cell->other_half].colour)};
    if (cell->flags & CELL_INVERSE)
        look.attributes |= A_REVERSE;
    if (cell->flags & CELL_SELECTED) {
        look.attributes ^= A_REVERSE;
        if (cell->role != ROLE_BAD)
            look.pair = 0; /* the selected line is one bar, in which only what is wrong stands out */
    }
    if (cell->flags & CELL_UNDERLINED)
        look.attributes |= A_UNDERLINE;

    wchar_t characters[COUNT_OF(cell->code_points) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(cell->code_points); i++)
        characters[i] = (wchar_t)cell->code_points[i];
    cchar_t complex;
    setcchar(&complex, characters, look.attributes, look.pair, NULL);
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
