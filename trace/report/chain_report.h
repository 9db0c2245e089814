/* A chain of causes in words: what `gputrace why` prints, and what the explorer lists. */
#pragma once

#include "trace/causes/chain.h"
#include "trace/report/printer.h"

/* Appends a link's sentence, as in "e is inf, from exp(92.9)". */
void describe_link(const struct chain_link *link, struct text *out);

enum style link_style(const struct chain_link *link);

/* Appends the nth line of more that there is to say about a link, such as a store that a racing load could
 * have read. Returns false if there is none. */
bool describe_link_detail(const struct chain_link *link, uint32_t n, struct text *out);

/* Appends the nth remark on how far the chain can be trusted. Returns false if there is none. `good_hint`
 * says how to name a good thread. */
bool describe_chain_remark(const struct chain *chain, uint32_t n, const char *good_hint, struct text *out);

void print_chain(struct printer *printer, const struct chain *chain);
void print_chain_json(struct printer *printer, const struct chain *chain);
