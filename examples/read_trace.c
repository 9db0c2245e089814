/* Prints a trace's findings, and the entries that a filter selects: read_trace TRACE [FILTER] */
#include <gputrace.h>
#include <inttypes.h>

int main(int argc, char **argv)
{
    gputrace_entries_options options = {.struct_size = sizeof options, .filter = argc > 2 ? argv[2] : NULL};
    gputrace_error error = {0};
    gputrace_trace *trace = NULL;
    gputrace_findings *findings = NULL;
    gputrace_cursor *cursor = NULL;
    if (gputrace_trace_open(argv[1], &trace, &error) == GPUTRACE_OK &&
        gputrace_trace_findings(trace, NULL, &findings, &error) == GPUTRACE_OK &&
        gputrace_trace_entries(trace, &options, &cursor, &error) == GPUTRACE_OK) {
        printf("findings: %zu%s\n", findings->count, findings->complete ? "" : " (incomplete trace)");
        for (size_t i = 0; i < findings->count; i++)
            printf("%s in \"%s\" on line %" PRIu32 "\n", findings->items[i]->kind, findings->items[i]->tag,
                   findings->items[i]->line);

        gputrace_batch *batch;
        while (gputrace_cursor_next(cursor, &batch, &error) == GPUTRACE_OK && batch) {
            for (size_t row = 0; row < batch->rows; row++)
                printf("thread %" PRIu64 ": %s = %g\n", batch->thread[row],
                       batch->tag.names[batch->tag.codes[row]], batch->value[row]);
            gputrace_free(batch);
        }
    }
    if (error.status != GPUTRACE_OK)
        fprintf(stderr, "%s\n", error.message);
    gputrace_cursor_close(cursor);
    gputrace_free(findings);
    gputrace_trace_close(trace);
    return error.status != GPUTRACE_OK;
}
