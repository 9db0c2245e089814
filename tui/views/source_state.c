/* Finds the call sites of a line, and chooses which of the thread's values each shows. */
#include "tui/views/source_state.h"

#include "trace/analysis/loop_pass.h"
#include "trace/model/message.h"

const struct code *source_code(const struct source_view *self)
{
    const struct trace_session *session = self->view.session;
    const struct background_job *job = session_latest(session, &code_job);
    if (!job || session_trace(session)->dispatches.count == 0)
        return NULL;
    const struct code_choice *choice = job->key.settings;
    return choice->own == session_dispatch(session)->symbols ? job->result : NULL;
}

const struct call_sites *source_sites(const struct source_view *self)
{
    const struct trace_session *session = self->view.session;
    if (session_trace(session)->dispatches.count == 0)
        return NULL;
    const struct call_sites *sites =
        session_result_for(session, &call_sites_job, &(struct dispatch_choice){session_dispatch(session)});
    return sites && sites->sites.count == self->shown.count ? sites : NULL;
}

const struct code_line *source_cursor_line(const struct source_view *self)
{
    const struct code *code = source_code(self);
    return code && self->scroll.line < code->lines.count ? &code->lines.items[self->scroll.line] : NULL;
}

static bool is_on_instruction(const struct symbols *symbols, const struct call_site *site,
                              const struct code_line *line)
{
    return symbols_locate(symbols, site->location).listing_line == line->number;
}

struct site_range sites_on_line(const struct source_view *self, const struct code_line *line)
{
    const struct call_sites *sites = source_sites(self);
    if (!sites || line->change == LINE_OTHER)
        return (struct site_range){0};
    uint32_t location = line->location;

    /* An instruction's location comes from its key, and those are in no order. */
    const struct symbols *symbols = session_dispatch(self->view.session)->symbols;
    if (line->file == &symbols->listing) {
        size_t at = first_call_site_from(sites, symbols->instruction_base);
        while (at < sites->sites.count && !is_on_instruction(symbols, &sites->sites.items[at], line))
            at++;
        location = at < sites->sites.count ? sites->sites.items[at].location : 0;
    }
    return (struct site_range){first_call_site_from(sites, location),
                               first_call_site_from(sites, location + 1)};
}

size_t main_site(const struct source_view *self, struct site_range range)
{
    const struct call_site *sites = source_sites(self)->sites.items;
    size_t best = range.first;
    int best_rank = -1;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t position = self->shown.items[i];
        if (position != NO_POSITION && position == self->view.session->focus)
            return i;
        int rank = 2 * (position != NO_POSITION) + (sites[i].hits > 0);
        if (rank > best_rank) {
            best_rank = rank;
            best = i;
        }
    }
    return best;
}

enum { MOST_ROWS_SEARCHED = 1 << 15 /* to either side of the focus, between a key and its frame */ };

/* ---- The thread's values ---- */

/* Gives each site that has no entry yet the first that is met from the focus on, within `rows`. With
 * `in_order`, it is only for the sites that lie in that direction in the source too. */
static void take_nearest(struct source_view *self, const struct call_sites *sites, const struct entry *focus,
                         struct row_range rows, bool forward, bool in_order)
{
    const struct index *index = session_index(self->view.session);
    int64_t row = index_row_of(index, focus->position);
    for (int searched = 0; row >= rows.first && row < rows.end; row += forward ? 1 : -1) {
        if (searched++ == MOST_ROWS_SEARCHED) {
            self->is_thread_cut = true;
            return;
        }
        struct entry entry = entry_in_row(index, (uint32_t)row);
        uint32_t site = call_site_of(sites, &entry);
        bool is_in_order = forward ? entry.location >= focus->location : entry.location <= focus->location;
        bool is_wanted = site != MAP_ABSENT && self->shown.items[site] == NO_POSITION;
        if (is_wanted && (is_in_order || !in_order) && session_selects(self->view.session, entry.position))
            self->shown.items[site] = entry.position;
    }
}

/* A watch logs as its thread ends, so its entry does not tell in which pass of a loop it happened. The first
 * bad value that the thread logged is the best sign of that. */
static struct entry first_consequence(const struct index *index, const struct entry *origin)
{
    struct row_range rows = index_thread_rows(index, index_row_of(index, origin->position));
    for (uint32_t row = rows.first; row < rows.end && row - rows.first < MOST_ROWS_SEARCHED; row++) {
        struct entry entry = entry_in_row(index, row);
        if (finding_kind(&entry) != KIND_BLANK && !entry_is_origin(&entry))
            return entry;
    }
    return *origin;
}

/* A line shows what it logged in the focus's pass. Failing that, a line above the focus shows what it logged
 * last before it, and a line below what it logs next. */
void choose_values(struct source_view *self, const struct call_sites *sites)
{
    const struct trace_session *session = self->view.session;
    const uint64_t basis[] = {session->focus, session->trace_changes, session_filter_key(session),
                              session_dispatch(session)->number};
    uint64_t key = bytes_key(basis, sizeof basis);
    if (key == self->shown_key || !LIST_RESERVE(self->view.app->task, &self->shown, sites->sites.count + 1))
        return;
    self->shown_key = key;
    self->is_thread_cut = false;
    self->shown.count = sites->sites.count;
    for (size_t i = 0; i < self->shown.count; i++)
        self->shown.items[i] = NO_POSITION;

    struct entry focus;
    if (!session_focused_entry(session, &focus) || focus.dispatch != session_dispatch(session))
        return;
    if (call_site_of(sites, &focus) != MAP_ABSENT)
        self->shown.items[call_site_of(sites, &focus)] = focus.position;
    if (entry_is_origin(&focus))
        focus = first_consequence(session_index(session), &focus);
    const struct index *index = session_index(session);
    uint32_t row = index_row_of(index, focus.position);
    struct row_range thread = index_thread_rows(index, row);
    self->pass = find_loop_pass(self->view.app->task, index, row, MOST_ROWS_SEARCHED);
    take_nearest(self, sites, &focus, self->pass, false, false);
    take_nearest(self, sites, &focus, self->pass, true, false);
    take_nearest(self, sites, &focus, thread, false, true);
    take_nearest(self, sites, &focus, thread, true, true);
    take_nearest(self, sites, &focus, thread, false, false);
    take_nearest(self, sites, &focus, thread, true, false);
}

enum timing timing_of(const struct source_view *self, const struct entry *entry)
{
    if (entry_is_origin(entry))
        return IN_PASS;
    uint32_t row = index_row_of(session_index(self->view.session), entry->position);
    if (row < self->pass.first)
        return BEFORE_PASS;
    return row < self->pass.end ? IN_PASS : AFTER_PASS;
}

const char *timing_text(enum timing timing)
{
    static const char *const texts[] = {
        [IN_PASS] = "", [BEFORE_PASS] = " (before this pass)", [AFTER_PASS] = " (after this pass)"};
    return texts[timing];
}
