/* Analyses the kernel on show, and moves the focus among its hot spots and the matches of a search. */
#include "tui/app/profile_session.h"

#include "trace/report/describe_profile.h"

#include "tui/widgets/search.h"

/* ---- The search ---- */

const char *find_match(const struct profile_search *search, const char *text)
{
    return search_in(span_of(text), search->text);
}

static bool instruction_matches(const struct profile_search *search, const struct instruction *instruction)
{
    if (find_match(search, instruction->text) || find_match(search, offset_text(instruction).text))
        return true;
    if (find_match(search, instruction_source_text(instruction).text))
        return true;
    return instruction->code && find_match(search, instruction->code);
}

static void list_matches(struct task *task, struct profile_session *session)
{
    struct profile_search *search = &session->search;
    search->matches.count = 0;
    for (size_t at = 0; *search->text && at < session->kernel->instructions.count; at++)
        if (instruction_matches(search, &session->kernel->instructions.items[at]))
            (void)LIST_PUSH(task, &search->matches, at);
}

size_t matches_before(const struct profile_search *search, size_t instruction)
{
    size_t count = 0;
    while (count < search->matches.count && search->matches.items[count] < instruction)
        count++;
    return count;
}

void search_profile(struct task *task, struct profile_session *session, const char *text)
{
    struct profile_search *search = &session->search;
    snprintf(search->text, sizeof search->text, "%s", text);
    list_matches(task, session);
    session->focus = search->origin;
    if (search->matches.count)
        session->focus =
            search->matches.items[matches_before(search, search->origin) % search->matches.count];
}

void step_to_match(struct profile_session *session, bool forward)
{
    const struct profile_search *search = &session->search;
    size_t count = search->matches.count;
    assert(count > 0);
    size_t next = matches_before(search, session->focus + 1);
    size_t previous = matches_before(search, session->focus) + count - 1;
    session->focus = search->matches.items[(forward ? next : previous) % count];
}

/* ---- The kernel ---- */

void profile_session_start(struct profile_session *session)
{
    assert(session->count == 1 || session->count == 2);
    const struct profile *profile = &session->profiles[session->count - 1];
    assert(profile->kernels.count > 0);
    session->profile = profile;
    session->kernel = &profile->kernels.items[0];
    for (size_t i = 1; i < profile->kernels.count; i++)
        if (weight_of(profile->kernels.items[i].totals) > weight_of(session->kernel->totals))
            session->kernel = &profile->kernels.items[i];
}

void profile_session_release(struct profile_session *session)
{
    insights_free(&session->insights);
    jumps_free(&session->jumps);
    free(session->hot_spots.items);
    free(session->search.matches.items);
    session->insights = (struct insights){0};
    session->hot_spots = (hot_spot_list){0};
    memset(&session->search.matches, 0, sizeof session->search.matches);
}

void visit_hot_spot(struct profile_session *session, size_t number)
{
    assert(number < session->hot_spots.count);
    session->hot_spot = number;
    session->focus = session->hot_spots.items[number].instruction;
}

static size_t count_measured_gaps(const struct profiled_kernel *kernel)
{
    size_t count = 0;
    for (size_t at = 0; at < kernel->instructions.count; at++)
        if (issue_gap(kernel, kernel->instructions.items[at].figures) != 0)
            count++;
    return count;
}

void profile_session_show(struct task *task, struct profile_session *session, const struct profile *profile,
                          size_t kernel_number)
{
    const struct profiled_kernel *kernel = &profile->kernels.items[kernel_number % profile->kernels.count];
    profile_session_release(session);
    session->profile = profile;
    session->kernel = kernel;
    session->gaps_measured = count_measured_gaps(kernel);
    session->focus = 0;
    session->hot_spot = 0;
    session->jumped_from = NO_INSTRUCTION;

    if (find_insights(task, kernel, &session->insights) && find_jumps(task, kernel, &session->jumps))
        find_hot_spots(task, kernel, &session->insights, &session->hot_spots);
    list_matches(task, session);
    if (session->hot_spots.count)
        visit_hot_spot(session, 0);
}
