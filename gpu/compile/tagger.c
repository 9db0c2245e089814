#include "gpu/compile/tagger.h"

#include "trace/model/layout.h"

#include <xxhash.h>

enum {
    NAMES_TENSOR = 1 << 16, /* flags beside the number of a tag argument */
    MAY_NAME_TENSOR = 1 << 17,
    TENSOR_FLAGS = NAMES_TENSOR | MAY_NAME_TENSOR,
    USUAL_NUMBERS = 256, /* that a kernel might compute, unseen by us */
    STRING_TAGS = GPUTRACE_TAG_MASK - GPUTRACE_FIRST_STRING_TAG
};

static uint64_t piece_key(struct piece piece)
{
    return XXH3_64bits(piece.start, (size_t)(piece.end - piece.start));
}

bool tagger_begin(struct tagger *tagger)
{
    static const char *const tag_first[] = {
        "dbg_printf", "dbg",       "dbg_watch_nan",    "dbg_nan",   "dbg_watch_range",
        "dbg_assert", "dbg_check", "dbg_assert_value", "dbg_break", "dbg_brk",
        "dbg_stats",  "dbg_stat",  "dbg_histogram",    "dbg_hist",  "dbg_global",
        "dbg_shared", "dbg_clock",
    };
    tagger->open_count = tagger->depth = 0;
    tagger->pending = -1;
    map_free(&tagger->homes);
    for (uint32_t small = 0; small < GPUTRACE_SMALL_TAGS; small++)
        if (small < USUAL_NUMBERS || map_get(&tagger->reserved, small) != MAP_ABSENT)
            map_put(tagger->task, &tagger->homes, small, 0);
    for (size_t i = 0; i < COUNT_OF(tag_first); i++)
        map_put(tagger->task, &tagger->calls, string_key(tag_first[i]), 0);
    return map_put(tagger->task, &tagger->calls, string_key("dbg_tensor"), NAMES_TENSOR) &&
           map_put(tagger->task, &tagger->calls, string_key("DBG_TAG"), MAY_NAME_TENSOR) &&
           map_put(tagger->task, &tagger->calls, string_key("dbg_printf_if"), 1) &&
           map_put(tagger->task, &tagger->calls, string_key("dbg_if"), 1) && task_running(tagger->task);
}

void tagger_free(struct tagger *tagger)
{
    map_free(&tagger->calls);
    map_free(&tagger->reserved);
    map_free(&tagger->homes);
}

static bool is_taken(const struct tagger *tagger, uint32_t number)
{
    return map_get(&tagger->symbols->by_number, number) != MAP_ABSENT ||
           map_get(&tagger->reserved, number) != MAP_ABSENT;
}

/* While they last, each tag gets a home cell of its own, so that its drops are always counted apart. */
static bool is_crowded(const struct tagger *tagger, uint32_t number)
{
    return tagger->homes.count < GPUTRACE_SMALL_TAGS / 2 &&
           map_get(&tagger->homes, GPUTRACE_HOME_CELL(number)) != MAP_ABSENT;
}

/* The number is a hash of the name, so that kernels preprocessed apart nearly always agree on it. */
static bool number_name(struct tagger *tagger, const char *name, uint32_t *number)
{
    uint32_t known = map_get(&tagger->symbols->by_name, string_key(name));
    if (known != MAP_ABSENT) {
        *number = tagger->symbols->tags.items[known].number;
        return true;
    }
    if (tagger->symbols->tags.count + tagger->reserved.count >= STRING_TAGS / 2)
        return task_fail(tagger->task, GPUTRACE_E_LIMIT, "too many tags");
    uint32_t hashed = GPUTRACE_FIRST_STRING_TAG + (uint32_t)(string_key(name) % STRING_TAGS);
    for (*number = hashed; is_taken(tagger, *number) || is_crowded(tagger, *number);)
        *number = GPUTRACE_FIRST_STRING_TAG + (*number + 1 - GPUTRACE_FIRST_STRING_TAG) % STRING_TAGS;
    struct brief spare;
    if (is_taken(tagger, hashed))
        text_format(tagger->notes,
                    "tags \"%s\" and \"%s\" collide at number %" PRIu32 "; \"%s\" gets %" PRIu32 " instead\n",
                    tag_name(tagger->symbols, hashed, &spare), name, hashed, name, *number);
    return map_put(tagger->task, &tagger->homes, GPUTRACE_HOME_CELL(*number), 0) &&
           symbols_name_tag(tagger->task, tagger->symbols, *number, name);
}

