/* The figures for each tag. */
#pragma once

#include "trace/analysis/moments.h"
#include "trace/query/select.h"

struct tag_summary {
    char *name;
    struct moments entries;
    struct moments *device;             /* from dbg_stats, or NULL */
    struct device_histogram *histogram; /* from dbg_histogram, or NULL */
    uint64_t dropped;
    bool dropped_unknown;
    uint16_t kinds, types; /* bit sets */
    uint8_t components;    /* bit n is set if some value has n */

    /* Its earliest call site, by which tags are ordered; NULL if it has no entries. */
    const struct dispatch *dispatch;
    uint32_t location;
};

typedef LIST(struct tag_summary) tag_list;

/* The types of its values, as a bit set. It is empty if no entry has a value. */
static inline unsigned tag_value_types(const struct tag_summary *tag)
{
    return tag->types & ~(1u << TYPE_NONE);
}

static inline bool tag_is_tensor(const struct tag_summary *tag)
{
    return tag->kinds >> KIND_TENSOR & 1;
}

/* Whether it has values that a tensor could show. Findings have too few. */
static inline bool tag_is_arrangeable(const struct tag_summary *tag)
{
    return tag_is_tensor(tag) || (tag->kinds >> KIND_VALUE & 1 && tag->types & ~(1u << TYPE_NONE));
}

/* If `hits` is not NULL, also marks in it the position of every entry that is a finding. */
bool summarise_tags(struct task *task, const struct scope *scope, tag_list *tags, uint64_t *hits);
void tag_list_free(tag_list *tags);
const struct tag_summary *find_tag(const tag_list *tags, const char *name);

/* The only tag that has entries, or else the only tensor. Otherwise it fails with `request` and their names.
 */
const struct tag_summary *obvious_tag(struct task *task, const struct scope *scope, const tag_list *tags,
                                      const char *request);

/* The entries' figures if there are any, or else the device's. */
const struct moments *tag_moments(const struct tag_summary *tag);

/* The count that goes with some of a tag's figures, which for a bare histogram is its total. */
uint64_t tag_count(const struct tag_summary *tag, const struct moments *moments);

/* "f32", "f32x3", "mixed", or for a tag without values its kind or what gathered it. */
struct brief tag_type_text(const struct tag_summary *tag);

uint64_t device_histogram_total(const struct device_histogram *histogram);
