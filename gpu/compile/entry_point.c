/* Looks ahead from the word that marks a kernel to its name, its parameters and its body. It parses no types:
 * it only matches brackets and looks for words. */
#include "gpu/compile/entry_point.h"

#include <strings.h>

static const struct token no_token = {TOKEN_END, NULL, NULL};

/* ---- Looking ahead ---- */

/* The next token that is neither blank nor a line end. */
static struct token next(struct token token)
{
    do
        token = scan_nonblank_token(token.end);
    while (token.kind == TOKEN_NEWLINE);
    return token;
}

static bool is_one_of(struct token token, const char *characters)
{
    return token.kind == TOKEN_OTHER && strchr(characters, *token.start);
}

/* The bracket that closes an opening one, or the end of the source. */
static struct token closing_bracket(struct token token)
{
    for (int depth = 0; token.kind != TOKEN_END; token = next(token)) {
        if (is_one_of(token, "([{"))
            depth++;
        else if (is_one_of(token, ")]}"))
            depth--;
        if (depth == 0)
            break;
    }
    return token;
}

/* Whether the word, in any case, lies between two tokens. If so, `name` gets the token two before it, which
 * in HLSL's "name : SEMANTIC" is the parameter's name. */
static bool find_word(struct token from, struct token to, const char *word, struct token *name)
{
    struct token two_before = from;
    struct token one_before = from;
    for (struct token token = from; token.kind != TOKEN_END && token.start < to.start; token = next(token)) {
        if (token_length(token) == strlen(word) && strncasecmp(token.start, word, strlen(word)) == 0) {
            *name = two_before;
            return true;
        }
        two_before = one_before;
        one_before = token;
    }
    return false;
}

static bool has_word(struct token from, struct token to, const char *word)
{
    struct token unused;
    return find_word(from, to, word, &unused);
}

/* Such as __attribute__ or __launch_bounds__. */
static bool is_attribute(struct token word)
{
    return starts_with(word.start, "__") && (word.end[-1] == '_' || token_is(word, "__declspec"));
}

/* What follows a word and, if it has them, its template arguments, as in the instantiation f<float>(...). */
static struct token after_name(struct token word)
{
    struct token token = next(word);
    for (int depth = 0; token.kind != TOKEN_END && !is_one_of(token, ";{"); token = next(token)) {
        if (token_is(token, "<"))
            depth++;
        else if (depth == 0)
            break;
        else if (token_is(token, ">"))
            depth--;
        else if (token_is(token, "("))
            token = closing_bracket(token);
    }
    return token;
}

/* The function's name: the first word that a bracket follows, other than an attribute. */
static struct token find_name(enum language language, struct token token)
{
    /* The word that marks the kernel may be the first of a list, as in [[kernel, host_name("k")]]. */
    if (token_is(token, ","))
        while (token.kind != TOKEN_END && !is_one_of(token, "];{"))
            token = next(token);

    /* Metal's kernels are often made by macros, with names such as add_##type. */
    const char *ends = language == LANGUAGE_METAL ? ";{" : ";{#";
    for (; token.kind != TOKEN_END && !is_one_of(token, ends); token = next(token)) {
        bool is_called = token.kind == TOKEN_WORD && token_is(after_name(token), "(");
        if (is_called && !is_attribute(token) && !token_is(token, "decltype"))
            return token;
        if (is_one_of(token, "(["))
            token = closing_bracket(token);
    }
    return no_token;
}

/* ---- Insertions ---- */

struct parameter_list {
    struct token open, close; /* its brackets */
};

/* Adds to the insertion that ends the list. That replaces the `void` of a list with no parameters. */
static void add_parameter(struct insertion *insertion, struct parameter_list list, const char *declaration)
{
    bool needs_comma = true;
    if (!insertion->at) {
        struct token first = next(list.open);
        bool is_void = token_is(first, "void") && next(first).start == list.close.start;
        *insertion = (struct insertion){.at = is_void ? first.start : list.close.start, .replaces = is_void};
        needs_comma = !is_void && first.start != list.close.start;
    }
    append_to(insertion->text.text, sizeof insertion->text.text, "%s%s", needs_comma ? ", " : "",
              declaration);
}

/* Returns the name of the parameter with a semantic, which it adds under `name` if the list has none. */
static struct brief require_semantic(struct entry_point *entry, struct parameter_list list,
                                     const char *semantic, const char *type, const char *name)
{
    struct token own_name;
    if (find_word(list.open, list.close, semantic, &own_name))
        return brief("%.*s", (int)token_length(own_name), own_name.start);
    add_parameter(&entry->parameters, list, brief("%s %s : %s", type, name, semantic).text);
    return brief("%s", name);
}

