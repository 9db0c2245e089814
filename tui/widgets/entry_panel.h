/* The panel that goes with the selected entry: its tag's figures, its thread's history and its source. */
#pragma once

#include "trace/analysis/tags.h"
#include "tui/core/canvas.h"

enum { SPARKLINE_BINS = 24, SPARKLINE_LEVELS = 8 };

/* A histogram small enough for one line. */
struct sparkline {
    uint8_t heights[SPARKLINE_BINS]; /* 0 to SPARKLINE_LEVELS */
};

/* What is known of an entry. All but the entry may be NULL, though a tag needs an index. */
struct entry_details {
    const struct entry *entry;
    const struct index *index;
    const struct tag_summary *tag;
    const struct sparkline *sparkline;
    const char *hint; /* at the usual cause, if the entry is the first of a finding */
    bool is_filtered; /* the table is, and the panel must say that its figures are not */
};

/* One cell of a sparkline. */
void draw_spark(struct pen *pen, unsigned height);

void draw_entry_panel(struct canvas *canvas, struct rect area, const struct entry_details *details);
