/* A line of text being edited, such as the filter, with a mark under any error in it. */
#pragma once

#include "tui/core/canvas.h"

enum { MAX_PROMPT_BYTES = 1024 };

struct prompt {
    char text[MAX_PROMPT_BYTES];
    size_t cursor;   /* an offset into the text */
    char error[256]; /* "" while the text is good */
    size_t error_offset;
};

/* Starts afresh, with the cursor at the end of `text`. */
void prompt_reset(struct prompt *prompt, const char *text);

/* Edits as a shell does. Returns whether the text changed. */
bool prompt_edit(struct prompt *prompt, int key);

/* Puts `text` in place of what lies from `from` to the cursor, if there is room. */
void prompt_replace(struct prompt *prompt, size_t from, const char *text);

/* Shows the task's error, or none if it has not failed. The caller sets error_offset. */
void prompt_set_error(struct prompt *prompt, const struct task *task);

/* Draws the text with the pen, and any error on the line below. */
void prompt_draw(const struct prompt *prompt, struct pen *pen, struct rect error_line);
