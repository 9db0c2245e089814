/* A text log while it is being read. The parser of each layout hands its records to the functions here, which
 * name tags and lines, and gather the entries of each dispatch into a draft. finish.c then turns the drafts
 * into a trace. docs/logs.md describes the layouts.
 *
 * A *record* is what one thread printed at once, and holds one or more entries. A *launch* tells the records
 * of one dispatch from another's. A *site* is a file and a line. A long log is read in several *chunks* at
 * once. */
#pragma once

#include "trace/format/options.h"
#include "trace/format/text/number.h"
#include "trace/model/hazard.h"

/* Where a record came from, as far as the log says. What `outer` and `inner` hold depends on `known`:
 *
 *   KNOWS_ALL              the thread's number     nothing
 *   KNOWS_NUMBERING        x, y and z              the thread's number
 *   KNOWS_GLOBAL           x, y and z              nothing
 *   KNOWS_GROUP_AND_LOCAL  the group               the position in the group
 *   KNOWS_GROUP            the group               the index into its tile */
struct origin {
    uint64_t launch;
    enum knowledge known;
    uint32_t outer[3], inner[3];
    uint32_t iter; /* puts the rows of a sorted spreadsheet back in order */
};

static inline bool is_by_group(enum knowledge known)
{
    return known == KNOWS_GROUP_AND_LOCAL || known == KNOWS_GROUP;
}

/* Added to a launch that is only a count from the start of its chunk. */
#define COUNTED_LAUNCH (UINT64_C(1) << 60)

/* The most bytes of a message that an entry can hold in slots of its own. */
enum { MAX_INLINE_MESSAGE = sizeof(uint32_t) * PAYLOAD_WORDS * 9 };

/* What another tool's report says of an access. */
struct log_hazard {
    enum access_kind access, other_access;
    uint32_t other_site; /* in a race; 0 for none */
    uint32_t size;       /* of the allocation, in bytes; 0 if unknown */
};

struct log_entry {
    uint32_t tag, site;
    enum kind kind;
    struct value value;
    const struct tensor_index *index; /* may be NULL */
    uint32_t bytes;                   /* of an access */
    const struct log_hazard *hazard;  /* may be NULL */
    uint32_t repeats;                 /* how many more hits it stands for */
    struct span message;              /* left out if it is longer than MAX_INLINE_MESSAGE */
};

/* Threads can be numbered only once the whole grid has been seen, so each record's origin is kept until then.
 */
struct draft_record {
    uint32_t first_slot, iter;
    uint32_t outer[3], inner[3];
};

/* A dispatch in the making: the records that share a launch and say as much about their threads. Its slots
 * have no thread yet, and have a site in place of a location. */
struct draft {
    uint64_t launch;
    enum knowledge known;
    char *kernel; /* may be NULL */
    LIST(struct slot) slots;
    LIST(struct draft_record) records;
};

/* Sites and files are numbered from 1, and 0 stands for none. */
struct log_site {
    uint32_t file, line;
    uint64_t call;     /* see log_site_of_call() */
    uint32_t location; /* set by log_finish() */
};

/* Tags are numbered from GPUTRACE_FIRST_STRING_TAG. The arguments of a printf have a run of them. */
struct log_tag {
    uint64_t key;    /* of the run */
    uint32_t count;  /* of tags in the run */
    int decimals;    /* how many all its values have had so far, or NO_DECIMALS if they differed */
    uint32_t prints; /* how often it has been printed as a whole tensor */
};

enum layout {
    LAYOUT_PATTERN,
    LAYOUT_JSON,
    LAYOUT_TRITON,
    LAYOUT_ASSERT,
    LAYOUT_VALIDATION,
    LAYOUT_SANITIZER,
    LAYOUT_METAL,
    LAYOUT_INTERPRETER,
    LAYOUT_CUTE,
    LAYOUT_NAMED,
    LAYOUT_ARRAY,
    LAYOUT_CSV,
    LAYOUT_COUNT
};

/* What a parser makes of a line. */
enum line_result {
    LINE_FOREIGN,      /* it is not in the parser's layout */
    LINE_BROKEN,       /* it begins as a record, but does not go on as one */
    LINE_PARTLY_TAKEN, /* it gave entries, but also has a number that could not be read */
    LINE_TAKEN
};

/* A reason why a log is not the whole truth. The number of a line goes between its two parts. */
struct log_gap {
    const char *what, *advice;
};

/* One chunk of a log or, once the others are merged into it, the whole. */
struct log {
    struct task *task;
    struct symbols *symbols;
    const struct open_options *options;

    LIST(struct draft) drafts;
    struct draft *draft; /* the latest record's */
    LIST(struct log_site) sites;
    LIST(struct log_tag) tags;
    struct map draft_by_key, tag_by_key, site_by_key, file_by_name;
    bool guesses; /* no known layout gave an entry, so lines are read as plain printf and printed arrays */
    uint32_t id_names_used; /* by those lines: see named_values.c */
    struct text note;       /* for the user, from a parser that needs one reader */
    bool numbered;          /* the launches are dispatch numbers */
    bool shuffled;          /* the rows of a dump are not in the order in which it was written */

