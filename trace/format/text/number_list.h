/* Lists of numbers as programs print them: "1, 2, 3", "(1, 2)", or NumPy's "[[1. 2.]\n [3. 4.]]". */
#pragma once

#include "trace/format/text/log.h"

struct list_element {
    struct number number;
    struct tensor_index index; /* of rank 0 if it follows a "...", which hides how many were left out */
};

/* All zeros to begin with. It can be used again for each list. */
struct number_list {
    LIST(struct list_element) elements;
    bool is_shortened; /* it has a "..." in place of some elements */

    /* Where the scan has got to. */
    struct tensor_index next; /* its rank is the number of open brackets */
    unsigned element_rank;    /* which all must share */
    unsigned shortened_depth; /* of the outermost open bracket that has had a "...", or 0 */
};

enum list_state { LIST_BROKEN, LIST_OPEN, LIST_CLOSED };

static inline bool opens_list(char c)
{
    return c == '[' || c == '(' || c == '{';
}

void number_list_clear(struct number_list *list);

/* Reads from an opening bracket, or from the start of a further line of an open list, up to the bracket that
 * closes the list or to the end of the line. */
enum list_state scan_brackets(struct task *task, struct number_list *list, const char **cursor);

/* Reads a whole list within one line, with brackets or without. The cursor moves as far as the scan got. */
bool scan_list(struct task *task, struct number_list *list, const char **cursor);

/* These add to the current record. `entry` has all but the value and the index. */
void log_add_element(struct log *log, const struct list_element *element, struct log_entry entry);
void log_note_if_shortened(struct log *log, const struct number_list *list);

/* Both of those, for all the elements. */
void log_add_list(struct log *log, const struct number_list *list, struct log_entry entry);
