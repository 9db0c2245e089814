/* The parser of a dump in JSON Lines, or as one JSON array. */
#pragma once

#include "trace/format/text/dump_row.h"

/* Takes a line with one object or an array of them, and writes over it. */
enum line_result read_json_line(struct log *log, struct row_reader *reader, char *line);

/* Whether the text starts as an array of objects. One may be spread over many lines, as jq prints it. */
bool is_json_array(struct span text);

/* Reads the whole text as one line. Returns false if it holds no entries. */
bool read_json_array(struct log *log, struct span text);
