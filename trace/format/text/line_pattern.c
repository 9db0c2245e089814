/* Cuts a pattern into literals and fields, and matches those against a line from left to right, with no
 * backtracking. Blanks are allowed between any two pieces. */
#include "trace/format/text/line_pattern.h"

#include "trace/base/wording.h"
#include "trace/format/text/number_list.h"

enum { MAX_PIECES = 96 };

enum piece_kind {
    PIECE_LITERAL,
    PIECE_COORDINATE,
    PIECE_DISPATCH,
    PIECE_LINE,
    PIECE_FILE,
    PIECE_TAG,
    PIECE_VALUE,
    PIECE_NAMED_VALUE, /* such as {loss}, whose name is its tag */
    PIECE_VALUES,
    PIECE_FAILURE,
    PIECE_IGNORED
};

/* What a coordinate counts within. */
enum frame { FRAME_THREAD, FRAME_GLOBAL, FRAME_GROUP, FRAME_LOCAL, FRAME_COUNT };

struct piece {
    enum piece_kind kind;
    struct span text; /* a literal with no blanks, or a field's name */
    enum frame frame; /* of a coordinate */
    unsigned axis;
};

/* The text that a piece of any length took, in an attempt to match that then failed. */
struct dead_end {
    const char *start, *end;
};

struct line_pattern {
    char *text; /* which the pieces point into */
    struct piece pieces[MAX_PIECES];
    size_t count;
    enum knowledge known;
    bool has_dispatch;
    uint32_t values, lists, tags, failures; /* how many fields there are of each */
    size_t last_tag;                        /* the index of the last {tag} */
    uint32_t first_tag; /* if the values are arguments of one printf, the first one's tag; 0 until a match */

    /* The state of matching the current line. */
    struct task *task;
    struct number_list list;
    struct dead_end dead_ends[MAX_PIECES];
    bool met_malformed; /* a number stood where one was wanted, but could not be read whole */
};

static bool is_value(const struct piece *piece)
{
    return piece->kind == PIECE_VALUE || piece->kind == PIECE_NAMED_VALUE;
}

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
    } fields[] = {{"dispatch", PIECE_DISPATCH}, {"line", PIECE_LINE},     {"file", PIECE_FILE},
                  {"tag", PIECE_TAG},           {"value", PIECE_VALUE},   {"", PIECE_IGNORED},
                  {"*", PIECE_IGNORED},         {"values", PIECE_VALUES}, {"failure", PIECE_FAILURE}};
    static const struct {
        enum coordinate coordinate;
        enum frame frame;
        unsigned axis;
    } coordinates[] = {
        {COORD_THREAD, FRAME_THREAD, 0}, {COORD_X, FRAME_GLOBAL, 0},      {COORD_Y, FRAME_GLOBAL, 1},
        {COORD_Z, FRAME_GLOBAL, 2},      {COORD_GROUP, FRAME_GROUP, 0},   {COORD_GROUP_X, FRAME_GROUP, 0},
        {COORD_GROUP_Y, FRAME_GROUP, 1}, {COORD_GROUP_Z, FRAME_GROUP, 2}, {COORD_LOCAL, FRAME_LOCAL, 0},
        {COORD_LOCAL_X, FRAME_LOCAL, 0}, {COORD_LOCAL_Y, FRAME_LOCAL, 1}, {COORD_LOCAL_Z, FRAME_LOCAL, 2},
    };

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (span_is(name, fields[i].name))
            return (struct piece){.kind = fields[i].kind, .text = name};
    for (size_t i = 0; i < COUNT_OF(coordinates); i++)
        if (span_is(name, coordinate_names[coordinates[i].coordinate]))
            return (struct piece){.kind = PIECE_COORDINATE,
                                  .text = name,
                                  .frame = coordinates[i].frame,
                                  .axis = coordinates[i].axis};
    return (struct piece){.kind = PIECE_NAMED_VALUE, .text = name};
}

