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

/* This header is for CUDA and for HIP. A kernel takes the buffer as its last parameter, as in k(float *a, DBG_PARAM),
 * and passes it on to other functions as DBG_ARG. A value may also be a half or a bfloat16, or a pair of them. It needs
 * C++11. Under CUDA it includes nothing, so NVRTC takes it too. This may be defined first:
 *
 *   GPUTRACE_NO_STEPS    keeps no count of calls in the pointer's top bits; which finding came first is then less sure */
#if defined(__HIP__) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

#define DBG_PARAM void *gputrace_buffer
#define DBG_ARG   gputrace_buffer

#define dbg(tag, v)              dbg_printf(tag, v)
#define dbg_if(cond, tag, v)     dbg_printf_if(cond, tag, v)
#define dbg_nan(tag, v)          dbg_watch_nan(tag, v)
#define dbg_check(tag, cond)     dbg_assert(tag, cond)
#define dbg_brk(tag, cond)       dbg_break(tag, cond)
#define dbg_stat(tag, v)         dbg_stats(tag, v)
#define dbg_hist(tag, v, lo, hi) dbg_histogram(tag, v, lo, hi)

#ifdef GPUTRACE_DISABLE

#define dbg_printf(tag, v)
#define dbg_printf_if(cond, tag, v)
#define dbg_watch_nan(tag, v)
#define dbg_watch_range(tag, v, lo, hi)
#define dbg_assert(tag, cond)
#define dbg_assert_value(tag, cond, v)
#define dbg_break(tag, cond)
#define dbg_stats(tag, v)
#define dbg_histogram(tag, v, lo, hi)
#define dbg_tensor(tag, index, v)
#define dbg_global(tag, address, bytes)
#define dbg_shared(tag, address, bytes)
#define dbg_clock(tag)

#else

#define dbg_printf(tag, v)              dbg_printf_if(true, tag, v)
#define dbg_printf_if(cond, tag, v)     GPUTRACE_DO(gputrace_log(GPUTRACE_SITE(tag), (bool)(cond), GPUTRACE_KIND_VALUE, gputrace_pack(v)))
#define dbg_watch_nan(tag, v)           GPUTRACE_DO(gputrace_watch_nan(GPUTRACE_SITE(tag), gputrace_pack(v)))
#define dbg_assert(tag, cond)           GPUTRACE_DO(gputrace_log(GPUTRACE_SITE(tag), !(bool)(cond), GPUTRACE_KIND_ASSERT, gputrace_no_value()))
#define dbg_assert_value(tag, cond, v)  GPUTRACE_DO(gputrace_log(GPUTRACE_SITE(tag), !(bool)(cond), GPUTRACE_KIND_ASSERT, gputrace_pack(v)))
#define dbg_break(tag, cond)            GPUTRACE_DO(gputrace_break(GPUTRACE_SITE(tag), (bool)(cond)))
#define dbg_stats(tag, v)               GPUTRACE_DO(gputrace_stats(GPUTRACE_SITE(tag), gputrace_floats(v)))
#define dbg_histogram(tag, v, lo, hi)   GPUTRACE_DO(gputrace_add_to_histogram(GPUTRACE_SITE(tag), gputrace_floats(v), (float)(lo), (float)(hi)))
#define dbg_tensor(tag, index, v)       GPUTRACE_DO(gputrace_log_element(GPUTRACE_SITE(tag), gputrace_index(index), gputrace_pack(v)))
#define dbg_global(tag, address, bytes) GPUTRACE_DO(gputrace_access(GPUTRACE_SITE(tag), GPUTRACE_KIND_GLOBAL, GPUTRACE_GLOBAL(address), (unsigned)(bytes)))
#define dbg_shared(tag, address, bytes) GPUTRACE_DO(gputrace_access(GPUTRACE_SITE(tag), GPUTRACE_KIND_SHARED, GPUTRACE_SHARED(address), (unsigned)(bytes)))
#define dbg_clock(tag)                  GPUTRACE_DO(gputrace_clock(GPUTRACE_SITE(tag), GPUTRACE_NOW))

#endif

#ifndef GPUTRACE_DISABLE

/* `gputrace preprocess` gives each file its own range of locations. */
#ifndef GPUTRACE_FILE_BASE
#define GPUTRACE_FILE_BASE 0
#endif
#define GPUTRACE_LOCATION (unsigned)(GPUTRACE_FILE_BASE + __LINE__)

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
#define GPUTRACE_SCALE_BELOW_SIZE  9u /* by default, scale = floorf(log2(size)) - this, within its bounds */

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

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __hip_bfloat16;
struct hip_bfloat16;

/* Where a pointer leads, counted from the start of the block's shared memory, which AMD numbers as address space 3. */
#ifdef __HIP__
#define GPUTRACE_SHARED_OFFSET(pointer) (size_t)(const __attribute__((address_space(3))) void *)(pointer)
#else
#define GPUTRACE_SHARED_OFFSET(pointer) __cvta_generic_to_shared(pointer)
#endif

