/* Highlighting a line of a kernel. GLSL, HLSL, Slang, WGSL, OpenCL and CUDA are alike enough for one lexer.
 */
#pragma once

#include "tui/core/canvas.h"

struct code_style {
    size_t indent;      /* so many leading blanks are left out */
    const char *search; /* its matches are marked; may be NULL */
    bool in_comment;    /* at the start of the line; draw_code() sets it for the next */
    bool is_plain;      /* it all has `role` */
    enum role role;     /* of what is no keyword, type, number, string or comment */
};

/* It ends in an ellipsis if it is too long. */
void draw_code(struct pen *pen, struct span line, struct code_style *style);

/* The cells that it takes, with no indent left out. */
int code_width(struct span line);

/* Whether a place in a file's text is within a block comment. */
bool is_in_comment(const char *text, const char *place);
