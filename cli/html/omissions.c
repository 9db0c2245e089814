/* Adds to the page's list of what it leaves out. */
#include "cli/html/omissions.h"

void note_omission(struct text *omissions, const struct trace *trace, const char *format, ...)
{
    struct text item = {0};
    text_format(&item, "%s: ", base_name(trace->name));
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&item, format, arguments);
    va_end(arguments);

    /* Control characters are spelt out, so a newline in a name cannot start another item. */
    const char *rest = text_string(&item);
    while (*rest)
        text_add(omissions, glyph_next(&rest).bytes);
    text_add(omissions, "\n");

    if (item.failed)
        omissions->failed = true;
    text_free(&item);
}
