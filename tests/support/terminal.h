/* A command in a real pseudo-terminal, whose output libvterm turns into a screen. */
#pragma once

#include "tests/support/shell.h"

#include <sys/types.h>
#include <termios.h>
#include <vterm.h>

#define ESC       "\033"
#define UP        ESC "OA"
#define DOWN      ESC "OB"
#define RIGHT     ESC "OC"
#define LEFT      ESC "OD"
#define PAGE_DOWN ESC "[6~"
#define END       ESC "OF"

struct terminal {
    int fd, user_fd; /* the two ends */
    pid_t child;
    VTerm *vterm;
    VTermScreen *screen;
    struct termios first_modes;
    const char *copied; /* the last text that was sent to the clipboard, in Base64 */
    bool is_copying;    /* its end has not come yet */
    bool alternate_screen, cursor_hidden, mouse;
};

/* TERM is xterm-256color unless the command sets it. */
struct terminal *terminal_run(int columns, int rows, const char *command, ...) PRINTF_LIKE(3, 4);
void terminal_resize(struct terminal *terminal, int columns, int rows);
/* Waits for the command to end, and returns its status as shell() would. The screen can still be read. */
int terminal_finish(struct terminal *terminal);
/* Types q, and expects the explorer to exit with 0 and to restore the terminal. */
void terminal_quit(struct terminal *terminal);
/* Ends the command and its children, before a test gives up on them. */
void terminal_kill(const struct terminal *terminal);
/* Modes, cursor, mouse and screen are as they were. */
void expect_restored(const struct terminal *terminal);

/* Reads until the output pauses, so that a frame is never seen half drawn. */
void terminal_drain(struct terminal *terminal);

/* These wait until the screen shows the text, or no longer does. */
void await(struct terminal *terminal, const char *text);
void await_gone(struct terminal *terminal, const char *text);
/* Types, and then awaits `text` unless that is NULL. */
void press(struct terminal *terminal, const char *keys, const char *text);
void click(struct terminal *terminal, VTermPos where, const char *text);

/* Presses y, and returns what the terminal was asked to put in the clipboard. */
const char *copy_text(struct terminal *terminal);

/* Lines end in a newline, with runs of spaces kept. */
const char *screen_text(const struct terminal *terminal);
/* Of the text's first cell. The text must be on screen. */
VTermPos locate(const struct terminal *terminal, const char *text);
VTermScreenCell cell_at(const struct terminal *terminal, VTermPos where);
