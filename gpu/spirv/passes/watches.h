/* The watches: checks that the rewriter can add to a kernel. It needs no SPIR-V header, so that code which
 * only passes the choice along builds without one. */
#pragma once

#include "trace/base/text.h"

/* They are combined as bits. */
enum watch {
    WATCH_NAN = 1,
    WATCH_ACCESS = 2,
    WATCH_RACES = 4,
    WATCH_UNDEFINED = 8,
    WATCH_SUSPECT = 16,
    WATCH_LOOPS = 32, /* it comes with a limit */
    WATCH_ALL = WATCH_NAN | WATCH_RACES | WATCH_UNDEFINED
};

/* Names them as a trace does: "nan races", or "" for none. */
static inline struct brief watches_text(unsigned watches)
{
    static const char *const names[] = {"nan",       "access",  "races",
                                        "undefined", "suspect", "loops"}; /* by bit */
    struct brief text = {""};
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (watches >> bit & 1)
            append_to(text.text, sizeof text.text, "%s%s", *text.text ? " " : "", names[bit]);
    return text;
}