#define GPUTRACE_POINTER                 void *
#define GPUTRACE_WORDS                   unsigned *
#define GPUTRACE_SITE_MEMBERS            GPUTRACE_WORDS words;
#define GPUTRACE_WORD(site, at)          (site).words[at]
#define GPUTRACE_GET(site, slot)         reinterpret_cast<uint4 *>((site).words)[slot]
#define GPUTRACE_PUT(site, slot, value)  GPUTRACE_GET(site, slot) = value
#define GPUTRACE_ADD(site, at, value)    atomicAdd((site).words + (at), value)
#define GPUTRACE_MIN(site, at, value)    atomicMin((site).words + (at), value)
#define GPUTRACE_MAX(site, at, value)    atomicMax((site).words + (at), value)
#define GPUTRACE_SET_ONCE(site, at, key) atomicCAS((site).words + (at), 0u, key)
#define GPUTRACE_TOP_BIT(word)           (31u - __clz(word))
#define GPUTRACE_HIGH_PRODUCT(a, b)      __umulhi(a, b)
#define GPUTRACE_UNSTATED_SIZE(bound)    0u
#define GPUTRACE_LARGE_GROUPS            false
#define GPUTRACE_ZEROS                   {}
#define GPUTRACE_DO(call)                (gputrace_step(gputrace_buffer), call)
#define GPUTRACE_GLOBAL(address)         gputrace_pack((size_t)(address))
#define GPUTRACE_SHARED(address)         gputrace_pack(gputrace_shared_offset(address))
#define GPUTRACE_NOW                     gputrace_pack(clock64()).low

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
    unsigned tag, location;
    bool large_group; /* its local indices do not fit a slot */
    bool wanted;      /* its condition holds, and no filter rules it out */
    unsigned calls; /* that the thread has made, this one included; 0 if they are not counted */

    /* Set by gputrace_start(). */
    unsigned only, scale; /* from the buffer's header */
    unsigned capacity;    /* of the log, in slots */
    unsigned group_index, local_index;
    bool enabled; /* the buffer is usable, and no filter rules the thread out */
};

/* Where a thread is in its dispatch. Each member uses x, y and z; size.w is the size of a subgroup, or 0 if unknown. */
struct gputrace_coordinates {
    uint4 group_id, groups, local_id, size;
};

/* A scalar or a vector of any type, as bits. */
struct gputrace_value {
    unsigned type, components;
    uint4 low, high; /* one word a component; two, low first, for the 64-bit types */
};

/* Counts a call, and fills in what gputrace_start() sets, at least if `needed`. Each language defines it. */
static __device__ __forceinline__ gputrace_site gputrace_enter(gputrace_site site, bool needed);

/* ---- A thread's start ---- */

/* a * b + c, where a and the result have 64 bits, in x and y. */
static __device__ __forceinline__ uint4 gputrace_multiply_add(uint4 a, unsigned b, unsigned c)
{
    unsigned low = a.x * b + c;
    return make_uint4(low, a.y * b + GPUTRACE_HIGH_PRODUCT(a.x, b) + (unsigned)(low < c), 0u, 0u);
}

/* The row-major index of a point, in 64 bits. */
static __device__ __forceinline__ uint4 gputrace_flatten(uint4 at, unsigned width, unsigned height)
{
    return gputrace_multiply_add(gputrace_multiply_add(make_uint4(at.z, 0u, 0u, 0u), height, at.y), width, at.x);
}

/* `box` is the header word at which its least corner starts. Its greatest corner follows. */
static __device__ __forceinline__ bool gputrace_in_box(gputrace_site site, unsigned box, uint4 p)
{
    uint4 least = GPUTRACE_GET(site, box / 4u);
    if (p.x < least.x || p.y < least.y || p.z < least.z || p.w < least.w)
        return false;
    uint4 most = GPUTRACE_GET(site, box / 4u + 1u);
    return p.x <= most.x && p.y <= most.y && p.z <= most.z && p.w <= most.w;
}

/* Whether the thread passes the host's filter: two boxes, and a range of 64-bit thread numbers. Each test returns
 * before the next one loads its bounds, since nvcc otherwise loads them all at once, into 16 more registers. */
static __device__ __forceinline__ bool gputrace_thread_wanted(gputrace_site site, gputrace_coordinates p)
{
    uint4 at = make_uint4(p.group_id.x * p.size.x + p.local_id.x, p.group_id.y * p.size.y + p.local_id.y,
        p.group_id.z * p.size.z + p.local_id.z, site.group_index);
    if (!gputrace_in_box(site, GPUTRACE_AT_BOX, at))
        return false;
    if (!gputrace_in_box(site, GPUTRACE_AT_LOCAL_BOX, make_uint4(p.local_id.x, p.local_id.y, p.local_id.z, site.local_index)))
        return false;
    uint4 number = gputrace_flatten(at, p.groups.x * p.size.x, p.groups.y * p.size.y);
    uint4 ends = GPUTRACE_GET(site, GPUTRACE_AT_THREADS / 4u); /* the least in x and y, and the greatest in z and w */
    return (ends.y < number.y || (ends.y == number.y && ends.x <= number.x)) &&
           (number.y < ends.w || (number.y == ends.w && number.x <= ends.z));
}

/* Writes the dispatch's shape into the header, whose first 48 bytes must be there, and last the magic number. Threads
 * that race all store the same words. */
static __device__ __forceinline__ void gputrace_describe_grid(gputrace_site site, gputrace_coordinates p, uint4 header)
{
    uint4 last = gputrace_flatten(make_uint4(p.groups.x - 1u, p.groups.y - 1u, p.groups.z - 1u, 0u), p.groups.x, p.groups.y);
    GPUTRACE_PUT(site, GPUTRACE_AT_GROUPS / 4u, make_uint4(p.groups.x, p.groups.y, p.groups.z, GPUTRACE_LAYOUT_VERSION));
    GPUTRACE_PUT(site, GPUTRACE_AT_GROUP_SIZE / 4u, make_uint4(p.size.x, p.size.y, p.size.z, (unsigned)(last.y != 0u)));
    if (p.size.w != 0u && header.x >= 4u * GPUTRACE_HEADER_WORDS)
        GPUTRACE_WORD(site, GPUTRACE_AT_SUBGROUP) = p.size.w;
    GPUTRACE_PUT(site, 0u, make_uint4(header.x, GPUTRACE_MAGIC, header.z, header.w));
}

/* Reads the buffer's header into a site and, if `describes_grid`, writes the dispatch's shape there for the host.
 * `bound` is the most that the buffer's size can be. The flags are constants, so what they turn off compiles away. */
