/* gputrace: printf-style debugging for GPU kernels. MIT licence. The manual is gputrace-kernel(3).
 * This file is assembled from gpu/headers/ by `make headers`.
 *
 *   dbg_printf(tag, v)              dbg        a bool, an integer, a float, or a vector of them
 *   dbg_printf_if(cond, tag, v)     dbg_if     v where cond holds
 *   dbg_watch_nan(tag, v)           dbg_nan    v if any component is NaN or infinite
 *   dbg_watch_range(tag, v, lo, hi)            v unless lo <= v <= hi
 *   dbg_assert(tag, cond)           dbg_check  a failure; the kernel runs on
 *   dbg_assert_value(tag, cond, v)             a failure, with v
 *   dbg_break(tag, cond)            dbg_brk    a hit, and a flag that the host can poll
 *   dbg_stats(tag, v)               dbg_stat   count, min, max and mean, in constant space
 *   dbg_histogram(tag, v, lo, hi)   dbg_hist   32 bins, in constant space
 *   dbg_tensor(tag, index, v)                  an element, under a tag such as "acc[iter:4, M, N]"
 *   dbg_global(tag, address, bytes)            a memory access; dbg_shared likewise
 *   dbg_clock(tag)                             the shader clock
 *
 * A tag is a number, or a string under `gputrace run` and `gputrace preprocess`. GPUTRACE_DISABLE, defined before
 * the #include, removes every call, arguments included. Other names that start with gputrace_ or GPUTRACE_ are
 * private, but for those below. */
#ifndef GPUTRACE_KERNEL_HEADER
#define GPUTRACE_KERNEL_HEADER

/* Marks a string as a tag outside a call, so that it can be stored or passed to a function. */
#define DBG_TAG(tag) (tag)

/* Apple's compiler has never seen this header. It keeps to the language's specification, and has run only as C++.
 *
 * A kernel takes the buffer as a parameter, as in k(device float *a [[buffer(0)]], DBG_PARAM), and passes it on to other
 * functions as DBG_ARG. The calls above ask Metal which thread makes them, which needs Metal 3.1. Metal has no clock, so
 * dbg_clock logs 0. The calls of metal-debug work too, in earlier versions as well. They name their thread by a number:
 *
 *   dbg_printf(buf, tid, tag, v)                 dbg(tid, tag, v)
 *   dbg_printf_if(buf, cond, tid, tag, v)        dbg_if(cond, tid, tag, v)
 *   dbg_watch_nan(buf, tid, tag, v)              dbg_nan(tid, tag, v)
 *   dbg_watch_range(buf, tid, tag, v, lo, hi)
 *   dbg_assert(buf, tid, tag, cond)              dbg_check(tid, tag, cond)
 *   dbg_break(buf, tid, tag, cond)               dbg_brk(tid, tag, cond)
 *   dbg_stats(buf, tag, v)                       dbg_stat(tag, v)
 *   dbg_histogram(buf, tag, v, lo, hi)           dbg_hist(tag, v, lo, hi)
 *
 * These may be defined before the #include:
 *
 *   GPUTRACE_BINDING       the index of the buffer that DBG_PARAM declares; by default 30
 *   METAL_DEBUG_DISABLE    the same as GPUTRACE_DISABLE */
#include <metal_stdlib>
using namespace metal;

#ifndef GPUTRACE_BINDING
#define GPUTRACE_BINDING 30
#endif
#define DBG_PARAM device uint *gputrace_buffer [[buffer(GPUTRACE_BINDING)]]
#define DBG_ARG   gputrace_buffer

#if defined(METAL_DEBUG_DISABLE) && !defined(GPUTRACE_DISABLE)
#define GPUTRACE_DISABLE
#endif

/* Each macro stands for a set of overloads, and the number of its arguments picks the form. */
#ifdef GPUTRACE_DISABLE
#define GPUTRACE_CALL(name, ...) void()
#else
#define GPUTRACE_CALL(name, ...) gputrace_dbg_##name(gputrace_buffer, GPUTRACE_LOCATION, __VA_ARGS__)
#endif

#define dbg_printf(...)       GPUTRACE_CALL(printf, __VA_ARGS__)
#define dbg_printf_if(...)    GPUTRACE_CALL(printf_if, __VA_ARGS__)
#define dbg_watch_nan(...)    GPUTRACE_CALL(watch_nan, __VA_ARGS__)
#define dbg_watch_range(...)  GPUTRACE_CALL(watch_range, __VA_ARGS__)
#define dbg_assert(...)       GPUTRACE_CALL(assert, __VA_ARGS__)
#define dbg_assert_value(...) GPUTRACE_CALL(assert_value, __VA_ARGS__)
#define dbg_break(...)        GPUTRACE_CALL(break, __VA_ARGS__)
#define dbg_stats(...)        GPUTRACE_CALL(stats, __VA_ARGS__)
#define dbg_histogram(...)    GPUTRACE_CALL(histogram, __VA_ARGS__)
#define dbg_tensor(...)       GPUTRACE_CALL(tensor, __VA_ARGS__)
#define dbg_global(...)       GPUTRACE_CALL(access, GPUTRACE_KIND_GLOBAL, __VA_ARGS__)
#define dbg_shared(...)       GPUTRACE_CALL(access, GPUTRACE_KIND_SHARED, __VA_ARGS__)
#define dbg_clock(...)        GPUTRACE_CALL(clock, __VA_ARGS__)

#define dbg(...)       dbg_printf(__VA_ARGS__)
#define dbg_if(...)    dbg_printf_if(__VA_ARGS__)
#define dbg_nan(...)   dbg_watch_nan(__VA_ARGS__)
#define dbg_check(...) dbg_assert(__VA_ARGS__)
#define dbg_brk(...)   dbg_break(__VA_ARGS__)
#define dbg_stat(...)  dbg_stats(__VA_ARGS__)
#define dbg_hist(...)  dbg_histogram(__VA_ARGS__)

#ifndef GPUTRACE_DISABLE

/* `gputrace preprocess` gives each file its own range of locations. */
#ifndef GPUTRACE_FILE_BASE
#define GPUTRACE_FILE_BASE 0
#endif
#define GPUTRACE_LOCATION uint(GPUTRACE_FILE_BASE + __LINE__)

#define GPUTRACE_MAGIC          0x42525447u /* "GTRB" */
#define GPUTRACE_LAYOUT_VERSION 1u

/* In this version a slot holds a thread's number in place of its group, and the grid's size is in threads.
 * The sizes of the grid and of a group may be 0, for unknown. Metal and Triton write it. */
#define GPUTRACE_NUMBERED_VERSION 2u

/* Header words that the host may set. Only the size is needed. */
#define GPUTRACE_AT_SIZE         0u /* of the whole buffer, in bytes */
#define GPUTRACE_AT_MAGIC        1u
#define GPUTRACE_AT_SCALE        2u  /* log2 of the cells in a count table; 0 goes by the size */
#define GPUTRACE_AT_ONLY         3u  /* GPUTRACE_ONLY_* flags */
#define GPUTRACE_AT_BOX          64u /* least x, y, z and group, then the greatest */
#define GPUTRACE_AT_THREADS      72u /* least and greatest thread, 64 bits each */
#define GPUTRACE_AT_LOCAL_BOX    76u /* least local x, y, z and index, then the greatest */
#define GPUTRACE_AT_TAG_HASH     84u /* the tag is listed if word (tag * this) >> 27 of the list holds it */
#define GPUTRACE_AT_SHADOW_WORDS 85u /* that follow the buffer, for the race watch */
#define GPUTRACE_AT_GIVEN_GROUPS 88u /* x, y, z, for a language that cannot ask */
#define GPUTRACE_AT_GIVEN_SIZE   92u
#define GPUTRACE_AT_TAG_LIST     96u

