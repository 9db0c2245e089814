/* The public cursor, which reads a trace's entries in batches of columns. It counts the rows first, so each
 * batch is allocated at its final size, and then walks the entries in order. */
#include "trace/api/call.h"
#include "trace/api/columns.h"
#include "trace/api/query.h"
#include "trace/api/segment_walk.h"

ASSERT_NO_TAIL_PADDING(gputrace_entries_options, batch_rows);

enum {
    DEFAULT_BATCH_ROWS = 1 << 16,
    BATCHES_PER_SEGMENT = 64 /* so a segment's index is a few times the size of a batch */
};

struct gputrace_cursor {
    gputrace_trace *handle; /* of which it is an owner */
    uint64_t changes;       /* the handle's, when the cursor was made */
    gputrace_error failure; /* the first; a cursor that failed has lost rows, so it cannot go on */

    struct query query;
    struct segment_walk entries;
    struct batch_schema schema;
    uint64_t batch_rows, rows_left;

    /* A batch may end within a vector, so these say which rows of the current entry are still to come. */
    unsigned next_component, component_count;
};

static bool start_cursor(struct task *task, gputrace_cursor *cursor, const gputrace_entries_options *options)
{
    if (!query_open(task, cursor->handle, NULL, options->filter, &cursor->query))
        return false;
    if (!measure_batches(task, cursor->query.scopes, &cursor->schema))
        return false;

    cursor->rows_left = cursor->schema.total_rows;
    cursor->batch_rows = options->batch_rows ? options->batch_rows : DEFAULT_BATCH_ROWS;
    uint64_t segment_slots = MIN(cursor->batch_rows, UINT32_MAX) * BATCHES_PER_SEGMENT;
    return segment_walk_open(task, cursor->query.scopes, segment_slots, &cursor->entries);
}

static gputrace_cursor *create_cursor(struct task *task, gputrace_trace *handle,
                                      const gputrace_entries_options *options)
{
    gputrace_cursor *cursor = allocate(task, 1, sizeof *cursor);
    if (!cursor)
        return NULL;
    handle->owners++;
    cursor->handle = handle;
    cursor->changes = handle->changes;

    if (start_cursor(task, cursor, options))
        return cursor;
    gputrace_cursor_close(cursor);
    return NULL;
}

gputrace_status gputrace_trace_entries(gputrace_trace *trace, const gputrace_entries_options *options,
                                       gputrace_cursor **out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    gputrace_entries_options settings;
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, trace);
    read_options(task, options, &settings, sizeof settings);

    if (task_running(task))
        *out = create_cursor(task, trace, &settings);
    return call_end(&call, error);
}

/* There must be rows left. */
static bool move_to_next_entry(struct task *task, gputrace_cursor *cursor)
{
    if (!segment_walk_next(task, &cursor->entries)) {
        /* Unless the walk failed, the mapped file no longer holds what was counted. */
        return task_fail(task, GPUTRACE_E_IO, "the file changed while it was being read: open it again");
    }
    cursor->next_component = 0;
    cursor->component_count = rows_of_entry(&cursor->entries.walk.entry);
    return true;
}

static void fill_batch(struct task *task, gputrace_cursor *cursor, struct batch_writer *writer)
{
    const struct walk *current = &cursor->entries.walk;
    while (writer->row < writer->batch->rows) {
        if (cursor->next_component == cursor->component_count && !move_to_next_entry(task, cursor))
            return;
        batch_writer_add(writer, &current->entry, current->iter, cursor->next_component);
        cursor->next_component++;
    }
}

/* Returns NULL after the last batch, and on failure. */
static gputrace_batch *read_batch(struct task *task, gputrace_cursor *cursor)
{
    if (cursor->failure.status != GPUTRACE_OK) {
        task_fail(task, cursor->failure.status, "%s", cursor->failure.message);
        return NULL;
    }
    if (cursor->changes != cursor->handle->changes) {
        task_fail(task, GPUTRACE_E_INVALID,
                  "the trace has changed since the cursor was made: make a new one");
        return NULL;
    }
    if (cursor->rows_left == 0 || !handle_sealed(task, cursor->handle))
        return NULL;

    size_t rows = (size_t)MIN(MIN(cursor->rows_left, cursor->batch_rows), SIZE_MAX);
    struct batch_writer writer;
    if (batch_writer_begin(task, &cursor->schema, rows, &writer))
        fill_batch(task, cursor, &writer);
    cursor->rows_left -= rows;
    return batch_writer_finish(&writer);
}

gputrace_status gputrace_cursor_next(gputrace_cursor *cursor, gputrace_batch **out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, cursor);

    if (task_running(task)) {
        *out = read_batch(task, cursor);
        task_finish(task, &cursor->failure);
    }
    return call_end(&call, error);
}

void gputrace_cursor_close(gputrace_cursor *cursor)
{
    if (!cursor)
        return;
    segment_walk_free(&cursor->entries);
    query_free(&cursor->query);
    gputrace_trace_close(cursor->handle);
    free(cursor);
}
