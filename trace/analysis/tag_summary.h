/* What is known of one tag, and the questions that reports ask of it. tags.h makes these. */
#pragma once

#include "trace/analysis/moments.h"

struct tag_summary {
    char *name;
    struct moments entries;
    struct moments *device;             /* from dbg_stats, or NULL */
    struct device_histogram *histogram; /* from dbg_histogram, or NULL */
    uint64_t dropped;                   /* entries that did not fit the buffer */
    bool dropped_unknown;               /* some entries were dropped with no record of their tag */

    /* The value of a race, or of another hazard, is only an index. It is kept here, and in `entries` the
     * hazard counts as an entry with no value. NULL if there are none. */
    struct moments *indices;
    uint16_t index_types;

    /* Bit sets of what occurs. */
    uint16_t kinds, types;
    uint8_t components; /* bit n is set if some value has n components */

    /* Its earliest call site, by which tags are ordered. The dispatch is NULL if it has no entries. */
    const struct dispatch *dispatch;
    uint32_t location;
};

typedef LIST(struct tag_summary) tag_list;

void tag_list_free(tag_list *tags);

/* NULL if the list has no such tag. */
const struct tag_summary *find_tag(const tag_list *tags, const char *name);

/* Makes a call site the tag's earliest, if it is. */
void tag_offer_call_site(struct tag_summary *tag, const struct dispatch *dispatch, uint32_t location);

static inline bool tag_has_kind(const struct tag_summary *tag, enum kind kind)
{
    return tag->kinds >> kind & 1;
}

/* The types of its values, as a bit set. It is empty if no entry has a value. */
static inline unsigned tag_value_types(const struct tag_summary *tag)
{
    return tag->types & ~(1u << TYPE_NONE);
}

/* Whether dbg_tensor logged it. */
static inline bool tag_is_tensor(const struct tag_summary *tag)
{
    return tag_has_kind(tag, KIND_TENSOR);
}

/* Whether it has values that can be shown as a tensor. Those of asserts and watches are too few to count. */
static inline bool tag_has_tensor_values(const struct tag_summary *tag)
{
    return tag_is_tensor(tag) || (tag_has_kind(tag, KIND_VALUE) && tag_value_types(tag));
}

/* A copy in which the indices of hazards count as values, as they do in JSON and in the library. It borrows
 * all that it points to. */
struct tag_summary tag_with_indices(const struct tag_summary *tag);

/* The statistics to show first: those of the entries if there are any, or else the device's. */
const struct moments *tag_moments(const struct tag_summary *tag);

/* The count to show beside some of a tag's moments. For a tag with only a histogram, it is that one's total.
 */
uint64_t tag_count(const struct tag_summary *tag, const struct moments *moments);

/* "f32", "f32x3" or "mixed". For a tag without values: its kind, "stats", "hist" or "-". */
struct brief tag_type_text(const struct tag_summary *tag);

/* All the values that dbg_histogram was given. */
uint64_t device_histogram_total(const struct device_histogram *histogram);