/* Header words that the kernel sets. The contended ones lie apart from those that every thread reads. */
#define GPUTRACE_AT_GROUPS       4u /* x, y, z */
#define GPUTRACE_AT_VERSION      7u
#define GPUTRACE_AT_GROUP_SIZE   8u  /* x, y, z */
#define GPUTRACE_AT_LEFT_OUT     11u /* GPUTRACE_LEFT_OUT_*, if some groups could not log */
#define GPUTRACE_AT_SUBGROUP     12u /* its size, or 0 if the language cannot ask */
#define GPUTRACE_AT_NEXT_SLOT    32u
#define GPUTRACE_AT_NEXT_RESERVE 33u
#define GPUTRACE_AT_BLANK        34u /* slots left empty by a wide record that met the end of the log */
#define GPUTRACE_AT_BREAK        35u /* nonzero once a breakpoint is hit */
#define GPUTRACE_AT_WIDE_LOSS    36u /* 64 bits: slots beyond the first, of records that overflowed */
#define GPUTRACE_AT_CLOCKS       38u /* nonzero once a clock is read */
#define GPUTRACE_HEADER_WORDS    128u

#define GPUTRACE_LEFT_OUT_HUGE     1u /* those from 2^32 on */
#define GPUTRACE_LEFT_OUT_UNPLACED 2u /* those off the x axis, in a grid that was not given */

#define GPUTRACE_ONLY_THREADS     1u
#define GPUTRACE_ONLY_LISTED_TAGS 2u
#define GPUTRACE_ONLY_OTHER_TAGS  4u

/* After the header: four tables, the log, the reserve. A table has a power of two of hashed cells, then a
 * cell for key 0, then one for whatever found no cell. A cell's first word is its key: the tag plus one. */
#define GPUTRACE_MIN_SCALE         4u
#define GPUTRACE_MAX_SCALE         12u
#define GPUTRACE_COUNT_CELL        4u
#define GPUTRACE_WIDE_CELL         80u
#define GPUTRACE_COUNT_CELLS(s)    (1u << (s))
#define GPUTRACE_WIDE_CELLS(s)     (1u << ((s)-2u))
#define GPUTRACE_RESERVE_SLOTS(s)  (1u << ((s)-1u))
#define GPUTRACE_COUNT_TABLE(s)    ((GPUTRACE_COUNT_CELLS(s) + 2u) * GPUTRACE_COUNT_CELL)
#define GPUTRACE_WIDE_TABLE(s)     ((GPUTRACE_WIDE_CELLS(s) + 2u) * GPUTRACE_WIDE_CELL)
#define GPUTRACE_DROPS_AT(s)       GPUTRACE_HEADER_WORDS
#define GPUTRACE_SITES_AT(s)       (GPUTRACE_DROPS_AT(s) + GPUTRACE_COUNT_TABLE(s))
#define GPUTRACE_STATS_AT(s)       (GPUTRACE_SITES_AT(s) + GPUTRACE_COUNT_TABLE(s))
#define GPUTRACE_HISTOGRAMS_AT(s)  (GPUTRACE_STATS_AT(s) + GPUTRACE_WIDE_TABLE(s))
#define GPUTRACE_LOG_AT(s)         (GPUTRACE_HISTOGRAMS_AT(s) + GPUTRACE_WIDE_TABLE(s))
#define GPUTRACE_OVERHEAD_SLOTS(s) (GPUTRACE_LOG_AT(s) / 4u + GPUTRACE_RESERVE_SLOTS(s))
#define GPUTRACE_SCALE_BELOW_SIZE  9u /* by default, scale = floor(log2(size)) - this, within its bounds */

/* String tags get numbers from here up to GPUTRACE_TAG_MASK. They and the small numbers each have one place
 * in the lower half of the table of drops. */
#define GPUTRACE_FIRST_STRING_TAG 0x800000u
#define GPUTRACE_SMALL_TAGS       2048u
#define GPUTRACE_HOME_CELL(tag)   ((tag) < GPUTRACE_SMALL_TAGS ? (tag) : (tag)*0x9E3779B1u >> 21u)

/* Words of a cell. Counts take two, low first. */
#define GPUTRACE_CELL_RECORD 1u /* sites: the record's slot in the reserve, plus one */
#define GPUTRACE_CELL_COUNT  2u
#define GPUTRACE_STATS_NAN   4u
#define GPUTRACE_STATS_INF   6u
#define GPUTRACE_STATS_MIN   8u /* the complement of an order-preserving key, so that 0 means none */
#define GPUTRACE_STATS_MAX   9u
#define GPUTRACE_STATS_SUMS  16u /* 32 signed sums, by exponent / 8 */
#define GPUTRACE_HIST_RANGE  1u  /* a hash of the range */
#define GPUTRACE_HIST_LO     4u
#define GPUTRACE_HIST_HI     5u
#define GPUTRACE_HIST_MIXED  6u  /* nonzero if the calls gave different ranges */
#define GPUTRACE_HIST_COUNTS 10u /* 32 bins, then below, above, NaN */
#define GPUTRACE_HIST_BINS   32u

/* A slot is four words: group; value; local 10, location 20, components - 1 2; tag 24, type 4, kind 4. */
#define GPUTRACE_LOCATION_SHIFT   10u
#define GPUTRACE_COMPONENTS_SHIFT 30u
#define GPUTRACE_TYPE_SHIFT       24u
#define GPUTRACE_KIND_SHIFT       28u
#define GPUTRACE_LOCAL_MASK       0x3FFu
#define GPUTRACE_LOCATION_MASK    0xFFFFFu
#define GPUTRACE_TAG_MASK         0xFFFFFFu /* as a tag: see the identity slot */

#define GPUTRACE_KIND_VALUE     1u
#define GPUTRACE_KIND_NAN       2u
#define GPUTRACE_KIND_RANGE     3u
#define GPUTRACE_KIND_ASSERT    4u
#define GPUTRACE_KIND_BREAK     5u
#define GPUTRACE_KIND_TENSOR    6u
#define GPUTRACE_KIND_GLOBAL    7u
#define GPUTRACE_KIND_SHARED    8u
#define GPUTRACE_KIND_CLOCK     9u
#define GPUTRACE_KIND_RACE      10u
#define GPUTRACE_KIND_BOUNDS    11u
#define GPUTRACE_KIND_UNWRITTEN 12u
#define GPUTRACE_KIND_MORE      15u /* continues the record before it, with a role in place of the type */

#define GPUTRACE_ROLE_IDENTITY 1u /* tag, high word of the group, local index */
#define GPUTRACE_ROLE_VALUE    2u /* three more words of the value */
#define GPUTRACE_ROLE_STEP     3u /* the step plus one, and how often the thread repeated it unlogged */
#define GPUTRACE_ROLE_OPERANDS 4u /* of the operation that made the value */
#define GPUTRACE_ROLE_INDEX    5u /* three components of an index, with its rank in place of the tag */
#define GPUTRACE_ROLE_BYTES    6u /* the width of an access */
#define GPUTRACE_ROLE_TEXT     7u /* twelve bytes of a message; only hosts write it */

#define GPUTRACE_TYPE_NONE 0u /* the value word holds the step plus one */
#define GPUTRACE_TYPE_BOOL 1u
#define GPUTRACE_TYPE_I8   2u
#define GPUTRACE_TYPE_U8   3u
#define GPUTRACE_TYPE_I16  4u
#define GPUTRACE_TYPE_U16  5u
#define GPUTRACE_TYPE_I32  6u
#define GPUTRACE_TYPE_U32  7u
#define GPUTRACE_TYPE_F16  8u
#define GPUTRACE_TYPE_BF16 9u
#define GPUTRACE_TYPE_F32  10u
#define GPUTRACE_TYPE_I64  11u
#define GPUTRACE_TYPE_U64  12u
#define GPUTRACE_TYPE_F64  13u

