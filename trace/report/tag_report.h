/* The statistics of tags, as `gputrace stats` and `gputrace summary` give them. */
#pragma once

#include "trace/analysis/tags.h"
#include "trace/report/printer.h"

/* Prints a row for each of the first `limit` tags, and says how many more there are. */
void print_tag_table(struct printer *printer, const struct tag_summary *tags, size_t count, size_t limit);

/* Prints one tag's statistics, one to a line and with all their digits. */
void print_tag_details(struct printer *printer, const struct tag_summary *tag);

/* Writes one tag's statistics as members of the object that is open. */
void json_tag_members(struct json *json, const struct tag_summary *tag);

/* Writes the member "tags". */
void json_tags(struct json *json, const tag_list *tags);
