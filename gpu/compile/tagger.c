/* Counts brackets and commas to know which argument of which call each token is in. */
#include "gpu/compile/tagger.h"

#include "trace/base/bits.h"

/* ---- The calls that take tags ---- */

static const struct {
    const char *name;
    int before, after; /* how many arguments lie on each side of the tag */
    enum tag_form form;
} header_calls[] = {
    {"dbg_printf", 0, 1, TAG_PLAIN},      {"dbg", 0, 1, TAG_PLAIN},
    {"dbg_printf_if", 1, 1, TAG_PLAIN},   {"dbg_if", 1, 1, TAG_PLAIN},
    {"dbg_watch_nan", 0, 1, TAG_PLAIN},   {"dbg_nan", 0, 1, TAG_PLAIN},
    {"dbg_assert", 0, 1, TAG_PLAIN},      {"dbg_check", 0, 1, TAG_PLAIN},
    {"dbg_break", 0, 1, TAG_PLAIN},       {"dbg_brk", 0, 1, TAG_PLAIN},
    {"dbg_stats", 0, 1, TAG_PLAIN},       {"dbg_stat", 0, 1, TAG_PLAIN},
    {"dbg_histogram", 0, 3, TAG_PLAIN},   {"dbg_hist", 0, 3, TAG_PLAIN},
    {"dbg_watch_range", 0, 3, TAG_PLAIN}, {"dbg_assert_value", 0, 2, TAG_PLAIN},
    {"dbg_global", 0, 2, TAG_PLAIN},      {"dbg_shared", 0, 2, TAG_PLAIN},
    {"dbg_clock", 0, 0, TAG_PLAIN},       {"dbg_tensor", 0, 2, TAG_TENSOR},
    {"DBG_TAG", 0, 0, TAG_MAYBE_TENSOR},
};

static uint64_t parameter_bit(int index)
{
    return index >= 0 && index < 64 ? UINT64_C(1) << index : 0;
}

/* A later definition of a name replaces an earlier one. */
static void define_call(struct tagger *tagger, uint64_t name_key, struct tag_parameters tags)
{
    struct task *task = tagger->numbers.task;
    if (LIST_PUSH(task, &tagger->calls, tags))
        map_put(task, &tagger->call_by_name, name_key, (uint32_t)tagger->calls.count - 1);
}

bool tagger_begin(struct tagger *tagger, enum language language)
{
    tagger->position = (struct tagger_position){0};
    tag_numbers_restart(&tagger->numbers);
    for (size_t i = 0; i < COUNT_OF(header_calls); i++) {
        struct tag_parameters tags = {.indices = parameter_bit(header_calls[i].before),
                                      .form = header_calls[i].form};
        if (language == LANGUAGE_METAL)
            tags.after = header_calls[i].after;
        define_call(tagger, bytes_key(header_calls[i].name, strlen(header_calls[i].name)), tags);
    }
    return task_running(tagger->numbers.task);
}

void tagger_free(struct tagger *tagger)
{
    tag_numbers_free(&tagger->numbers);
    free(tagger->calls.items);
    map_free(&tagger->call_by_name);
}

struct tagger_position tagger_enter_macro(struct tagger *tagger, struct token name)
{
    struct tagger_position outside = tagger->position;
    tagger->position = (struct tagger_position){.macro = name};
    return outside;
}

/* ---- Tokens within a tag's argument ---- */

static bool declares_tensor(const char *text, enum tag_form form)
{
    switch (form) {
    case TAG_TENSOR: return strchr(text, '[') != NULL;
    case TAG_MAYBE_TENSOR: return is_plain_declaration(text);
    default: return false;
    }
}

static bool number_string(struct tagger *tagger, struct token literal, enum tag_form form, uint32_t *number)
{
    struct task *task = tagger->numbers.task;
    struct text name = {0};
    bool has_nul = !unescape_string(literal, &name);
    if (name.failed)
        task_out_of_memory(task);
    else if (has_nul || name.length == 0)
        task_fail(task, GPUTRACE_E_INVALID, "a tag's name cannot be empty or hold a NUL");
    else if (declares_tensor(name.bytes, form))
        number_tensor_tag(&tagger->numbers, name.bytes, number);
    else
        number_tag(&tagger->numbers, name.bytes, number);
    text_free(&name);
    return task_running(task);
}

