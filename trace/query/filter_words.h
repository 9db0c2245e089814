/* What the words of a filter mean. Only the parser and filter_check.c need this. */
#pragma once

#include "trace/query/filter.h"

struct field {
    const char *name;
    enum node_kind kind;
    unsigned uses;
};

/* The field that can only be compared with a name, such as `tag`, that a word spells; or NULL. */
const struct field *find_name_field(struct span word);

/* Turns a NODE_WORD into the constant that it spells. */
void make_constant(struct node *node, struct scalar constant);

/* Removes a trailing .x, .y, .z or .w from the name and returns its number, or else ALL_COMPONENTS. */
int split_component(char *name);

/* Whether a tensor of one of the traces may have this axis. */
bool scope_has_axis(struct name_scope scope, const char *name);

bool scope_has_tag(struct name_scope scope, const char *name);

/* Turns a NODE_WORD that stands where a number is due into the first of these that it names: a constant, a
 * field, an axis, or a tag. A tag becomes a NODE_VALUE whose `name` is the tag's, and the result is then
 * true. A word that names none becomes an axis too, which filter_check() will refuse. */
bool resolve_word(struct name_scope scope, struct node *node);

/* Whether a word names a constant, a field that is a number, or an axis. */
bool word_is_number(struct name_scope scope, const char *word);
