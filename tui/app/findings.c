/* Numbers the findings and the slow accesses as one list, and brings one of them or a breakpoint hit on
 * screen.
 */
#include "tui/app/findings.h"

#include "trace/report/access_report.h"
#include "trace/report/describe.h"
#include "trace/report/finding_report.h"
#include "tui/app/focus.h"

static const finding_list *findings_of(const struct trace_session *session)
{
    return &session_indexed(session)->summary.findings;
}

/* ---- The list ---- */

bool logs_accesses(const struct trace_session *session)
{
    const tag_list *tags = &session_indexed(session)->summary.tags;
    for (size_t i = 0; i < tags->count; i++)
        if (tag_has_kind(&tags->items[i], KIND_GLOBAL) || tag_has_kind(&tags->items[i], KIND_SHARED))
            return true;
    return false;
}

const struct priced_accesses *session_accesses(const struct trace_session *session)
{
    return worker_result(&session->worker, &access_jobs[session->side]);
}

size_t finding_count(const struct trace_session *session)
{
    if (!session_indexed(session))
        return 0;
    const struct priced_accesses *priced = session_accesses(session);
    return findings_of(session)->count + (priced ? priced->slow.count : 0);
}

static struct brief name_of(const struct finding *finding)
{
    static const char *const names[KIND_COUNT] = {
        [KIND_RANGE] = "out of range",   [KIND_ASSERT] = "failed assert", [KIND_BREAK] = "breakpoint",
        [KIND_BOUNDS] = "out of bounds", [KIND_LOOP] = "long loop",
    };
    if (finding->excess)
        return brief("past a limit");
    if (finding->kind != KIND_NAN)
        return brief("%s", names[finding->kind] ? names[finding->kind] : kind_names[finding->kind]);
    const char *verb = "";
    if (finding->first.position != NO_POSITION && entry_is_origin(&finding->first))
        verb = entry_is_arrival(&finding->first) ? " loaded" : " made";
    return brief("%s%s", non_finite_noun(finding), verb);
}

struct listed_finding listed_finding(const struct trace_session *session, size_t number)
{
    assert(number < finding_count(session));
    const finding_list *findings = findings_of(session);
    if (number < findings->count) {
        const struct finding *finding = &findings->items[number];
        return (struct listed_finding){.finding = finding,
                                       .name = name_of(finding),
                                       .tag = brief("%s", finding->tag ? finding->tag : ""),
                                       .source = finding->source,
                                       .count = finding->count,
                                       .position = finding->first.position,
                                       .role = ROLE_BAD};
    }
    struct slow_access slow = session_accesses(session)->slow.items[number - findings->count];
    struct brief spare;
    return (struct listed_finding){.slow = slow,
                                   .name = brief("%s", slow_access_name(slow)),
                                   .tag = brief("%s", entry_tag_name(&slow.site->entry, &spare)),
                                   .source = entry_source(&slow.site->entry),
                                   .count = slow.site->requests,
                                   .position = slow.site->entry.position,
                                   .role = ROLE_WARNING};
}

const struct finding *session_finding(const struct trace_session *session)
{
    return session->finding < finding_count(session) ? listed_finding(session, session->finding).finding
                                                     : NULL;
}

void describe_listed_finding(const struct trace_session *session, size_t number, struct text *out)
{
    struct listed_finding listed = listed_finding(session, number);
    if (listed.finding)
        describe_finding(listed.finding, out);
    else
        describe_slow_access(&session_accesses(session)->accesses, listed.slow, out);
}

void print_listed_finding(struct printer *printer, const struct trace_session *session, size_t number)
{
    struct listed_finding listed = listed_finding(session, number);
    if (listed.finding)
        print_one_finding(printer, session_trace(session), findings_of(session), number);
    else
        print_slow_access(printer, &session_accesses(session)->accesses, listed.slow);
}

void mark_finding(struct trace_session *session)
{
    session->finding_mark = (struct finding_mark){0};
    if (session->finding >= finding_count(session))
        return;
    struct listed_finding listed = listed_finding(session, session->finding);
    session->finding_mark = (struct finding_mark){listed.name, listed.tag, listed.source.line};
}

/* An edit moves lines, so the nearest is taken. */
void find_finding_again(struct trace_session *session)
{
    const struct finding_mark *mark = &session->finding_mark;
    int64_t least = INT64_MAX;
    for (size_t number = 0; number < finding_count(session); number++) {
        struct listed_finding listed = listed_finding(session, number);
        int64_t distance = llabs((int64_t)listed.source.line - mark->line);
        bool is_alike =
            strcmp(listed.tag.text, mark->tag.text) == 0 && strcmp(listed.name.text, mark->name.text) == 0;
        if (is_alike && distance < least) {
            least = distance;
            session->finding = number;
        }
    }
}

