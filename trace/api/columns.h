/* Writes entries into the columns of one public batch. */
#pragma once

#include "trace/api/result.h"
#include "trace/query/select.h"

/* What all the batches of a cursor have in common. */
struct batch_schema {
    uint64_t total_rows;
    unsigned rank; /* the most axes of any entry */
    bool has_messages;
};

/* Scans the entries in scope. */
bool measure_batches(struct task *task, const struct scope *scope, struct batch_schema *schema);

static inline unsigned rows_of_entry(const struct entry *entry)
{
    return MAX(entry->value.count, 1);
}

/* The distinct strings of one column. A string's code is its position in the list. */
struct dictionary {
    LIST(const char *) names;
    struct map by_name;
    struct map by_number; /* from whatever number the trace has for a string, which spares hashing it */
};

struct batch_writer {
    struct result_builder builder;
    gputrace_batch *batch;
    size_t row; /* the next to write */
    struct dictionary tags, kinds, types, files, messages;

    /* The coordinates of the last thread, since neighbouring rows mostly share them. */
    const struct dispatch *dispatch;
    uint64_t thread;
    struct {
        uint64_t thread, x, y, z;
    } coordinates;
};

/* Starts a batch of exactly so many rows. Finish it even on failure. */
bool batch_writer_begin(struct task *task, const struct batch_schema *schema, size_t rows,
                        struct batch_writer *writer);

/* Writes the row for one component of an entry. The batch must not be full. */
void batch_writer_add(struct batch_writer *writer, const struct entry *entry, uint32_t iter,
                      unsigned component);

/* Returns the batch, which must be full, or NULL if the task has failed. */
gputrace_batch *batch_writer_finish(struct batch_writer *writer);
