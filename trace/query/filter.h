/* The filter language, which docs/filters.md describes. A filter is parsed into a tree of nodes, checked
 * against a trace, and evaluated for one entry at a time. select.h applies one to a whole trace. */
#pragma once

#include "trace/model/entry.h"
#include "trace/query/arithmetic.h"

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
    NODE_LABEL_IS,

    /* Numbers */
    NODE_CONSTANT,
    NODE_COORDINATE,
    NODE_DISPATCH,
    NODE_LINE,
    NODE_ITER,
    NODE_VALUE,
    NODE_AXIS,
    NODE_AXIS_OR_TAG, /* i, j, k...: a default axis if the entry has it, or else the value of that tag */
    NODE_REFERENCE,   /* @tag */
    NODE_ARITHMETIC,

    NODE_WORD /* only while parsing, until it is known whether a number or a condition is due */
};

/* The orders of its two sides that satisfy a comparison. */
enum { ACCEPT_LESS = 1, ACCEPT_EQUAL = 2, ACCEPT_GREATER = 4, ACCEPT_UNORDERED = 8 };

/* What a node and its children look at. */
enum {
    USES_DISPATCH = 1,
    USES_TAG = 2,
    USES_SITE = 4, /* the kind, the file or the line */
    USES_THREAD = 8,
    USES_VALUE = 16,  /* or an element's index */
    USES_HISTORY = 32 /* what the thread logged before */
};

enum { ALL_COMPONENTS = -1, NO_CHILD = -1, MAX_NODES = 1024, MAX_REFERENCES = 16 };

struct node {
    enum node_kind kind;
    unsigned uses;            /* USES_ flags */
    int left, right, upper;   /* the indices of its children, or NO_CHILD */
    unsigned accept;          /* ACCEPT_ flags, for NODE_COMPARE */
    enum operation operation; /* for NODE_ARITHMETIC */
    int which;                /* an enum coordinate, an enum kind, or an index into the filter's references */
    int component;            /* of a value or a reference, or ALL_COMPONENTS */
    char *name;               /* of a tag, file, kernel, label or axis */
    struct scalar constant;
    struct scalar as_f16, as_bf16, as_f32; /* the constant rounded, so that 0.1 means the 0.1 that we print */
    size_t start, end;                     /* in the filter's text */
};

struct filter {
    char *text;
    LIST(struct node) nodes;
    int root;
    const char *references[MAX_REFERENCES]; /* the name after each @ */
    int reference_count;
    bool is_bound; /* see filter_bind() */
};

/* The traces whose axes and tags a filter's words may name. `other` is the second trace of a diff. Either may
 * be NULL. */
struct name_scope {
    const struct trace *trace, *other;
};

static inline bool node_uses_only(const struct node *node, unsigned uses)
{
    return (node->uses & ~uses) == 0;
}

static inline unsigned filter_uses(const struct filter *filter)
{
    return filter->nodes.items[filter->root].uses;
}

/* ---- Text: filter_parse.c ---- */

/* On failure, sets *error_offset, which may be NULL, to the byte where the error lies. */
struct filter *filter_parse(struct task *task, const char *text, size_t *error_offset);
void filter_free(struct filter *filter);

/* Settles what only a trace can tell: whether a word such as `row` is an axis or a tag, and whether `label`
 * is the field. It replaces the nodes, unless it fails. filter_check() and select_matching() call it. */
bool filter_bind(struct task *task, struct filter *filter, struct name_scope scope, size_t *error_offset);

/* ---- Simplifying: filter_fold.c ---- */

/* Works out the arithmetic on constants, and puts the constant of each comparison on its right. */
void filter_fold(struct filter *filter);

/* ---- Spelling: filter_words.c ---- */

/* The words of the language, for completion: the fields, with their .x forms, the functions and the operators
 * that are words. Returns NULL past the last. */
const char *filter_word(size_t i);

/* Whether the text must be put in brackets before it is joined to another with &&. It need not parse. */
bool filter_needs_brackets(const char *text);

/* How a filter spells an axis: as it is, or as index.x if a field has that name. */
struct brief filter_axis_name(const char *name);

/* Appends a name as a filter would spell it, quoted if need be. */
void filter_quote(struct text *text, const char *name);

/* ---- Checking: filter_check.c ---- */

/* Binds the filter, and fails if it needs coordinates that the trace lacks, or an axis or a tag that neither
 * it nor `other` has. `other` is the second trace of a diff, or NULL. */
bool filter_check(struct task *task, struct filter *filter, const struct trace *trace,
                  const struct trace *other, size_t *error_offset);

/* ---- Evaluating: filter_eval.c ---- */

/* What a filter is evaluated for: an entry and, if the filter USES_HISTORY, what its thread did before. */
struct subject {
    const struct entry *entry;
    uint64_t iter;
    uint32_t references[MAX_REFERENCES]; /* the position of the entry that each @ means, or NO_POSITION */
};

/* A NODE_CONSTANT, as it is compared with a value of this type. */
struct scalar constant_for(const struct node *node, enum type type);

/* Whether the order of a and b is one of the ACCEPT_ flags given. */
bool order_accepted(unsigned accept, struct scalar a, struct scalar b);

/* Evaluates a node that is a condition, such as the root. */
bool node_holds(const struct filter *filter, int node, const struct subject *subject);

/* The same, for a node that uses nothing but USES_DISPATCH. */
static inline bool node_holds_in(const struct filter *filter, int node, const struct dispatch *dispatch)
{
    struct entry entry = {.dispatch = dispatch};
    return node_holds(filter, node, &(struct subject){.entry = &entry});
}

/* Whether a filter, or NULL for none, takes all that a dispatch logged under a tag. Only then do the figures
 * that the device gathered for the tag apply. */
bool filter_covers_tag(const struct filter *filter, const struct dispatch *dispatch, uint32_t tag);

/* Whether a filter that tests only tags, or NULL for none, takes the tag with this name. */
bool filter_takes_name(struct task *task, const struct filter *filter, const char *name);
