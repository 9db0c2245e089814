/* The parser of what CuTe's print_tensor() prints. */
#pragma once

#include "trace/format/text/number_list.h"

/* All zeros to begin with. */
struct cute_reader {
    bool is_open; /* a heading has been read, and rows are still to come */
    struct axes axes;
    struct text name;
    struct text prefix;          /* what came before the name, such as a time, which the rows may repeat */
    struct number_list row, all; /* the current row, and the elements so far */
    uint64_t first_line, line_count;
};

enum line_result read_cute_heading(struct log *log, struct cute_reader *reader, const char *line);

/* Reads a further line of the open tensor. If it is none, this gives the tensor up and returns false. */
bool continue_cute_tensor(struct log *log, struct cute_reader *reader, const char *line);

/* Gives up a tensor that is still open, and frees the state. */
void cute_reader_finish(struct log *log, struct cute_reader *reader);
