/* --pattern: any printf output, described as in 't={thread} {tag}={value}'. */
#include "trace/base/text.h"
#include "trace/base/wording.h"
#include "trace/format/text/log.h"

enum { MAX_PIECES = 96 };

enum piece_kind { TEXT, COORDINATE, DISPATCH, LINE, FILE_NAME, TAG, VALUE, NAMED_VALUE, ANYTHING };

struct piece {
    enum piece_kind kind;
    enum coordinate coordinate;
    struct span text; /* a literal without blanks, or a field's name */
};

/* One allocation. It refers to the text that it was parsed from. */
struct line_pattern {
    struct piece pieces[MAX_PIECES];
    size_t count;
    enum knowledge known;
    bool numbered;
    uint32_t values, tags;
    const struct piece *only_tag; /* NULL unless there is just one */
    uint32_t first_tag;           /* of the named values, once there has been a match */
};

/* ---- Parsing the pattern ---- */

static bool fail_pattern(struct task *task, const char *cause)
{
    return task_fail(task, GPUTRACE_E_INVALID, "%s: %s, as in 't={thread} {tag}={value}'",
                     phrase(PHRASE_PATTERN), cause);
}

static struct piece field_named(struct span name)
{
    static const struct {
        const char *name;
        enum piece_kind kind;
    } fields[] = {{"dispatch", DISPATCH}, {"line", LINE}, {"file", FILE_NAME}, {"tag", TAG},
                  {"value", VALUE},       {"", ANYTHING}, {"*", ANYTHING}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (span_is(name, fields[i].name))
            return (struct piece){fields[i].kind, .text = name};
    for (enum coordinate c = COORD_THREAD; c < COORD_SUBGROUP; c++)
        if (span_is(name, coordinate_names[c]))
            return (struct piece){COORDINATE, c, .text = name};
    return (struct piece){NAMED_VALUE, .text = name};
}

static bool split_pattern(struct task *task, const char *text, struct line_pattern *pattern)
{
    for (const char *at = skip_blanks(text); *at; at = skip_blanks(at)) {
        bool doubled = (at[0] == '{' || at[0] == '}') && at[1] == at[0];
        size_t length = doubled ? 1 : strcspn(at + 1, *at == '{' ? "{}" : "{} \t") + 1;
        if (pattern->count == MAX_PIECES)
            return fail_pattern(task, "it has too many parts; it need only match a part of the line");
        if (*at == '{' && !doubled && at[length] != '}')
            return fail_pattern(task, "a { is not closed; write {{ for a plain one, or name a field");
        struct piece *piece = &pattern->pieces[pattern->count++];
        *piece = *at == '{' && !doubled ? field_named((struct span){at + 1, length - 1})
                                        : (struct piece){TEXT, .text = {at, length}};
        at += length + (doubled || piece->kind != TEXT);
    }
    return true;
}

static bool check_pattern_fields(struct task *task, struct line_pattern *pattern)
{
    bool thread = false, global = false, group = false, local = false;
    for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count; piece++) {
        enum coordinate c = piece->coordinate;
        if (piece->kind == COORDINATE)
            *(c == COORD_THREAD ? &thread
              : c <= COORD_Z    ? &global
              : c < COORD_LOCAL ? &group
                                : &local) = true;
        pattern->values += piece->kind == VALUE || piece->kind == NAMED_VALUE;
        if (piece->kind == TAG)
            pattern->only_tag = pattern->tags++ ? NULL : piece;
        pattern->numbered |= piece->kind == DISPATCH;
    }
    pattern->known = global   ? KNOWS_GLOBAL
                     : thread ? KNOWS_ALL
                     : group  ? (local ? KNOWS_GROUP_AND_LOCAL : KNOWS_GROUP)
                              : KNOWS_NOTHING;
    if (thread && group && !local)
        return fail_pattern(
            task, "{thread} counts through the whole grid: write {group} with {local}, or {thread} alone");
    if (local && !group && !thread && !global)
        return fail_pattern(task, "{local} needs {group}; for one group, write {thread}");
    return pattern->values || pattern->tags || fail_pattern(task, "it needs {value}, {tag} or a named value");
}

struct line_pattern *line_pattern_parse(struct task *task, const char *text)
{
    struct line_pattern *pattern = allocate(task, 1, sizeof *pattern);
    if (pattern && split_pattern(task, text, pattern) && check_pattern_fields(task, pattern))
        return pattern;
    free(pattern);
    return NULL;
}

/* ---- Matching a line ---- */

union capture {
    struct span text;
    struct number number;
    uint32_t whole;
};

static bool take_span(const char **cursor, struct span text)
{
    size_t i = 0;
    while (i < text.length && (*cursor)[i] == text.start[i])
        i++;
    *cursor += i == text.length ? i : 0;
    return i == text.length;
}

/* Text runs up to the literal that follows it. With none, or at the start of a pattern, it is one word. */
static bool take_free_text(const char **cursor, const struct piece *piece, const struct line_pattern *pattern,
                           struct span *text)
{
    const struct piece *next = piece + 1 < pattern->pieces + pattern->count ? piece + 1 : NULL;
    bool to_literal = next && next->kind == TEXT, one_word = !to_literal || piece == pattern->pieces;
    const char *end = *cursor;
    for (const char *probe; *end && !(one_word && (*end == ' ' || *end == '\t')); end++)
        if (to_literal && *end == *next->text.start && take_span((probe = end, &probe), next->text))
            break;
    *text = (struct span){*cursor, (size_t)(end - *cursor)};
    while (text->length && text->start[text->length - 1] == ' ')
        text->length--;
    *cursor = end;
    return text->length || piece->kind == ANYTHING;
}