/* ---- The buffer, in this language ---- */

/* Once `gputrace preprocess` has copied this header into a kernel's file, Clang would warn of what that does not use. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused"
#endif

/* DBG_PARAM hides this name. Without it, metal-debug's long forms still compile, and the other calls give an error that
 * shows the name of this type. */
enum gputrace_DBG_PARAM_is_missing { gputrace_buffer = 1 };

#define GPUTRACE_SITE_MEMBERS            device uint *words;
#define GPUTRACE_WORD(site, at)          (site).words[at]
#define GPUTRACE_GET(site, slot)         reinterpret_cast<device uint4 *>((site).words)[slot]
#define GPUTRACE_PUT(site, slot, value)  GPUTRACE_GET(site, slot) = value
#define GPUTRACE_ATOMIC(site, at)        reinterpret_cast<device atomic_uint *>((site).words + (at))
#define GPUTRACE_ADD(site, at, value)    atomic_fetch_add_explicit(GPUTRACE_ATOMIC(site, at), value, memory_order_relaxed)
#define GPUTRACE_MIN(site, at, value)    atomic_fetch_min_explicit(GPUTRACE_ATOMIC(site, at), value, memory_order_relaxed)
#define GPUTRACE_MAX(site, at, value)    atomic_fetch_max_explicit(GPUTRACE_ATOMIC(site, at), value, memory_order_relaxed)
#define GPUTRACE_SET_ONCE(site, at, key) gputrace_set_once(GPUTRACE_ATOMIC(site, at), key)
#define GPUTRACE_TOP_BIT(word)           (31u - clz(word))
#define GPUTRACE_HIGH_PRODUCT(a, b)      mulhi(a, b)
#define GPUTRACE_UNSTATED_SIZE(bound)    0u

/* Sets a word if it is 0, and returns what it held. Metal's only compare-and-swap may fail for no reason, so this tries
 * again. It waits for no other thread. */
static inline uint gputrace_set_once(device atomic_uint *word, uint key)
{
    uint before = 0u;
    bool is_set = false;
    while (!is_set && before == 0u)
        is_set = atomic_compare_exchange_weak_explicit(word, &before, key, memory_order_relaxed, memory_order_relaxed);
    return before;
}

/* ---- What every language shares ----
 *
 * A call claims slots of the log with one atomic add, and fills them. If the log is full, the record is counted in a
 * table instead. Statistics and histograms take no slots, and update a table's cell in place.
 *
 * Nothing here loops or waits: some drivers charge a header's loops to the kernel's iteration budget, and a waiting
 * thread can hang a GPU. */

#define GPUTRACE_NO_SLOT 0xFFFFFFFFu

/* One call, by one thread. */
struct gputrace_site {
    GPUTRACE_SITE_MEMBERS
    uint tag, location;
    bool large_group; /* its local indices do not fit a slot */
    bool wanted;      /* its condition holds, and no filter rules it out */
    uint calls; /* that the thread has made, this one included; 0 if they are not counted */

    /* Set by gputrace_start(). */
    uint only, scale; /* from the buffer's header */
    uint capacity;    /* of the log, in slots */
    uint group_index, local_index;
    bool enabled; /* the buffer is usable, and no filter rules the thread out */
};

/* Where a thread is in its dispatch. Each member uses x, y and z; size.w is the size of a subgroup, or 0 if unknown. */
struct gputrace_coordinates {
    uint4 group_id, groups, local_id, size;
};

/* A scalar or a vector of any type, as bits. */
struct gputrace_value {
    uint type, components;
    uint4 low, high; /* one word a component; two, low first, for the 64-bit types */
};

/* Counts a call, and fills in what gputrace_start() sets, at least if `needed`. Each language defines it. */
static inline gputrace_site gputrace_enter(gputrace_site site, bool needed);

/* ---- A thread's start ---- */

/* a * b + c, where a and the result have 64 bits, in x and y. */
static inline uint4 gputrace_multiply_add(uint4 a, uint b, uint c)
{
    uint low = a.x * b + c;
    return uint4(low, a.y * b + GPUTRACE_HIGH_PRODUCT(a.x, b) + uint(low < c), 0u, 0u);
}

/* The row-major index of a point, in 64 bits. */
static inline uint4 gputrace_flatten(uint4 at, uint width, uint height)
{
    return gputrace_multiply_add(gputrace_multiply_add(uint4(at.z, 0u, 0u, 0u), height, at.y), width, at.x);
}

/* `box` is the header word at which its least corner starts. Its greatest corner follows. */
static inline bool gputrace_in_box(gputrace_site site, uint box, uint4 p)
{
    uint4 least = GPUTRACE_GET(site, box / 4u);
    if (p.x < least.x || p.y < least.y || p.z < least.z || p.w < least.w)
        return false;
    uint4 most = GPUTRACE_GET(site, box / 4u + 1u);
    return p.x <= most.x && p.y <= most.y && p.z <= most.z && p.w <= most.w;
}

/* Whether the thread passes the host's filter: two boxes, and a range of 64-bit thread numbers. Each test returns
 * before the next one loads its bounds, since nvcc otherwise loads them all at once, into 16 more registers. */
static inline bool gputrace_thread_wanted(gputrace_site site, gputrace_coordinates p)
{
    uint4 at = uint4(p.group_id.x * p.size.x + p.local_id.x, p.group_id.y * p.size.y + p.local_id.y,
        p.group_id.z * p.size.z + p.local_id.z, site.group_index);
    if (!gputrace_in_box(site, GPUTRACE_AT_BOX, at))
        return false;
    if (!gputrace_in_box(site, GPUTRACE_AT_LOCAL_BOX, uint4(p.local_id.x, p.local_id.y, p.local_id.z, site.local_index)))
        return false;
    uint4 number = gputrace_flatten(at, p.groups.x * p.size.x, p.groups.y * p.size.y);
    uint4 ends = GPUTRACE_GET(site, GPUTRACE_AT_THREADS / 4u); /* the least in x and y, and the greatest in z and w */
    return (ends.y < number.y || (ends.y == number.y && ends.x <= number.x)) &&
           (number.y < ends.w || (number.y == ends.w && number.x <= ends.z));
}

/* Writes the dispatch's shape into the header, whose first 48 bytes must be there, and last the magic number. Threads
 * that race all store the same words. */
static inline void gputrace_describe_grid(gputrace_site site, gputrace_coordinates p, uint4 header)
{
    uint4 last = gputrace_flatten(uint4(p.groups.x - 1u, p.groups.y - 1u, p.groups.z - 1u, 0u), p.groups.x, p.groups.y);
    GPUTRACE_PUT(site, GPUTRACE_AT_GROUPS / 4u, uint4(p.groups.x, p.groups.y, p.groups.z, GPUTRACE_LAYOUT_VERSION));
    GPUTRACE_PUT(site, GPUTRACE_AT_GROUP_SIZE / 4u, uint4(p.size.x, p.size.y, p.size.z, uint(last.y != 0u)));
    if (p.size.w != 0u && header.x >= 4u * GPUTRACE_HEADER_WORDS)
        GPUTRACE_WORD(site, GPUTRACE_AT_SUBGROUP) = p.size.w;
    GPUTRACE_PUT(site, 0u, uint4(header.x, GPUTRACE_MAGIC, header.z, header.w));
}

/* Reads the buffer's header into a site and, if `describes_grid`, writes the dispatch's shape there for the host.
 * `bound` is the most that the buffer's size can be. The flags are constants, so what they turn off compiles away. */
