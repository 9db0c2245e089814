/* The parser of arrays in NumPy's and PyTorch's print style, which may be nested and wrap over lines.
 * Triton's interpreter prints its tiles so, after the group. */
#pragma once

#include "trace/format/text/number_list.h"

/* All zeros to begin with. */
struct array_reader {
    bool is_open; /* an array has begun, and goes on in the next line */
    struct number_list list;
    struct origin origin;
    struct text name;
    struct text prefix; /* what came before the name, such as a time, which later lines may repeat */
    uint64_t first_line, line_count;

    /* A line such as "acc:" names the array that starts on the next. */
    struct text heading;
    uint64_t heading_line;
};

/* These two read the first line of an array. */
enum line_result read_interpreter_line(struct log *log, struct array_reader *reader, const char *line);
enum line_result read_array_line(struct log *log, struct array_reader *reader, const char *line);

/* Reads a further line of the open array. If it is none, this gives the array up and returns false. */
bool continue_array(struct log *log, struct array_reader *reader, const char *line);

/* Gives up an array that is still open, and frees the state. */
void array_reader_finish(struct log *log, struct array_reader *reader);