static __device__ __forceinline__ gputrace_site gputrace_start(gputrace_site site, gputrace_coordinates p, unsigned bound, bool describes_grid, bool may_filter)
{
    uint4 header = GPUTRACE_GET(site, 0u); /* size, magic, scale, only */
    unsigned size = header.x == 0u ? GPUTRACE_UNSTATED_SIZE(bound) : min(header.x, bound);
    uint4 flat_group = gputrace_flatten(p.group_id, p.groups.x, p.groups.y);
    site.scale = header.z == 0u ? GPUTRACE_TOP_BIT(size >> GPUTRACE_SCALE_BELOW_SIZE | 1u) : header.z;
    site.scale = min(max(site.scale, GPUTRACE_MIN_SCALE), GPUTRACE_MAX_SCALE);
    site.capacity = size / 16u - GPUTRACE_OVERHEAD_SLOTS(site.scale);
    site.enabled = size / 16u >= GPUTRACE_OVERHEAD_SLOTS(site.scale) && flat_group.y == 0u;
    site.only = may_filter ? header.w : 0u;
    site.group_index = flat_group.x;
    site.local_index = (p.local_id.z * p.size.y + p.local_id.y) * p.size.x + p.local_id.x;
    if (describes_grid && header.y == 0u && size >= 48u)
        gputrace_describe_grid(site, p, make_uint4(size, 0u, header.z, header.w));
    if (site.enabled && (site.only & GPUTRACE_ONLY_THREADS) != 0u)
        site.enabled = gputrace_thread_wanted(site, p);
    return site;
}

/* Counts a call, and decides whether it should record anything. */
static __device__ __forceinline__ gputrace_site gputrace_call(gputrace_site site, bool condition)
{
    site = gputrace_enter(site, condition);
    site.wanted = condition && site.enabled;
    bool filters_tags = (site.only & (GPUTRACE_ONLY_LISTED_TAGS | GPUTRACE_ONLY_OTHER_TAGS)) != 0u;
    if (site.wanted && filters_tags) {
        /* The host chose the multiplier so that each listed tag has its own word among the 32 of the list. */
        unsigned at = GPUTRACE_AT_TAG_LIST + (site.tag * GPUTRACE_WORD(site, GPUTRACE_AT_TAG_HASH) >> 27u);
        bool is_listed = GPUTRACE_WORD(site, at) == site.tag;
        bool wants_listed = (site.only & GPUTRACE_ONLY_LISTED_TAGS) != 0u;
        site.wanted = is_listed == wants_listed;
    }
    return site;
}

/* ---- Tables ---- */

/* Adds to a 64-bit counter, and returns what its low word held. */
static __device__ __forceinline__ unsigned gputrace_count(gputrace_site site, unsigned at, unsigned amount)
{
    unsigned before = GPUTRACE_ADD(site, at, amount);
    if (before + amount < before)
        GPUTRACE_ADD(site, at + 1u, 1u);
    return before;
}

/* An integer hash, in which each bit of x affects every bit of the result. */
static __device__ __forceinline__ unsigned gputrace_mix(unsigned x)
{
    x = (x ^ (x >> 16u)) * 0x7FEB352Du;
    x = (x ^ (x >> 15u)) * 0x846CA68Bu;
    return x ^ (x >> 16u);
}

/* The search for a key's cell in a hash table. After its hashed cells, a table has one for key 0, and then an overflow
 * cell that is shared by all keys that found no other. */
struct gputrace_search {
    unsigned table; /* its first word */
    unsigned cells, cell_words, key;
    unsigned found; /* the number of the key's cell; that of the overflow cell until a probe succeeds */
};

static __device__ __forceinline__ gputrace_search gputrace_search_for(unsigned key, unsigned table, unsigned cells, unsigned cell_words)
{
    gputrace_search search;
    search.table = table;
    search.cells = cells;
    search.cell_words = cell_words;
    search.key = key;
    search.found = key == 0u ? cells : cells + 1u;
    return search;
}

static __device__ __forceinline__ unsigned gputrace_hash(gputrace_search search, unsigned attempt)
{
    return gputrace_mix(search.key + attempt * 0x9E3779B9u) & (search.cells - 1u);
}

/* Unless the search is over, takes the cell if it is free or has the key already. */
static __device__ __forceinline__ gputrace_search gputrace_try(gputrace_site site, gputrace_search search, unsigned cell)
{
    if (search.found > search.cells) {
        unsigned owner = GPUTRACE_SET_ONCE(site, search.table + cell * search.cell_words, search.key);
        search.found = owner == 0u || owner == search.key ? cell : search.found;
    }
    return search;
}

/* Makes four attempts, numbered from `first`. The `forced` bits are set in each cell's number. */
static __device__ __forceinline__ gputrace_search gputrace_probe_four(gputrace_site site, gputrace_search search, unsigned first, unsigned forced)
{
    search = gputrace_try(site, search, forced | gputrace_hash(search, first));
    search = gputrace_try(site, search, forced | gputrace_hash(search, first + 1u));
    search = gputrace_try(site, search, forced | gputrace_hash(search, first + 2u));
    return gputrace_try(site, search, forced | gputrace_hash(search, first + 3u));
}

/* The first word of the cell that counts the dropped findings of one call site. */
static __device__ __forceinline__ unsigned gputrace_site_cell(gputrace_site site, unsigned key)
{
    gputrace_search search = gputrace_search_for(key, GPUTRACE_SITES_AT(site.scale), GPUTRACE_COUNT_CELLS(site.scale), GPUTRACE_COUNT_CELL);
    search = gputrace_probe_four(site, search, 0u, 0u);
    return search.table + search.found * GPUTRACE_COUNT_CELL;
}

/* The first word of the cell that counts a tag's dropped entries. A CPU device pays for every memory operation at a
 * call site, even in a branch that no thread takes. So the usual tags have a fixed cell in the table's lower half, and
 * for a constant tag of that kind the other probes compile away. */