static inline gputrace_site gputrace_start(gputrace_site site, gputrace_coordinates p, uint bound, bool describes_grid, bool may_filter)
{
    uint4 header = GPUTRACE_GET(site, 0u); /* size, magic, scale, only */
    uint size = header.x == 0u ? GPUTRACE_UNSTATED_SIZE(bound) : min(header.x, bound);
    uint4 flat_group = gputrace_flatten(p.group_id, p.groups.x, p.groups.y);
    site.scale = header.z == 0u ? GPUTRACE_TOP_BIT(size >> GPUTRACE_SCALE_BELOW_SIZE | 1u) : header.z;
    site.scale = min(max(site.scale, GPUTRACE_MIN_SCALE), GPUTRACE_MAX_SCALE);
    site.capacity = size / 16u - GPUTRACE_OVERHEAD_SLOTS(site.scale);
    site.enabled = size / 16u >= GPUTRACE_OVERHEAD_SLOTS(site.scale) && flat_group.y == 0u;
    site.only = may_filter ? header.w : 0u;
    site.group_index = flat_group.x;
    site.local_index = (p.local_id.z * p.size.y + p.local_id.y) * p.size.x + p.local_id.x;
    if (describes_grid && header.y == 0u && size >= 48u)
        gputrace_describe_grid(site, p, uint4(size, 0u, header.z, header.w));
    if (site.enabled && (site.only & GPUTRACE_ONLY_THREADS) != 0u)
        site.enabled = gputrace_thread_wanted(site, p);
    return site;
}

/* Counts a call, and decides whether it should record anything. */
static inline gputrace_site gputrace_call(gputrace_site site, bool condition)
{
    site = gputrace_enter(site, condition);
    site.wanted = condition && site.enabled;
    bool filters_tags = (site.only & (GPUTRACE_ONLY_LISTED_TAGS | GPUTRACE_ONLY_OTHER_TAGS)) != 0u;
    if (site.wanted && filters_tags) {
        /* The host chose the multiplier so that each listed tag has its own word among the 32 of the list. */
        uint at = GPUTRACE_AT_TAG_LIST + (site.tag * GPUTRACE_WORD(site, GPUTRACE_AT_TAG_HASH) >> 27u);
        bool is_listed = GPUTRACE_WORD(site, at) == site.tag;
        bool wants_listed = (site.only & GPUTRACE_ONLY_LISTED_TAGS) != 0u;
        site.wanted = is_listed == wants_listed;
    }
    return site;
}

/* ---- Tables ---- */

/* Adds to a 64-bit counter, and returns what its low word held. */
static inline uint gputrace_count(gputrace_site site, uint at, uint amount)
{
    uint before = GPUTRACE_ADD(site, at, amount);
    if (before + amount < before)
        GPUTRACE_ADD(site, at + 1u, 1u);
    return before;
}

/* An integer hash, in which each bit of x affects every bit of the result. */
static inline uint gputrace_mix(uint x)
{
    x = (x ^ (x >> 16u)) * 0x7FEB352Du;
    x = (x ^ (x >> 15u)) * 0x846CA68Bu;
    return x ^ (x >> 16u);
}

/* The search for a key's cell in a hash table. After its hashed cells, a table has one for key 0, and then an overflow
 * cell that is shared by all keys that found no other. */
struct gputrace_search {
    uint table; /* its first word */
    uint cells, cell_words, key;
    uint found; /* the number of the key's cell; that of the overflow cell until a probe succeeds */
};

static inline gputrace_search gputrace_search_for(uint key, uint table, uint cells, uint cell_words)
{
    gputrace_search search;
    search.table = table;
    search.cells = cells;
    search.cell_words = cell_words;
    search.key = key;
    search.found = key == 0u ? cells : cells + 1u;
    return search;
}

static inline uint gputrace_hash(gputrace_search search, uint attempt)
{
    return gputrace_mix(search.key + attempt * 0x9E3779B9u) & (search.cells - 1u);
}

/* Unless the search is over, takes the cell if it is free or has the key already. */
static inline gputrace_search gputrace_try(gputrace_site site, gputrace_search search, uint cell)
{
    if (search.found > search.cells) {
        uint owner = GPUTRACE_SET_ONCE(site, search.table + cell * search.cell_words, search.key);
        search.found = owner == 0u || owner == search.key ? cell : search.found;
    }
    return search;
}

/* Makes four attempts, numbered from `first`. The `forced` bits are set in each cell's number. */
static inline gputrace_search gputrace_probe_four(gputrace_site site, gputrace_search search, uint first, uint forced)
{
    search = gputrace_try(site, search, forced | gputrace_hash(search, first));
    search = gputrace_try(site, search, forced | gputrace_hash(search, first + 1u));
    search = gputrace_try(site, search, forced | gputrace_hash(search, first + 2u));
    return gputrace_try(site, search, forced | gputrace_hash(search, first + 3u));
}

/* The first word of the cell that counts the dropped findings of one call site. */
static inline uint gputrace_site_cell(gputrace_site site, uint key)
{
    gputrace_search search = gputrace_search_for(key, GPUTRACE_SITES_AT(site.scale), GPUTRACE_COUNT_CELLS(site.scale), GPUTRACE_COUNT_CELL);
    search = gputrace_probe_four(site, search, 0u, 0u);
    return search.table + search.found * GPUTRACE_COUNT_CELL;
}

/* The first word of the cell that counts a tag's dropped entries. A CPU device pays for every memory operation at a
 * call site, even in a branch that no thread takes. So the usual tags have a fixed cell in the table's lower half, and
 * for a constant tag of that kind the other probes compile away. */
static inline uint gputrace_drop_cell(gputrace_site site)
{
    gputrace_search search = gputrace_search_for(site.tag + 1u, GPUTRACE_DROPS_AT(site.scale), GPUTRACE_COUNT_CELLS(site.scale), GPUTRACE_COUNT_CELL);
    bool has_home = site.tag < GPUTRACE_SMALL_TAGS || (site.tag >= GPUTRACE_FIRST_STRING_TAG && site.tag < GPUTRACE_TAG_MASK);
    uint upper = search.cells / 2u;
    uint first_choice = has_home ? GPUTRACE_HOME_CELL(site.tag) & (upper - 1u) : upper | gputrace_hash(search, 0u);
    search = gputrace_try(site, search, first_choice);
    if (!has_home)
        search = gputrace_probe_four(site, search, 1u, upper);
    return search.table + search.found * GPUTRACE_COUNT_CELL;
}

/* The first word of a tag's cell of statistics or of a histogram. These are large, so there are fewer of them, and it
 * makes more attempts. */
static inline uint gputrace_wide_cell(gputrace_site site, uint table)
{
    gputrace_search search = gputrace_search_for(site.tag + 1u, table, GPUTRACE_WIDE_CELLS(site.scale), GPUTRACE_WIDE_CELL);
    search = gputrace_probe_four(site, gputrace_probe_four(site, search, 0u, 0u), 4u, 0u);
    return table + search.found * GPUTRACE_WIDE_CELL;
}

/* ---- Values ---- */

static inline bool gputrace_is_64_bit(uint type)
{
    return type == GPUTRACE_TYPE_I64 || type == GPUTRACE_TYPE_U64 || type == GPUTRACE_TYPE_F64;
}

/* Makes a value from its components' low words and, for a 64-bit type, their high ones. */
static inline gputrace_value gputrace_assemble(uint type, uint components, uint4 lows, uint4 highs)
{
    gputrace_value v;
    v.type = type;
    v.components = components;
    v.low = lows;
    v.high = uint4(0u, 0u, 0u, 0u);
    if (gputrace_is_64_bit(type)) {
        v.low = uint4(lows.x, highs.x, lows.y, highs.y);
        v.high = uint4(lows.z, highs.z, lows.w, highs.w);
    }
    return v;
}

