/* Opening the traces and profiles that a command line names, and reading the options that say how. Both
 * programs use these, so an option means the same in each. */
#pragma once

#include "cli/common/options.h"
#include "trace/diff/tolerance.h"
#include "trace/open/open.h"
#include "trace/profile/profile.h"

/* The options of everything that reads a trace, for a list in a struct syntax. */
#define FILE_OPTIONS      OPT_SIZE, OPT_GROUP_SIZE, OPT_TAGS, OPT_PATTERN
#define READING_OPTIONS   OPT_WHERE, FILE_OPTIONS, OPT_DISPATCH, OPT_BINDING, OPT_AS, OPT_BEFORE
#define TOLERANCE_OPTIONS OPT_ATOL, OPT_RTOL, OPT_ULP

/* Reads FILE_OPTIONS, which say what a file does not record. */
bool read_file_options(struct task *task, const struct arguments *arguments, struct open_options *options);

/* Reads all of READING_OPTIONS but --where. */
bool read_open_options(struct task *task, const struct arguments *arguments, struct open_options *options);

/* Reads TOLERANCE_OPTIONS. With none of them, no difference is allowed. */
bool read_tolerance(struct task *task, const struct arguments *arguments, struct tolerance *tolerance);

/* Appends one filter that selects what every --where does and, unless `tags` is NULL or empty, only those
 * tags. It appends nothing if there is neither. */
void join_filters(const struct arguments *arguments, const string_list *tags, struct text *out);

/* Fails if "-" is given twice, or stands for a terminal. */
bool check_standard_input(struct task *task, const char *const *paths, size_t count);

/* Fails if --as was given, and applied to neither trace. They may be the same one. */
bool check_retyped(struct task *task, const struct open_options *options, const struct trace *first,
                   const struct trace *last);

/* Opens the first `count` operands, one or two. Free the traces even on failure. */
bool open_trace_operands(struct task *task, const struct arguments *arguments, size_t count,
                         const struct open_options *options, struct trace **traces);

/* As profile_open(), but it does not wait for a profile to be typed on a terminal. */
bool open_profile_operand(struct task *task, const char *path, struct input *peeked, struct profile *profile);