/* Returns where the match ends, or NULL. */
static const char *match_at(const struct line_pattern *pattern, const char *at, union capture *captures)
{
    for (size_t i = 0; i < pattern->count; i++) {
        const struct piece *piece = &pattern->pieces[i];
        bool ok;
        at = skip_blanks(at);
        switch (piece->kind) {
        case TEXT: ok = take_span(&at, piece->text); break;
        case COORDINATE:
        case DISPATCH:
        case LINE: ok = take_u32(&at, &captures[i].whole); break;
        case VALUE:
        case NAMED_VALUE:
            ok = take_number(&at, &captures[i].number) && !(is_word_byte(*at) && !is_digit(at[-1]));
            break;
        default: ok = take_free_text(&at, piece, pattern, &captures[i].text);
        }
        if (!ok)
            return NULL;
    }
    return at;
}

static void set_coordinate(struct origin *origin, enum coordinate c, uint32_t n)
{
    bool grouped = origin->known == KNOWS_GROUP || origin->known == KNOWS_GROUP_AND_LOCAL;
    if (c == COORD_THREAD && origin->known == KNOWS_ALL)
        origin->outer[0] = n;
    else if (c >= COORD_X && c <= COORD_Z)
        origin->outer[c - COORD_X] = n;
    else if (grouped && c >= COORD_LOCAL)
        origin->inner[c == COORD_LOCAL ? 0 : c - COORD_LOCAL_X] = n;
    else if (grouped && c >= COORD_GROUP)
        origin->outer[c == COORD_GROUP ? 0 : c - COORD_GROUP_X] = n;
}

/* Values that the pattern names are the arguments of one printf, so that @name finds any of them. */
static uint32_t name_values(struct log *log, const struct line_pattern *pattern)
{
    struct text format = {0};
    for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count; piece++)
        if (piece->kind == VALUE || piece->kind == NAMED_VALUE)
            text_format(&format, "%s%.*s=%%s", format.length ? " " : "",
                        (int)strcspn(piece->text.start, "%}"), piece->text.start);
    uint32_t first =
        format.failed ? task_out_of_memory(log->task) : log_printf_tags(log, format.bytes, pattern->values);
    text_free(&format);
    return first;
}

/* The nth {value} goes with the nth {tag}, or with the last. */
static struct span tag_of_value(const struct line_pattern *pattern, const union capture *captures,
                                size_t value)
{
    size_t wanted = 0;
    if (pattern->only_tag && pattern->pieces[value].kind == VALUE)
        return captures[pattern->only_tag - pattern->pieces].text;
    struct span name = pattern->pieces[value].text;
    for (size_t i = 0; i <= value && pattern->pieces[value].kind == VALUE; i++)
        wanted += pattern->pieces[i].kind == VALUE;
    for (size_t i = 0; i < pattern->count && wanted; i++)
        if (pattern->pieces[i].kind == TAG)
            name = captures[i].text, wanted--;
    return name;
}

static void add_match(struct log *log, struct line_pattern *pattern, const union capture *captures,
                      const char *rest)
{
    struct origin origin = {.known = pattern->known};
    struct span file = {"", 0};
    uint32_t line = 0, tags[MAX_PIECES], count = 0;
    const struct number *numbers[MAX_PIECES];
    if (pattern->values > 1 && !pattern->tags && !pattern->first_tag)
        pattern->first_tag = name_values(log, pattern);
    for (size_t i = 0; i < pattern->count; i++) {
        enum piece_kind kind = pattern->pieces[i].kind;
        if (kind == COORDINATE)
            set_coordinate(&origin, pattern->pieces[i].coordinate, captures[i].whole);
        origin.launch = kind == DISPATCH ? captures[i].whole : origin.launch;
        line = kind == LINE ? captures[i].whole : line;
        file = kind == FILE_NAME ? captures[i].text : file;
        if (kind == VALUE || kind == NAMED_VALUE || (kind == TAG && !pattern->values)) {
            numbers[count] = &captures[i].number;
            tags[count] = pattern->first_tag ? pattern->first_tag + count
                                             : log_tag(log, kind == TAG ? captures[i].text
                                                                        : tag_of_value(pattern, captures, i));
            count++;
        }
    }
    bool ends_in_value = count && pattern->values && pattern->pieces[pattern->count - 1].kind != TEXT;
    if ((ends_in_value && !log_number_is_whole(log, tags[count - 1], numbers[count - 1], rest)) ||
        !log_begin_record(log, &origin))
        return;
    struct log_entry entry = {.site = log_site(log, file, line), .kind = KIND_VALUE};
    for (uint32_t i = 0; i < count; i++) {
        entry.tag = tags[i];
        entry.value = pattern->values ? number_value(numbers[i]) : entry.value;
        log_add(log, &entry);
    }
    log->numbered |= pattern->numbered;
}

enum verdict read_pattern_line(struct log *log, struct line_pattern *pattern, const char *line)
{
    union capture captures[MAX_PIECES];
    const struct piece *first = pattern->pieces;
    enum verdict verdict = LINE_FOREIGN;
    for (const char *at = line; *at;) {
        bool may_start =
            first->kind == TEXT ? *at == *first->text.start : at == line || !is_word_byte(at[-1]);
        const char *end = may_start ? match_at(pattern, at, captures) : NULL;
        if (end) {
            add_match(log, pattern, captures, end);
            verdict = LINE_TAKEN;
        }
        at = end && end > at ? end : at + 1;
    }
    return verdict;
}
