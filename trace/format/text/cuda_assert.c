/* Reads lines such as this. The condition becomes the tag, and each function gets a dispatch.
 *
 *   main.cu:21: void step(int): block: [1,0,0], thread: [28,0,0] Assertion `i < n` failed. */
#include "trace/format/text/cuda_assert.h"

#define BLOCK_OPENER ": block: ["

/* The digits of the last ":21: " before `end`, or NULL. A function's name has colons too, but none round a
 * number. */
static const char *find_line_number(const char *line, const char *end)
{
    for (const char *at = end; at > line; at--) {
        if (at[0] != ':' || at[1] != ' ' || !is_digit(at[-1]))
            continue;
        const char *digits = at - 1;
        while (digits > line && is_digit(digits[-1]))
            digits--;
        if (digits > line && digits[-1] == ':')
            return digits;
    }
    return NULL;
}

/* The path that ends at `end`. What may come before it, a prefix or a progress bar, ends at a blank, a bar, a
 * bracket, or the "]:" of "[rank0]:". */
static struct span path_before(const char *line, const char *end)
{
    const char *start = end;
    while (start > line && !is_blank(start[-1]) && start[-1] != ']' && start[-1] != '|')
        start--;
    if (start < end && *start == ':')
        start++;
    return (struct span){start, (size_t)(end - start)};
}

/* Makes "ns::step" of "void ns::step<T>(int) [with T = float]". */
static struct span bare_function_name(struct span signature)
{
    /* A bracket that follows a colon, as in ns::<unnamed>::step, is part of the name. */
    size_t end = MIN(signature.length, 1);
    for (; end < signature.length; end++) {
        bool is_bracket = signature.start[end] == '(' || signature.start[end] == '<';
        if (is_bracket && signature.start[end - 1] != ':')
            break;
    }
    size_t start = end;
    while (start > 0 && signature.start[start - 1] != ' ')
        start--;
    return start < end ? (struct span){signature.start + start, end - start} : signature;
}

/* Takes what follows BLOCK_OPENER. */
static bool read_thread_and_condition(const char *at, struct origin *origin, struct span *condition)
{
    if (!take_triple(&at, origin->outer, "]"))
        return false;
    if (!take_text(&at, ", thread: [") || !take_triple(&at, origin->inner, "]"))
        return false;
    if (!take_text(&at, "Assertion `"))
        return false;
    const char *end = strstr(at, "` failed");
    if (!end)
        return false;
    *condition = (struct span){at, (size_t)(end - at)};
    return true;
}

/* Reads the "path:21: signature" that ends at `end`. Returns its site, or 0 if it has no line number. */
static uint32_t read_site(struct log *log, const char *line, const char *end, struct span *signature)
{
    const char *digits = find_line_number(line, end);
    const char *after = digits;
    uint32_t number;
    if (!digits || !take_u32(&after, &number))
        return 0;
    if (after < end) {
        after += strlen(": ");
        *signature = (struct span){after, (size_t)(end - after)};
    }
    return log_site(log, path_before(line, digits - 1), number);
}

enum line_result read_assert_line(struct log *log, const char *line)
{
    const char *opener = strstr(line, BLOCK_OPENER);
    if (!opener)
        return LINE_FOREIGN;
    struct origin origin = {.known = KNOWS_GROUP_AND_LOCAL};
    struct span condition;
    if (!read_thread_and_condition(opener + strlen(BLOCK_OPENER), &origin, &condition))
        return LINE_BROKEN;

    struct span signature = {"", 0};
    struct log_entry entry = {.tag = log_tag(log, condition), .kind = KIND_ASSERT};
    entry.site = read_site(log, line, opener, &signature);
    origin.launch = bytes_key(signature.start, signature.length) >> 4; /* below COUNTED_LAUNCH */
    if (!log_begin_record(log, &origin))
        return LINE_TAKEN;

    if (!log->draft->kernel && signature.length > 0)
        log->draft->kernel = copy_span(log->task, bare_function_name(signature));
    log_add(log, &entry);
    return LINE_TAKEN;
}
