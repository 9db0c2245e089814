/* What the views of one or two profiles share: the kernel on show, what has been worked out about it, the
 * instruction in focus and the search. A profile is small, so it needs no background jobs. */
#pragma once

#include "trace/profile/hot_spots.h"
#include "trace/profile/jumps.h"
#include "tui/widgets/prompt.h"

struct profile_search {
    char text[MAX_PROMPT_BYTES]; /* "" if there is no search */
    size_t origin;               /* the instruction that was in focus when the typing began */
    LIST(size_t) matches;        /* instructions, in order */
};

struct profile_session {
    struct profile profiles[2];
    size_t count;

    /* On show. */
    const struct profile *profile;
    const struct profiled_kernel *kernel;

    /* Of that kernel. */
    struct insights insights;
    struct jumps jumps;
    hot_spot_list hot_spots;
    size_t gaps_measured; /* how many instructions have an issue gap */

    size_t focus;       /* an instruction */
    size_t hot_spot;    /* the one of `hot_spots` that was visited last */
    size_t jumped_from; /* where Enter was last pressed, or NO_INSTRUCTION */
    struct profile_search search;
};

/* Once the profiles are open: chooses the last of them, and its kernel with the most samples. */
void profile_session_start(struct profile_session *session);

/* Works out what the views need of a kernel, and puts its first hot spot in focus. */
void profile_session_show(struct task *task, struct profile_session *session, const struct profile *profile,
                          size_t kernel_number);

/* Frees what that made. The profiles stay. */
void profile_session_release(struct profile_session *session);

static inline size_t shown_kernel_number(const struct profile_session *session)
{
    return (size_t)(session->kernel - session->profile->kernels.items);
}

/* The samples of the kernel's hottest instruction; 0 if it has none. */
static inline uint64_t peak_weight(const struct profile_session *session)
{
    return session->hot_spots.count ? session->hot_spots.items[0].weight : 0;
}

/* Puts one of `hot_spots` in focus. */
void visit_hot_spot(struct profile_session *session, size_t number);

static inline bool focus_is_on_hot_spot(const struct profile_session *session)
{
    return session->hot_spots.count &&
           session->hot_spots.items[session->hot_spot].instruction == session->focus;
}

/* ---- The search. It looks at an instruction's offset, its text and its source. ---- */

/* Finds the matches, and goes to the first from the search's origin on. With none, it returns to the origin.
 */
void search_profile(struct task *task, struct profile_session *session, const char *text);

/* Goes to the next match or the one before, round the ends. There must be one. */
void step_to_match(struct profile_session *session, bool forward);

/* How many matches come before an instruction. */
size_t matches_before(const struct profile_search *search, size_t instruction);

/* Where the search's text first occurs in `text`, or NULL. */
const char *find_match(const struct profile_search *search, const char *text);
