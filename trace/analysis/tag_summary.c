/* Looks tags up in a list, and answers the questions that reports ask of one. */
#include "trace/analysis/tag_summary.h"

void tag_list_free(tag_list *tags)
{
    for (size_t i = 0; i < tags->count; i++) {
        free(tags->items[i].name);
        free(tags->items[i].indices);
        free(tags->items[i].device);
        free(tags->items[i].histogram);
    }
    free(tags->items);
    *tags = (tag_list){0};
}

const struct tag_summary *find_tag(const tag_list *tags, const char *name)
{
    for (size_t i = 0; i < tags->count; i++)
        if (strcmp(tags->items[i].name, name) == 0)
            return &tags->items[i];
    return NULL;
}

/* Locations belong to a symbol table, so sites are ordered by table first. */
static bool is_earlier_site(const struct tag_summary *tag, const struct dispatch *dispatch, uint32_t location)
{
    if (!tag->dispatch)
        return true;
    if (dispatch->symbols->number != tag->dispatch->symbols->number)
        return dispatch->symbols->number < tag->dispatch->symbols->number;
    return location < tag->location;
}

void tag_offer_call_site(struct tag_summary *tag, const struct dispatch *dispatch, uint32_t location)
{
    if (is_earlier_site(tag, dispatch, location)) {
        tag->dispatch = dispatch;
        tag->location = location;
    }
}

struct tag_summary tag_with_indices(const struct tag_summary *tag)
{
    struct tag_summary copy = *tag;
    if (!tag->indices)
        return copy;
    moments_merge(&copy.entries, tag->indices);
    copy.entries.count = tag->entries.count;
    copy.types |= tag->index_types;
    copy.components |= 1u << 1;
    copy.indices = NULL;
    return copy;
}

const struct moments *tag_moments(const struct tag_summary *tag)
{
    if (tag->entries.count == 0 && tag->device)
        return tag->device;
    return &tag->entries;
}

uint64_t tag_count(const struct tag_summary *tag, const struct moments *moments)
{
    if (moments->count == 0 && tag->histogram)
        return device_histogram_total(tag->histogram);
    return moments->count;
}

struct brief tag_type_text(const struct tag_summary *tag)
{
    unsigned types = tag_value_types(tag);
    unsigned widths = tag->components & ~1u; /* without the entries that have no value */
    if (count_bits(types) > 1 || count_bits(widths) > 1)
        return brief("mixed");
    if (types)
        return value_type_name(&(struct value){.type = lowest_bit(types), .count = lowest_bit(widths)});

    unsigned other_kinds = tag->kinds & ~(1u << KIND_VALUE);
    if (other_kinds)
        return brief("%s", kind_names[lowest_bit(other_kinds)]);
    if (tag->device)
        return brief("stats");
    if (tag->histogram)
        return brief("hist");
    return brief("-");
}

uint64_t device_histogram_total(const struct device_histogram *histogram)
{
    uint64_t total = histogram->below + histogram->above + histogram->nan;
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        total += histogram->bins[i];
    return total;
}