static __device__ __forceinline__ unsigned gputrace_drop_cell(gputrace_site site)
{
    gputrace_search search = gputrace_search_for(site.tag + 1u, GPUTRACE_DROPS_AT(site.scale), GPUTRACE_COUNT_CELLS(site.scale), GPUTRACE_COUNT_CELL);
    bool has_home = site.tag < GPUTRACE_SMALL_TAGS || (site.tag >= GPUTRACE_FIRST_STRING_TAG && site.tag < GPUTRACE_TAG_MASK);
    unsigned upper = search.cells / 2u;
    unsigned first_choice = has_home ? GPUTRACE_HOME_CELL(site.tag) & (upper - 1u) : upper | gputrace_hash(search, 0u);
    search = gputrace_try(site, search, first_choice);
    if (!has_home)
        search = gputrace_probe_four(site, search, 1u, upper);
    return search.table + search.found * GPUTRACE_COUNT_CELL;
}

/* The first word of a tag's cell of statistics or of a histogram. These are large, so there are fewer of them, and it
 * makes more attempts. */
static __device__ __forceinline__ unsigned gputrace_wide_cell(gputrace_site site, unsigned table)
{
    gputrace_search search = gputrace_search_for(site.tag + 1u, table, GPUTRACE_WIDE_CELLS(site.scale), GPUTRACE_WIDE_CELL);
    search = gputrace_probe_four(site, gputrace_probe_four(site, search, 0u, 0u), 4u, 0u);
    return table + search.found * GPUTRACE_WIDE_CELL;
}

/* ---- Values ---- */

static __device__ __forceinline__ bool gputrace_is_64_bit(unsigned type)
{
    return type == GPUTRACE_TYPE_I64 || type == GPUTRACE_TYPE_U64 || type == GPUTRACE_TYPE_F64;
}

/* Makes a value from its components' low words and, for a 64-bit type, their high ones. */
static __device__ __forceinline__ gputrace_value gputrace_assemble(unsigned type, unsigned components, uint4 lows, uint4 highs)
{
    gputrace_value v;
    v.type = type;
    v.components = components;
    v.low = lows;
    v.high = make_uint4(0u, 0u, 0u, 0u);
    if (gputrace_is_64_bit(type)) {
        v.low = make_uint4(lows.x, highs.x, lows.y, highs.y);
        v.high = make_uint4(lows.z, highs.z, lows.w, highs.w);
    }
    return v;
}

/* Makes a value of a type that has at most 32 bits. */
static __device__ __forceinline__ gputrace_value gputrace_narrow(unsigned type, unsigned components, uint4 words)
{
    return gputrace_assemble(type, components, words, words);
}

static __device__ __forceinline__ gputrace_value gputrace_no_value()
{
    return gputrace_narrow(GPUTRACE_TYPE_NONE, 1u, make_uint4(0u, 0u, 0u, 0u));
}

static __device__ __forceinline__ unsigned gputrace_largest(uint4 words, unsigned mask)
{
    return max(max(words.x & mask, words.y & mask), max(words.z & mask, words.w & mask));
}

/* Whether any component is NaN or, if `infinities`, infinite. It reads the bits, as fast math drops isnan(). */
static __device__ __forceinline__ bool gputrace_has_special(gputrace_value v, bool infinities)
{
    unsigned magnitude = 0u;
    unsigned infinity = 1u; /* which no integer's magnitude of 0 reaches */
    if (v.type == GPUTRACE_TYPE_F16 || v.type == GPUTRACE_TYPE_BF16) {
        magnitude = gputrace_largest(v.low, 0x7FFFu);
        infinity = v.type == GPUTRACE_TYPE_F16 ? 0x7C00u : 0x7F80u;
    } else if (v.type == GPUTRACE_TYPE_F32) {
        magnitude = gputrace_largest(v.low, 0x7FFFFFFFu);
        infinity = 0x7F800000u;
    } else if (v.type == GPUTRACE_TYPE_F64) {
        /* The high words tell, once each has its lowest bit set if its low word is not 0. */
        magnitude = gputrace_largest(make_uint4(v.low.y | min(v.low.x, 1u), v.low.w | min(v.low.z, 1u),
            v.high.y | min(v.high.x, 1u), v.high.w | min(v.high.z, 1u)), 0x7FFFFFFFu);
        infinity = 0x7FF00000u;
    }
    return magnitude >= (infinities ? infinity : infinity + 1u);
}

/* ---- The log ---- */

static __device__ __forceinline__ bool gputrace_is_finding(unsigned kind)
{
    bool is_from_a_call = kind == GPUTRACE_KIND_NAN || kind == GPUTRACE_KIND_RANGE || kind == GPUTRACE_KIND_ASSERT ||
                          kind == GPUTRACE_KIND_BREAK;
    bool is_hazard = kind == GPUTRACE_KIND_RACE || kind == GPUTRACE_KIND_BOUNDS || kind == GPUTRACE_KIND_UNWRITTEN;
    return is_from_a_call || is_hazard;
}

/* Counts a record that met a full log, where it had claimed the slots from `claimed` on. The first finding of each call
 * site still gets room in the reserve. Returns its slot, counted from the log's start, or GPUTRACE_NO_SLOT. */
static __device__ __forceinline__ unsigned gputrace_overflow(gputrace_site site, unsigned kind, unsigned slots, unsigned claimed)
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

    unsigned site_key = gputrace_mix(site.tag) ^ gputrace_mix(site.location << 4u | kind) * 0x9E3779B1u;
    unsigned cell = gputrace_site_cell(site, site_key);
    if (gputrace_count(site, cell + GPUTRACE_CELL_COUNT, 1u) != 0u)
        return GPUTRACE_NO_SLOT;
    unsigned spare = GPUTRACE_ADD(site, GPUTRACE_AT_NEXT_RESERVE, slots);
    if (spare + slots > GPUTRACE_RESERVE_SLOTS(site.scale))
        return GPUTRACE_NO_SLOT;
    GPUTRACE_WORD(site, cell + GPUTRACE_CELL_RECORD) = spare + 1u;
    return site.capacity + spare;
}