/* Makes a value of a type that has at most 32 bits. */
static inline gputrace_value gputrace_narrow(uint type, uint components, uint4 words)
{
    return gputrace_assemble(type, components, words, words);
}

static inline gputrace_value gputrace_no_value()
{
    return gputrace_narrow(GPUTRACE_TYPE_NONE, 1u, uint4(0u, 0u, 0u, 0u));
}

static inline uint gputrace_largest(uint4 words, uint mask)
{
    return max(max(words.x & mask, words.y & mask), max(words.z & mask, words.w & mask));
}

/* Whether any component is NaN or, if `infinities`, infinite. It reads the bits, as fast math drops isnan(). */
static inline bool gputrace_has_special(gputrace_value v, bool infinities)
{
    uint magnitude = 0u;
    uint infinity = 1u; /* which no integer's magnitude of 0 reaches */
    if (v.type == GPUTRACE_TYPE_F16 || v.type == GPUTRACE_TYPE_BF16) {
        magnitude = gputrace_largest(v.low, 0x7FFFu);
        infinity = v.type == GPUTRACE_TYPE_F16 ? 0x7C00u : 0x7F80u;
    } else if (v.type == GPUTRACE_TYPE_F32) {
        magnitude = gputrace_largest(v.low, 0x7FFFFFFFu);
        infinity = 0x7F800000u;
    } else if (v.type == GPUTRACE_TYPE_F64) {
        /* The high words tell, once each has its lowest bit set if its low word is not 0. */
        magnitude = gputrace_largest(uint4(v.low.y | min(v.low.x, 1u), v.low.w | min(v.low.z, 1u),
            v.high.y | min(v.high.x, 1u), v.high.w | min(v.high.z, 1u)), 0x7FFFFFFFu);
        infinity = 0x7FF00000u;
    }
    return magnitude >= (infinities ? infinity : infinity + 1u);
}

/* ---- The log ---- */

static inline bool gputrace_is_finding(uint kind)
{
    bool is_from_a_call = kind == GPUTRACE_KIND_NAN || kind == GPUTRACE_KIND_RANGE || kind == GPUTRACE_KIND_ASSERT ||
                          kind == GPUTRACE_KIND_BREAK;
    bool is_hazard = kind == GPUTRACE_KIND_RACE || kind == GPUTRACE_KIND_BOUNDS || kind == GPUTRACE_KIND_UNWRITTEN;
    return is_from_a_call || is_hazard;
}

/* Counts a record that met a full log, where it had claimed the slots from `claimed` on. The first finding of each call
 * site still gets room in the reserve. Returns its slot, counted from the log's start, or GPUTRACE_NO_SLOT. */
static inline uint gputrace_overflow(gputrace_site site, uint kind, uint slots, uint claimed)
{
    /* Pulling the counter back keeps it from ever wrapping. */
    GPUTRACE_MIN(site, GPUTRACE_AT_NEXT_SLOT, site.capacity);
    if (slots > 1u) {
        gputrace_count(site, GPUTRACE_AT_WIDE_LOSS, slots - 1u);
        if (claimed < site.capacity)
            GPUTRACE_WORD(site, GPUTRACE_AT_BLANK) = site.capacity - claimed;
    }
    if (!gputrace_is_finding(kind)) {
        gputrace_count(site, gputrace_drop_cell(site) + GPUTRACE_CELL_COUNT, 1u);
        return GPUTRACE_NO_SLOT;
    }

    uint site_key = gputrace_mix(site.tag) ^ gputrace_mix(site.location << 4u | kind) * 0x9E3779B1u;
    uint cell = gputrace_site_cell(site, site_key);
    if (gputrace_count(site, cell + GPUTRACE_CELL_COUNT, 1u) != 0u)
        return GPUTRACE_NO_SLOT;
    uint spare = GPUTRACE_ADD(site, GPUTRACE_AT_NEXT_RESERVE, slots);
    if (spare + slots > GPUTRACE_RESERVE_SLOTS(site.scale))
        return GPUTRACE_NO_SLOT;
    GPUTRACE_WORD(site, cell + GPUTRACE_CELL_RECORD) = spare + 1u;
    return site.capacity + spare;
}

/* Makes a slot that continues a record. */
static inline uint4 gputrace_more(uint role, uint x, uint y, uint z)
{
    return uint4(x, y, z, GPUTRACE_KIND_MORE << GPUTRACE_KIND_SHIFT | role << GPUTRACE_TYPE_SHIFT);
}

/* Whether the tag or the local index is too large for a record's first slot, so that it needs a second. */
static inline bool gputrace_needs_identity(gputrace_site site)
{
    return site.tag >= GPUTRACE_TAG_MASK || site.large_group;
}

/* How many more slots a value needs. A record's first holds one word of it, and each further one holds three. */
static inline uint gputrace_value_slots(gputrace_value v)
{
    uint words = gputrace_is_64_bit(v.type) ? 2u * v.components : v.components;
    return (words + 1u) / 3u;
}

/* Claims so many slots. Returns the first, counted from the buffer's start, or GPUTRACE_NO_SLOT. */
static inline uint gputrace_claim(gputrace_site site, uint kind, uint slots)
{
    uint at = GPUTRACE_ADD(site, GPUTRACE_AT_NEXT_SLOT, slots);
    if (at >= site.capacity || slots > site.capacity - at)
        at = gputrace_overflow(site, kind, slots, at);
    return at == GPUTRACE_NO_SLOT ? at : at + GPUTRACE_LOG_AT(site.scale) / 4u;
}

/* Writes a record's first slot, its identity and its value. Returns the slot after those. */
static inline uint gputrace_store(gputrace_site site, uint at, uint kind, gputrace_value v)
{
    uint location = site.location <= GPUTRACE_LOCATION_MASK ? site.location : 0u;
    bool has_identity = gputrace_needs_identity(site);
    GPUTRACE_PUT(site, at, uint4(
        site.group_index, v.type == GPUTRACE_TYPE_NONE ? site.calls : v.low.x,
        (site.local_index & GPUTRACE_LOCAL_MASK) | location << GPUTRACE_LOCATION_SHIFT | (v.components - 1u) << GPUTRACE_COMPONENTS_SHIFT,
        (has_identity ? GPUTRACE_TAG_MASK : site.tag) | v.type << GPUTRACE_TYPE_SHIFT | kind << GPUTRACE_KIND_SHIFT));
    at += uint(has_identity);
    if (has_identity)
        GPUTRACE_PUT(site, at, gputrace_more(GPUTRACE_ROLE_IDENTITY, site.tag, 0u, site.local_index));
    if (gputrace_value_slots(v) > 0u)
        GPUTRACE_PUT(site, at + 1u, gputrace_more(GPUTRACE_ROLE_VALUE, v.low.y, v.low.z, v.low.w));
    if (gputrace_value_slots(v) > 1u)
        GPUTRACE_PUT(site, at + 2u, gputrace_more(GPUTRACE_ROLE_VALUE, v.high.x, v.high.y, v.high.z));
    if (gputrace_value_slots(v) > 2u)
        GPUTRACE_PUT(site, at + 3u, gputrace_more(GPUTRACE_ROLE_VALUE, v.high.w, 0u, 0u));
    return at + 1u + gputrace_value_slots(v);
}

