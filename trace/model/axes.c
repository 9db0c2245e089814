#include "trace/model/axes.h"

#define LETTERS "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS  "0123456789"

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t");
}

/* Returns where it ends, or NULL. */
static const char *parse_dimension(const char *at, struct dimension *axis)
{
    size_t length = strspn(at, LETTERS DIGITS);
    if (strspn(at, LETTERS) == 0 || length > MAX_AXIS_NAME)
        return NULL;
    memcpy(axis->name, at, length);
    at = skip_spaces(at + length);
    if (*at != ':')
        return at;
    at = skip_spaces(at + 1);
    unsigned long long size = strspn(at, DIGITS) ? strtoull(at, NULL, 10) : 0;
    axis->size = (uint32_t)size;
    return size > 0 && size <= INT32_MAX ? skip_spaces(at + strspn(at, DIGITS)) : NULL;
}

bool axes_parse(struct task *task, const char *text, size_t length, struct axes *axes)
{
    char list[MAX_AXES * (MAX_AXIS_NAME + 40)];
    snprintf(list, sizeof list, "%.*s", (int)MIN(length, sizeof list), text);
    *axes = (struct axes){0};
    for (const char *at = list; axes->rank < MAX_AXES && length < sizeof list; at++) {
        struct dimension axis = {0};
        at = parse_dimension(skip_spaces(at), &axis);
        if (!at || (*at && *at != ','))
            break;
        if (find_axis(axes, axis.name) >= 0)
            return task_fail(task, GPUTRACE_E_INVALID, "two axes are called %s", axis.name);
        axes->of[axes->rank++] = axis;
        if (!*at)
            return true;
    }
    return task_fail(task, GPUTRACE_E_INVALID,
                     "[%.100s]: expected names of axes, each perhaps with a size in digits, as in "
                     "\"acc[iter:4, M, N]\"",
                     list);
}

bool split_declaration(struct task *task, const char *text, size_t *name_length, struct axes *axes)
{
    const char *open = strrchr(text, '[');
    for (*name_length = open ? (size_t)(open - text) : 0; *name_length && text[*name_length - 1] == ' ';)
        --*name_length;
    if (!open || !*name_length || !ends_with(text, "]"))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "\"%.100s\": expected a name and axes, as in \"acc[iter:4, M, N]\"", text);
    return axes_parse(task, open + 1, strlen(open) - 2, axes);
}

bool is_plain_declaration(const char *text)
{
    struct axes axes = {0};
    return split_declaration(&(struct task){0}, text, &(size_t){0}, &axes) &&
           (axes.rank > 1 || axes.of[0].size);
}

void axes_text(const struct axes *axes, struct text *out)
{
    for (unsigned i = 0; i < axes->rank; i++)
        text_format(out, axes->of[i].size ? "%s%s:%" PRIu32 : "%s%s", i ? ", " : "", axes->of[i].name,
                    axes->of[i].size);
}

struct axes default_axes(unsigned rank)
{
    struct axes axes = {.rank = rank};
    for (unsigned i = 0; i < rank; i++)
        *axes.of[i].name = (char)('i' + i);
    return axes;
}

int find_axis(const struct axes *axes, const char *name)
{
    for (unsigned i = 0; i < axes->rank; i++)
        if (strcmp(axes->of[i].name, name) == 0)
            return (int)i;
    return -1;
}

uint64_t axes_volume(const struct axes *axes)
{
    uint64_t volume = 1;
    for (unsigned i = 0; i < axes->rank; i++)
        if (__builtin_mul_overflow(volume, axes->of[i].size, &volume))
            return UINT64_MAX;
    return volume;
}

struct tensor_index unflatten_index(const struct axes *axes, uint64_t flat)
{
    struct tensor_index index = {.rank = axes->rank};
    for (unsigned i = axes->rank; i-- > 0; flat /= MAX(axes->of[i].size, 1))
        index.at[i] = (int32_t)(flat % MAX(axes->of[i].size, 1));
    return index;
}

int compare_indices(const struct tensor_index *a, const struct tensor_index *b)
{
    for (unsigned i = 0; a->rank == b->rank && i < a->rank; i++)
        if (a->at[i] != b->at[i])
            return a->at[i] < b->at[i] ? -1 : 1;
    return compare_u64(a->rank, b->rank);
}

struct brief index_text(const struct tensor_index *index, const struct axes *axes)
{
    struct brief text = {"["};
    for (unsigned i = 0; i < index->rank; i++) {
        if (axes && axes->rank == index->rank)
            append_to(text.text, sizeof text.text, "%s%s=", i ? ", " : "", axes->of[i].name);
        else
            append_to(text.text, sizeof text.text, "%s", i ? "," : "");
        append_to(text.text, sizeof text.text, "%" PRId32, index->at[i]);
    }
    append_to(text.text, sizeof text.text, "]");
    return text;
}
