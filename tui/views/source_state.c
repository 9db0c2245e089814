/* Answers what both halves of the source view ask of its state. */
#include "tui/views/source_state.h"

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
