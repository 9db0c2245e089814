/* What the host of a kernel must know to serve its watches: how much shadow memory it takes, what its table
 * describes, and what the records of its access log mean. interface.h has the layouts. It needs no SPIR-V
 * header. */
#pragma once

#include "gpu/spirv/runtime/interface.h"
#include "trace/model/hazard.h"

/* The kinds of memory that barriers tell apart. They are combined as bits. */
enum memory_class { CLASS_SHARED = 1, CLASS_BUFFERS = 2, CLASS_IMAGES = 4 };

/* The threads that a barrier, a fence or an atomic takes in. Each includes those before it. */
enum reach { REACH_THREAD, REACH_SUBGROUP, REACH_GROUP, REACH_DEVICE };

/* The scope and the semantics of such an instruction. */
struct ordering {
    enum reach reach;
    unsigned classes;
    bool releases, acquires;
};

/* Whether it orders earlier accesses to that class of memory for the threads within `reach`. */
static inline bool ordering_releases(const struct ordering *ordering, enum memory_class class,
                                     enum reach reach)
{
    return ordering->releases && (ordering->classes & class) && ordering->reach >= reach;
}

/* The same for later ones. */
static inline bool ordering_acquires(const struct ordering *ordering, enum memory_class class,
                                     enum reach reach)
{
    return ordering->acquires && (ordering->classes & class) && ordering->reach >= reach;
}

/* What a record's element and offset are. */
enum addressing {
    BY_DESCRIPTOR,    /* the descriptor, and bytes */
    BY_RANGE,         /* a range of device addresses, and bytes */
    BY_TEXEL,         /* the descriptor and z; x and y */
    BY_TEXEL_INDEX,   /* the descriptor of a texel buffer, and texels */
    IN_SHARED_MEMORY, /* a variable, and bytes */
};

enum site_role {
    SITE_ACCESS,
    SITE_BEFORE_ATOMIC, /* an atomic that may hand data over is about to write. Its access is recorded after
                           it */
    SITE_SYNC,
    SITE_VALUE, /* its offset is a hash of what the write in the record before it stored */
};

/* How to get an index from an offset: skip so many bytes, and divide. What remains goes on to the next. */
struct subscript {
    uint32_t skip, stride; /* the stride is 0 if there is no such index */
};

enum { MAX_SUBSCRIPTS = 2 };

struct planned_site {
    enum site_role role;
    struct ordering ordering; /* of a sync or an atomic */

    /* Of the other roles. */
    enum access_kind kind;
    bool is_arithmetic; /* an atomic update other than an exchange */
    bool is_matrix;     /* a cooperative load or store, whose elements any lane may move */
    bool stores_constant;
    enum addressing addressing;
    uint32_t bytes; /* 1 for a texel */
    uint32_t tag, location;
    struct subscript subscripts[MAX_SUBSCRIPTS];
};

static inline enum memory_class class_of_addressing(enum addressing addressing)
{
    if (addressing == IN_SHARED_MEMORY)
        return CLASS_SHARED;
    return addressing == BY_DESCRIPTOR || addressing == BY_RANGE ? CLASS_BUFFERS : CLASS_IMAGES;
}

/* The most descriptors of one binding that the table has. */
enum { MAX_PLANNED_ELEMENTS = 32 };

/* A binding whose descriptors are in the table. */
struct planned_binding {
    uint32_t set, number;
    uint32_t first, count; /* of its descriptors */
    bool is_array;         /* so it may have more */
    bool reads, writes;    /* in ways that can be recorded */
    bool is_sampled;       /* it is read in a way that cannot */
};

/* All zeros is a kernel that needs nothing. */
struct access_plan {
    uint32_t first_site_tag;     /* for the site words in the header */
    uint32_t group_shadow_words; /* for each group that runs at once */

    LIST(struct planned_binding) bindings;
    uint32_t descriptors; /* in the table; 0 if the kernel needs none */
    bool reads_addresses, writes_addresses;

    LIST(struct planned_site) sites; /* empty if it has no access log */
    uint32_t records_per_thread;     /* the most, or 0 if there is no telling */
    bool has_barriers;
    bool finds_races, finds_suspects;
};

static inline bool plan_uses_addresses(const struct access_plan *plan)
{
    return plan->reads_addresses || plan->writes_addresses;
}

/* The word of the table at which its ranges start. */
static inline uint32_t ranges_at(const struct access_plan *plan)
{
    enum { SLOT_WORDS = 4 };
    return (uint32_t)round_up((uint64_t)plan->descriptors * DESCRIPTOR_WORDS, SLOT_WORDS);
}

static inline void access_plan_free(struct access_plan *plan)
{
    free(plan->bindings.items);
    free(plan->sites.items);
    *plan = (struct access_plan){0};
}
