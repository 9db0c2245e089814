/* The state of the source view. source.c moves about in it, and source_draw.c draws it. */
#pragma once

#include "tui/app/trace_session.h"
#include "tui/jobs/source_jobs.h"

struct source_view {
    struct view view;
    struct scroll scroll; /* a line is one of the code's */
    bool follows_focus;   /* the cursor goes to its line, once the code is ready */
    bool shows_instructions;

    /* Where the cursor was when it was last drawn. In another run it goes back there, and not to the focus.
     */
    bool keeps_place;
    uint32_t place_number;
    uint64_t place_file_key;

    char search[MAX_PROMPT_BYTES];
    uint64_t search_start; /* the line that the cursor was on when the search began */

    /* For each call site: the position of the entry that the thread in focus shows there, or NO_POSITION. */
    LIST(uint32_t) shown;
    uint64_t shown_key;    /* of what that was worked out for */
    struct row_range pass; /* of a loop, that the focus is in */
    bool is_thread_cut;    /* the thread is so long that some sites were not searched for */

    struct scroll findings, sites; /* the two lists at the side */
};

/* These are NULL until they are ready. */
const struct code *source_code(const struct source_view *self);
const struct call_sites *source_sites(const struct source_view *self);

/* The line under the cursor, or NULL. */
const struct code_line *source_cursor_line(const struct source_view *self);

/* Sites `first` to `end` - 1. */
struct site_range {
    size_t first, end;
};

/* Those on a line. The first gives none until they are ready. */
struct site_range sites_on_line(const struct source_view *self, const struct code_line *line);

/* The one of them to show: that of the focus, or else the first with a finding, or the first with a value. */
size_t main_site(const struct source_view *self, struct site_range range);

/* Brings `shown` up to date with the focus. */
void choose_values(struct source_view *self, const struct call_sites *sites);

/* When one of those was logged. */
enum timing { IN_PASS, BEFORE_PASS, AFTER_PASS };
enum timing timing_of(const struct source_view *self, const struct entry *entry);

/* The words for that, to go after the value. */
const char *timing_text(enum timing timing);

void source_draw(struct view *view, struct canvas *canvas);
