/* Turns parsed arguments into open traces and profiles, a tolerance and a filter's text. */
#include "cli/common/operands.h"

#include "gpu/spirv/show/kernel_text.h"
#include "trace/base/parse.h"
#include "trace/profile/open_profile.h"
#include "trace/query/filter.h"

#include <unistd.h>

bool read_file_options(struct task *task, const struct arguments *arguments, struct open_options *options)
{
    *options = (struct open_options){
        .tags_path = option(arguments, OPT_TAGS),
        .pattern = option(arguments, OPT_PATTERN),
    };

    const char *size = option(arguments, OPT_SIZE);
    if (size && !parse_extent(size, options->size))
        return fail_option(task, OPT_SIZE, size, "a size such as 1024, 64x64 or 8x8x4");

    const char *group_size = option(arguments, OPT_GROUP_SIZE);
    if (group_size && !parse_extent32(group_size, options->group_size))
        return fail_option(task, OPT_GROUP_SIZE, group_size, "a size such as 256, 16x16 or 8x8x4");
    return true;
}

bool read_open_options(struct task *task, const struct arguments *arguments, struct open_options *options)
{
    if (!read_file_options(task, arguments, options))
        return false;
    options->binding = (struct binding_choice){
        .has_dispatch = option(arguments, OPT_DISPATCH) != NULL,
        .before = option(arguments, OPT_BEFORE) != NULL,
        .binding = option(arguments, OPT_BINDING),
        .layout = option(arguments, OPT_AS),
    };
    return option_count(task, arguments, OPT_DISPATCH, 0, UINT32_MAX, &options->binding.dispatch);
}

bool read_tolerance(struct task *task, const struct arguments *arguments, struct tolerance *tolerance)
{
    *tolerance = (struct tolerance){0};
    if (!option_non_negative(task, arguments, OPT_ATOL, &tolerance->absolute))
        return false;
    if (!option_non_negative(task, arguments, OPT_RTOL, &tolerance->relative))
        return false;
    return option_count(task, arguments, OPT_ULP, 0, UINT64_MAX, &tolerance->ulp);
}

void join_filters(const struct arguments *arguments, const string_list *tags, struct text *out)
{
    const string_list *filters = &arguments->values[OPT_WHERE];
    size_t tag_count = tags ? tags->count : 0;
    if (filters->count == 1 && tag_count == 0) {
        text_add(out, filters->items[0]);
        return;
    }

    const char *joint = "";
    for (size_t i = 0; i < filters->count; i++) {
        text_format(out, "%s(%s)", joint, filters->items[i]);
        joint = " && ";
    }
    if (tag_count == 0)
        return;

    text_format(out, "%s(", joint);
    for (size_t i = 0; i < tag_count; i++) {
        text_add(out, i == 0 ? "tag == " : " || tag == ");
        filter_quote(out, tags->items[i]);
    }
    text_add(out, ")");
}

/* Reading a terminal would look like a hang. `what` is "a trace" or "a profile". */
static bool refuse_terminal(struct task *task, const char *path, const char *what)
{
    if (is_standard_input(path) && isatty(STDIN_FILENO))
        return task_fail(task, GPUTRACE_E_INVALID, "standard input is a terminal: pipe %s in, or name a file",
                         what);
    return true;
}

bool check_standard_input(struct task *task, const char *const *paths, size_t count)
{
    if (count == 2 && is_standard_input(paths[0]) && is_standard_input(paths[1]))
        return task_fail(task, GPUTRACE_E_INVALID, "only one of the two traces can come from standard input");
    for (size_t i = 0; i < count; i++)
        if (!refuse_terminal(task, paths[i], "a trace"))
            return false;
    return true;
}

bool check_retyped(struct task *task, const struct open_options *options, const struct trace *first,
                   const struct trace *last)
{
    if (options->binding.layout && !first->was_retyped && !last->was_retyped)
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "--as types a recorded binding, or an array of raw items or integers of that size, and "
            "there is none here");
    return true;
}

bool open_trace_operands(struct task *task, const struct arguments *arguments, size_t count,
                         const struct open_options *options, struct trace **traces)
{
    assert(count <= 2 && count <= arguments->operands.count);
    const char *const *paths = arguments->operands.items;
    if (!check_standard_input(task, paths, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        traces[i] = trace_open(task, paths[i], options);
        if (!traces[i] || !add_kernel_listings(task, traces[i]))
            return false;
    }
    return check_retyped(task, options, traces[0], traces[count - 1]);
}

bool open_profile_operand(struct task *task, const char *path, struct input *peeked, struct profile *profile)
{
    if (!refuse_terminal(task, path, "a profile"))
        return false;
    return profile_open(task, path, peeked, profile);
}
