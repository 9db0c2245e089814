/* CUDA's device assert:  main.cu:21: void step(int): block: [1,0,0], thread: [28,0,0] Assertion `i < n`
 * failed. */
#include "trace/format/text/log.h"

#define BLOCK_ANCHOR ": block: ["

/* The last ":21: " before `end`. A function's name has colons too, but none round a number. */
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

/* What comes before the path, a prefix or a progress bar, ends at a space, a bracket or a rank's "]:". */
static struct span path_before(const char *line, const char *end)
{
    const char *start = end;
    while (start > line && start[-1] != ' ' && start[-1] != '\t' && start[-1] != ']' && start[-1] != '|')
        start--;
    start += start < end && *start == ':';
    return (struct span){start, (size_t)(end - start)};
}

/* "void ns::step<T>(int) [with T = float]" is "ns::step". */
static struct span bare_function_name(struct span function)
{
    size_t end = 0, start;
    while (end < function.length &&
           (end == 0 || !strchr("(<", function.start[end]) || function.start[end - 1] == ':'))
        end++;
    for (start = end; start > 0 && function.start[start - 1] != ' ';)
        start--;
    return start < end ? (struct span){function.start + start, end - start} : function;
}

enum verdict read_assert_line(struct log *log, char *line)
{
    const char *anchor = strstr(line, BLOCK_ANCHOR);
    if (!anchor)
        return LINE_FOREIGN;
    const char *at = anchor + strlen(BLOCK_ANCHOR), *end = NULL;
    struct origin origin = {.known = KNOWS_GROUP_AND_LOCAL};
    if (!take_triple(&at, origin.outer, "]") || !take_text(&at, ", thread: [") ||
        !take_triple(&at, origin.inner, "]") || !take_text(&at, "Assertion `") ||
        !(end = strstr(at, "` failed")))
        return LINE_BROKEN;

    struct log_entry entry = {.tag = log_tag(log, (struct span){at, (size_t)(end - at)}),
                              .kind = KIND_ASSERT};
    const char *digits = find_line_number(line, anchor), *after = digits;
    struct span function = {"", 0};
    uint32_t number;
    if (digits && take_u32(&after, &number)) {
        entry.site = log_site(log, path_before(line, digits - 1), number);
        function = after < anchor ? (struct span){after + 2, (size_t)(anchor - after - 2)} : function;
    }
    origin.launch = bytes_key(function.start, function.length) >> 4;
    if (!log_begin_record(log, &origin))
        return LINE_TAKEN;
    if (!log->draft->kernel && function.length)
        log->draft->kernel = copy_span(log->task, bare_function_name(function));
    log_add(log, &entry);
    return LINE_TAKEN;
}
