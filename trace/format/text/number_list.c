/* Scans a list from left to right, and counts the position in each open bracket. */
#include "trace/format/text/number_list.h"

static const struct log_gap shortened_array = {
    "an array was printed with \"...\" in place of some elements",
    ": print them all, as with np.set_printoptions(threshold=sys.maxsize)"};

void number_list_clear(struct number_list *list)
{
    list->elements.count = 0;
    list->is_shortened = false;
    list->next = (struct tensor_index){0};
    list->element_rank = 0;
    list->shortened_depth = 0;
}

static bool closes_list(char c)
{
    return c == ']' || c == ')' || c == '}';
}

static bool take_element(const char **cursor, struct number *number)
{
    const char *at = *cursor;
    if (!take_boolean(&at, number) && !take_number_or_bare_point(&at, number))
        return false;
    if (*at && !is_blank(*at) && !closes_list(*at) && !strchr(",;", *at))
        return false;
    *cursor = at;
    return true;
}

static bool add_element(struct task *task, struct number_list *list, const struct number *number)
{
    if (list->element_rank && list->element_rank != list->next.rank)
        return false;
    list->element_rank = list->next.rank;

    struct list_element element = {.number = *number};
    if (!list->shortened_depth)
        element.index = list->next;
    list->next.at[list->next.rank - 1]++;
    return list->elements.count < INT32_MAX && LIST_PUSH(task, &list->elements, element);
}

/* Takes one bracket, element or "..." of a list that is open, or its first bracket. */
static bool take_item(struct task *task, struct number_list *list, const char **cursor)
{
    struct tensor_index *next = &list->next;
    if (opens_list(**cursor)) {
        if (next->rank == MAX_AXES)
            return false;
        next->at[next->rank++] = 0;
        *cursor += 1;
        return true;
    }
    if (next->rank == 0)
        return false;

    if (closes_list(**cursor)) {
        if (list->shortened_depth == next->rank)
            list->shortened_depth = 0;
        if (--next->rank > 0)
            next->at[next->rank - 1]++;
        *cursor += 1;
        return true;
    }
    if (take_text(cursor, "...")) {
        list->is_shortened = true;
        if (!list->shortened_depth)
            list->shortened_depth = next->rank;
        return true;
    }
    struct number number;
    return take_element(cursor, &number) && add_element(task, list, &number);
}

enum list_state scan_brackets(struct task *task, struct number_list *list, const char **cursor)
{
    do {
        *cursor += strspn(*cursor, " \t,");
        if (**cursor == '\0')
            return LIST_OPEN;
        if (!take_item(task, list, cursor))
            return LIST_BROKEN;
    } while (list->next.rank > 0);
    return LIST_CLOSED;
}

/* With no brackets, a list ends at the first word that does not start like a number. */
static bool scan_bare_list(struct task *task, struct number_list *list, const char **cursor)
{
    list->next.rank = 1;
    for (const char *at = *cursor;; at += strspn(at, " \t,")) {
        struct number number;
        if (!take_element(&at, &number))
            return list->elements.count > 0 && !starts_like_number(at) && !starts_with(at, "...");
        if (!add_element(task, list, &number))
            return false;
        *cursor = at;
    }
}

bool scan_list(struct task *task, struct number_list *list, const char **cursor)
{
    number_list_clear(list);
    if (!opens_list(**cursor))
        return scan_bare_list(task, list, cursor);
    return scan_brackets(task, list, cursor) == LIST_CLOSED && list->elements.count > 0;
}

void log_add_element(struct log *log, const struct list_element *element, struct log_entry entry)
{
    entry.value = number_value(&element->number);
    entry.index = element->index.rank > 0 ? &element->index : NULL;
    log_add(log, &entry);
}

void log_note_if_shortened(struct log *log, const struct number_list *list)
{
    if (list->is_shortened)
        log_note_gap(log, &shortened_array);
}

void log_add_list(struct log *log, const struct number_list *list, struct log_entry entry)
{
    for (size_t i = 0; i < list->elements.count; i++)
        log_add_element(log, &list->elements.items[i], entry);
    log_note_if_shortened(log, list);
}
