/* Text logs as traces: see docs/logs.md. A parser for each layout hands records to one builder. */
#pragma once

#include "trace/format/text/number.h"
#include "trace/format/text/read.h"

/* Where a record came from, as far as the log says. */
struct origin {
    uint64_t launch; /* records of one launch that know as much make one dispatch */
    enum knowledge known;
    uint32_t outer[3]; /* the thread, its global coordinates or its group */
    uint32_t inner[3]; /* the place or index in the group; for KNOWS_NUMBERING, the thread */
    uint32_t iter;     /* puts a sorted spreadsheet back in order */
};

/* Marks the launches that are counted as the log goes by. */
#define COUNTED_LAUNCH (UINT64_C(1) << 60)

struct log_entry {
    uint32_t tag, site;
    enum kind kind;
    struct value value;
    const struct tensor_index *index; /* may be NULL */
    uint32_t bytes;                   /* of an access */
    struct span message;              /* left out if it is over MAX_INLINE_MESSAGE */
};

enum { MAX_INLINE_MESSAGE = 12 * 9 };

/* Threads can be numbered only once the whole grid has been seen, so their slots are marked until then. */
struct mark {
    uint32_t first_slot, iter;
    uint32_t outer[3], inner[3];
};

struct draft {
    uint64_t launch;
    enum knowledge known;
    char *kernel;
    LIST(struct slot) slots;
    LIST(struct mark) marks;
};

struct log_site {
    uint32_t file, line;
    uint32_t location; /* set last */
};

struct log_tag {
    uint64_t key; /* with `count`, set in the first of a printf's */
    uint32_t count;
    int decimals; /* how many all its values were printed with */
};

enum layout {
    LAYOUT_PATTERN,
    LAYOUT_JSON,
    LAYOUT_TRITON,
    LAYOUT_ASSERT,
    LAYOUT_VALIDATION,
    LAYOUT_CSV,
    LAYOUT_COUNT
};

/* A stretch of a log, as it is read. Long logs are read in several at once. */
struct log {
    struct task *task;
    struct symbols *symbols;
    const struct open_options *options;
    bool numbered; /* launches are dispatch numbers */
    bool shuffled; /* rows are not in the order of a dump */

    LIST(struct draft) drafts;
    struct draft *draft; /* the latest record's */
    struct map draft_by_key, tag_by_key, site_by_key, file_by_name;
    LIST(struct log_site) sites;
    LIST(struct log_tag) tags;
    uint64_t launches, first_launch_key, launch_key; /* of the validation layer */

    uint64_t line, lines_taken[LAYOUT_COUNT], lines_skipped;
    uint64_t first_skipped, overflow_line, cut_line; /* 0 if there is none */
    bool is_last;                                    /* it reaches the end of the log */
    bool unended;                                    /* the current line is the last, and has no line end */
    bool maybe_cut;
    struct task *owner; /* is told of progress, and may cancel */
    size_t bytes_left;
};

/* ---- builder.c. These fail the task and carry on harmlessly. ---- */

/* Returns the first of `count` consecutive tags. The caller names them if they are new. */
uint32_t log_reserve_tags(struct log *log, uint64_t key, uint32_t count, bool *is_new);
uint32_t log_tag(struct log *log, struct span name);
/* The first tag of a printf's arguments. */
uint32_t log_printf_tags(struct log *log, const char *format, uint32_t arguments);
/* The file may be empty. */
uint32_t log_site(struct log *log, struct span file, uint32_t line);

struct draft *log_draft(struct log *log, uint64_t launch, enum knowledge known);
bool log_begin_record(struct log *log, const struct origin *origin);
void log_add(struct log *log, const struct log_entry *entry);

void log_skip_line(struct log *log);
void log_note_cut(struct log *log);
/* For the last number of a record, followed by `rest`. False, with a note, if it has lost digits. */
bool log_number_is_whole(struct log *log, uint32_t tag, const struct number *number, const char *rest);
bool log_fail(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);
void log_free(struct log *log);

static inline void log_progress(struct log *log, size_t bytes_left)
{
    if (log->line % 4096)
        return;
    task_advance(log->owner, log->bytes_left - bytes_left);
    log->bytes_left = bytes_left;
    if (!task_running(log->owner))
        task_cancel(log->task);
}

/* finish.c: turns the drafts into dispatches. */
bool log_finish(struct log *log, struct trace *trace);

/* merge.c: appends the stretch that follows. */
void log_absorb(struct log *log, struct log *next);

/* lines.c */
void read_lines(struct log *log, struct span text);
/* One may be spread over many lines, as jq prints it. */
bool is_json_array(struct span text);
/* False if it does not hold entries. */
bool read_json_array(struct log *log, struct span text);

/* ---- Parsers of lines, which they may write over ---- */

enum verdict { LINE_FOREIGN, LINE_BROKEN /* it began as a record */, LINE_TAKEN };

enum verdict read_triton_line(struct log *log, char *line);
enum verdict read_assert_line(struct log *log, char *line);

/* A message's details may follow on later lines. All zeros to begin with. */
struct validation {
    bool started, pending, awaiting_text, open_ended;
    struct text message, format, prefix;
    struct origin origin;
    uint32_t site;
    uint64_t command_buffer, index;
    bool had_thread, had_site; /* the record before did */
};

bool note_truncation(struct log *log, const char *line);
enum verdict read_validation_line(struct log *log, struct validation *state, char *line);
void validation_finish(struct log *log, struct validation *state);

struct line_pattern *line_pattern_parse(struct task *task, const char *text);
enum verdict read_pattern_line(struct log *log, struct line_pattern *pattern, const char *line);

/* The length of `model`, if the line begins with it but for its digits; of the line, if that ends first. */
size_t match_but_for_digits(const char *line, const char *model);
