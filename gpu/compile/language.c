#include "gpu/compile/language.h"

#include <strings.h>

const char *const header_names[LANGUAGE_COUNT] = {"gputrace.glsl", "gputrace.hlsl", "gputrace.cuh",
                                                  "gputrace.cl"};

enum language language_of(const char *path, const char *text)
{
    static const char *const extensions[LANGUAGE_COUNT][2] = {
        {".glsl", ".glsl"}, {".hlsl", ".hlsli"}, {".cu", ".cuh"}, {".cl", ".clh"}};
    for (enum language language = 0; language < LANGUAGE_COUNT; language++)
        if (ends_with(path, extensions[language][0]) || ends_with(path, extensions[language][1]))
            return language;
    for (enum language language = 0; language < LANGUAGE_COUNT; language++)
        if (strstr(text, brief("%s\"", header_names[language]).text) ||
            strstr(text, brief("%s>", header_names[language]).text))
            return language;
    return LANGUAGE_GLSL;
}

static struct piece next(struct piece piece)
{
    do
        piece = solid_piece_at(piece.end);
    while (piece.kind == PIECE_NEWLINE);
    return piece;
}

/* The bracket that closes the one at `piece`, or PIECE_END. */
static struct piece closing(struct piece piece)
{
    for (int depth = 0; piece.kind != PIECE_END; piece = next(piece)) {
        if (piece.kind == PIECE_OTHER)
            depth += (strchr("([{", *piece.start) != NULL) - (strchr(")]}", *piece.start) != NULL);
        if (depth == 0)
            break;
    }
    return piece;
}

/* The first `word` between two pieces, in any case, or PIECE_END. `before` gets the one two pieces earlier.
 */
static struct piece find_word(struct piece from, struct piece to, const char *word, struct piece *before)
{
    struct piece earlier[2] = {from, from};
    for (; from.kind != PIECE_END && from.start < to.start;
         earlier[0] = earlier[1], earlier[1] = from, from = next(from)) {
        if ((size_t)(from.end - from.start) == strlen(word) &&
            strncasecmp(from.start, word, strlen(word)) == 0) {
            *before = earlier[0];
            return from;
        }
    }
    return (struct piece){0};
}

static bool is_attribute(struct piece word)
{
    return starts_with(word.start, "__") && (word.end[-1] == '_' || piece_is(word, "__declspec"));
}

/* The function's name: the first word that a bracket follows, other than an attribute's. */
static struct piece find_name(struct piece piece)
{
    for (; piece.kind != PIECE_END && !piece_is(piece, ";") && !piece_is(piece, "{") && !piece_is(piece, "#");
         piece = next(piece)) {
        if (piece.kind == PIECE_WORD && piece_is(next(piece), "(") && !is_attribute(piece))
            return piece;
        if (piece_is(piece, "(") || piece_is(piece, "["))
            piece = closing(piece);
    }
    return (struct piece){0};
}

/* It starts with a comma if the list needs one. */
static struct insertion after_parameters(struct piece open, struct piece close)
{
    struct piece first = next(open);
    bool is_void = piece_is(first, "void") && next(first).start == close.start;
    return (struct insertion){is_void ? first.start : close.start, is_void,
                              brief("%s", is_void || first.start == close.start ? "" : ", ")};
}

static void add_begin(struct piece open, struct piece close, struct entry_point *entry)
{
    static const struct {
        const char *semantic, *type, *name;
    } needs[] = {{"SV_GroupID", "uint3", "gputrace_group_id"},
                 {"SV_GroupIndex", "uint", "gputrace_group_index"}};
    struct piece body = next(close), name;
    if (!piece_is(body, "{") || find_word(body, closing(body), "DBG_BEGIN", &name).start)
        return;
    struct insertion parameters = after_parameters(open, close), begin = {body.end, false, {" DBG_BEGIN("}};
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        bool has_it = find_word(open, close, needs[i].semantic, &name).start;
        if (!has_it)
            append_to(parameters.text.text, sizeof parameters.text.text, "%s%s %s : %s",
                      entry->insertions[0].at ? ", " : "", needs[i].type, needs[i].name, needs[i].semantic);
        entry->insertions[0] = has_it ? entry->insertions[0] : parameters;
        append_to(begin.text.text, sizeof begin.text.text, "%.*s%s",
                  has_it ? (int)(name.end - name.start) : 99, has_it ? name.start : needs[i].name,
                  i ? ");" : ", ");
    }
    entry->insertions[1] = begin;
}

static bool begins_kernel(enum language language, struct piece word)
{
    switch (language) {
    case LANGUAGE_HLSL: return piece_is(word, "numthreads") || piece_is(word, "NumThreads");
    case LANGUAGE_CUDA: return piece_is(word, "__global__");
    case LANGUAGE_OPENCL: return piece_is(word, "__kernel") || piece_is(word, "kernel");
    default: return false;
    }
}

struct entry_point find_entry_point(enum language language, struct piece word)
{
    struct entry_point entry = {0};
    if (!begins_kernel(language, word) || !(entry.name = find_name(next(word))).start)
        return entry;
    struct piece open = next(entry.name), close = closing(open), unused;
    if (language == LANGUAGE_HLSL) {
        add_begin(open, close, &entry);
    } else if (close.kind != PIECE_END && !find_word(open, close, "DBG_PARAM", &unused).start) {
        entry.insertions[0] = after_parameters(open, close);
        append_to(entry.insertions[0].text.text, sizeof entry.insertions[0].text.text, "DBG_PARAM");
    }
    return entry;
}
