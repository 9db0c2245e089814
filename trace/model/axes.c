/* Parses and prints the declarations of tensors, and does the arithmetic of their indices. */
#include "trace/model/axes.h"

#define LETTERS "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS  "0123456789"

/* Room for every axis to have the longest name, with a size and spaces. */
enum { MAX_AXES_TEXT = MAX_AXES * (MAX_AXIS_NAME + 40) };

/* Parses "name" or "name:size" into an axis that is zeroed. Returns where that ends, or NULL. */
static const char *parse_dimension(const char *at, struct dimension *axis)
{
    size_t length = strspn(at, LETTERS DIGITS);
    if (strspn(at, LETTERS) == 0 || length > MAX_AXIS_NAME)
        return NULL;
    memcpy(axis->name, at, length);
    at = skip_blanks(at + length);
    if (*at != ':')
        return at;

    at = skip_blanks(at + 1);
    size_t digits = strspn(at, DIGITS);
    unsigned long long size = digits > 0 ? strtoull(at, NULL, 10) : 0;
    if (size == 0 || size > INT32_MAX)
        return NULL;
    axis->size = (uint32_t)size;
    return skip_blanks(at + digits);
}

static bool fail_malformed_axes(struct task *task, const char *list)
{
    return task_fail(task, GPUTRACE_E_INVALID,
                     "[%.100s]: expected names of axes, each perhaps with a size in digits, as in "
                     "\"acc[iter:4, M, N]\"",
                     list);
}

bool axes_parse(struct task *task, const char *text, size_t length, struct axes *axes)
{
    *axes = (struct axes){0};
    char list[MAX_AXES_TEXT];
    snprintf(list, sizeof list, "%.*s", (int)MIN(length, sizeof list), text);
    if (length >= sizeof list)
        return fail_malformed_axes(task, list);

    const char *at = list;
    while (axes->rank < MAX_AXES) {
        struct dimension axis = {0};
        const char *end = parse_dimension(skip_blanks(at), &axis);
        if (!end || (*end && *end != ','))
            break;
        if (find_axis(axes, axis.name) >= 0)
            return task_fail(task, GPUTRACE_E_INVALID, "two axes are called %s", axis.name);

        axes->of[axes->rank++] = axis;
        if (!*end)
            return true;
        at = end + 1;
    }
    return fail_malformed_axes(task, list);
}

void axes_text(const struct axes *axes, struct text *out)
{
    for (unsigned i = 0; i < axes->rank; i++) {
        if (i > 0)
            text_add(out, ", ");
        text_add(out, axes->of[i].name);
        if (axes->of[i].size)
            text_format(out, ":%" PRIu32, axes->of[i].size);
    }
}

bool split_declaration(struct task *task, const char *text, size_t *name_length, struct axes *axes)
{
    const char *bracket = strrchr(text, '[');
    size_t length = bracket ? (size_t)(bracket - text) : 0;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    *name_length = length;

    if (!bracket || length == 0 || !ends_with(text, "]"))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "\"%.100s\": expected a name and axes, as in \"acc[iter:4, M, N]\"", text);
    return axes_parse(task, bracket + 1, strlen(bracket) - strlen("[]"), axes);
}

bool is_plain_declaration(const char *text)
{
    struct task trial = {0};
    struct axes axes = {0};
    size_t name_length;
    if (!split_declaration(&trial, text, &name_length, &axes))
        return false;
    return axes.rank > 1 || axes.of[0].size > 0;
}

struct axes default_axes(unsigned rank)
{
    assert(rank <= MAX_AXES);
    struct axes axes = {.rank = rank};
    for (unsigned i = 0; i < rank; i++)
        axes.of[i].name[0] = (char)('i' + i);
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
    for (unsigned i = axes->rank; i-- > 0;) {
        uint32_t size = MAX(axes->of[i].size, 1);
        index.at[i] = (int32_t)(flat % size);
        flat /= size;
    }
    return index;
}

int compare_indices(const struct tensor_index *a, const struct tensor_index *b)
{
    if (a->rank != b->rank)
        return compare_u64(a->rank, b->rank);
    for (unsigned i = 0; i < a->rank; i++)
        if (a->at[i] != b->at[i])
            return a->at[i] < b->at[i] ? -1 : 1;
    return 0;
}

struct brief index_text(const struct tensor_index *index, const struct axes *axes)
{
    bool named = axes && axes->rank == index->rank;
    struct brief text = {"["};
    for (unsigned i = 0; i < index->rank; i++) {
        if (i > 0)
            append_to(text.text, sizeof text.text, "%s", named ? ", " : ",");
        if (named)
            append_to(text.text, sizeof text.text, "%s=", axes->of[i].name);
        append_to(text.text, sizeof text.text, "%" PRId32, index->at[i]);
    }
    append_to(text.text, sizeof text.text, "]");
    return text;
}