/* Returns what follows the piece at `at`, or NULL if it is a field that is not closed. */
static const char *parse_piece(const char *at, struct piece *piece)
{
    bool is_doubled_brace = (at[0] == '{' || at[0] == '}') && at[1] == at[0];
    if (is_doubled_brace) {
        *piece = (struct piece){.kind = PIECE_LITERAL, .text = {at, 1}};
        return at + 2;
    }
    if (*at != '{') {
        *piece = (struct piece){.kind = PIECE_LITERAL, .text = {at, 1 + strcspn(at + 1, "{} \t")}};
        return at + piece->text.length;
    }

    struct span name = {at + 1, strcspn(at + 1, "{}")};
    const char *closer = name.start + name.length;
    if (*closer != '}')
        return NULL;
    *piece = field_named(name);
    return closer + 1;
}

static bool split_pattern(struct task *task, const char *text, struct line_pattern *pattern)
{
    for (const char *at = skip_blanks(text); *at; at = skip_blanks(at)) {
        if (pattern->count == MAX_PIECES)
            return fail_pattern(task, "it has too many parts; it need only match a part of the line");
        at = parse_piece(at, &pattern->pieces[pattern->count]);
        if (!at)
            return fail_pattern(task, "a { is not closed; write {{ for a plain one, or name a field");
        pattern->count++;
    }
    return true;
}

static enum knowledge knowledge_from(const bool has[FRAME_COUNT])
{
    if (has[FRAME_GLOBAL])
        return KNOWS_GLOBAL;
    if (has[FRAME_THREAD])
        return KNOWS_ALL;
    if (has[FRAME_GROUP])
        return has[FRAME_LOCAL] ? KNOWS_GROUP_AND_LOCAL : KNOWS_GROUP;
    return KNOWS_NOTHING;
}

/* Counts the fields of each kind, and checks that they go together. */
static bool check_fields(struct task *task, struct line_pattern *pattern)
{
    bool has[FRAME_COUNT] = {false};
    for (size_t i = 0; i < pattern->count; i++) {
        const struct piece *piece = &pattern->pieces[i];
        if (piece->kind == PIECE_COORDINATE) {
            has[piece->frame] = true;
        } else if (piece->kind == PIECE_DISPATCH) {
            pattern->has_dispatch = true;
        } else if (piece->kind == PIECE_TAG) {
            pattern->tags++;
            pattern->last_tag = i;
        } else if (is_value(piece)) {
            pattern->values++;
        } else if (piece->kind == PIECE_VALUES) {
            pattern->lists++;
        } else if (piece->kind == PIECE_FAILURE) {
            pattern->failures++;
        }
    }
    pattern->known = knowledge_from(has);

    if (has[FRAME_THREAD] && has[FRAME_GROUP] && !has[FRAME_LOCAL])
        return fail_pattern(
            task, "{thread} counts through the whole grid: write {group} with {local}, or {thread} alone");
    if (has[FRAME_LOCAL] && pattern->known == KNOWS_NOTHING)
        return fail_pattern(task, "{local} needs {group}; for one group, write {thread}");
    if (pattern->values + pattern->lists + pattern->tags + pattern->failures == 0)
        return fail_pattern(task, "it needs {value}, {values}, {tag}, {failure} or a named value");
    return true;
}

struct line_pattern *line_pattern_parse(struct task *task, const char *text)
{
    struct line_pattern *pattern = allocate(task, 1, sizeof *pattern);
    if (!pattern)
        return NULL;
    pattern->task = task;
    pattern->text = copy_string(task, text);
    if (pattern->text) {
        fold_to_ascii(pattern->text); /* as the lines are */
        if (split_pattern(task, pattern->text, pattern) && check_fields(task, pattern))
            return pattern;
    }
    line_pattern_free(pattern);
    return NULL;
}

void line_pattern_free(struct line_pattern *pattern)
{
    if (!pattern)
        return;
    free(pattern->list.elements.items);
    free(pattern->text);
    free(pattern);
}

/* ---- Matching a line ---- */

/* What one piece has matched. */
union capture {
    struct span text;
    struct number number;
    uint32_t integer;
};

static bool has_literal_at(const char *at, struct span literal)
{
    for (size_t i = 0; i < literal.length; i++)
        if (at[i] != literal.start[i])
            return false;
    return true;
}

/* Takes the text of field number `i`, which runs up to the literal that follows it. With none, or at the
 * start of the pattern, it is at most one word; but a failure that ends the pattern has the rest of the line.
 */