    /* The validation layer's launches are counted: a new one begins wherever the key changes. */
    uint64_t launches, first_launch_key, last_launch_key;

    /* Lines are numbered from 1 within the chunk, and 0 stands for none. */
    uint64_t line;
    uint64_t lines_taken[LAYOUT_COUNT], lines_skipped;
    uint64_t first_skipped;    /* the first that no parser took */
    const struct log_gap *gap; /* the first, or NULL */
    uint64_t gap_line;
    uint64_t cut_line; /* where the log is cut short */
    bool is_divided, is_last_chunk;
    bool unended;   /* the current line is the log's last, and has no line end */
    bool maybe_cut; /* the last value was kept, though it may have lost digits */

    struct task *owner; /* is told of progress, and may cancel the reading */
    size_t bytes_left;  /* when it was last told */
};

void log_free(struct log *log);

/* Fails the task with a message that names the current line. Always returns false. */
bool log_fail(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* For a layout whose lines depend on those far before them. If the log is being read in chunks, this returns
 * false and stops the task, and the log is read again as a whole. */
bool log_needs_one_reader(struct log *log);

/* ---- Names. On failure these stop the task, and return a number that log_begin_record() will not let be
 * used. ---- */

/* Returns the first of the `count` tags that go with a key. The caller names them if they are new. */
uint32_t log_reserve_tags(struct log *log, uint64_t key, uint32_t count, bool *is_new);
/* `message` may be NULL. */
void log_name_tag(struct log *log, uint32_t tag, struct span name, const struct message *message);
uint32_t log_tag(struct log *log, struct span name);
/* The tag of an entry that has a message of its own. */
uint32_t log_tag_with_message(struct log *log, struct span name, struct span message);
/* Returns the first of the tags of a printf's arguments, or the one tag of a printf with none. */
uint32_t log_printf_tags(struct log *log, const char *format, uint32_t arguments);
/* Returns 0 for an empty name. */
uint32_t log_file(struct log *log, struct span name);

/* `call` is a hash that tells a call from others without the file's name, or 0. Sites of one call are taken
 * to be in one file, however much text was glued to its name. */
uint32_t log_site_of_call(struct log *log, struct span file, uint32_t line, uint64_t call);

/* The file's name may be empty. Returns 0 for line 0, and once there are too many sites. */
static inline uint32_t log_site(struct log *log, struct span file, uint32_t line)
{
    return log_site_of_call(log, file, line, 0);
}

/* ---- Records ---- */

/* Finds or adds a draft. The result lasts until another is added, and is NULL on failure. */
struct draft *log_draft(struct log *log, uint64_t launch, enum knowledge known);

/* False if the task has stopped. Otherwise add at least one entry. */
bool log_begin_record(struct log *log, const struct origin *origin);
/* The same for a tensor that was printed whole. The nth print of each is in the nth dispatch. */
bool log_begin_printed_tensor(struct log *log, uint32_t tag);
void log_add(struct log *log, const struct log_entry *entry);

/* ---- What is left out ---- */

void log_skip_lines(struct log *log, uint64_t first, uint64_t count);

static inline void log_skip_line(struct log *log)
{
    log_skip_lines(log, log->line, 1);
}

/* For the line last skipped, if the next has shown what it meant. */
void log_unskip_line(struct log *log);
void log_note_gap(struct log *log, const struct log_gap *gap);
void log_note_cut(struct log *log);

/* Call it for the last number of each record, which `rest` follows on its line. Returns false, and notes a
 * cut, if the end of the log has taken digits from it. */
bool log_number_is_whole(struct log *log, uint32_t tag, const struct number *number, const char *rest);

/* Call it for each line. Every so often it reports progress, and passes on a cancellation. */
static inline void log_progress(struct log *log, size_t bytes_left)
{
    enum { LINES_PER_REPORT = 4096 };
    if (log->line % LINES_PER_REPORT != 0)
        return;
    task_advance(log->owner, log->bytes_left - bytes_left);
    log->bytes_left = bytes_left;
    if (!task_running(log->owner))
        task_cancel(log->task);
}

/* Asks for the text some lines ahead, which is faster than leaving a mapped file to the hardware. */
static inline void prefetch_text(const char *at)
{
    enum { DISTANCE = 1024 };
    __builtin_prefetch(at + DISTANCE);
}

/* A record's first slot, with another site or location in place of its own. */
static inline struct slot slot_relocated(struct slot slot, uint32_t location)
{
    slot.site = (slot.site & ~(GPUTRACE_LOCATION_MASK << GPUTRACE_LOCATION_SHIFT)) |
                location << GPUTRACE_LOCATION_SHIFT;
    return slot;
}