/* Adds a record if the site is wanted. It ends in `extras` more slots, which are `first` and then `second`. */
static inline void gputrace_record(gputrace_site site, uint kind, gputrace_value v, uint extras, uint4 first, uint4 second)
{
    uint at = GPUTRACE_NO_SLOT;
    if (site.wanted)
        at = gputrace_claim(site, kind, 1u + uint(gputrace_needs_identity(site)) + gputrace_value_slots(v) + extras);
    if (at != GPUTRACE_NO_SLOT) {
        at = gputrace_store(site, at, kind, v);
        if (extras > 0u)
            GPUTRACE_PUT(site, at, first);
        if (extras > 1u)
            GPUTRACE_PUT(site, at + 1u, second);
    }
}

/* ---- The calls ---- */

/* A finding says how many calls its thread had made: in place of the value if it has none, and else in an extra slot. */
static inline void gputrace_log(gputrace_site site, bool condition, uint kind, gputrace_value v)
{
    site = gputrace_call(site, condition);
    uint4 calls = gputrace_more(GPUTRACE_ROLE_STEP, site.calls, 0u, 0u);
    bool needs_extra_slot = gputrace_is_finding(kind) && v.type != GPUTRACE_TYPE_NONE;
    gputrace_record(site, kind, v, uint(needs_extra_slot), calls, calls);
}

static inline void gputrace_watch_nan(gputrace_site site, gputrace_value v)
{
    gputrace_log(site, gputrace_has_special(v, true), GPUTRACE_KIND_NAN, v);
}

static inline void gputrace_check_range(gputrace_site site, gputrace_value v, bool inside)
{
    gputrace_log(site, !inside || gputrace_has_special(v, false), GPUTRACE_KIND_RANGE, v);
}

static inline void gputrace_break(gputrace_site site, bool condition)
{
    gputrace_value nothing = gputrace_no_value();
    site = gputrace_call(site, condition);
    if (site.wanted)
        GPUTRACE_WORD(site, GPUTRACE_AT_BREAK) = 1u;
    gputrace_record(site, GPUTRACE_KIND_BREAK, nothing, 0u, nothing.low, nothing.low);
}

/* Each slot of the index holds three components, and the rank in place of a tag. */
static inline void gputrace_log_element(gputrace_site site, gputrace_value index, gputrace_value v)
{
    uint4 first = gputrace_more(GPUTRACE_ROLE_INDEX, index.low.x, index.low.y, index.low.z);
    uint4 second = gputrace_more(GPUTRACE_ROLE_INDEX, index.low.w, 0u, 0u);
    first.w |= index.components;
    second.w |= index.components;
    gputrace_record(gputrace_call(site, true), GPUTRACE_KIND_TENSOR, v, 1u + index.components / 4u, first, second);
}

static inline void gputrace_access(gputrace_site site, uint kind, gputrace_value address, uint bytes)
{
    uint4 size = gputrace_more(GPUTRACE_ROLE_BYTES, bytes, 0u, 0u);
    gputrace_record(gputrace_call(site, true), kind, address, 1u, size, size);
}

/* The time has 64 bits, in x and y. */
static inline void gputrace_clock(gputrace_site site, uint4 now)
{
    gputrace_value time = gputrace_assemble(GPUTRACE_TYPE_U64, 1u, uint4(now.x, 0u, 0u, 0u), uint4(now.y, 0u, 0u, 0u));
    site = gputrace_call(site, true);
    if (site.wanted)
        GPUTRACE_WORD(site, GPUTRACE_AT_CLOCKS) = 1u;
    gputrace_record(site, GPUTRACE_KIND_CLOCK, time, 0u, now, now);
}

/* ---- Statistics and histograms ---- */

/* Maps a float's bits to an integer with the same order. */
static inline uint gputrace_ordered(uint bits)
{
    return bits >= 0x80000000u ? ~bits : bits | 0x80000000u;
}

/* Adds a float's mantissa to one of 32 signed 64-bit sums, each of which covers eight exponents. Integer sums commute
 * where float sums do not, so the total is exact, and the same in any order of threads. */
static inline void gputrace_add_exactly(gputrace_site site, uint sums, uint bits)
{
    uint exponent = bits >> 23u & 0xFFu;
    uint mantissa = (bits & 0x7FFFFFu) | (exponent == 0u ? 0u : 0x800000u);
    exponent = max(exponent, 1u);
    uint amount = mantissa << (exponent & 7u);
    uint at = sums + 2u * (exponent >> 3u);
    bool negative = bits >= 0x80000000u;
    uint before = GPUTRACE_ADD(site, at, negative ? 0u - amount : amount);
    bool carries = negative ? before < amount : before + amount < before;
    if (carries)
        GPUTRACE_ADD(site, at + 1u, negative ? 0xFFFFFFFFu : 1u);
}

static inline void gputrace_add_to_stats(gputrace_site site, uint cell, uint bits)
{
    uint magnitude = bits & 0x7FFFFFFFu;
    bool is_finite = magnitude < 0x7F800000u;
    uint special_counter = magnitude == 0x7F800000u ? GPUTRACE_STATS_INF : GPUTRACE_STATS_NAN;
    gputrace_count(site, cell + (is_finite ? GPUTRACE_CELL_COUNT : special_counter), 1u);
    if (is_finite) {
        GPUTRACE_MAX(site, cell + GPUTRACE_STATS_MIN, ~gputrace_ordered(bits));
        GPUTRACE_MAX(site, cell + GPUTRACE_STATS_MAX, gputrace_ordered(bits));
        gputrace_add_exactly(site, cell + GPUTRACE_STATS_SUMS, bits);
    }
}

static inline void gputrace_stats(gputrace_site site, gputrace_value v)
{
    site = gputrace_call(site, true);
    if (!site.wanted)
        return;
    uint cell = gputrace_wide_cell(site, GPUTRACE_STATS_AT(site.scale));
    gputrace_add_to_stats(site, cell, v.low.x);
    if (v.components > 1u)
        gputrace_add_to_stats(site, cell, v.low.y);
    if (v.components > 2u)
        gputrace_add_to_stats(site, cell, v.low.z);
    if (v.components > 3u)
        gputrace_add_to_stats(site, cell, v.low.w);
}

/* The counter for a float: one of the bins or, after those, below the range, above it, or NaN. */
static inline uint gputrace_bin(uint bits, float lo, float hi)
{
    float v = as_type<float>(bits);
    float bins = float(GPUTRACE_HIST_BINS);
    if ((bits & 0x7FFFFFFFu) > 0x7F800000u)
        return GPUTRACE_HIST_BINS + 2u;
    if (bits == 0xFF800000u || v < lo)
        return GPUTRACE_HIST_BINS;
    if (bits == 0x7F800000u || v > hi)
        return GPUTRACE_HIST_BINS + 1u;

    /* Scaling first avoids overflow. A GPU's division is inexact, so products settle a value on an edge. */
    float offset = v * 0.5f - lo * 0.5f;
    float width = hi * (0.5f / bins) - lo * (0.5f / bins);
    float bin = width > 0.0f ? floor(offset / width) : bins;
    bin += float((bin + 1.0f) * width <= offset) - float(bin * width > offset);
    return uint(min(max(bin, 0.0f), bins - 1.0f));
}

