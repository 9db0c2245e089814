/* The terminal: keys and clicks come in as events, and a canvas goes out. Nothing else includes curses. */
#pragma once

#include "trace/base/file_watch.h"
#include "trace/base/task.h"
#include "tui/core/canvas.h"

/* A key is a byte, or one of these. */
enum key {
    K_TAB = '\t',
    K_ENTER = '\r',
    K_ESCAPE = 0x1B,
    K_BACKSPACE = 0x7F,
    K_UP = 0x100,
    K_DOWN,
    K_LEFT,
    K_RIGHT,
    K_PAGE_UP,
    K_PAGE_DOWN,
    K_HOME,
    K_END,
    K_DELETE,
    K_BACK_TAB,
    K_WHEEL_UP,
    K_WHEEL_DOWN,
    K_CLICK
};

#define CONTROL(letter) ((letter)&0x1F)

enum event_kind {
    EVENT_NONE,
    EVENT_REDRAW, /* a job has finished, or the window has changed */
    EVENT_KEY,
    EVENT_QUIT /* a fatal signal, or the terminal has gone */
};

struct event {
    enum event_kind kind;
    int key;
    int x, y; /* of a click */
};

/* Call it first: it readies the signal handlers, and fails if there is no terminal to use. */
bool term_prepare(struct task *task);

/* Names the mapped files, so that a crash can be told from their being rewritten. Either may be NULL. */
void term_watch_files(const struct file_watch *a, const struct file_watch *b);

/* Takes over the screen. Call term_close() even on failure. */
bool term_open(struct task *task);

/* Restores the terminal. If a signal ended the program, raises it again. */
void term_close(void);

/* Returns EVENT_NONE if nothing happens in `milliseconds`; a negative time is for ever. */
struct event term_next_event(int milliseconds);

/* Makes term_next_event() return. It may be called from any thread, and from a signal handler. */
void term_wake(void);

/* Blanks the canvas, and gives it the size and the abilities of the terminal. */
void term_begin_frame(struct canvas *canvas);
void term_show(const struct canvas *canvas);
void term_use_mouse(bool on);

/* Whether a cell can show two colours of a heat map, one above the other. */
bool term_has_half_blocks(void);

/* Makes the next frame paint every cell, over whatever else has written to the terminal. */
void term_repaint(void);

/* Between these two, the terminal is as the shell left it, for another program to use. The first returns the
 * descriptor that keys come from. */
int term_lend(void);
void term_take_back(void);
