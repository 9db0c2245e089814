/* The line in which the filter, or a view, is edited. */
#pragma once

#include "tui/canvas.h"

enum { MAX_FILTER_BYTES = 1024 };

struct prompt {
    bool open;
    bool for_view; /* of a tensor */
    char text[MAX_FILTER_BYTES];
    size_t cursor;
    char error[256]; /* "" while the text is a filter */
    size_t error_offset;
};

void prompt_open(struct prompt *prompt, const char *text);

/* Returns whether the text changed. */
bool prompt_edit(struct prompt *prompt, int key);

/* Draws the text with the pen, and any error on the line below. */
void prompt_draw(const struct prompt *prompt, struct pen *pen, struct rect error_line);