/* Makes a slot that continues a record. */
static __device__ __forceinline__ uint4 gputrace_more(unsigned role, unsigned x, unsigned y, unsigned z)
{
    return make_uint4(x, y, z, GPUTRACE_KIND_MORE << GPUTRACE_KIND_SHIFT | role << GPUTRACE_TYPE_SHIFT);
}

/* Whether the tag or the local index is too large for a record's first slot, so that it needs a second. */
static __device__ __forceinline__ bool gputrace_needs_identity(gputrace_site site)
{
    return site.tag >= GPUTRACE_TAG_MASK || site.large_group;
}

/* How many more slots a value needs. A record's first holds one word of it, and each further one holds three. */
static __device__ __forceinline__ unsigned gputrace_value_slots(gputrace_value v)
{
    unsigned words = gputrace_is_64_bit(v.type) ? 2u * v.components : v.components;
    return (words + 1u) / 3u;
}

/* Claims so many slots. Returns the first, counted from the buffer's start, or GPUTRACE_NO_SLOT. */
static __device__ __forceinline__ unsigned gputrace_claim(gputrace_site site, unsigned kind, unsigned slots)
{
    unsigned at = GPUTRACE_ADD(site, GPUTRACE_AT_NEXT_SLOT, slots);
    if (at >= site.capacity || slots > site.capacity - at)
        at = gputrace_overflow(site, kind, slots, at);
    return at == GPUTRACE_NO_SLOT ? at : at + GPUTRACE_LOG_AT(site.scale) / 4u;
}

