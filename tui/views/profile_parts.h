/* What the listing of a profile and its list of hot spots both draw. */
#pragma once

#include "tui/app/profile_mode.h"

/* The body of a view, less the key to the bars above it and the panel below. */
struct rect draw_profile_frame(const struct view *view, struct canvas *canvas);

/* An instruction's share of the samples, and a bar unless `bar_width` is 0. In a kernel with no samples it
 * takes no room. */
void draw_samples(struct pen *pen, const struct profile_session *session, size_t at, int bar_width);

/* Writes text, with the matches of the search marked. */
void draw_searched(struct pen *pen, const struct profile_session *session, enum role role, const char *text);

/* Fills the rest of the line with an instruction's text, its warnings and, if there is room, its source. */
void draw_instruction_text(struct pen pen, const struct profile_session *session, size_t at);

/* A line of the list of hot spots, with as many columns as fit. */
void draw_hot_spot(struct pen pen, const struct profile_session *session, size_t number);

/* "hot spots" or, in a kernel with no samples, what takes their place. */
const char *hot_spots_name(const struct profile_session *session);
