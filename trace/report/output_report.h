/* The statistics of a recording's outputs, as `gputrace stats` and `gputrace dispatches` give them. */
#pragma once

#include "trace/dispatches/recorded_outputs.h"
#include "trace/report/printer.h"

/* "2 (out)", or "@1" for memory that only a device address leads to. */
struct brief output_name_text(const struct dispatch_output *output);

/* Prints a paragraph on the first output that holds a NaN, or says that none does. */
void print_first_nan(struct printer *printer, const struct recording *recording,
                     const struct dispatch_list *list, const struct first_nan *first_nan);

/* Prints a row for every output of every dispatch. */
void print_output_table(struct printer *printer, const struct dispatch_list *list);

/* Writes one output's name and statistics as members of the object that is open. */
void json_output_members(struct json *json, const struct dispatch_output *output);

/* Writes the member "tags", in which each output stands as the tag that it would be if it were opened. */
void json_outputs_as_tags(struct json *json, const struct dispatch_list *list);

/* Writes the members that say how much of the program the list's outputs cover. */
void json_extent_of_recording(struct json *json, const struct recording *recording,
                              const struct dispatch_list *list);

/* Writes the member "first_nan". */
void json_first_nan(struct json *json, const struct first_nan *first_nan);
