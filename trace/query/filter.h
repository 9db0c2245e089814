/* The filter language: see docs/filters.md. */
#pragma once

#include "trace/model/entry.h"

enum node_kind {
    /* Conditions */
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_COMPARE,
    NODE_BETWEEN, /* left in right..upper */
    NODE_IS_NAN,
    NODE_IS_INF,
    NODE_TAG_IS,
    NODE_TAG_CONTAINS,
    NODE_KIND_IS,
    NODE_FILE_IS,
    NODE_KERNEL_IS,
    /* Numbers */
    NODE_CONSTANT,
    NODE_COORDINATE,
    NODE_DISPATCH,
    NODE_LINE,
    NODE_ITER,
    NODE_VALUE,
    NODE_AXIS,
    NODE_REFERENCE,
    NODE_DIVIDE,
    NODE_MODULO,
    NODE_WORD /* only while parsing */
};

/* The orders that satisfy a comparison. */
enum { ACCEPT_LESS = 1, ACCEPT_EQUAL = 2, ACCEPT_GREATER = 4, ACCEPT_UNORDERED = 8 };

/* What a node looks at. */
enum { USES_DISPATCH = 1, USES_TAG = 2, USES_SITE = 4, USES_THREAD = 8, USES_VALUE = 16, USES_HISTORY = 32 };

enum { ALL_COMPONENTS = -1, MAX_NODES = 1024, MAX_REFERENCES = 16 };

struct node {
    enum node_kind kind;
    unsigned uses;
    int left, right, upper;
    unsigned accept;
    int which;     /* a coordinate, a kind, or an index into the references */
    int component; /* of a value or a reference */
    char *name;
    struct scalar constant;
    struct scalar as_float[3]; /* the constant as f16, bf16 and f32: 0.1 means the 0.1 that we print */
    size_t start, end;         /* in the filter's text */
};

struct filter {
    char *text;
    LIST(struct node) nodes;
    int root;
    const char *references[MAX_REFERENCES]; /* the tags after each @ */
    int reference_count;
};

/* On failure, sets *error_offset, which may be NULL, to the byte where the error lies. */
struct filter *filter_parse(struct task *task, const char *text, size_t *error_offset);
void filter_free(struct filter *filter);

/* Fails if the filter needs coordinates that the trace lacks, or an axis that neither it nor `other`, which
 * may be NULL, has. */
bool filter_check(struct task *task, const struct filter *filter, const struct trace *trace,
                  const struct trace *other, size_t *error_offset);

/* How a filter spells an axis: as it is, or as index.x if a field has that name. */
struct brief filter_axis_name(const char *name);
bool begins_field_name(const char *word);
/* Appends a name as a filter would spell it, quoted if need be. */
void filter_quote(struct text *text, const char *name);

/* An entry, with what its thread did before if the filter USES_HISTORY. */
struct subject {
    const struct entry *entry;
    uint64_t iter;
    uint32_t references[MAX_REFERENCES]; /* positions, or NO_POSITION */
};

bool node_holds(const struct filter *filter, int node, const struct subject *subject);

static inline unsigned filter_uses(const struct filter *filter)
{
    return filter->nodes.items[filter->root].uses;
}

/* Whether a filter, or NULL for none, takes all that a dispatch logged under a tag. Only then do the figures
 * that the device gathered for the tag apply. */
bool filter_covers_tag(const struct filter *filter, const struct dispatch *dispatch, uint32_t tag);

/* For a filter that tests only tags, or NULL. */
bool filter_takes_name(struct task *task, const struct filter *filter, const char *name);

/* The keys (see scalar_key) of one type's values that satisfy a test against constants. */
struct key_range {
    uint64_t low, high; /* empty if low > high */
    bool inverted;      /* the test holds outside the range */
};

/* False if the node is not `something OP constant` or `something in constant..constant`. */
bool node_key_range(const struct filter *filter, int node, enum type type, struct key_range *range);
