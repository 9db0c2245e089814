/* Gathers the choices for a word, puts one in the prompt, and lists them. */
#include "tui/widgets/completion.h"

#include "tui/widgets/scroll.h"

enum { MAX_CHOICES = 256 };

void completion_free(struct completion *completion)
{
    for (size_t i = 0; i < completion->choices.count; i++)
        free(completion->choices.items[i]);
    free(completion->choices.items);
    *completion = (struct completion){0};
}

void completion_begin(struct completion *completion, const struct prompt *prompt)
{
    completion_free(completion);
    size_t start = prompt->cursor;
    while (start > 0 && (is_word_byte(prompt->text[start - 1]) || prompt->text[start - 1] == '.'))
        start--;
    memcpy(completion->typed, prompt->text + start, prompt->cursor - start);
    completion->start = start;
}

void completion_offer(struct completion *completion, const char *word, const char *spelling)
{
    if (!starts_with(word, completion->typed) || completion->choices.count == MAX_CHOICES)
        return;
    for (size_t i = 0; i < completion->choices.count; i++)
        if (strcmp(completion->choices.items[i], spelling) == 0)
            return;
    struct task task = {0};
    char *copy = copy_string(&task, spelling);
    if (copy && !LIST_PUSH(&task, &completion->choices, copy))
        free(copy);
}

/* It ends between two characters. */
static size_t common_prefix(const struct completion *completion)
{
    const char *first = completion->choices.items[0];
    const char *end = first;
    while (*end) {
        const char *next = end;
        utf8_next(&next);
        for (size_t i = 1; i < completion->choices.count; i++)
            if (strncmp(first, completion->choices.items[i], (size_t)(next - first)) != 0)
                return (size_t)(end - first);
        end = next;
    }
    return (size_t)(end - first);
}

void completion_step(struct completion *completion, struct prompt *prompt, bool forward)
{
    size_t count = completion->choices.count;
    if (count == 0)
        return;
    size_t common = common_prefix(completion);
    if (!completion->is_cycling && common > prompt->cursor - completion->start) {
        char prefix[MAX_PROMPT_BYTES];
        snprintf(prefix, sizeof prefix, "%.*s", (int)common, completion->choices.items[0]);
        prompt_replace(prompt, completion->start, prefix);
        return;
    }
    if (completion->is_cycling)
        completion->chosen = step_round(completion->chosen, count, forward);
    else
        completion->chosen = forward ? 0 : count - 1;
    completion->is_cycling = true;
    prompt_replace(prompt, completion->start, completion->choices.items[completion->chosen]);
}

void completion_draw(const struct completion *completion, struct pen pen)
{
    enum { CHOICES_BEFORE_CHOSEN = 3 };
    size_t first = completion->chosen - MIN(completion->chosen, CHOICES_BEFORE_CHOSEN);
    for (size_t i = first; i < completion->choices.count; i++) {
        bool is_chosen = completion->is_cycling && i == completion->chosen;
        pen_text(&pen, ROLE_PLAIN, "  ");
        pen.flags = is_chosen ? CELL_SELECTED : 0;
        pen_format(&pen, ROLE_ACCENT, "%s", completion->choices.items[i]);
        pen.flags = 0;
    }
    pen_fill(&pen, ROLE_PLAIN);
}