/* Which parameter of a macro a word is, or -1. `macro` is the name in its #define. */
static int macro_parameter_index(struct token macro, struct token word)
{
    if (macro.kind != TOKEN_WORD || *macro.end != '(')
        return -1;
    int index = 0;
    for (struct token token = scan_nonblank_token(macro.end + 1);; token = scan_nonblank_token(token.end)) {
        if (token_is(token, ","))
            index++;
        else if (token.kind != TOKEN_WORD)
            return -1;
        else if (token_key(token) == token_key(word))
            return index;
    }
}

/* Makes the macro that is being defined a logging call, which takes a tag as that parameter too. */
static void pass_parameter_on(struct tagger *tagger, int index, enum tag_form form)
{
    struct tag_parameters *tags = &tagger->position.macro_tags;
    bool mixes_forms = tags->indices != 0 && tags->form != form;
    tags->form = mixes_forms ? TAG_MAYBE_TENSOR : form;
    tags->indices |= parameter_bit(index);
    define_call(tagger, token_key(tagger->position.macro), *tags);
}

/* A word may be a macro's parameter, or a number, which is a tag that no string may get. */
static void take_word_in_tag(struct tagger *tagger, struct token word, enum tag_form form)
{
    int index = macro_parameter_index(tagger->position.macro, word);
    if (index >= 0)
        pass_parameter_on(tagger, index, form);
    else if (*word.start >= '0' && *word.start <= '9')
        reserve_tag_number(&tagger->numbers, (uint32_t)strtoull(word.start, NULL, 0));
}

/* ---- Following calls ---- */

/* NULL if no logging call is open. */
static struct open_call *innermost_call(struct tagger_position *position)
{
    return position->open_count > 0 ? &position->open[position->open_count - 1] : NULL;
}

/* Counts up to 64 arguments of the call that a bracket opens. The commas of a template's arguments count too.
 */
static int count_arguments(struct token token)
{
    int count = 1;
    for (int depth = 0; token.kind != TOKEN_END && !token_is(token, ";") && count < 64;
         token = scan_token(token.end)) {
        if (token_is(token, "("))
            depth++;
        else if (token_is(token, ")") && --depth == 0)
            break;
        else if (token_is(token, ",") && depth == 1)
            count++;
    }
    return count;
}

/* In Metal, metal-debug's forms have a thread and perhaps a buffer before the tag. A string after the tag's
 * last possible place is left for the compiler to refuse: as a condition, its number would always be true. */
static struct tag_parameters tags_of_call(struct tag_parameters tags, struct token bracket)
{
    if (tags.after == 0)
        return tags;
    int last = count_arguments(bracket) - 1 - tags.after;
    for (int index = (int)lowest_bit(tags.indices); index <= last; index++)
        tags.indices |= parameter_bit(index);
    return tags;
}

static void take_punctuation(struct tagger_position *position, struct token token)
{
    struct open_call *call = innermost_call(position);
    bool is_directly_in_call = call && call->depth == position->depth;
    switch (*token.start) {
    case '(':
        position->depth++;
        if (position->follows_call_name && position->open_count < MAX_CALL_DEPTH)
            position->open[position->open_count++] = (struct open_call){
                .tags = tags_of_call(position->called_tags, token), .depth = position->depth};
        break;
    case ')':
        if (is_directly_in_call)
            position->open_count--;
        position->depth--;
        break;
    case ',':
        if (is_directly_in_call)
            call->argument++;
        break;
    case ';': /* recovers from brackets that the branches of an #if left open */
        position->open_count = 0;
        break;
    default: break;
    }
}

bool tagger_take(struct tagger *tagger, struct token token, uint32_t *number)
{
    if (token.kind == TOKEN_BLANK || token.kind == TOKEN_NEWLINE)
        return false;
    struct tagger_position *position = &tagger->position;
    if (token.kind == TOKEN_OTHER)
        take_punctuation(position, token);

    uint32_t called =
        token.kind == TOKEN_WORD ? map_get(&tagger->call_by_name, token_key(token)) : MAP_ABSENT;
    position->follows_call_name = called != MAP_ABSENT;
    if (position->follows_call_name)
        position->called_tags = tagger->calls.items[called];

    const struct open_call *call = innermost_call(position);
    if (!call || !(call->tags.indices & parameter_bit(call->argument)))
        return false;
    if (token.kind == TOKEN_WORD)
        take_word_in_tag(tagger, token, call->tags.form);
    return token.kind == TOKEN_STRING && number_string(tagger, token, call->tags.form, number);
}