/* "acc[iter:4, M, N]" is named acc. */
static void number_tensor(struct tagger *tagger, char *text, uint32_t *number)
{
    struct axes axes;
    size_t length;
    if (!split_declaration(tagger->task, text, &length, &axes))
        return;
    text[length] = '\0';
    const struct axes *earlier =
        number_name(tagger, text, number) ? symbols_axes(tagger->symbols, *number) : NULL;
    if (axes.rank > MAX_LOGGED_AXES)
        task_fail(tagger->task, GPUTRACE_E_INVALID, "\"%.60s\" has %u axes, but an index has at most 4", text,
                  axes.rank);
    else if (earlier && memcmp(earlier, &axes, sizeof axes) != 0)
        task_fail(tagger->task, GPUTRACE_E_INVALID,
                  "\"%.60s\" had other axes before: give it the same, or another name", text);
    else if (task_running(tagger->task))
        symbols_declare(tagger->task, tagger->symbols, *number, &axes);
}

static bool number_string(struct tagger *tagger, struct piece literal, int flags, uint32_t *number)
{
    struct text name = {0};
    bool whole = unescape_string(literal, &name);
    if (name.failed)
        task_out_of_memory(tagger->task);
    else if (!whole || name.length == 0)
        task_fail(tagger->task, GPUTRACE_E_INVALID, "a tag's name cannot be empty or hold a NUL");
    else if (flags & NAMES_TENSOR ? strchr(name.bytes, '[') != NULL
                                  : flags && is_plain_declaration(name.bytes))
        number_tensor(tagger, name.bytes, number);
    else
        number_name(tagger, name.bytes, number);
    text_free(&name);
    return task_running(tagger->task);
}

/* Which parameter of the macro being defined a word is, or -1. */
static int parameter_number(struct piece macro, struct piece word)
{
    if (macro.kind != PIECE_WORD || *macro.end != '(')
        return -1;
    int number = 0;
    for (struct piece piece = solid_piece_at(macro.end + 1); piece.kind == PIECE_WORD || piece_is(piece, ",");
         piece = solid_piece_at(piece.end)) {
        if (piece.kind == PIECE_WORD && piece_key(piece) == piece_key(word))
            return number;
        number += piece.kind != PIECE_WORD;
    }
    return -1;
}

static void take_word_in_tag(struct tagger *tagger, struct piece word, int flags)
{
    int parameter = parameter_number(tagger->macro, word);
    if (parameter >= 0)
        map_put(tagger->task, &tagger->calls, piece_key(tagger->macro), (uint32_t)(parameter | flags));
    else if (*word.start >= '0' && *word.start <= '9')
        map_put(tagger->task, &tagger->reserved, (uint32_t)strtoull(word.start, NULL, 0), 0);
}

static void take_punctuation(struct tagger *tagger, char c, int pending)
{
    struct open_call *call = tagger->open_count ? &tagger->open[tagger->open_count - 1] : NULL;
    if (c == '(') {
        tagger->depth++;
        if (pending >= 0 && tagger->open_count < MAX_CALL_DEPTH)
            tagger->open[tagger->open_count++] =
                (struct open_call){tagger->depth, 0, pending & ~TENSOR_FLAGS, pending & TENSOR_FLAGS};
    } else if (c == ')') {
        tagger->open_count -= call && call->depth == tagger->depth;
        tagger->depth--;
    } else if (c == ',' && call && call->depth == tagger->depth) {
        call->argument++;
    } else if (c == ';') { /* recovers from brackets that #if branches left open */
        tagger->open_count = 0;
    }
}

bool tagger_take(struct tagger *tagger, struct piece piece, uint32_t *number)
{
    if (piece.kind == PIECE_BLANK || piece.kind == PIECE_NEWLINE)
        return false;
    const struct open_call *call = tagger->open_count ? &tagger->open[tagger->open_count - 1] : NULL;
    bool in_tag = call && call->argument == call->tag_argument;
    int pending = tagger->pending;
    tagger->pending = piece.kind == PIECE_WORD ? (int)map_get(&tagger->calls, piece_key(piece)) : -1;
    if (piece.kind == PIECE_WORD && in_tag)
        take_word_in_tag(tagger, piece, call->flags);
    if (piece.kind == PIECE_OTHER)
        take_punctuation(tagger, *piece.start, pending);
    return piece.kind == PIECE_STRING && in_tag && number_string(tagger, piece, call->flags, number);
}
