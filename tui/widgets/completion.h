/* Completing the word before a prompt's cursor. The first Tab goes as far as the choices agree, and each
 * later one takes the next of them. */
#pragma once

#include "trace/base/memory.h"
#include "tui/widgets/prompt.h"

/* All zeros has no choices. */
struct completion {
    size_t start;                 /* of the word, in the prompt's text */
    char typed[MAX_PROMPT_BYTES]; /* the word, as it was at the first Tab */
    LIST(char *) choices;         /* as they would be inserted */
    bool is_cycling;
    size_t chosen;
};

/* Starts afresh, on the word before the cursor. */
void completion_begin(struct completion *completion, const struct prompt *prompt);

/* Adds a choice if `word` starts with what was typed. `spelling` is what it would insert. */
void completion_offer(struct completion *completion, const char *word, const char *spelling);

/* Does what a Tab, or else a Shift-Tab, does. */
void completion_step(struct completion *completion, struct prompt *prompt, bool forward);

void completion_draw(const struct completion *completion, struct pen pen);

/* Leaves it with no choices. */
void completion_free(struct completion *completion);