static struct span take_free_text(const char **cursor, const struct line_pattern *pattern, size_t i)
{
    bool has_closer = i + 1 < pattern->count && pattern->pieces[i + 1].kind == PIECE_LITERAL;
    bool takes_rest = pattern->pieces[i].kind == PIECE_FAILURE && i + 1 == pattern->count;
    bool is_one_word = (!has_closer || i == 0) && !takes_rest;
    struct span closer = has_closer ? pattern->pieces[i + 1].text : (struct span){"", 0};

    const char *end = *cursor;
    for (; *end; end++) {
        if (is_one_word && is_blank(*end))
            break;
        if (*end == *closer.start && has_literal_at(end, closer))
            break;
    }

    struct span text = {*cursor, (size_t)(end - *cursor)};
    while (text.length > 0 && text.start[text.length - 1] == ' ')
        text.length--;
    *cursor = end;
    return text;
}

/* Whether the pattern itself says what follows a number, as the comma of "{a},{b}" does. */
static bool is_expected_next(const struct line_pattern *pattern, size_t i, const char *at)
{
    const struct piece *next = &pattern->pieces[i + 1];
    return i + 1 < pattern->count && next->kind == PIECE_LITERAL && has_literal_at(at, next->text);
}

static bool take_value(const char **cursor, const struct line_pattern *pattern, size_t i,
                       struct number *number)
{
    if (take_whole_number(cursor, number))
        return true;
    const char *at = *cursor;
    if (!take_number(&at, number) || !is_expected_next(pattern, i, at))
        return false;

    /* A comma that merely ends the pattern does not account for the digits after it. */
    if (i + 2 == pattern->count && pattern->pieces[i + 1].text.length == 1 && number_goes_on(at))
        return false;
    *cursor = at;
    return true;
}

static bool take_integer(const char **cursor, const struct line_pattern *pattern, size_t i, uint32_t *integer)
{
    const char *at = *cursor;
    if (!take_u32(&at, integer) || (number_goes_on(at) && !is_expected_next(pattern, i, at)))
        return false;
    *cursor = at;
    return true;
}

/* Takes a piece of any length. From anywhere within what it took before, it would end at the same place, and
 * the rest would fail again. Knowing that keeps the time for a line linear in its length. */
static bool take_stretch(const char **cursor, struct line_pattern *pattern, size_t i, union capture *capture)
{
    struct dead_end *tried = &pattern->dead_ends[i];
    const char *start = *cursor;
    if (tried->start && start >= tried->start && start <= tried->end)
        return false;

    bool is_taken;
    if (pattern->pieces[i].kind == PIECE_VALUES) {
        is_taken = scan_list(pattern->task, &pattern->list, cursor);
        capture->text = (struct span){start, (size_t)(*cursor - start)};
        pattern->met_malformed |= !is_taken && pattern->list.elements.count > 0;
    } else {
        capture->text = take_free_text(cursor, pattern, i);
        is_taken = capture->text.length > 0 || pattern->pieces[i].kind == PIECE_IGNORED;
    }
    *tried = (struct dead_end){start, *cursor};
    return is_taken;
}

static bool take_piece(const char **cursor, struct line_pattern *pattern, size_t i, union capture *capture)
{
    const struct piece *piece = &pattern->pieces[i];
    switch (piece->kind) {
    case PIECE_LITERAL:
        if (!has_literal_at(*cursor, piece->text))
            return false;
        *cursor += piece->text.length;
        return true;
    case PIECE_COORDINATE:
    case PIECE_DISPATCH:
    case PIECE_LINE: return take_integer(cursor, pattern, i, &capture->integer);
    case PIECE_VALUE:
    case PIECE_NAMED_VALUE:
        if (take_value(cursor, pattern, i, &capture->number))
            return true;
        pattern->met_malformed |= starts_like_number(*cursor);
        return false;
    default: return take_stretch(cursor, pattern, i, capture);
    }
}

/* Returns where the match ends, or NULL. */
static const char *match_at(struct line_pattern *pattern, const char *at, union capture *captures)
{
    for (size_t i = 0; i < pattern->count; i++) {
        at = skip_blanks(at);
        if (!take_piece(&at, pattern, i, &captures[i]))
            return NULL;
    }
    return at;
}

