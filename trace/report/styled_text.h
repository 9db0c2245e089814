/* Text in which each stretch has a style. Reports are kept in this form for the explorer and the HTML page,
 * each of which decides for itself what a style looks like. */
#pragma once

#include "trace/base/memory.h"
#include "trace/base/text.h"

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_BAD,
    STYLE_WARNING,
    STYLE_GOOD,
    STYLE_ACCENT,
    STYLE_COUNT
};

/* The bytes of the text from `start` up to `end`. */
struct styled_span {
    size_t start, end;
    enum style style;
};

/* All zeros is an empty one. The spans cover the text in order, and neighbours differ in style. */
struct styled_text {
    struct text text;
    LIST(struct styled_span) spans;
};

bool styled_text_append(struct task *task, struct styled_text *styled, enum style style, struct span text);
void styled_text_free(struct styled_text *styled);

/* "plain", "strong" and so on. */
const char *style_name(enum style style);
