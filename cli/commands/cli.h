/* What the commands share. A command returns its exit status; if its task has failed, main() reports that. */
#pragma once

#include "cli/common/operands.h"
#include "trace/report/report.h"

enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

struct cli {
    struct task task;
    struct arguments arguments;
    struct printer printer;

    /* The filter or view that the error lies in, if any. */
    const char *bad_filter;
    size_t bad_offset;

    struct input peeked; /* operand 0, if it has been read to see what it is */

    /* Set by open_scope(), and freed by main(). */
    struct trace *traces[2];
    struct filter *filter;
    uint64_t *selections[2];
    struct text filter_text;
};

static inline const char *cli_option(const struct cli *cli, enum option_id id)
{
    return option(&cli->arguments, id);
}

static inline const char *operand(const struct cli *cli, size_t i)
{
    return i < cli->arguments.operands.count ? cli->arguments.operands.items[i] : NULL;
}

/* Opens operand 0, and selects what --where matches under `tags`, which may be NULL for all. */
bool open_scope(struct cli *cli, const string_list *tags, struct scope *scope);
/* Both operands, in the same way. */
bool open_both_scopes(struct cli *cli, const string_list *tags, struct scope scopes[2]);
struct filter *parse_user_filter(struct cli *cli, const char *text);

/* recording_commands.c: `summary` and `diff` take whole recordings too, unless a binding is asked for. */
bool is_whole_recording(const struct cli *cli, size_t operand);
int summarise_recording(struct cli *cli);
int compare_recordings(struct cli *cli);

/* speed_commands.c */
int compare_profiles(struct cli *cli);

/* tag_commands.c */
struct tag_scope {
    struct scope scope;
    tag_list tags; /* for the caller to free */
    const struct tag_summary *tag;
    struct tag_summary unmatched; /* stands in for a tag of which --where selects nothing */
};

/* Operand 1 names it. Without that, it is the only tag or the only tensor. */
bool open_tag(struct cli *cli, struct tag_scope *found);
/* The last that has it. NULL if it has no values for threads. */
const struct dispatch *dispatch_to_show(struct cli *cli, const struct tag_scope *found);

/* Says on standard error why a trace is incomplete or empty. Returns the exit status that follows. */
int warn_about(struct cli *cli, struct trace *trace);

void warn_of_skipped_text(const struct trace *trace);

/* A line on standard error. */
void warn(const char *format, ...) PRINTF_LIKE(1, 2);
void warn_lines(const char *lines);

/* The -o path, checked before any long work is done. NULL on failure. */
const char *output_path(struct cli *cli, const char *example, bool binary);

/* Standard output, once the progress line is out of the way. */
struct printer *begin_output(struct cli *cli);

/* progress.c: a line on a terminal for any task that takes over a second. */
void progress_start(const struct task *task);
void progress_stop(void);

int command_summary(struct cli *cli);
int command_check(struct cli *cli);
int command_dump(struct cli *cli);
int command_stats(struct cli *cli);
int command_hist(struct cli *cli);
int command_grid(struct cli *cli);
int command_tensor(struct cli *cli);
int command_diff(struct cli *cli);
int command_report(struct cli *cli);
int command_convert(struct cli *cli);
int command_demo(struct cli *cli);
int command_run(struct cli *cli);
int command_capture(struct cli *cli);
int command_record(struct cli *cli);
int command_replay(struct cli *cli);
int command_tune(struct cli *cli);
int command_access(struct cli *cli);
int command_stalls(struct cli *cli);
int command_preprocess(struct cli *cli);

struct command {
    struct syntax syntax;
    const char *summary; /* its line in `gputrace --help` */
    int (*run)(struct cli *cli);
};

/* commands.c; one with nothing to run ends it. */
extern const struct command commands[];