/* ---- Making a record of a match ---- */

/* A coordinate is ignored if the pattern has better ones. */
static void set_coordinate(struct origin *origin, const struct piece *piece, uint32_t n)
{
    switch (piece->frame) {
    case FRAME_THREAD:
        if (origin->known == KNOWS_ALL)
            origin->outer[0] = n;
        break;
    case FRAME_GLOBAL: origin->outer[piece->axis] = n; break;
    case FRAME_GROUP:
        if (is_by_group(origin->known))
            origin->outer[piece->axis] = n;
        break;
    default:
        if (is_by_group(origin->known))
            origin->inner[piece->axis] = n;
        break;
    }
}

/* Makes the values the arguments of one printf, so that a filter's @name finds any of them from another.
 * Returns the first one's tag. */
static uint32_t tag_values_as_printf(struct log *log, const struct line_pattern *pattern)
{
    struct text format = {0};
    for (size_t i = 0; i < pattern->count; i++) {
        const char *name = pattern->pieces[i].text.start;
        if (is_value(&pattern->pieces[i]))
            text_format(&format, "%s%.*s=%%s", format.length ? " " : "", (int)strcspn(name, "%}"), name);
    }

    uint32_t first = 0;
    if (format.failed)
        task_out_of_memory(log->task);
    else
        first = log_printf_tags(log, format.bytes, pattern->values);
    text_free(&format);
    return first;
}

/* The name of the entry that piece number `i` makes. The nth {value} goes with the nth {tag}, or with the
 * last. */
static struct span entry_name(const struct line_pattern *pattern, const union capture *captures, size_t i)
{
    const struct piece *pieces = pattern->pieces;
    if (pieces[i].kind == PIECE_TAG || (pieces[i].kind == PIECE_FAILURE && pattern->tags == 0))
        return captures[i].text;
    if (pieces[i].kind == PIECE_NAMED_VALUE || pattern->tags == 0)
        return pieces[i].text;
    if (pattern->tags == 1)
        return captures[pattern->last_tag].text;

    size_t earlier_values = 0;
    for (size_t before = 0; before < i; before++)
        if (pieces[before].kind == PIECE_VALUE || pieces[before].kind == PIECE_VALUES)
            earlier_values++;
    size_t earlier_tags = 0;
    for (size_t tag = 0; tag < pattern->last_tag; tag++) {
        if (pieces[tag].kind != PIECE_TAG)
            continue;
        if (earlier_tags == earlier_values)
            return captures[tag].text;
        earlier_tags++;
    }
    return captures[pattern->last_tag].text;
}

/* What a match says. It has an entry for each value or, in a pattern with none, for each tag. */
struct match {
    struct origin origin;
    struct span file;
    uint32_t line;
    uint32_t count;
    uint32_t tags[MAX_PIECES];
    const struct number *numbers[MAX_PIECES]; /* if the pattern has values */
};

static void interpret_match(struct log *log, const struct line_pattern *pattern,
                            const union capture *captures, struct match *match)
{
    /* The arrays are large, so they are not cleared. */
    match->origin = (struct origin){.known = pattern->known};
    match->file = (struct span){"", 0};
    match->line = 0;
    match->count = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        const struct piece *piece = &pattern->pieces[i];
        if (piece->kind == PIECE_COORDINATE) {
            set_coordinate(&match->origin, piece, captures[i].integer);
        } else if (piece->kind == PIECE_DISPATCH) {
            match->origin.launch = captures[i].integer;
        } else if (piece->kind == PIECE_LINE) {
            match->line = captures[i].integer;
        } else if (piece->kind == PIECE_FILE) {
            match->file = captures[i].text;
        } else if (is_value(piece) ||
                   (piece->kind == PIECE_TAG && pattern->values + pattern->lists + pattern->failures == 0)) {
            uint32_t n = match->count++;
            match->numbers[n] = &captures[i].number;
            match->tags[n] =
                pattern->first_tag ? pattern->first_tag + n : log_tag(log, entry_name(pattern, captures, i));
        }
    }
}

