/* Highlighting a line of a kernel. The languages are alike enough for one lexer, but for the comments of
 * Python. */
#pragma once

#include "trace/model/symbols.h"
#include "tui/core/canvas.h"

struct code_style {
    size_t indent;      /* so many leading blanks are left out */
    const char *search; /* its matches are marked; may be NULL */
    bool in_comment;    /* at the start of the line; draw_code() sets it for the next */
    bool is_python;     /* as Triton is */
    bool is_plain;      /* it all has `role` */
    enum role role;     /* of what is no keyword, type, number, string or comment */
};

/* It ends in an ellipsis if it is too long. */
void draw_code(struct pen *pen, struct span line, struct code_style *style);

/* The cells that it takes, with no indent left out. */
int code_width(struct span line);

/* Readies a style to draw a file's text from that place on, which may be within a block comment. */
void start_code_at(struct code_style *style, const struct source_file *file, const char *place);
