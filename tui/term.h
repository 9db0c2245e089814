/* The terminal. Nothing else includes curses. */
#pragma once

#include "trace/base/task.h"
#include "tui/canvas.h"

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

enum event_kind { EVENT_NONE, EVENT_REDRAW, EVENT_KEY, EVENT_QUIT };

struct event {
    enum event_kind kind;
    int key;
    int x, y; /* of a click */
};

/* Call it first: it readies the signal handlers, and fails if there is no terminal to use. */
bool term_prepare(struct task *task);
bool term_open(struct task *task);

/* Restores the terminal. If a signal ended the program, raises it again. */
void term_close(void);

/* Returns EVENT_NONE if nothing happens in `milliseconds`; a negative time is for ever. */
struct event term_next_event(int milliseconds);

/* May be called from any thread. */
void term_wake(void);

void term_begin_frame(struct canvas *canvas);
void term_show(const struct canvas *canvas);
void term_use_mouse(bool on);
