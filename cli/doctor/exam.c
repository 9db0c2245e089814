/* Runs a check's commands, and opens what they wrote. */
#include "cli/doctor/exam.h"

#include "cli/doctor/process.h"
#include "gpu/compile/embedded.h"
#include "trace/base/output.h"
#include "trace/base/tool.h"
#include "trace/open/open.h"

#include <errno.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 127, SHELL_SIGNAL_BASE = 128 };

void exam_free(struct exam *exam)
{
    summary_free(&exam->summary);
    trace_free(exam->trace);
    exam->trace = NULL;
}

/* ---- Files ---- */

bool put_file(struct exam *exam, const char *name, const void *bytes, size_t size)
{
    return write_file(&exam->task, path_in(exam->folder, name).text, bytes, size);
}

bool put_kernel(struct exam *exam, const char *name)
{
    const struct embedded_file *kernel = find_embedded(brief("doctor_%s.spv", name).text);
    assert(kernel);
    return put_file(exam, "k.spv", kernel->bytes, kernel->size);
}

/* ---- Commands ---- */

/* Where the system does not say, the program is looked for on PATH. */
static struct path own_path(void)
{
    struct path path = {""};
    if (readlink("/proc/self/exe", path.text, sizeof path.text - 1) <= 0)
        return (struct path){"gputrace"};
    return path;
}

struct command_line {
    const struct exam *exam;
    char *words;
};

/* It runs in the child, which need free nothing. */
static int execute(void *context)
{
    const struct command_line *line = context;
    struct task task = {0};
    argument_list arguments = {0};
    char *rest;
    for (char *word = strtok_r(line->words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *dollar = strchr(word, '$');
        if (dollar) {
            *dollar = '\0';
            add_argument(&task, &arguments, word, path_in(line->exam->folder, dollar + 1).text);
        } else {
            add_argument(&task, &arguments, "", strcmp(word, "gputrace") == 0 ? own_path().text : word);
        }
    }

    /* The temporary files of a command that is killed then go with the folder. */
    setenv("TMPDIR", line->exam->folder, true);
    setenv("GPUTRACE_DEVICE", brief_unsigned(line->exam->device).text, true);
    if (arguments.count > 0 && LIST_PUSH(&task, &arguments, NULL))
        execvp(arguments.items[0], arguments.items);
    fprintf(stderr, "cannot run gputrace: %s\n", strerror(errno));
    return STATUS_CANNOT_RUN;
}

bool fail_with_log(struct exam *exam, const char *command, const char *what_happened)
{
    struct task quiet = {0};
    char *log = read_text_file(&quiet, path_in(exam->folder, "log").text);
    struct path folder = path_in(exam->folder, "");
    struct text said = {0};
    const char *at = log ? log : "";
    while (*at) {
        if (starts_with(at, folder.text)) {
            at += strlen(folder.text);
            continue;
        }
        if (*at != '\n')
            text_append(&said, at, 1);
        else if (at[1] != '\0')
            text_add(&said, "; ");
        at++;
    }
    fail_check(exam, "`%s` %s%s%s", command, what_happened, said.length ? ": " : "", text_string(&said));
    text_free(&said);
    free(log);
    return false;
}

bool run_gputrace(struct exam *exam, const char *format, ...)
{
    char words[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    if (!task_running(&exam->task))
        return false;

    struct command_line line = {.exam = exam, .words = words};
    struct process_end end = run_in_process(execute, &line, path_in(exam->folder, "log").text, exam->seconds);
    if (end.exited && end.status == 0)
        return true;

    /* `capture` and `record` pass on their program's end as a shell would. */
    if (end.exited && end.status > SHELL_SIGNAL_BASE)
        end.why = brief("had its program ended by signal %d", end.status - SHELL_SIGNAL_BASE);
    else if (end.exited)
        end.why = brief("exited with %d", end.status);
    exam->timed_out = end.timed_out;

    const char *command = words + strlen("gputrace ");
    return fail_with_log(exam, brief("gputrace %.*s", (int)strcspn(command, " "), command).text,
                         end.why.text);
}

/* ---- Results ---- */

bool open_result(struct exam *exam, const char *name)
{
    exam_free(exam);
    exam->trace = trace_open(&exam->task, path_in(exam->folder, name).text, NULL);
    return exam->trace &&
           summarise_unexplained(&exam->task, &(struct scope){.trace = exam->trace}, &exam->summary);
}

static void fail_incomplete(void *context, const char *sentence)
{
    fail_check((struct exam *)context, "the trace is incomplete: %s", sentence);
}

bool require_complete(struct exam *exam)
{
    health_explain(exam->trace, &exam->summary.health, fail_incomplete, exam);
    return task_running(&exam->task);
}

bool next_entry(const struct exam *exam, uint32_t *position, struct entry *entry)
{
    const struct trace *trace = exam->trace;
    while (*position < trace->position_count && !bit_test(trace->entries, *position))
        ++*position;
    if (*position == trace->position_count)
        return false;
    *entry = entry_at(trace, *position);
    ++*position;
    return true;
}
