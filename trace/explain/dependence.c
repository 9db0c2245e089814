/* Cuts the source into statements, each with the names that it uses and the one that it gives a value. Then
 * it goes back from the line, and gathers the names that the line's own depend on. The kernel languages are
 * all close enough to C for this. */
#include "trace/explain/dependence.h"

struct statement {
    size_t first_name, end_name; /* in the list of names */
    uint64_t target;             /* the key of what it assigns, declares or returns from; or 0 */
    bool declares_shared, uses_subgroup;
    uint32_t last_line;
};

struct splitter {
    struct task *task;
    LIST(uint64_t) names; /* their keys */
    LIST(struct statement) statements;

    struct statement current;
    uint32_t line;
    int brackets, braces; /* that are open */
    uint64_t latest;      /* the last name outside brackets that is not a member's */
    uint64_t function;
};

static bool is_shared_keyword(struct span word)
{
    return span_is(word, "shared") || span_is(word, "groupshared") || span_is(word, "__shared__") ||
           span_is(word, "__local") || span_is(word, "threadgroup");
}

static bool is_of_subgroups(const char *word)
{
    static const char *const prefixes[] = {"subgroup",      "gl_Subgroup", "gl_NumSubgroups", "Wave",
                                           "__shfl",        "__ballot",    "warpSize",        "sub_group_",
                                           "get_sub_group", "simd_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(word, prefixes[i]))
            return true;
    return false;
}

/* Returns where the word ends. */
static const char *take_word(struct splitter *s, const char *start, bool is_member)
{
    const char *end = start;
    while (is_word_byte(*end))
        end++;
    struct span word = {start, (size_t)(end - start)};
    uint64_t key = bytes_key(word.start, word.length);
    if (is_member || !LIST_PUSH(s->task, &s->names, key))
        return end;

    s->current.declares_shared |= is_shared_keyword(word);
    s->current.uses_subgroup |= is_of_subgroups(start);
    if (span_is(word, "return"))
        s->current.target = s->function;
    if (s->brackets == 0)
        s->latest = key;
    return end;
}

static void end_statement(struct splitter *s)
{
    if (s->current.declares_shared && !s->current.target)
        s->current.target = s->latest;
    s->current.end_name = s->names.count;
    s->current.last_line = s->line;
    (void)LIST_PUSH(s->task, &s->statements, s->current);
    s->current = (struct statement){.first_name = s->names.count};
}

static void take_punctuation(struct splitter *s, const char *at, char previous)
{
    bool assigns = *at == '=' && at[1] != '=' && !strchr("=!<>", previous);
    if (assigns && s->brackets == 0 && !s->current.target)
        s->current.target = s->latest;
    if (*at == '(' && s->brackets == 0 && s->braces == 0)
        s->function = s->latest;

    s->brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    s->braces += (*at == '{') - (*at == '}');
    if (s->brackets == 0 && strchr(";{}", *at))
        end_statement(s);
}

/* The end of the comment or the string that starts at `at`, or else `at`. */
static const char *end_of_prose(const char *at)
{
    const char *end = at;
    if (starts_with(at, "//"))
        return at + strcspn(at, "\n");
    if (starts_with(at, "/*"))
        end = strstr(at + 2, "*/");
    else if (*at == '"')
        end = strchr(at + 1, '"');
    if (!end)
        return at + strlen(at);
    return end == at ? at : end + 1;
}

/* Stops at the first statement that ends after the line, unless one has ended on it. */
static void split_statements(struct splitter *s, const char *text, uint32_t line)
{
    char previous = ' ';
    for (const char *at = text; *at && task_running(s->task);) {
        if (s->line > line && s->statements.count > 0 && LIST_LAST(&s->statements)->last_line >= line)
            return;
        const char *end = end_of_prose(at);
        if (end == at && is_word_byte(*at))
            end = take_word(s, at, previous == '.');
        else if (end == at)
            take_punctuation(s, end++, previous);

        for (; at < end; at++)
            s->line += *at == '\n';
        previous = end[-1];
    }
}

struct dependences find_dependences(struct task *task, struct source_line where)
{
    struct dependences found = {0};
    if (!where.file || !where.file->text)
        return found;
    struct splitter s = {.task = task, .line = 1};
    split_statements(&s, where.file->text, where.line);

    struct map wanted = {0};
    for (size_t i = s.statements.count; i-- > 0 && task_running(task);) {
        const struct statement *statement = &s.statements.items[i];
        if (statement->last_line < where.line && map_get(&wanted, statement->target) == MAP_ABSENT)
            continue;
        found.on_shared_memory |= statement->declares_shared;
        found.on_subgroup |= statement->uses_subgroup;
        for (size_t n = statement->first_name; n < statement->end_name; n++)
            map_put(task, &wanted, s.names.items[n], 0);
    }
    map_free(&wanted);
    free(s.names.items);
    free(s.statements.items);
    return found;
}