/* The first call sets the range. A call that gives another marks the histogram as mixed. */
static inline void gputrace_add_to_histogram(gputrace_site site, gputrace_value v, float lo, float hi)
{
    site = gputrace_call(site, true);
    if (!site.wanted)
        return;
    uint cell = gputrace_wide_cell(site, GPUTRACE_HISTOGRAMS_AT(site.scale));
    uint range = gputrace_mix(as_type<uint>(lo) ^ gputrace_mix(as_type<uint>(hi))) | 1u;
    uint known = GPUTRACE_SET_ONCE(site, cell + GPUTRACE_HIST_RANGE, range);
    if (known == 0u) {
        GPUTRACE_WORD(site, cell + GPUTRACE_HIST_LO) = as_type<uint>(lo);
        GPUTRACE_WORD(site, cell + GPUTRACE_HIST_HI) = as_type<uint>(hi);
    } else if (known != range) {
        GPUTRACE_WORD(site, cell + GPUTRACE_HIST_MIXED) = 1u;
    }

    uint counts = cell + GPUTRACE_HIST_COUNTS;
    gputrace_count(site, counts + 2u * gputrace_bin(v.low.x, lo, hi), 1u);
    if (v.components > 1u)
        gputrace_count(site, counts + 2u * gputrace_bin(v.low.y, lo, hi), 1u);
    if (v.components > 2u)
        gputrace_count(site, counts + 2u * gputrace_bin(v.low.z, lo, hi), 1u);
    if (v.components > 3u)
        gputrace_count(site, counts + 2u * gputrace_bin(v.low.w, lo, hi), 1u);
}

/* ---- Threads and values, in this language ---- */

/* Whether a buffer starts as one of ours does. metal-debug's has its capacity where ours has 0 or the magic number. */
static inline bool gputrace_is_ours(device uint *words)
{
    uint magic = words[GPUTRACE_AT_MAGIC];
    return words[GPUTRACE_AT_SIZE] >= 4u * GPUTRACE_HEADER_WORDS && (magic == 0u || magic == GPUTRACE_MAGIC) &&
           words[GPUTRACE_AT_SCALE] <= GPUTRACE_MAX_SCALE && words[GPUTRACE_AT_ONLY] == 0u;
}

/* A call by the thread with that number. It records nothing if the buffer is missing, or is not ours. Metal gives a
 * thread no place to count its calls in, so they are not counted. */
static inline gputrace_site gputrace_site_at(device uint *words, uint location, uint number, uint tag)
{
    gputrace_site site = {};
    if (words != nullptr && gputrace_is_ours(words))
        site.words = words;
    site.tag = tag;
    site.location = location;
    site.group_index = number;
    return site;
}

/* To the shared code, each thread is a group of one. */
static inline gputrace_site gputrace_enter(gputrace_site site, bool needed)
{
    if (site.words == nullptr)
        return site;
    if (site.words[GPUTRACE_AT_MAGIC] == 0u) {
        site.words[GPUTRACE_AT_VERSION] = GPUTRACE_NUMBERED_VERSION;
        site.words[GPUTRACE_AT_MAGIC] = GPUTRACE_MAGIC;
    }
    if (!needed)
        return site;
    gputrace_coordinates where;
    where.group_id = uint4(site.group_index, 0u, 0u, 0u);
    where.groups = uint4(1u, 1u, 1u, 0u);
    where.local_id = uint4(0u, 0u, 0u, 0u);
    where.size = uint4(1u, 1u, 1u, 0u);
    return gputrace_start(site, where, 0xFFFFFFFFu, false, false);
}

/* ---- Types ---- */

/* Makes a value from the bits of each component. */
static inline gputrace_value gputrace_components(uint type, uint components, ulong x, ulong y, ulong z, ulong w)
{
    return gputrace_assemble(type, components, uint4(uint(x), uint(y), uint(z), uint(w)),
        uint4(uint(x >> 32u), uint(y >> 32u), uint(z >> 32u), uint(w >> 32u)));
}

/* Defines gputrace_pack() for a type, and gputrace_numbers(), which gives four components of a type that holds them all
 * exactly. The last of a value's own components stands for those that it lacks. */
#define GPUTRACE_OVERLOAD(T, type, Number, n, x, y, z, w)                                                    \
    static inline gputrace_value gputrace_pack(T v)                                                          \
    {                                                                                                        \
        return gputrace_components(type, n, gputrace_bits(x), gputrace_bits(y), gputrace_bits(z), gputrace_bits(w)); \
    }                                                                                                        \
    static inline vec<Number, 4> gputrace_numbers(T v) { return vec<Number, 4>(Number(x), Number(y), Number(z), Number(w)); }
