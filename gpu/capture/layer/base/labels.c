/* Pushes, pops and prints a stack of labels that is kept as lines of text. */
#include "gpu/capture/layer/base/labels.h"

void labels_open(struct text *labels, const char *name)
{
    size_t start = labels->length;
    text_format(labels, "%s\n", name);

    /* A newline within the name would split it in two. */
    for (size_t i = start; i + 1 < labels->length; i++)
        if (labels->bytes[i] == '\n')
            labels->bytes[i] = ' ';
}

void labels_close(struct text *labels)
{
    if (labels->length == 0)
        return;
    size_t length = labels->length - 1;
    while (length > 0 && labels->bytes[length - 1] != '\n')
        length--;
    labels->bytes[length] = '\0';
    labels->length = length;
}

/* Returns the label at `*cursor`, and moves on to the next. */
static struct span next_label(const char **cursor)
{
    struct span label = {.start = *cursor, .length = strcspn(*cursor, "\n")};
    *cursor += label.length + 1;
    return label;
}

void labels_write_json(struct json *json, const char *labels)
{
    while (labels && *labels) {
        struct span label = next_label(&labels);
        struct text name = {0};
        text_append(&name, label.start, label.length);
        json_string(json, NULL, text_string(&name));
        text_free(&name);
    }
}

void labels_join(struct text *out, const char *labels)
{
    while (*labels) {
        struct span label = next_label(&labels);
        text_append(out, label.start, label.length);
        if (*labels)
            text_add(out, " / ");
    }
}
