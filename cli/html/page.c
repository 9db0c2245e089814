/* Fills in the template page.html. In it, {{data}} stands for the JSON that page_data.c makes, and a name
 * such as {{page.css}} for that file of this folder. The Makefile builds those files into the program. */
#include "cli/html/page.h"

#include "cli/html/page_data.h"
#include "gpu/compile/embedded.h"
#include "trace/base/output.h"

static void write_string(struct output *output, const char *string)
{
    output_write(output, string, strlen(string));
}

/* Writes each < as an escape, so that no name in a trace can end the element that holds the data. In JSON a <
 * can only be part of a string, where the escape means the same. */
static void write_data(struct output *output, const char *json)
{
    while (*json) {
        size_t length = strcspn(json, "<");
        output_write(output, json, length);
        json += length;
        if (*json == '<') {
            write_string(output, "\\u003c");
            json++;
        }
    }
}

static void write_placeholder(struct output *output, const char *name, const char *data)
{
    if (strcmp(name, "data") == 0) {
        write_data(output, data);
        return;
    }
    const struct embedded_file *file = find_embedded(name);
    assert(file);
    output_write(output, file->bytes, file->size);
}

static void fill_template(struct output *output, const char *data)
{
    const char *rest = find_embedded("page.html")->bytes;
    for (const char *open = strstr(rest, "{{"); open; open = strstr(rest, "{{")) {
        const char *name = open + strlen("{{");
        const char *close = strstr(name, "}}");
        assert(close);
        output_write(output, rest, (size_t)(open - rest));
        write_placeholder(output, brief("%.*s", (int)(close - name), name).text, data);
        rest = close + strlen("}}");
    }
    write_string(output, rest);
}

/* Writes nothing if the task has failed. Frees the data. */
static bool write_with_data(struct task *task, struct text *data, const char *path)
{
    if (task_running(task)) {
        struct output output;
        if (output_open(task, path, &output))
            fill_template(&output, text_string(data));
        output_close(&output);
    }
    text_free(data);
    return task_running(task);
}

bool write_page(struct task *task, const struct scope *scopes, const struct diff *diff, const char *path)
{
    struct text data = make_page_data(task, scopes, diff);
    return write_with_data(task, &data, path);
}

bool write_recording_page(struct task *task, const struct recording *recording,
                          const struct dispatch_list *list, const struct first_nan *first_nan,
                          const char *path)
{
    struct text data = make_recording_page_data(task, recording, list, first_nan);
    return write_with_data(task, &data, path);
}