#define GPUTRACE_OVERLOADS(T, type, Number, bits)                                                            \
    static inline ulong gputrace_bits(T v) { return bits; }                                                  \
    GPUTRACE_OVERLOAD(T, type, Number, 1u, v, v, v, v)                                                       \
    GPUTRACE_OVERLOAD(T##2, type, Number, 2u, v.x, v.y, v.y, v.y)                                            \
    GPUTRACE_OVERLOAD(T##3, type, Number, 3u, v.x, v.y, v.z, v.z)                                            \
    GPUTRACE_OVERLOAD(T##4, type, Number, 4u, v.x, v.y, v.z, v.w)

GPUTRACE_OVERLOADS(bool, GPUTRACE_TYPE_BOOL, uint, ulong(v))
GPUTRACE_OVERLOADS(char, GPUTRACE_TYPE_I8, int, uchar(v))
GPUTRACE_OVERLOADS(uchar, GPUTRACE_TYPE_U8, uint, v)
GPUTRACE_OVERLOADS(short, GPUTRACE_TYPE_I16, int, ushort(v))
GPUTRACE_OVERLOADS(ushort, GPUTRACE_TYPE_U16, uint, v)
GPUTRACE_OVERLOADS(int, GPUTRACE_TYPE_I32, int, uint(v))
GPUTRACE_OVERLOADS(uint, GPUTRACE_TYPE_U32, uint, v)
GPUTRACE_OVERLOADS(long, GPUTRACE_TYPE_I64, long, ulong(v))
GPUTRACE_OVERLOADS(ulong, GPUTRACE_TYPE_U64, ulong, v)
GPUTRACE_OVERLOADS(half, GPUTRACE_TYPE_F16, float, as_type<ushort>(v))
GPUTRACE_OVERLOADS(float, GPUTRACE_TYPE_F32, float, as_type<uint>(v))
#ifdef __HAVE_BFLOAT__
GPUTRACE_OVERLOADS(bfloat, GPUTRACE_TYPE_BF16, float, as_type<ushort>(v))
#endif

template <class V> static inline gputrace_value gputrace_floats(V v)
{
    return gputrace_narrow(GPUTRACE_TYPE_F32, gputrace_pack(v).components, as_type<uint4>(float4(gputrace_numbers(v))));
}

/* The "| 0" makes a float index a compile error. */
template <class V> static inline gputrace_value gputrace_index(V v)
{
    auto at = gputrace_numbers(v);
    return gputrace_narrow(GPUTRACE_TYPE_I32, gputrace_pack(v).components, uint4(uint(at.x | 0), uint(at.y), uint(at.z), uint(at.w)));
}

/* a <= b, even if one is signed and the other is not. */
template <class A, class B> static inline bool gputrace_at_most(A a, B b)
{
    bool a_negative = !(a > A(0)) && a != A(0);
    bool b_negative = !(b > B(0)) && b != B(0);
    return a_negative != b_negative ? a_negative : (decltype(a + b))a <= (decltype(a + b))b;
}

template <class A, class B> static inline bool gputrace_all_at_most(A a, B b)
{
    return gputrace_at_most(a.x, b.x) && gputrace_at_most(a.y, b.y) && gputrace_at_most(a.z, b.z) && gputrace_at_most(a.w, b.w);
}

/* ---- The calls as metal-debug has them ----
 *
 * The first two parameters of each come from GPUTRACE_CALL. A long form has no use for the first. */

#define GPUTRACE_FORM(name, ...)      static inline void gputrace_dbg_##name(device uint *words, uint location, __VA_ARGS__)
#define GPUTRACE_LONG_FORM(name, ...) static inline void gputrace_dbg_##name(Unused, uint location, device uint *words, __VA_ARGS__)
#define GPUTRACE_SITE_OF(tid)         gputrace_site_at(words, location, tid, tag)

template <class V> static inline void gputrace_log_value(gputrace_site site, bool condition, uint kind, V v)
{
    gputrace_log(site, condition, kind, gputrace_pack(v));
}

static inline void gputrace_assert(gputrace_site site, bool condition)
{
    gputrace_log(site, !condition, GPUTRACE_KIND_ASSERT, gputrace_no_value());
}

template <class V, class L, class H> static inline void gputrace_watch_range(gputrace_site site, V v, L lo, H hi)
{
    auto numbers = gputrace_numbers(v);
    bool inside = gputrace_all_at_most(gputrace_numbers(lo), numbers) && gputrace_all_at_most(numbers, gputrace_numbers(hi));
    gputrace_check_range(site, gputrace_pack(v), inside);
}

template <class V> GPUTRACE_FORM(printf, uint tid, uint tag, V v) { gputrace_log_value(GPUTRACE_SITE_OF(tid), true, GPUTRACE_KIND_VALUE, v); }
template <class V> GPUTRACE_FORM(printf_if, bool cond, uint tid, uint tag, V v) { gputrace_log_value(GPUTRACE_SITE_OF(tid), cond, GPUTRACE_KIND_VALUE, v); }
template <class V> GPUTRACE_FORM(watch_nan, uint tid, uint tag, V v) { gputrace_watch_nan(GPUTRACE_SITE_OF(tid), gputrace_pack(v)); }
GPUTRACE_FORM(assert, uint tid, uint tag, bool cond) { gputrace_assert(GPUTRACE_SITE_OF(tid), cond); }
GPUTRACE_FORM(break, uint tid, uint tag, bool cond) { gputrace_break(GPUTRACE_SITE_OF(tid), cond); }

/* Statistics and histograms belong to no thread, so metal-debug's short forms are ours too. */
template <class V> GPUTRACE_FORM(stats, uint tag, V v) { gputrace_stats(GPUTRACE_SITE_OF(0u), gputrace_floats(v)); }
template <class V> GPUTRACE_FORM(histogram, uint tag, V v, float lo, float hi) { gputrace_add_to_histogram(GPUTRACE_SITE_OF(0u), gputrace_floats(v), lo, hi); }

template <class Unused, class V> GPUTRACE_LONG_FORM(printf, uint tid, uint tag, V v) { gputrace_dbg_printf(words, location, tid, tag, v); }
template <class Unused, class V> GPUTRACE_LONG_FORM(printf_if, bool cond, uint tid, uint tag, V v) { gputrace_dbg_printf_if(words, location, cond, tid, tag, v); }
template <class Unused, class V> GPUTRACE_LONG_FORM(watch_nan, uint tid, uint tag, V v) { gputrace_dbg_watch_nan(words, location, tid, tag, v); }
template <class Unused> GPUTRACE_LONG_FORM(assert, uint tid, uint tag, bool cond) { gputrace_dbg_assert(words, location, tid, tag, cond); }
template <class Unused> GPUTRACE_LONG_FORM(break, uint tid, uint tag, bool cond) { gputrace_dbg_break(words, location, tid, tag, cond); }
template <class Unused, class V> GPUTRACE_LONG_FORM(stats, uint tag, V v) { gputrace_dbg_stats(words, location, tag, v); }
template <class Unused, class V> GPUTRACE_LONG_FORM(histogram, uint tag, V v, float lo, float hi) { gputrace_dbg_histogram(words, location, tag, v, lo, hi); }
template <class Unused, class V, class L, class H> GPUTRACE_LONG_FORM(watch_range, uint tid, uint tag, V v, L lo, H hi) { gputrace_watch_range(GPUTRACE_SITE_OF(tid), v, lo, hi); }

/* ---- The calls as the other languages have them ---- */

#if __METAL_VERSION__ >= 310

/* Built-ins at program scope need no parameters, which could clash with a kernel's own. Under dispatchThreads the last
 * threadgroups are smaller, so the size is the one that was asked for. */
const uint3 gputrace_position [[thread_position_in_grid]];
const uint3 gputrace_grid_size [[threads_per_grid]];
const uint3 gputrace_group_size [[dispatch_threads_per_threadgroup]];
const uint gputrace_simd_size [[threads_per_simdgroup]];

/* A call by this thread, whose number is its row-major index in the grid. The first calls describe that grid. */
static inline gputrace_site gputrace_own_site(device uint *words, uint location, uint tag)
{
    uint3 at = gputrace_position, grid = gputrace_grid_size, group = gputrace_group_size;
    uint4 number = gputrace_flatten(uint4(at.x, at.y, at.z, 0u), grid.x, grid.y);
    gputrace_site site = gputrace_site_at(words, location, number.x, tag);
    if (site.words != nullptr && site.words[GPUTRACE_AT_GROUPS] == 0u) {
        uint4 last = gputrace_flatten(uint4(grid.x - 1u, grid.y - 1u, grid.z - 1u, 0u), grid.x, grid.y);
        GPUTRACE_PUT(site, GPUTRACE_AT_GROUPS / 4u, uint4(grid.x, grid.y, grid.z, GPUTRACE_NUMBERED_VERSION));
        GPUTRACE_PUT(site, GPUTRACE_AT_GROUP_SIZE / 4u, uint4(group.x, group.y, group.z, last.y != 0u ? GPUTRACE_LEFT_OUT_HUGE : 0u));
        site.words[GPUTRACE_AT_SUBGROUP] = gputrace_simd_size;
        site.words[GPUTRACE_AT_MAGIC] = GPUTRACE_MAGIC;
    }
    if (number.y != 0u)
        site.words = nullptr;
    return site;
}

#define GPUTRACE_OWN_SITE gputrace_own_site(words, location, tag)

template <class V> GPUTRACE_FORM(printf, uint tag, V v) { gputrace_log_value(GPUTRACE_OWN_SITE, true, GPUTRACE_KIND_VALUE, v); }
template <class V> GPUTRACE_FORM(printf_if, bool cond, uint tag, V v) { gputrace_log_value(GPUTRACE_OWN_SITE, cond, GPUTRACE_KIND_VALUE, v); }
template <class V> GPUTRACE_FORM(watch_nan, uint tag, V v) { gputrace_watch_nan(GPUTRACE_OWN_SITE, gputrace_pack(v)); }
template <class V, class L, class H> GPUTRACE_FORM(watch_range, uint tag, V v, L lo, H hi) { gputrace_watch_range(GPUTRACE_OWN_SITE, v, lo, hi); }
GPUTRACE_FORM(assert, uint tag, bool cond) { gputrace_assert(GPUTRACE_OWN_SITE, cond); }
template <class V> GPUTRACE_FORM(assert_value, uint tag, bool cond, V v) { gputrace_log_value(GPUTRACE_OWN_SITE, !cond, GPUTRACE_KIND_ASSERT, v); }
GPUTRACE_FORM(break, uint tag, bool cond) { gputrace_break(GPUTRACE_OWN_SITE, cond); }
template <class I, class V> GPUTRACE_FORM(tensor, uint tag, I index, V v) { gputrace_log_element(GPUTRACE_OWN_SITE, gputrace_index(index), gputrace_pack(v)); }
template <class A> GPUTRACE_FORM(access, uint kind, uint tag, A address, uint bytes) { gputrace_access(GPUTRACE_OWN_SITE, kind, gputrace_pack((ulong)address), bytes); }
GPUTRACE_FORM(clock, uint tag) { gputrace_clock(GPUTRACE_OWN_SITE, uint4(0u, 0u, 0u, 0u)); }

#endif

#ifdef __clang__
#pragma clang diagnostic pop
#endif

#endif /* GPUTRACE_DISABLE */
#endif /* GPUTRACE_KERNEL_HEADER */
