/* Rules zones out in two ways: by their bit masks of tags, the "tag hints", which every surveyed trace has;
 * and by their bounds and sketches, if the trace has those. */
#include "trace/query/zone_choice.h"

#define ALL_TAG_HINTS UINT32_MAX

/* ---- Tag hints ---- */

/* The hint that a tag leaves in its zone. The first slot of a large tag holds only GPUTRACE_TAG_MASK. */
static uint32_t hint_in_slot(uint32_t tag)
{
    return tag_hint(MIN(tag, GPUTRACE_TAG_MASK));
}

static uint32_t hints_of_names_containing(const struct symbols *symbols, const char *part)
{
    /* Digits could also be part of the number that an unnamed tag goes by. */
    bool all_digits = part[strspn(part, "0123456789")] == '\0';
    if (all_digits)
        return ALL_TAG_HINTS;

    uint32_t hints = 0;
    for (size_t i = 0; i < symbols->tags.count; i++)
        if (strstr(symbols->tags.items[i].name, part))
            hints |= hint_in_slot(symbols->tags.items[i].number);
    return hints;
}

/* The hints of all the tags for which a node could hold. */
static uint32_t passing_tag_hints(const struct filter *filter, int index, const struct symbols *symbols)
{
    const struct node *node = &filter->nodes.items[index];
    uint32_t tag;
    switch (node->kind) {
    case NODE_AND:
        return passing_tag_hints(filter, node->left, symbols) &
               passing_tag_hints(filter, node->right, symbols);
    case NODE_OR:
        return passing_tag_hints(filter, node->left, symbols) |
               passing_tag_hints(filter, node->right, symbols);
    case NODE_TAG_IS:
        if (symbols->ambiguous)
            return ALL_TAG_HINTS;
        return tag_number(symbols, node->name, &tag) ? hint_in_slot(tag) : 0;
    case NODE_TAG_CONTAINS: return hints_of_names_containing(symbols, node->name);
    default: return ALL_TAG_HINTS;
    }
}

/* ---- Choosing ---- */

/* Lists the block's open zones that have one of the hints. */
VECTORISED static void list_zones(const struct zone_query *query, const uint64_t open[ZONE_WORDS],
                                  uint16_t hints, struct zone_list *list)
{
    list->count = 0;
    for (size_t first = 0; first < query->zones; first += 64) {
        if (!open[first / 64])
            continue;
        const uint16_t *zone_hints = query->trace->tag_hints + query->position / ZONE_SLOTS + first;
        size_t zones = MIN(query->zones - first, 64);
        uint8_t matches[64] = {0};
        for (size_t zone = 0; zone < zones; zone++)
            matches[zone] = (zone_hints[zone] & hints) != 0;
        FOR_EACH_BIT (bit, pack_flags(matches) & open[first / 64])
            list->numbers[list->count++] = (uint8_t)(first + bit);
    }

    if (list->count % ZONES_PER_WORD) {
        list->numbers[list->count] = list->numbers[list->count - 1];
        list->count++;
    }
}

static void choose(const struct zone_chooser *chooser, const struct block_survey *survey, uint32_t position,
                   size_t zones, struct zone_choice *choice)
{
    struct zone_query query = {
        .trace = chooser->trace,
        .survey = survey,
        .position = position,
        .zones = zones,
        .filter = chooser->filter,
        .plans = chooser->plans,
    };
    choice->survey = survey;
    zone_filter_apply(&query, &choice->outcome);
    list_zones(&query, choice->outcome.open, (uint16_t)chooser->tag_hints, &choice->to_read);
}

const struct zone_choice *choose_zones(struct zone_chooser *chooser, const struct block *block)
{
    const struct symbols *symbols = block->dispatch->symbols;
    if (chooser->symbols != symbols)
        chooser->tag_hints = passing_tag_hints(chooser->filter, chooser->filter->root, symbols);
    chooser->symbols = symbols;

    struct zone_choice *own = &chooser->choices[chooser->next];
    if (own->survey != block->survey)
        choose(chooser, block->survey, block->position, ZONES_PER_WORD * (size_t)block->words, own);

    chooser->next = 1 - chooser->next;
    struct zone_choice *next = &chooser->choices[chooser->next];
    if (block->next_surveyed) {
        choose(chooser, block->survey + 1, block->position + BLOCK_SLOTS, BLOCK_ZONES, next);
    } else {
        next->survey = NULL;
        next->to_read.count = 0;
    }
    return own;
}
