/* What the diff and the history of one thread have in common: pairs of entries as lines of a table, and the
 * source with its changes. */
#pragma once

#include "trace/report/records.h"
#include "tui/app/differences.h"
#include "tui/widgets/columns.h"

/* The columns of both tables. */
enum { PAIR_THREAD, PAIR_LINE, PAIR_TAG, PAIR_ITER, PAIR_A, PAIR_B, PAIR_ERROR, PAIR_COLUMNS };
extern const struct column pair_columns[PAIR_COLUMNS];

/* How wide a value may be, in a table so wide. */
int pair_value_width(int table_width);

/* Fills all but the thread. */
void fill_pair(const struct diff *diff, struct history_line line, int value_width,
               struct table_text cells[MAX_COLUMNS]);

/* The entry that stands for a pair: the subject's, if it has one. */
static inline struct entry pair_entry(const struct diff *diff, struct difference at)
{
    return difference_entry(diff, at, difference_subject(diff, at));
}

/* Listed or not. */
static inline uint64_t total_differences(const struct diff *diff)
{
    return diff->differing + diff->only[SIDE_A] + diff->only[SIDE_B];
}

/* Draws a thread's history, with the cursor on `scroll`'s line. */
void draw_history(const struct diff *diff, const thread_history *history, struct canvas *canvas,
                  struct rect area, struct scroll *scroll);

/* The line of a history that has this pair, or else 0. */
size_t history_line_of(const thread_history *history, struct difference at);

/* Asks for what changed in the source of a pair's kernel, and draws that below the pair's line. */
void ask_for_changes(struct trace_session *session, struct difference at);
int source_and_changes_height(const struct trace_session *session, int most);
void draw_source_and_changes(const struct trace_session *session, struct canvas *canvas, struct rect area,
                             struct difference at);

/* B's source with those changes, or NULL until it is ready. */
const struct code *changes_of(const struct trace_session *session);

/* The line to edit is in B, the later run, wherever that has the entry. */
struct source_line pair_source(const struct diff *diff, struct difference at);

/* "thread 3: acc iter 2: 1.5 in A, 2.0 in B" */
void describe_pair(const struct diff *diff, struct difference at, struct text *out);

struct records begin_pairs_csv(struct printer *printer);
void record_pair(struct records *csv, const struct diff *diff, struct difference at);

/* The `copy`, `line_to_edit` and `write_csv` of a view whose cursor is the diff's. */
void copy_selected_difference(struct view *view, struct text *out);
bool line_of_selected_difference(struct view *view, struct source_line *line);
void write_differences(const struct view *view, struct printer *printer);