static void complete_hlsl(struct entry_point *entry, struct parameter_list list)
{
    struct token body = next(list.close);
    if (!token_is(body, "{") || has_word(body, closing_bracket(body), "DBG_BEGIN"))
        return;
    struct brief group = require_semantic(entry, list, "SV_GroupID", "uint3", "gputrace_group_id");
    struct brief index = require_semantic(entry, list, "SV_GroupIndex", "uint", "gputrace_group_index");
    entry->prologue =
        (struct insertion){.at = body.end, .text = brief(" DBG_BEGIN(%s, %s);", group.text, index.text)};
}

/* A Metal kernel that was written for metal-debug may declare the buffer itself, at [[buffer(30)]]. */
static bool binds_buffer_30(struct parameter_list list)
{
    for (struct token token = list.open; token.start < list.close.start; token = next(token))
        if (token_is(token, "buffer") && token_is(next(token), "(") && token_is(next(next(token)), "30"))
            return true;
    return false;
}

/* Whether a word is the name of a pointer among the parameters. */
static bool is_pointer_parameter(struct parameter_list list, struct token word)
{
    for (struct token token = list.open; token.start < list.close.start; token = next(token))
        if (token_is(token, "*") && token_key(next(token)) == token_key(word))
            return true;
    return false;
}

/* Whether a Metal kernel's body uses DBG_ARG, or has a logging call that is not given a buffer of the
 * kernel's own. */
static bool needs_debug_buffer(struct parameter_list list, struct token body)
{
    const char *end = closing_bracket(body).start;
    for (struct token token = body; token.kind != TOKEN_END && token.start < end; token = next(token)) {
        if (token_is(token, "DBG_ARG"))
            return true;
        bool is_call = token.kind == TOKEN_WORD &&
                       (token_is(token, "dbg") || starts_with(token.start, "dbg_")) &&
                       token_is(next(token), "(");
        if (!is_call)
            continue;
        struct token first = next(next(token));
        if (!is_pointer_parameter(list, first) || !token_is(next(first), ","))
            return true;
    }
    return false;
}

/* A library has many kernels, whose types may be written out elsewhere. So only one that logs is changed. */
static void complete_metal(struct entry_point *entry, struct parameter_list list)
{
    if (binds_buffer_30(list))
        return;
    struct token body = next(list.close);
    entry->follows_definition = !token_is(body, "{");
    if (entry->follows_definition || needs_debug_buffer(list, body))
        add_parameter(&entry->parameters, list, "DBG_PARAM");
}

/* Whether the last parameter is a void pointer, with a name or without. */
static bool ends_with_void_pointer(struct parameter_list list)
{
    for (struct token token = list.open; token.start < list.close.start; token = next(token)) {
        if (!token_is(token, "void") || !token_is(next(token), "*"))
            continue;
        struct token after = next(next(token));
        while (after.kind == TOKEN_WORD)
            after = next(after);
        if (after.start == list.close.start)
            return true;
    }
    return false;
}

/* Release 0.1.0 left a template's instantiations alone, so one may spell out the buffer's type itself. */
static void complete_cuda_or_opencl(struct entry_point *entry, struct parameter_list list)
{
    bool is_instantiation = token_is(next(entry->name), "<");
    if (!is_instantiation || !ends_with_void_pointer(list))
        add_parameter(&entry->parameters, list, "DBG_PARAM");
}

static bool begins_kernel(enum language language, struct token word)
{
    switch (language) {
    case LANGUAGE_HLSL: return token_is(word, "numthreads") || token_is(word, "NumThreads");
    case LANGUAGE_CUDA: return token_is(word, "__global__");
    case LANGUAGE_OPENCL: return token_is(word, "__kernel") || token_is(word, "kernel");
    case LANGUAGE_METAL: return token_is(word, "kernel");
    default: return false;
    }
}

bool find_entry_point(enum language language, struct token word, struct entry_point *entry)
{
    if (!begins_kernel(language, word))
        return false;
    struct token name = find_name(language, next(word));
    if (name.kind == TOKEN_END)
        return false;

    *entry = (struct entry_point){.name = name};
    struct token open = after_name(name);
    struct parameter_list list = {.open = open, .close = closing_bracket(open)};
    if (language == LANGUAGE_HLSL)
        complete_hlsl(entry, list);
    else if (list.close.kind == TOKEN_END || has_word(list.open, list.close, "DBG_PARAM"))
        return true;
    else if (language == LANGUAGE_METAL)
        complete_metal(entry, list);
    else
        complete_cuda_or_opencl(entry, list);
    return true;
}