/* ---- Going to one ---- */

/* For a slow access, that is in the warp that has its worst request. */
static uint32_t entry_to_show(const struct trace_session *session, const struct listed_finding *listed)
{
    if (listed->finding || !listed->slow.site->worst_excess)
        return listed->position;
    const struct index *index = session_index(session);
    const struct entry *site = &listed->slow.site->entry;
    uint32_t first = listed->slow.site->worst_row;
    for (uint32_t row = first; row < index->count && row - first < MAX_PAGE * MAX_WARP; row++) {
        struct entry entry = entry_in_row(index, row);
        if (entry.tag == site->tag && entry.location == site->location && entry.kind == site->kind)
            return entry.position;
    }
    return listed->position;
}

/* NO_POSITION, with a notice, if the finding has no entry. */
static uint32_t choose_finding(struct trace_session *session, size_t number)
{
    session->finding = number;
    struct listed_finding listed = listed_finding(session, number);
    if (listed.position == NO_POSITION && listed.finding && !listed.finding->excess)
        app_notice(session->app, "this finding's entry was dropped from a full buffer");
    return entry_to_show(session, &listed);
}

void focus_on_finding(struct trace_session *session, size_t number)
{
    uint32_t position = choose_finding(session, number);
    if (position != NO_POSITION)
        focus_on_entry(session, position);
}

void go_to_finding(struct trace_session *session, size_t number)
{
    uint32_t position = choose_finding(session, number);
    if (position != NO_POSITION)
        reveal_entry(session, position);
}

void step_finding(struct trace_session *session, bool forward)
{
    size_t count = finding_count(session);
    if (count == 0)
        app_notice(session->app, "there are no findings");
    else
        go_to_finding(session, step_round(session->finding, count, forward));
}

/* ---- Breakpoints ---- */

struct breakpoint_hit {
    const struct dispatch *dispatch; /* NULL if there is none */
    uint64_t thread;
    size_t finding;
};

static bool comes_before(struct breakpoint_hit a, struct breakpoint_hit b)
{
    if (a.dispatch != b.dispatch)
        return a.dispatch->number < b.dispatch->number;
    return a.thread < b.thread;
}

/* The first hit of any breakpoint from a thread of a dispatch on. */
static struct breakpoint_hit first_hit_from(const finding_list *findings, uint32_t dispatch, uint64_t thread)
{
    struct breakpoint_hit first = {0};
    for (size_t number = 0; number < findings->count; number++) {
        const struct finding *finding = &findings->items[number];
        if (finding->kind != KIND_BREAK || finding->first.position == NO_POSITION)
            continue;
        for (size_t i = 0; i < finding->affected.count; i++) {
            const struct affected *affected = &finding->affected.items[i];
            if (affected->dispatch->number < dispatch)
                continue;
            uint64_t from = affected->dispatch->number == dispatch ? thread : 0;
            struct breakpoint_hit hit = {affected->dispatch, thread_set_next(&affected->threads, from),
                                         number};
            if (hit.thread != NO_THREAD && (!first.dispatch || comes_before(hit, first)))
                first = hit;
        }
    }
    return first;
}

/* The position of the thread's first breakpoint entry. It has one, or it would not be among the hits. */
static uint32_t position_of_hit(const struct index *index, struct breakpoint_hit hit)
{
    uint32_t row = index_seek(index, hit.dispatch, hit.thread);
    while (entry_in_row(index, row).kind != KIND_BREAK) {
        row++;
        assert(row < index->count);
    }
    return index->positions[row];
}

/* For when no hit has an entry and a thread. One may still have been counted. */
static void go_to_unlocated_breakpoint(struct trace_session *session)
{
    const finding_list *findings = findings_of(session);
    for (size_t i = findings->count; i > 0; i--) {
        if (findings->items[i - 1].kind != KIND_BREAK)
            continue;
        go_to_finding(session, i - 1);
        return;
    }
    app_notice(session->app, "no breakpoint was hit");
}

void go_to_next_breakpoint(struct trace_session *session)
{
    struct breakpoint_hit hit = {0};
    struct entry here;
    if (session_focused_entry(session, &here) && here.kind == KIND_BREAK)
        hit = first_hit_from(findings_of(session), here.dispatch->number, here.thread + 1);
    if (!hit.dispatch)
        hit = first_hit_from(findings_of(session), 0, 0);
    if (!hit.dispatch) {
        go_to_unlocated_breakpoint(session);
        return;
    }
    session->finding = hit.finding;
    reveal_entry(session, position_of_hit(session_index(session), hit));
}
