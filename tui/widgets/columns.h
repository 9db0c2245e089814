/* A list that scrolls, as a table whose columns are as wide as what they hold. A column that holds nothing is
 * left out. */
#pragma once

#include "tui/widgets/scroll.h"

enum { MAX_COLUMNS = 8 };

struct column {
    const char *heading;
    bool to_right;
    int least_width; /* to which it may be cut; 0 if it must not be */
    int drop_order;  /* where room is short, 1 is left out first, and then 2; 0 never is */
};

struct table_text {
    struct brief text;
    enum role role;
};

/* Sets the cells of a line, which start empty. */
typedef void line_filler(const void *context, uint64_t line, struct table_text cells[MAX_COLUMNS]);

/* Set the first four, and zero the rest. */
struct column_table {
    const struct column *columns;
    size_t column_count;
    line_filler *fill;
    const void *context;

    bool is_sorted, descending; /* the heading of `sorted_by` then gets an arrow */
    size_t sorted_by;

    int wanted[MAX_COLUMNS]; /* the most that each has needed, so that they hold still while the list scrolls
                              */
    int ends[MAX_COLUMNS];   /* on screen, as last drawn */
};

/* Draws the headings and the lines that show. */
void draw_column_table(struct column_table *table, struct canvas *canvas, struct rect area,
                       struct scroll *scroll, uint64_t count);

/* The same for the first lines of a list that has no cursor. */
void draw_plain_table(struct column_table *table, struct canvas *canvas, struct rect area, uint64_t count);

/* The column at `x`, or else the count of columns. */
size_t column_at(const struct column_table *table, int x);