/* Writes a record's first slot, its identity and its value. Returns the slot after those. */
static __device__ __forceinline__ unsigned gputrace_store(gputrace_site site, unsigned at, unsigned kind, gputrace_value v)
{
    unsigned location = site.location <= GPUTRACE_LOCATION_MASK ? site.location : 0u;
    bool has_identity = gputrace_needs_identity(site);
    GPUTRACE_PUT(site, at, make_uint4(
        site.group_index, v.type == GPUTRACE_TYPE_NONE ? site.calls : v.low.x,
        (site.local_index & GPUTRACE_LOCAL_MASK) | location << GPUTRACE_LOCATION_SHIFT | (v.components - 1u) << GPUTRACE_COMPONENTS_SHIFT,
        (has_identity ? GPUTRACE_TAG_MASK : site.tag) | v.type << GPUTRACE_TYPE_SHIFT | kind << GPUTRACE_KIND_SHIFT));
    at += (unsigned)(has_identity);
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
static __device__ __forceinline__ void gputrace_record(gputrace_site site, unsigned kind, gputrace_value v, unsigned extras, uint4 first, uint4 second)
{
    unsigned at = GPUTRACE_NO_SLOT;
    if (site.wanted)
        at = gputrace_claim(site, kind, 1u + (unsigned)(gputrace_needs_identity(site)) + gputrace_value_slots(v) + extras);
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
static __device__ __forceinline__ void gputrace_log(gputrace_site site, bool condition, unsigned kind, gputrace_value v)
{
    site = gputrace_call(site, condition);
    uint4 calls = gputrace_more(GPUTRACE_ROLE_STEP, site.calls, 0u, 0u);
    bool needs_extra_slot = gputrace_is_finding(kind) && v.type != GPUTRACE_TYPE_NONE;
    gputrace_record(site, kind, v, (unsigned)(needs_extra_slot), calls, calls);
}

static __device__ __forceinline__ void gputrace_watch_nan(gputrace_site site, gputrace_value v)
{
    gputrace_log(site, gputrace_has_special(v, true), GPUTRACE_KIND_NAN, v);
}

static __device__ __forceinline__ void gputrace_check_range(gputrace_site site, gputrace_value v, bool inside)
{
    gputrace_log(site, !inside || gputrace_has_special(v, false), GPUTRACE_KIND_RANGE, v);
}

static __device__ __forceinline__ void gputrace_break(gputrace_site site, bool condition)
{
    gputrace_value nothing = gputrace_no_value();
    site = gputrace_call(site, condition);
    if (site.wanted)
        GPUTRACE_WORD(site, GPUTRACE_AT_BREAK) = 1u;
    gputrace_record(site, GPUTRACE_KIND_BREAK, nothing, 0u, nothing.low, nothing.low);
}

/* Each slot of the index holds three components, and the rank in place of a tag. */
static __device__ __forceinline__ void gputrace_log_element(gputrace_site site, gputrace_value index, gputrace_value v)
{
    uint4 first = gputrace_more(GPUTRACE_ROLE_INDEX, index.low.x, index.low.y, index.low.z);
    uint4 second = gputrace_more(GPUTRACE_ROLE_INDEX, index.low.w, 0u, 0u);
    first.w |= index.components;
    second.w |= index.components;
    gputrace_record(gputrace_call(site, true), GPUTRACE_KIND_TENSOR, v, 1u + index.components / 4u, first, second);
}

static __device__ __forceinline__ void gputrace_access(gputrace_site site, unsigned kind, gputrace_value address, unsigned bytes)
{
    uint4 size = gputrace_more(GPUTRACE_ROLE_BYTES, bytes, 0u, 0u);
    gputrace_record(gputrace_call(site, true), kind, address, 1u, size, size);
}

/* The time has 64 bits, in x and y. */
static __device__ __forceinline__ void gputrace_clock(gputrace_site site, uint4 now)
{
    gputrace_value time = gputrace_assemble(GPUTRACE_TYPE_U64, 1u, make_uint4(now.x, 0u, 0u, 0u), make_uint4(now.y, 0u, 0u, 0u));
    site = gputrace_call(site, true);
    if (site.wanted)
        GPUTRACE_WORD(site, GPUTRACE_AT_CLOCKS) = 1u;
    gputrace_record(site, GPUTRACE_KIND_CLOCK, time, 0u, now, now);
}

/* ---- Statistics and histograms ---- */

/* Maps a float's bits to an integer with the same order. */
static __device__ __forceinline__ unsigned gputrace_ordered(unsigned bits)
{
    return bits >= 0x80000000u ? ~bits : bits | 0x80000000u;
}

/* Adds a float's mantissa to one of 32 signed 64-bit sums, each of which covers eight exponents. Integer sums commute
 * where float sums do not, so the total is exact, and the same in any order of threads. */
static __device__ __forceinline__ void gputrace_add_exactly(gputrace_site site, unsigned sums, unsigned bits)
{
    unsigned exponent = bits >> 23u & 0xFFu;
    unsigned mantissa = (bits & 0x7FFFFFu) | (exponent == 0u ? 0u : 0x800000u);
    exponent = max(exponent, 1u);
    unsigned amount = mantissa << (exponent & 7u);
    unsigned at = sums + 2u * (exponent >> 3u);
    bool negative = bits >= 0x80000000u;
    unsigned before = GPUTRACE_ADD(site, at, negative ? 0u - amount : amount);
    bool carries = negative ? before < amount : before + amount < before;
    if (carries)
        GPUTRACE_ADD(site, at + 1u, negative ? 0xFFFFFFFFu : 1u);
}

static __device__ __forceinline__ void gputrace_add_to_stats(gputrace_site site, unsigned cell, unsigned bits)
{
    unsigned magnitude = bits & 0x7FFFFFFFu;
    bool is_finite = magnitude < 0x7F800000u;
    unsigned special_counter = magnitude == 0x7F800000u ? GPUTRACE_STATS_INF : GPUTRACE_STATS_NAN;
    gputrace_count(site, cell + (is_finite ? GPUTRACE_CELL_COUNT : special_counter), 1u);
    if (is_finite) {
        GPUTRACE_MAX(site, cell + GPUTRACE_STATS_MIN, ~gputrace_ordered(bits));
        GPUTRACE_MAX(site, cell + GPUTRACE_STATS_MAX, gputrace_ordered(bits));
        gputrace_add_exactly(site, cell + GPUTRACE_STATS_SUMS, bits);
    }
}

static __device__ __forceinline__ void gputrace_stats(gputrace_site site, gputrace_value v)
{
    site = gputrace_call(site, true);
    if (!site.wanted)
        return;
    unsigned cell = gputrace_wide_cell(site, GPUTRACE_STATS_AT(site.scale));
    gputrace_add_to_stats(site, cell, v.low.x);
    if (v.components > 1u)
        gputrace_add_to_stats(site, cell, v.low.y);
    if (v.components > 2u)
        gputrace_add_to_stats(site, cell, v.low.z);
    if (v.components > 3u)
        gputrace_add_to_stats(site, cell, v.low.w);
}

/* The counter for a float: one of the bins or, after those, below the range, above it, or NaN. */
static __device__ __forceinline__ unsigned gputrace_bin(unsigned bits, float lo, float hi)
{
    float v = __uint_as_float(bits);
    float bins = (float)(GPUTRACE_HIST_BINS);
    if ((bits & 0x7FFFFFFFu) > 0x7F800000u)
        return GPUTRACE_HIST_BINS + 2u;
    if (bits == 0xFF800000u || v < lo)
        return GPUTRACE_HIST_BINS;
    if (bits == 0x7F800000u || v > hi)
        return GPUTRACE_HIST_BINS + 1u;

    /* Scaling first avoids overflow. A GPU's division is inexact, so products settle a value on an edge. */
    float offset = v * 0.5f - lo * 0.5f;
    float width = hi * (0.5f / bins) - lo * (0.5f / bins);
    float bin = width > 0.0f ? floorf(offset / width) : bins;
    bin += (float)((bin + 1.0f) * width <= offset) - (float)(bin * width > offset);
    return (unsigned)(min(max(bin, 0.0f), bins - 1.0f));
}

/* The first call sets the range. A call that gives another marks the histogram as mixed. */
static __device__ __forceinline__ void gputrace_add_to_histogram(gputrace_site site, gputrace_value v, float lo, float hi)
{
    site = gputrace_call(site, true);
    if (!site.wanted)
        return;
    unsigned cell = gputrace_wide_cell(site, GPUTRACE_HISTOGRAMS_AT(site.scale));
    unsigned range = gputrace_mix(__float_as_uint(lo) ^ gputrace_mix(__float_as_uint(hi))) | 1u;
    unsigned known = GPUTRACE_SET_ONCE(site, cell + GPUTRACE_HIST_RANGE, range);
    if (known == 0u) {
        GPUTRACE_WORD(site, cell + GPUTRACE_HIST_LO) = __float_as_uint(lo);
        GPUTRACE_WORD(site, cell + GPUTRACE_HIST_HI) = __float_as_uint(hi);
    } else if (known != range) {
        GPUTRACE_WORD(site, cell + GPUTRACE_HIST_MIXED) = 1u;
    }

    unsigned counts = cell + GPUTRACE_HIST_COUNTS;
    gputrace_count(site, counts + 2u * gputrace_bin(v.low.x, lo, hi), 1u);
    if (v.components > 1u)
        gputrace_count(site, counts + 2u * gputrace_bin(v.low.y, lo, hi), 1u);
    if (v.components > 2u)
        gputrace_count(site, counts + 2u * gputrace_bin(v.low.z, lo, hi), 1u);
    if (v.components > 3u)
        gputrace_count(site, counts + 2u * gputrace_bin(v.low.w, lo, hi), 1u);
}

/* ---- Threads and values, in this language ---- */

#define GPUTRACE_EACH_AXIS(v) make_uint4(v.x, v.y, v.z, 0u)

static __device__ __forceinline__ gputrace_coordinates gputrace_this_thread()
{
    uint4 size = make_uint4(blockDim.x, blockDim.y, blockDim.z, (unsigned)warpSize);
    return gputrace_coordinates{GPUTRACE_EACH_AXIS(blockIdx), GPUTRACE_EACH_AXIS(gridDim), GPUTRACE_EACH_AXIS(threadIdx), size};
}

/* A kernel has no variable of ours but its pointer to the buffer, so the count of its calls is added to the top 14
 * bits of that. A function that is passed the pointer counts on from its caller's count.
 *
 * That is safe only where each of those bits equals the bit below them, as on NVIDIA's and AMD's GPUs and on x86-64.
 * Intel's GPUs have addresses such as 0xff00..., and ARM keeps tags in the top byte, so elsewhere nothing is counted.
 * SPIR may run anywhere, and a compiler of it also defines the macros of its host. */
#if defined(GPUTRACE_NO_STEPS) || defined(__SPIR__) || defined(__SPIRV__)
#define GPUTRACE_COUNTS_CALLS false
#elif defined(__CUDA_ARCH__) || defined(__NVPTX__) || defined(__AMDGCN__) || defined(__x86_64__)
#define GPUTRACE_COUNTS_CALLS (sizeof(size_t) == 8)
#else
#define GPUTRACE_COUNTS_CALLS false
#endif
#define GPUTRACE_STEP_SHIFT (8 * sizeof(size_t) - 14)
#define GPUTRACE_MOST_CALLS 0x3FFFu

/* Adding the bit below cancels the ones that the top bits began with, if they did. */
static __device__ __forceinline__ unsigned gputrace_calls_in(GPUTRACE_POINTER buffer)
{
    size_t bits = (size_t)buffer;
    return GPUTRACE_COUNTS_CALLS ? (unsigned)((bits >> GPUTRACE_STEP_SHIFT) + (bits >> (GPUTRACE_STEP_SHIFT - 1) & 1)) & GPUTRACE_MOST_CALLS : 0u;
}

/* Returns the pointer with one more call counted, unless the count is full. */
static __device__ __forceinline__ GPUTRACE_POINTER gputrace_count_call(GPUTRACE_POINTER buffer)
{
    bool has_room = GPUTRACE_COUNTS_CALLS && gputrace_calls_in(buffer) < GPUTRACE_MOST_CALLS;
    return (GPUTRACE_POINTER)((size_t)buffer + ((size_t)has_room << GPUTRACE_STEP_SHIFT));
}

static __device__ __forceinline__ gputrace_site gputrace_site_at(GPUTRACE_POINTER buffer, unsigned tag, unsigned location)
{
    gputrace_site site = GPUTRACE_ZEROS;
    site.tag = tag;
    site.location = location;
    site.calls = gputrace_calls_in(buffer);
    site.words = (GPUTRACE_WORDS)((size_t)buffer - ((size_t)site.calls << GPUTRACE_STEP_SHIFT));
    return site;
}

/* Nothing else lasts from call to call, so each one that records reads the header. So does the first call, which
 * shows the host that calls ran. A null buffer turns logging off. */
static __device__ __forceinline__ gputrace_site gputrace_enter(gputrace_site site, bool needed)
{
    gputrace_coordinates where = gputrace_this_thread();
    site.large_group = GPUTRACE_LARGE_GROUPS && where.size.x * where.size.y * where.size.z > GPUTRACE_LOCAL_MASK + 1u;
    return site.words && (needed || site.calls <= 1u) ? gputrace_start(site, where, 0xFFFFFFFFu, true, true) : site;
}

#define GPUTRACE_SITE(tag) gputrace_site_at(gputrace_buffer, (tag) | 0u, GPUTRACE_LOCATION)

/* Counts a call. A lambda's copy of the pointer is const, so calls in a lambda are not counted. */
static __device__ __forceinline__ void gputrace_step(void *&buffer) { buffer = gputrace_count_call(buffer); }
static __device__ __forceinline__ void gputrace_step(void *const &) {}

template <class T> static __device__ __forceinline__ size_t gputrace_shared_offset(T offset) { return offset; }
template <class T> static __device__ __forceinline__ size_t gputrace_shared_offset(T *pointer) { return GPUTRACE_SHARED_OFFSET((const void *)pointer); }

template <class T> static __device__ __forceinline__ unsigned long long gputrace_bits(T v)
{
    unsigned long long bits = 0;
    memcpy(&bits, &v, sizeof v);
    return bits;
}

/* A 16-bit float is widened by its bits, since a program may have turned its conversions off. */
static __device__ __forceinline__ float gputrace_widen(unsigned bits)
{
    float magnitude;
    if ((bits & 0x7C00u) == 0x7C00u) /* an infinity or a NaN */
        magnitude = __uint_as_float(0x7F800000u | (bits & 0x3FFu));
    else if (bits & 0x7C00u) /* a normal number, whose exponent gets the bias of a float */
        magnitude = __uint_as_float(((bits & 0x7FFFu) << 13u) + 0x38000000u);
    else /* a multiple of 2^-24 */
        magnitude = (float)(bits & 0x3FFu) / 16777216.0f;
    return bits & 0x8000u ? -magnitude : magnitude;
}

/* Each scalar's type, and its value as something that can be compared. With no <type_traits> to ask, the type is told
 * by what becomes of 0.5 and of -1. Each unsigned type's number is one more than its signed twin's. */
template <class T> struct gputrace_plain_number {
    static_assert(sizeof(T) >= 4 || T(0.5) == T(0) || T(0.5) == T(1), "convert a float of this type to float to log it");
    enum : unsigned {
        type_if_float = sizeof(T) == 8 ? GPUTRACE_TYPE_F64 : GPUTRACE_TYPE_F32,
        type_if_signed = sizeof(T) == 8 ? GPUTRACE_TYPE_I64 : GPUTRACE_TYPE_I8 + sizeof(T) / 2 * 2,
        type_if_integer = T(-1) > T(0) ? type_if_signed + 1u : type_if_signed,
        type_if_number = T(0.5) != T(0) ? type_if_float : type_if_integer,
        type = T(0.5) == T(1) ? GPUTRACE_TYPE_BOOL : type_if_number
    };
    static __device__ __forceinline__ T number(T v) { return v; }
};

template <class T> struct gputrace_half {
    enum : unsigned { type = GPUTRACE_TYPE_F16 };
    static __device__ __forceinline__ float number(T v) { return gputrace_widen((unsigned)gputrace_bits(v)); }
};

template <class T> struct gputrace_bfloat {
    enum : unsigned { type = GPUTRACE_TYPE_BF16 };
    static __device__ __forceinline__ float number(T v) { return __uint_as_float((unsigned)gputrace_bits(v) << 16u); }
};

template <class T> gputrace_plain_number<T> gputrace_traits_of(const T *);
template <class T = __half> gputrace_half<T> gputrace_traits_of(const __half *);
template <class T = __nv_bfloat16> gputrace_bfloat<T> gputrace_traits_of(const __nv_bfloat16 *);
#ifdef __HIP__
template <class T = _Float16> gputrace_half<T> gputrace_traits_of(const _Float16 *);
template <class T = hip_bfloat16> gputrace_bfloat<T> gputrace_traits_of(const hip_bfloat16 *);
template <class T = __hip_bfloat16> gputrace_bfloat<T> gputrace_traits_of(const __hip_bfloat16 *);
#endif

/* A type that has a member x is a vector of that member's type, and any other is a scalar. The exception is __half2,
 * whose members some releases of HIP declare as integers. */
template <class T> auto gputrace_element_of(const T *v, int) -> decltype(v->x);
template <class T> T gputrace_element_of(const T *v, long);
template <class T = __half> T gputrace_element_of(const __half2 *v, int);

/* In HIP, threadIdx.x and its like are empty structs that convert to an integer. */
template <class V, bool is_empty = __is_empty(V)> struct gputrace_plain { typedef V type; };
template <class V> struct gputrace_plain<V, true> { typedef unsigned type; };

template <class Given> struct gputrace_vector {
    typedef typename gputrace_plain<Given>::type V;
    typedef decltype(gputrace_element_of((const V *)0, 0)) element;
    typedef decltype(gputrace_traits_of((const element *)0)) traits;
    enum : unsigned { count = sizeof(V) / sizeof(element) };
    static_assert(count <= 4, "a value has at most four components");

    /* A scalar stands for every component. */
    static __device__ __forceinline__ element at(V v, unsigned i)
    {
        element e;
        memcpy((void *)&e, (const char *)&v + (i < count ? i : count - 1) * sizeof e, sizeof e);
        return e;
    }
    static __device__ __forceinline__ auto number(V v, unsigned i) -> decltype(traits::number(at(v, i))) { return traits::number(at(v, i)); }
    static __device__ __forceinline__ unsigned word(V v, unsigned i, unsigned shift) { return i < count ? (unsigned)(gputrace_bits(at(v, i)) >> shift) : 0u; }
};

#define GPUTRACE_FOUR(each) make_uint4(each(0u), each(1u), each(2u), each(3u))

template <class V> static __device__ __forceinline__ gputrace_value gputrace_pack(V v)
{
    typedef gputrace_vector<V> vector;
    auto low = [&](unsigned i) { return vector::word(v, i, 0u); };
    auto high = [&](unsigned i) { return vector::word(v, i, 32u); };
    return gputrace_assemble(vector::traits::type, vector::count, GPUTRACE_FOUR(low), GPUTRACE_FOUR(high));
}

template <class V> static __device__ __forceinline__ gputrace_value gputrace_floats(V v)
{
    auto bits = [&](unsigned i) { return __float_as_uint((float)gputrace_vector<V>::number(v, i)); };
    return gputrace_narrow(GPUTRACE_TYPE_F32, gputrace_vector<V>::count, GPUTRACE_FOUR(bits));
}

/* The "| 0" makes a float index a compile error. */
template <class V> static __device__ __forceinline__ gputrace_value gputrace_index(V v)
{
    auto word = [&](unsigned i) { return (unsigned)(gputrace_vector<V>::at(v, i) | 0); };
    return gputrace_narrow(GPUTRACE_TYPE_I32, gputrace_vector<V>::count, GPUTRACE_FOUR(word));
}

#define dbg_watch_range(tag, v, lo, hi) GPUTRACE_DO(gputrace_watch_range(GPUTRACE_SITE(tag), v, lo, hi))

/* a <= b, even if one is signed and the other is not. */
template <class A, class B> static __device__ __forceinline__ bool gputrace_at_most(A a, B b)
{
    bool a_negative = !(a > A(0)) && a != A(0);
    bool b_negative = !(b > B(0)) && b != B(0);
    return a_negative != b_negative ? a_negative : (decltype(a + b))a <= (decltype(a + b))b;
}

/* A bound of 0.1 means the float 0.1, if the value is a float. */
template <class X, class B> static __device__ __forceinline__ B gputrace_bound_for(X, B bound) { return bound; }
static __device__ __forceinline__ float gputrace_bound_for(float, double bound) { return (float)bound; }

template <class V, class L, class H> static __device__ __forceinline__ void gputrace_watch_range(gputrace_site site, V v, L lo, H hi)
{
    auto inside = [&](unsigned i) {
        auto x = gputrace_vector<V>::number(v, i);
        return gputrace_at_most(gputrace_bound_for(x, gputrace_vector<L>::number(lo, i)), x) &&
               gputrace_at_most(x, gputrace_bound_for(x, gputrace_vector<H>::number(hi, i)));
    };
    gputrace_check_range(site, gputrace_pack(v), inside(0u) && inside(1u) && inside(2u) && inside(3u));
}

#ifdef __clang__
#pragma clang diagnostic pop
#endif

#endif /* GPUTRACE_DISABLE */
#endif /* GPUTRACE_KERNEL_HEADER */