/* Adds the entries of the fields that are not single numbers. */
static void add_lists_and_failures(struct log *log, struct line_pattern *pattern,
                                   const union capture *captures, uint32_t site)
{
    for (size_t i = 0; i < pattern->count; i++) {
        enum piece_kind kind = pattern->pieces[i].kind;
        if (kind != PIECE_VALUES && kind != PIECE_FAILURE)
            continue;
        struct span name = entry_name(pattern, captures, i);
        struct log_entry entry = {.site = site, .kind = kind == PIECE_VALUES ? KIND_VALUE : KIND_ASSERT};
        if (kind == PIECE_FAILURE && pattern->tags > 0)
            entry.message = captures[i].text;
        entry.tag = entry.message.start ? log_tag_with_message(log, name, entry.message) : log_tag(log, name);

        const char *list = captures[i].text.start;
        if (kind == PIECE_FAILURE)
            log_add(log, &entry);
        else if (scan_list(log->task, &pattern->list, &list))
            log_add_list(log, &pattern->list, entry);
    }
}

/* `rest` is what follows the match on its line. */
static void add_match(struct log *log, struct line_pattern *pattern, const union capture *captures,
                      const char *rest)
{
    if (pattern->values > 1 && pattern->tags == 0 && !pattern->first_tag)
        pattern->first_tag = tag_values_as_printf(log, pattern);
    struct match match;
    interpret_match(log, pattern, captures, &match);

    bool has_values = match.count > 0 && pattern->values > 0;
    enum piece_kind last_kind = pattern->pieces[pattern->count - 1].kind;
    if (last_kind == PIECE_VALUES && log->unended && is_digit(rest[-1]) && *rest == '\0')
        log->maybe_cut = true;
    if (has_values && last_kind != PIECE_LITERAL && last_kind != PIECE_VALUES) {
        uint32_t last = match.count - 1;
        if (!log_number_is_whole(log, match.tags[last], match.numbers[last], rest))
            return;
    }
    if (!log_begin_record(log, &match.origin))
        return;

    struct log_entry entry = {.site = log_site(log, match.file, match.line), .kind = KIND_VALUE};
    for (uint32_t i = 0; i < match.count; i++) {
        entry.tag = match.tags[i];
        if (has_values)
            entry.value = number_value(match.numbers[i]);
        log_add(log, &entry);
    }
    if (pattern->lists + pattern->failures > 0)
        add_lists_and_failures(log, pattern, captures, entry.site);
    log->numbered |= pattern->has_dispatch;
}

/* Whether `at` lies after the sign, the point or the comma of a number. */
static bool is_within_number(const char *line, const char *at)
{
    if (at - line < 1 || !strchr("-+.,'#", at[-1]))
        return false;
    bool follows_digit = at - line >= 2 && (is_digit(at[-2]) || at[-2] == '.');
    return follows_digit || (is_digit(*at) && (at[-1] == '-' || at[-1] == '.'));
}

/* A match starts at the pattern's first literal or, if it starts with a field, at the start of a word. */
static bool may_start_match(const struct line_pattern *pattern, const char *line, const char *at)
{
    const struct piece *first = &pattern->pieces[0];
    if (first->kind == PIECE_LITERAL)
        return *at == *first->text.start;
    if (at > line && (is_word_byte(at[-1]) || (is_blank(*at) && is_blank(at[-1]))))
        return false;
    bool wants_number = is_value(first) || first->kind == PIECE_VALUES || first->kind == PIECE_COORDINATE;
    return !wants_number || !is_within_number(line, at);
}

static void forget_dead_ends(struct line_pattern *pattern)
{
    memset(pattern->dead_ends, 0, pattern->count * sizeof *pattern->dead_ends);
}

enum line_result read_pattern_line(struct log *log, struct line_pattern *pattern, const char *line)
{
    union capture captures[MAX_PIECES];
    bool has_match = false;
    pattern->met_malformed = false;
    forget_dead_ends(pattern);
    for (const char *at = line; *at;) {
        const char *end = may_start_match(pattern, line, at) ? match_at(pattern, at, captures) : NULL;
        if (end) {
            add_match(log, pattern, captures, end);
            forget_dead_ends(pattern);
            has_match = true;
        }
        at = end && end > at ? end : at + 1;
    }
    if (!has_match)
        return LINE_FOREIGN;
    return pattern->met_malformed ? LINE_PARTLY_TAKEN : LINE_TAKEN;
}
