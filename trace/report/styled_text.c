/* Builds styled text, joining neighbouring spans of one style. */
#include "trace/report/styled_text.h"

bool styled_text_append(struct task *task, struct styled_text *styled, enum style style, struct span text)
{
    if (text.length == 0)
        return true;
    size_t start = styled->text.length;
    text_append(&styled->text, text.start, text.length);
    if (styled->text.failed)
        return task_out_of_memory(task);

    if (styled->spans.count && LIST_LAST(&styled->spans)->style == style) {
        LIST_LAST(&styled->spans)->end = styled->text.length;
        return true;
    }
    struct styled_span span = {.start = start, .end = styled->text.length, .style = style};
    return LIST_PUSH(task, &styled->spans, span);
}

void styled_text_free(struct styled_text *styled)
{
    text_free(&styled->text);
    free(styled->spans.items);
    *styled = (struct styled_text){0};
}

const char *style_name(enum style style)
{
    static const char *const names[STYLE_COUNT] = {
        [STYLE_PLAIN] = "plain",   [STYLE_STRONG] = "strong",   [STYLE_FAINT] = "faint",
        [STYLE_BAD] = "bad",       [STYLE_WARNING] = "warning", [STYLE_GOOD] = "good",
        [STYLE_ACCENT] = "accent",
    };
    assert(style < STYLE_COUNT);
    return names[style];
}
