/* Tries each place in turn, since what is searched is lines and names. */
#include "tui/widgets/search.h"

#include <strings.h>

const char *search_in(struct span text, const char *wanted)
{
    size_t length = strlen(wanted);
    bool minds_case = strpbrk(wanted, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL;
    for (size_t at = 0; length > 0 && at + length <= text.length; at++) {
        const char *start = text.start + at;
        if ((minds_case ? strncmp(start, wanted, length) : strncasecmp(start, wanted, length)) == 0)
            return start;
    }
    return NULL;
}
