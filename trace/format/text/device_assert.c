/* Reads lines such as these, of CUDA and of HIP. The condition becomes the tag, and each function gets a
 * dispatch.
 *
 *   main.cu:21: void step(int): block: [1,0,0], thread: [28,0,0] Assertion `i < n` failed.
 *   main.hip:21: void step(int): Device-side assertion `i < n' failed. */
#include "trace/format/text/device_assert.h"

#define CUDA_OPENER ": block: ["
#define HIP_OPENER  ": Device-side assertion `"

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
 * bracket, or a colon that is not a drive's. Other text that is glued to it is removed by log_finish(). */
static struct span path_before(const char *line, const char *end)
{
    const char *start = end;
    for (; start > line && !is_blank(start[-1]) && start[-1] != ']' && start[-1] != '|'; start--) {
        bool is_drive = start - line >= 2 && is_letter(start[-2]) && (*start == '\\' || *start == '/') &&
                        (start - line == 2 || !is_letter(start[-3]));
        if (start[-1] == ':')
            return is_drive ? (struct span){start - 2, (size_t)(end - start) + 2}
                            : (struct span){start, (size_t)(end - start)};
    }
    return (struct span){start, (size_t)(end - start)};
}

struct span bare_function_name(struct span signature)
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

/* Takes what follows CUDA_OPENER, up to the condition. */
static bool take_thread(const char **cursor, struct origin *origin)
{
    origin->known = KNOWS_GROUP_AND_LOCAL;
    if (!take_triple(cursor, origin->outer, "]") || !take_text(cursor, ", thread: ["))
        return false;
    return take_triple(cursor, origin->inner, "]") && take_text(cursor, "Assertion `");
}

/* Reads the "path:21: signature" that ends at `end`. Returns its site, or 0 if it has no line number. */
static uint32_t read_site(struct log *log, const char *line, const char *end, struct span condition,
                          struct span *signature)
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
    uint64_t call =
        bytes_key(signature->start, signature->length) + 3 * bytes_key(condition.start, condition.length);
    return log_site_of_call(log, path_before(line, digits - 1), number, call + number);
}

enum line_result read_assert_line(struct log *log, const char *line)
{
    struct origin origin = {.known = KNOWS_NOTHING};
    const char *opener = strstr(line, CUDA_OPENER);
    const char *at;
    if (opener) {
        at = opener + strlen(CUDA_OPENER);
        if (!take_thread(&at, &origin))
            return LINE_BROKEN;
    } else {
        opener = strstr(line, HIP_OPENER);
        if (!opener)
            return LINE_FOREIGN;
        at = opener + strlen(HIP_OPENER);
    }
    const char *end = strstr(at, origin.known == KNOWS_NOTHING ? "' failed" : "` failed");
    if (!end)
        return LINE_BROKEN;

    struct span condition = {at, (size_t)(end - at)};
    struct span signature = {"", 0};
    struct log_entry entry = {.tag = log_tag(log, condition), .kind = KIND_ASSERT};
    entry.site = read_site(log, line, opener, condition, &signature);
    if (log_begin_in_function(log, origin, signature))
        log_add(log, &entry);
    return LINE_TAKEN;
}

bool log_begin_in_function(struct log *log, struct origin origin, struct span signature)
{
    origin.launch = bytes_key(signature.start, signature.length) >> 4; /* below COUNTED_LAUNCH */
    if (!log_begin_record(log, &origin))
        return false;
    if (!log->draft->kernel && signature.length > 0)
        log->draft->kernel = copy_span(log->task, bare_function_name(signature));
    return true;
}
