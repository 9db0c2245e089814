/* gputrace: printf-style debugging for compute shaders. MIT licence. The manual is gputrace-kernel(3).
 *
 *   dbg_printf(tag, v)              dbg        bool, int, uint, float and their vectors
 *   dbg_printf_if(cond, tag, v)     dbg_if     v where cond holds
 *   dbg_watch_nan(tag, v)           dbg_nan    v if any component is NaN or infinite
 *   dbg_watch_range(tag, v, lo, hi)            v unless lo <= v <= hi
 *   dbg_assert(tag, cond)           dbg_check  a failure; the kernel runs on
 *   dbg_assert_value(tag, cond, v)             a failure, with v
 *   dbg_break(tag, cond)            dbg_brk    a hit, and a flag that the host can poll
 *   dbg_stats(tag, v)               dbg_stat   count, min, max and mean, in constant space
 *   dbg_histogram(tag, v, lo, hi)   dbg_hist   32 bins, in constant space
 *   dbg_tensor(tag, index, v)                  an element, as in dbg_tensor("acc[iter:4, M, N]", uvec3(k, m, n), acc)
 *
 * A tag is a number, or a string under `gputrace run` and `gputrace preprocess`. Calls must come after the
 * local_size declaration. Define these before the #include:
 *
 *   GPUTRACE_SET, GPUTRACE_BINDING                        where the buffer is; by default 0 and 30
 *   GPUTRACE_FLOAT16, GPUTRACE_INT64, GPUTRACE_FLOAT64    more value types, each needing its device feature
 *   GPUTRACE_WGPU                                         keeps to the SPIR-V that wgpu can take
 *   GPUTRACE_DISABLE                                      removes every call, arguments included
 *
 * Every other name that starts with gputrace_ or GPUTRACE_ is private. Nothing here loops or waits: some
 * drivers charge a header's loops to the kernel's iteration budget, and a waiting thread can hang a GPU. */
#ifndef GPUTRACE_GLSL
#define GPUTRACE_GLSL

#ifdef GPUTRACE_FLOAT16
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#ifdef GPUTRACE_INT64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif

#define dbg(tag, v)              dbg_printf(tag, v)
#define dbg_if(cond, tag, v)     dbg_printf_if(cond, tag, v)
#define dbg_nan(tag, v)          dbg_watch_nan(tag, v)
#define dbg_check(tag, cond)     dbg_assert(tag, cond)
#define dbg_brk(tag, cond)       dbg_break(tag, cond)
#define dbg_stat(tag, v)         dbg_stats(tag, v)
#define dbg_hist(tag, v, lo, hi) dbg_histogram(tag, v, lo, hi)

/* Marks a string as a tag outside a call, so that it can be stored or passed to a function. */
#define DBG_TAG(tag) (tag)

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

#else

#define dbg_printf(tag, v)              gputrace_print(true, GPUTRACE_SITE(tag), gputrace_pack(v))
#define dbg_printf_if(cond, tag, v)     gputrace_print(bool(cond), GPUTRACE_SITE(tag), gputrace_pack(v))
#define dbg_watch_nan(tag, v)           gputrace_watch_nan(GPUTRACE_SITE(tag), gputrace_pack(v))
#define dbg_watch_range(tag, v, lo, hi) gputrace_watch_range(GPUTRACE_SITE(tag), v, lo, hi)
#define dbg_assert(tag, cond)           gputrace_assert(GPUTRACE_SITE(tag), bool(cond), GPUTRACE_NO_VALUE)
#define dbg_assert_value(tag, cond, v)  gputrace_assert(GPUTRACE_SITE(tag), bool(cond), gputrace_pack(v))
#define dbg_break(tag, cond)            gputrace_break(GPUTRACE_SITE(tag), bool(cond))
#define dbg_stats(tag, v)               gputrace_stats(GPUTRACE_SITE(tag), gputrace_floats(v))
#define dbg_histogram(tag, v, lo, hi)   gputrace_histogram(GPUTRACE_SITE(tag), gputrace_floats(v), float(lo), float(hi))
#define dbg_tensor(tag, index, v)       gputrace_tensor(GPUTRACE_SITE(tag), gputrace_index(index), gputrace_pack(v))

#ifndef GPUTRACE_SET
#define GPUTRACE_SET 0
#endif
#ifndef GPUTRACE_BINDING
#define GPUTRACE_BINDING 30
#endif

/* `gputrace preprocess` gives each file its own range of locations. */
#ifndef GPUTRACE_FILE_BASE
#define GPUTRACE_FILE_BASE 0
#endif

/* layout begins */
#define GPUTRACE_MAGIC          0x42525447u /* "GTRB" */
#define GPUTRACE_LAYOUT_VERSION 1u

/* Header words that the host may set. Only the size is needed. */
#define GPUTRACE_AT_SIZE      0u /* of the whole buffer, in bytes */
#define GPUTRACE_AT_MAGIC     1u
#define GPUTRACE_AT_SCALE     2u  /* log2 of the cells in a count table; 0 goes by the size */
#define GPUTRACE_AT_ONLY      3u  /* GPUTRACE_ONLY_* flags */
#define GPUTRACE_AT_BOX       64u /* least x, y, z and group, then the greatest */
#define GPUTRACE_AT_THREADS   72u /* least and greatest thread, 64 bits each */
#define GPUTRACE_AT_LOCAL_BOX 76u /* least local x, y, z and index, then the greatest */
#define GPUTRACE_AT_TAG_HASH  84u /* the tag is listed if word (tag * this) >> 27 of the list holds it */
#define GPUTRACE_AT_TAG_LIST  96u

/* Header words that the kernel sets. The contended ones lie apart from those that every thread reads. */
#define GPUTRACE_AT_GROUPS       4u /* x, y, z */
#define GPUTRACE_AT_VERSION      7u
#define GPUTRACE_AT_GROUP_SIZE   8u  /* x, y, z */
#define GPUTRACE_AT_HUGE_GRID    11u /* nonzero if there are groups from 2^32 on, and they could not log */
#define GPUTRACE_AT_NEXT_SLOT    32u
#define GPUTRACE_AT_NEXT_RESERVE 33u
#define GPUTRACE_AT_BLANK        34u /* slots left empty by a wide record that met the end of the log */
#define GPUTRACE_AT_BREAK        35u /* nonzero once a breakpoint is hit */
#define GPUTRACE_AT_WIDE_LOSS    36u /* 64 bits: slots beyond the first, of records that overflowed */
#define GPUTRACE_HEADER_WORDS    128u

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
/* layout ends */

#define GPUTRACE_NO_SLOT 0xFFFFFFFFu

layout(std430, set = GPUTRACE_SET, binding = GPUTRACE_BINDING) buffer gputrace_Words { uint gputrace_words[]; };

/* wgpu translates SPIR-V, and takes neither two views of one binding, nor a wide multiplication, nor the result
 * of a compare-and-swap. */
#ifndef GPUTRACE_WGPU
layout(std430, set = GPUTRACE_SET, binding = GPUTRACE_BINDING) buffer gputrace_Slots { uvec4 gputrace_slots[]; };
uvec4 gputrace_get(uint slot) { return gputrace_slots[slot]; }
void gputrace_put(uint slot, uvec4 words) { gputrace_slots[slot] = words; }
uint gputrace_set_once(uint at, uint key) { return atomicCompSwap(gputrace_words[at], 0u, key); }

uint gputrace_high_product(uint a, uint b)
{
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}
#else
uvec4 gputrace_get(uint slot)
{
    return uvec4(gputrace_words[4u * slot], gputrace_words[4u * slot + 1u], gputrace_words[4u * slot + 2u], gputrace_words[4u * slot + 3u]);
}

void gputrace_put(uint slot, uvec4 words)
{
    gputrace_words[4u * slot] = words.x;
    gputrace_words[4u * slot + 1u] = words.y;
    gputrace_words[4u * slot + 2u] = words.z;
    gputrace_words[4u * slot + 3u] = words.w;
}

/* Several threads with one key may each be told that they set it, which does no harm. */
uint gputrace_set_once(uint at, uint key)
{
    uint before = atomicOr(gputrace_words[at], 0u);
    atomicCompSwap(gputrace_words[at], 0u, key);
    uint after = atomicOr(gputrace_words[at], 0u);
    return after == key ? before : after;
}

uint gputrace_high_product(uint a, uint b)
{
    uint middle = (a >> 16u) * (b & 0xFFFFu) + ((a & 0xFFFFu) * (b & 0xFFFFu) >> 16u);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (((a & 0xFFFFu) * (b >> 16u) + (middle & 0xFFFFu)) >> 16u);
}
#endif

/* ---- Call sites ---- */

struct gputrace_site {
    uint tag;
    uint location;
    uvec3 group_size;
};

/* Overloads, not uint(): some compilers convert a string to garbage where they should refuse it. */
uint gputrace_tag(uint tag) { return tag; }
uint gputrace_tag(int tag) { return uint(tag); }

/* Above the local_size declaration gl_WorkGroupSize is silently (1, 1, 1), but arithmetic on it is an error. */
#define GPUTRACE_SITE(tag) \
    gputrace_site(gputrace_tag(tag), uint(GPUTRACE_FILE_BASE + __LINE__), gl_WorkGroupSize + 0u)

/* ---- What a thread learns at its first call ---- */

bool gputrace_started = false;
bool gputrace_enabled = false;
uint gputrace_step = 0u;
uint gputrace_only = 0u;
uint gputrace_scale = 0u;
uint gputrace_capacity = 0u;
uint gputrace_group = 0u;

/* a * b + c, where a and the result have 64 bits, low word first. */
uvec2 gputrace_multiply_add(uvec2 a, uint b, uint c)
{
    uint low = a.x * b + c;
    return uvec2(low, a.y * b + gputrace_high_product(a.x, b) + uint(low < c));
}

/* The row-major index of a point. */
uvec2 gputrace_flatten(uvec3 at, uvec3 size)
{
    return gputrace_multiply_add(gputrace_multiply_add(uvec2(at.z, 0u), size.y, at.y), size.x, at.x);
}

bool gputrace_at_most(uvec2 a, uvec2 b) { return a.y < b.y || (a.y == b.y && a.x <= b.x); }

bool gputrace_in_box(uint box, uvec4 point)
{
    return all(lessThanEqual(gputrace_get(box / 4u), point)) && all(lessThanEqual(point, gputrace_get(box / 4u + 1u)));
}

bool gputrace_thread_wanted(uvec3 group_size)
{
    uvec2 thread = gputrace_flatten(gl_GlobalInvocationID, gl_NumWorkGroups * group_size);
    uvec4 threads = gputrace_get(GPUTRACE_AT_THREADS / 4u);
    return gputrace_in_box(GPUTRACE_AT_BOX, uvec4(gl_GlobalInvocationID, gputrace_group)) &&
           gputrace_in_box(GPUTRACE_AT_LOCAL_BOX, uvec4(gl_LocalInvocationID, gl_LocalInvocationIndex)) &&
           gputrace_at_most(threads.xy, thread) && gputrace_at_most(thread, threads.zw);
}

/* The flags are constants, with which the rewriter leaves out what its host does not need. */
void gputrace_start(uvec3 group_size, bool describes_grid, bool may_filter)
{
    uvec4 header = gputrace_get(0);
    uint bound = uint(gputrace_words.length()) * 4u;
    uint size = header[GPUTRACE_AT_SIZE] == 0u ? bound : min(header[GPUTRACE_AT_SIZE], bound);
    uint by_size = uint(findMSB(int(size >> GPUTRACE_SCALE_BELOW_SIZE | 1u)));
    gputrace_scale = header[GPUTRACE_AT_SCALE] == 0u ? by_size : header[GPUTRACE_AT_SCALE];
    gputrace_scale = clamp(gputrace_scale, GPUTRACE_MIN_SCALE, GPUTRACE_MAX_SCALE);
    gputrace_capacity = size / 16u - GPUTRACE_OVERHEAD_SLOTS(gputrace_scale);
    uvec2 group = gputrace_flatten(gl_WorkGroupID, gl_NumWorkGroups);
    gputrace_enabled = size / 16u >= GPUTRACE_OVERHEAD_SLOTS(gputrace_scale) && group.y == 0u;
    gputrace_only = may_filter ? header[GPUTRACE_AT_ONLY] : 0u;
    gputrace_group = group.x;

    /* Racing threads all store the same words. */
    if (describes_grid && header[GPUTRACE_AT_MAGIC] == 0u && size >= 48u) {
        gputrace_put(GPUTRACE_AT_GROUPS / 4u, uvec4(gl_NumWorkGroups, GPUTRACE_LAYOUT_VERSION));
        gputrace_put(GPUTRACE_AT_GROUP_SIZE / 4u, uvec4(group_size, gputrace_flatten(gl_NumWorkGroups - 1u, gl_NumWorkGroups).y));
        gputrace_put(0, uvec4(size, GPUTRACE_MAGIC, header.zw));
    }
    if (gputrace_enabled && (gputrace_only & GPUTRACE_ONLY_THREADS) != 0u)
        gputrace_enabled = gputrace_thread_wanted(group_size);
}

/* Counts a call, and says whether it should record anything. */
bool gputrace_call(gputrace_site site, bool condition)
{
    if (!gputrace_started)
        gputrace_start(site.group_size, true, true);
    gputrace_started = true;
    gputrace_step += gputrace_step == 0xFFFFFFFFu ? 0u : 1u;

    bool wanted = condition && gputrace_enabled;
    if (wanted && gputrace_only >= GPUTRACE_ONLY_LISTED_TAGS) {
        uint at = GPUTRACE_AT_TAG_LIST + (site.tag * gputrace_words[GPUTRACE_AT_TAG_HASH] >> 27u);
        wanted = (gputrace_words[at] == site.tag) == ((gputrace_only & GPUTRACE_ONLY_LISTED_TAGS) != 0u);
    }
    return wanted;
}

/* ---- Tables ---- */

/* Adds to a 64-bit counter, and returns what its low word held. */
uint gputrace_count(uint at, uint amount)
{
    uint before = atomicAdd(gputrace_words[at], amount);
    if (before + amount < before)
        atomicAdd(gputrace_words[at + 1u], 1u);
    return before;
}

uint gputrace_mix(uint x)
{
    x = (x ^ (x >> 16u)) * 0x7FEB352Du;
    x = (x ^ (x >> 15u)) * 0x846CA68Bu;
    return x ^ (x >> 16u);
}

struct gputrace_search {
    uint table, cells, cell_words, key;
    uint found; /* the cell for the homeless, until a probe succeeds */
};

gputrace_search gputrace_search_for(uint key, uint table, uint cells, uint cell_words)
{
    return gputrace_search(table, cells, cell_words, key, key == 0u ? cells : cells + 1u);
}

uint gputrace_hash(gputrace_search search, uint attempt)
{
    return gputrace_mix(search.key + attempt * 0x9E3779B9u) & (search.cells - 1u);
}

void gputrace_try(inout gputrace_search search, uint cell)
{
    if (search.found > search.cells) {
        uint owner = gputrace_set_once(search.table + cell * search.cell_words, search.key);
        search.found = owner == 0u || owner == search.key ? cell : search.found;
    }
}

void gputrace_probe_four(inout gputrace_search search, uint first)
{
    gputrace_try(search, gputrace_hash(search, first));
    gputrace_try(search, gputrace_hash(search, first + 1u));
    gputrace_try(search, gputrace_hash(search, first + 2u));
    gputrace_try(search, gputrace_hash(search, first + 3u));
}

uint gputrace_site_cell(uint key)
{
    uint table = GPUTRACE_SITES_AT(gputrace_scale);
    gputrace_search search = gputrace_search_for(key, table, GPUTRACE_COUNT_CELLS(gputrace_scale), GPUTRACE_COUNT_CELL);
    gputrace_probe_four(search, 0u);
    return table + search.found * GPUTRACE_COUNT_CELL;
}

/* A CPU device pays for every memory operation at a call site, even in a branch that no thread takes. So the
 * usual tags have a home of their own, and for a constant one the other probes compile away. */
uint gputrace_drop_cell(uint tag)
{
    uint table = GPUTRACE_DROPS_AT(gputrace_scale), cells = GPUTRACE_COUNT_CELLS(gputrace_scale);
    gputrace_search search = gputrace_search_for(tag + 1u, table, cells, GPUTRACE_COUNT_CELL);
    bool has_home = tag < GPUTRACE_SMALL_TAGS || (tag >= GPUTRACE_FIRST_STRING_TAG && tag < GPUTRACE_TAG_MASK);
    uint upper = cells / 2u;
    gputrace_try(search, has_home ? GPUTRACE_HOME_CELL(tag) & (upper - 1u) : upper | gputrace_hash(search, 0u));
    if (!has_home) {
        gputrace_try(search, upper | gputrace_hash(search, 1u));
        gputrace_try(search, upper | gputrace_hash(search, 2u));
        gputrace_try(search, upper | gputrace_hash(search, 3u));
        gputrace_try(search, upper | gputrace_hash(search, 4u));
    }
    return table + search.found * GPUTRACE_COUNT_CELL;
}

/* Wide cells are dear, so there are fewer of them and more probes. */
uint gputrace_wide_cell(uint table, uint key)
{
    gputrace_search search = gputrace_search_for(key, table, GPUTRACE_WIDE_CELLS(gputrace_scale), GPUTRACE_WIDE_CELL);
    gputrace_probe_four(search, 0u);
    gputrace_probe_four(search, 4u);
    return table + search.found * GPUTRACE_WIDE_CELL;
}

/* ---- Values ---- */

struct gputrace_value {
    uint type, components;
    uvec4 low, high; /* one word a component; two, low first, for the 64-bit types */
};

#define GPUTRACE_NO_VALUE gputrace_value(GPUTRACE_TYPE_NONE, 1u, uvec4(0u), uvec4(0u))

/* Defines gputrace_pack() and gputrace_floats() for a type and its vectors, given gputrace_bits(). */
#define GPUTRACE_OVERLOAD(T, type, n, x, y, z, w)                                                \
    gputrace_value gputrace_pack(T v) { return gputrace_assemble(type, n, x, y, z, w); }
#define GPUTRACE_OVERLOADS(T1, T2, T3, T4, type)                                                 \
    GPUTRACE_OVERLOAD(T1, type, 1u, gputrace_bits(v), uvec2(0u), uvec2(0u), uvec2(0u))           \
    GPUTRACE_OVERLOAD(T2, type, 2u, gputrace_bits(v[0]), gputrace_bits(v[1]), uvec2(0u), uvec2(0u)) \
    GPUTRACE_OVERLOAD(T3, type, 3u, gputrace_bits(v[0]), gputrace_bits(v[1]), gputrace_bits(v[2]), uvec2(0u)) \
    GPUTRACE_OVERLOAD(T4, type, 4u, gputrace_bits(v[0]), gputrace_bits(v[1]), gputrace_bits(v[2]), gputrace_bits(v[3])) \
    gputrace_value gputrace_floats(T1 v) { return gputrace_assemble_floats(1u, vec4(v, 0, 0, 0)); } \
    gputrace_value gputrace_floats(T2 v) { return gputrace_assemble_floats(2u, vec4(v, 0, 0)); } \
    gputrace_value gputrace_floats(T3 v) { return gputrace_assemble_floats(3u, vec4(v, 0)); }    \
    gputrace_value gputrace_floats(T4 v) { return gputrace_assemble_floats(4u, vec4(v)); }

gputrace_value gputrace_assemble(uint type, uint components, uvec2 x, uvec2 y, uvec2 z, uvec2 w)
{
    bool wide = type >= GPUTRACE_TYPE_I64;
    return gputrace_value(type, components, wide ? uvec4(x, y) : uvec4(x.x, y.x, z.x, w.x), wide ? uvec4(z, w) : uvec4(0u));
}

gputrace_value gputrace_assemble_floats(uint components, vec4 v)
{
    return gputrace_value(GPUTRACE_TYPE_F32, components, floatBitsToUint(v), uvec4(0u));
}

uvec2 gputrace_bits(bool v) { return uvec2(v, 0u); }
uvec2 gputrace_bits(int v) { return uvec2(v, 0u); }
uvec2 gputrace_bits(uint v) { return uvec2(v, 0u); }
uvec2 gputrace_bits(float v) { return uvec2(floatBitsToUint(v), 0u); }
GPUTRACE_OVERLOADS(bool, bvec2, bvec3, bvec4, GPUTRACE_TYPE_BOOL)
GPUTRACE_OVERLOADS(int, ivec2, ivec3, ivec4, GPUTRACE_TYPE_I32)
GPUTRACE_OVERLOADS(uint, uvec2, uvec3, uvec4, GPUTRACE_TYPE_U32)
GPUTRACE_OVERLOADS(float, vec2, vec3, vec4, GPUTRACE_TYPE_F32)

#ifdef GPUTRACE_FLOAT16
uvec2 gputrace_bits(float16_t v) { return uvec2(packFloat2x16(f16vec2(v)) & 0xFFFFu, 0u); }
GPUTRACE_OVERLOADS(float16_t, f16vec2, f16vec3, f16vec4, GPUTRACE_TYPE_F16)
#endif
#ifdef GPUTRACE_INT64
uvec2 gputrace_bits(uint64_t v) { return unpackUint2x32(v); }
uvec2 gputrace_bits(int64_t v) { return unpackUint2x32(uint64_t(v)); }
GPUTRACE_OVERLOADS(int64_t, i64vec2, i64vec3, i64vec4, GPUTRACE_TYPE_I64)
GPUTRACE_OVERLOADS(uint64_t, u64vec2, u64vec3, u64vec4, GPUTRACE_TYPE_U64)
#endif
#ifdef GPUTRACE_FLOAT64
uvec2 gputrace_bits(double v) { return unpackDouble2x32(v); }
GPUTRACE_OVERLOADS(double, dvec2, dvec3, dvec4, GPUTRACE_TYPE_F64)
#endif

/* Whether any component is NaN or, if `infinities`, infinite. It reads the bits, as fast math drops isnan(). */
bool gputrace_special(gputrace_value v, bool infinities)
{
    uvec4 magnitude = uvec4(0u);
    uint infinity = 1u;
    if (v.type == GPUTRACE_TYPE_F16) {
        magnitude = v.low & 0x7FFFu;
        infinity = 0x7C00u;
    } else if (v.type == GPUTRACE_TYPE_F32) {
        magnitude = v.low & 0x7FFFFFFFu;
        infinity = 0x7F800000u;
    } else if (v.type == GPUTRACE_TYPE_F64) {
        magnitude = (uvec4(v.low.yw, v.high.yw) & 0x7FFFFFFFu) | min(uvec4(v.low.xz, v.high.xz), 1u);
        infinity = 0x7FF00000u;
    }
    return any(greaterThanEqual(magnitude, uvec4(infinities ? infinity : infinity + 1u)));
}

/* ---- The log ---- */

/* Counts a record that met a full log. A finding's site gets one record in the reserve. */
uint gputrace_overflow(gputrace_site site, uint kind, uint slots, uint claimed)
{
    /* Pulling the counter back keeps it from ever wrapping. */
    atomicMin(gputrace_words[GPUTRACE_AT_NEXT_SLOT], gputrace_capacity);
    if (slots > 1u) {
        gputrace_count(GPUTRACE_AT_WIDE_LOSS, slots - 1u);
        if (claimed < gputrace_capacity)
            gputrace_words[GPUTRACE_AT_BLANK] = gputrace_capacity - claimed;
    }
    if (kind == GPUTRACE_KIND_VALUE || kind == GPUTRACE_KIND_TENSOR) {
        gputrace_count(gputrace_drop_cell(site.tag) + GPUTRACE_CELL_COUNT, 1u);
        return GPUTRACE_NO_SLOT;
    }

    uint key = gputrace_mix(site.tag) ^ gputrace_mix(site.location << 4u | kind) * 0x9E3779B1u;
    uint cell = gputrace_site_cell(key);
    if (gputrace_count(cell + GPUTRACE_CELL_COUNT, 1u) != 0u)
        return GPUTRACE_NO_SLOT;
    uint spare = atomicAdd(gputrace_words[GPUTRACE_AT_NEXT_RESERVE], slots);
    if (spare + slots > GPUTRACE_RESERVE_SLOTS(gputrace_scale))
        return GPUTRACE_NO_SLOT;
    gputrace_words[cell + GPUTRACE_CELL_RECORD] = spare + 1u;
    return gputrace_capacity + spare;
}

uvec4 gputrace_more(uint role, uvec3 payload)
{
    return uvec4(payload, GPUTRACE_KIND_MORE << GPUTRACE_KIND_SHIFT | role << GPUTRACE_TYPE_SHIFT);
}

bool gputrace_needs_identity(gputrace_site site)
{
    return site.tag >= GPUTRACE_TAG_MASK || site.group_size.x * site.group_size.y * site.group_size.z > GPUTRACE_LOCAL_MASK + 1u;
}

uint gputrace_value_slots(gputrace_value v)
{
    return ((v.type >= GPUTRACE_TYPE_I64 ? 2u * v.components : v.components) + 1u) / 3u;
}

/* Returns the first of so many slots, or GPUTRACE_NO_SLOT. */
uint gputrace_claim(gputrace_site site, uint kind, uint slots)
{
    uint at = atomicAdd(gputrace_words[GPUTRACE_AT_NEXT_SLOT], slots);
    if (at >= gputrace_capacity || slots > gputrace_capacity - at)
        at = gputrace_overflow(site, kind, slots, at);
    return at == GPUTRACE_NO_SLOT ? at : at + GPUTRACE_LOG_AT(gputrace_scale) / 4u;
}

/* Returns the slot after those that it filled. */
uint gputrace_store(uint at, gputrace_site site, uint kind, gputrace_value v)
{
    uint local = gl_LocalInvocationIndex, location = site.location <= GPUTRACE_LOCATION_MASK ? site.location : 0u;
    bool has_identity = gputrace_needs_identity(site);
    gputrace_put(at++, uvec4(
        gputrace_group, v.type == GPUTRACE_TYPE_NONE ? gputrace_step : v.low.x,
        (local & GPUTRACE_LOCAL_MASK) | location << GPUTRACE_LOCATION_SHIFT | (v.components - 1u) << GPUTRACE_COMPONENTS_SHIFT,
        (has_identity ? GPUTRACE_TAG_MASK : site.tag) | v.type << GPUTRACE_TYPE_SHIFT | kind << GPUTRACE_KIND_SHIFT));
    if (has_identity)
        gputrace_put(at++, gputrace_more(GPUTRACE_ROLE_IDENTITY, uvec3(site.tag, 0u, local)));
    if (gputrace_value_slots(v) > 0u)
        gputrace_put(at++, gputrace_more(GPUTRACE_ROLE_VALUE, v.low.yzw));
    if (gputrace_value_slots(v) > 1u)
        gputrace_put(at++, gputrace_more(GPUTRACE_ROLE_VALUE, v.high.xyz));
    if (gputrace_value_slots(v) > 2u)
        gputrace_put(at++, gputrace_more(GPUTRACE_ROLE_VALUE, uvec3(v.high.w, 0u, 0u)));
    return at;
}

void gputrace_record(gputrace_site site, uint kind, gputrace_value v)
{
    bool has_step = kind != GPUTRACE_KIND_VALUE && v.type != GPUTRACE_TYPE_NONE;
    uint at = gputrace_claim(site, kind, 1u + uint(gputrace_needs_identity(site)) + gputrace_value_slots(v) + uint(has_step));
    if (at != GPUTRACE_NO_SLOT) {
        at = gputrace_store(at, site, kind, v);
        if (has_step)
            gputrace_put(at, gputrace_more(GPUTRACE_ROLE_STEP, uvec3(gputrace_step, 0u, 0u)));
    }
}

void gputrace_print(bool condition, gputrace_site site, gputrace_value v)
{
    if (gputrace_call(site, condition))
        gputrace_record(site, GPUTRACE_KIND_VALUE, v);
}

void gputrace_watch_nan(gputrace_site site, gputrace_value v)
{
    if (gputrace_call(site, gputrace_special(v, true)))
        gputrace_record(site, GPUTRACE_KIND_NAN, v);
}

void gputrace_assert(gputrace_site site, bool holds, gputrace_value v)
{
    if (gputrace_call(site, !holds))
        gputrace_record(site, GPUTRACE_KIND_ASSERT, v);
}

void gputrace_break(gputrace_site site, bool condition)
{
    if (gputrace_call(site, condition)) {
        gputrace_words[GPUTRACE_AT_BREAK] = 1u;
        gputrace_record(site, GPUTRACE_KIND_BREAK, GPUTRACE_NO_VALUE);
    }
}

void gputrace_check_range(gputrace_site site, gputrace_value v, bool inside)
{
    if (gputrace_call(site, !inside || gputrace_special(v, false)))
        gputrace_record(site, GPUTRACE_KIND_RANGE, v);
}

/* Defines gputrace_watch_range() for values of type T and bounds of type B. A vector takes either kind of bound. */
#define GPUTRACE_VECTOR_RANGE(T, B1, BN)                                                         \
    void gputrace_watch_range(gputrace_site site, T v, BN lo, BN hi)                             \
    {                                                                                            \
        gputrace_check_range(site, gputrace_pack(v), all(lessThanEqual(lo, BN(v))) && all(lessThanEqual(BN(v), hi))); \
    }                                                                                            \
    void gputrace_watch_range(gputrace_site site, T v, B1 lo, B1 hi) { gputrace_watch_range(site, v, BN(lo), BN(hi)); }
#define GPUTRACE_RANGES(T1, T2, T3, T4, B1, B2, B3, B4)                                          \
    void gputrace_watch_range(gputrace_site site, T1 v, B1 lo, B1 hi)                            \
    {                                                                                            \
        gputrace_check_range(site, gputrace_pack(v), lo <= B1(v) && B1(v) <= hi);                \
    }                                                                                            \
    GPUTRACE_VECTOR_RANGE(T2, B1, B2) GPUTRACE_VECTOR_RANGE(T3, B1, B3) GPUTRACE_VECTOR_RANGE(T4, B1, B4)

GPUTRACE_RANGES(int, ivec2, ivec3, ivec4, int, ivec2, ivec3, ivec4)
GPUTRACE_RANGES(uint, uvec2, uvec3, uvec4, uint, uvec2, uvec3, uvec4)
GPUTRACE_RANGES(float, vec2, vec3, vec4, float, vec2, vec3, vec4)
#ifdef GPUTRACE_FLOAT16
GPUTRACE_RANGES(float16_t, f16vec2, f16vec3, f16vec4, float, vec2, vec3, vec4)
#endif
#ifdef GPUTRACE_INT64
GPUTRACE_RANGES(int64_t, i64vec2, i64vec3, i64vec4, int64_t, i64vec2, i64vec3, i64vec4)
GPUTRACE_RANGES(uint64_t, u64vec2, u64vec3, u64vec4, uint64_t, u64vec2, u64vec3, u64vec4)
#endif
#ifdef GPUTRACE_FLOAT64
GPUTRACE_RANGES(double, dvec2, dvec3, dvec4, double, dvec2, dvec3, dvec4)
#endif

/* A signed index with unsigned bounds, as in dbg_watch_range(tag, i, 0, n - 1u), keeps its sign. */
void gputrace_watch_range(gputrace_site site, int v, uint lo, uint hi)
{
    gputrace_check_range(site, gputrace_pack(v), v >= 0 && lo <= uint(v) && uint(v) <= hi);
}

void gputrace_watch_range(gputrace_site site, int v, int lo, uint hi)
{
    gputrace_check_range(site, gputrace_pack(v), lo <= v && (v < 0 || uint(v) <= hi));
}

/* ---- Tensors ---- */

/* A float is no index, so there is no overload for one. */
gputrace_value gputrace_index(uint i) { return gputrace_pack(i); }
gputrace_value gputrace_index(int i) { return gputrace_pack(i); }
gputrace_value gputrace_index(uvec2 i) { return gputrace_pack(i); }
gputrace_value gputrace_index(ivec2 i) { return gputrace_pack(i); }
gputrace_value gputrace_index(uvec3 i) { return gputrace_pack(i); }
gputrace_value gputrace_index(ivec3 i) { return gputrace_pack(i); }
gputrace_value gputrace_index(uvec4 i) { return gputrace_pack(i); }
gputrace_value gputrace_index(ivec4 i) { return gputrace_pack(i); }

void gputrace_tensor(gputrace_site site, gputrace_value index, gputrace_value v)
{
    uint at = GPUTRACE_NO_SLOT;
    if (gputrace_call(site, true))
        at = gputrace_claim(site, GPUTRACE_KIND_TENSOR, 2u + uint(gputrace_needs_identity(site)) + gputrace_value_slots(v) + index.components / 4u);
    if (at != GPUTRACE_NO_SLOT) {
        at = gputrace_store(at, site, GPUTRACE_KIND_TENSOR, v);
        gputrace_put(at, gputrace_more(GPUTRACE_ROLE_INDEX, index.low.xyz) | uvec4(0u, 0u, 0u, index.components));
        if (index.components == 4u)
            gputrace_put(at + 1u, gputrace_more(GPUTRACE_ROLE_INDEX, index.low.www) | uvec4(0u, 0u, 0u, 4u));
    }
}

/* ---- Statistics and histograms ---- */

/* Maps a float's bits to an integer with the same order. */
uint gputrace_ordered(uint bits) { return bits >= 0x80000000u ? ~bits : bits | 0x80000000u; }

/* Integer sums commute where float sums do not, so the total is exact and the same in any thread order. */
void gputrace_add_exactly(uint sums, uint bits)
{
    uint exponent = bits >> 23u & 0xFFu;
    uint mantissa = (bits & 0x7FFFFFu) | (exponent == 0u ? 0u : 0x800000u);
    exponent = max(exponent, 1u);
    uint amount = mantissa << (exponent & 7u);
    uint at = sums + 2u * (exponent >> 3u);
    bool negative = bits >= 0x80000000u;
    uint before = atomicAdd(gputrace_words[at], negative ? 0u - amount : amount);
    if (negative ? before < amount : before + amount < before)
        atomicAdd(gputrace_words[at + 1u], negative ? 0xFFFFFFFFu : 1u);
}

void gputrace_add_to_stats(uint cell, uint bits)
{
    uint magnitude = bits & 0x7FFFFFFFu;
    bool finite = magnitude < 0x7F800000u;
    gputrace_count(cell + (finite ? GPUTRACE_CELL_COUNT : magnitude == 0x7F800000u ? GPUTRACE_STATS_INF : GPUTRACE_STATS_NAN), 1u);
    if (finite) {
        atomicMax(gputrace_words[cell + GPUTRACE_STATS_MIN], ~gputrace_ordered(bits));
        atomicMax(gputrace_words[cell + GPUTRACE_STATS_MAX], gputrace_ordered(bits));
        gputrace_add_exactly(cell + GPUTRACE_STATS_SUMS, bits);
    }
}

void gputrace_stats(gputrace_site site, gputrace_value v)
{
    if (!gputrace_call(site, true))
        return;
    uint cell = gputrace_wide_cell(GPUTRACE_STATS_AT(gputrace_scale), site.tag + 1u);
    gputrace_add_to_stats(cell, v.low.x);
    if (v.components > 1u)
        gputrace_add_to_stats(cell, v.low.y);
    if (v.components > 2u)
        gputrace_add_to_stats(cell, v.low.z);
    if (v.components > 3u)
        gputrace_add_to_stats(cell, v.low.w);
}

uint gputrace_bin(uint bits, float lo, float hi)
{
    float v = uintBitsToFloat(bits);
    if ((bits & 0x7FFFFFFFu) > 0x7F800000u)
        return GPUTRACE_HIST_BINS + 2u;
    if (bits == 0xFF800000u || v < lo)
        return GPUTRACE_HIST_BINS;
    if (bits == 0x7F800000u || v > hi)
        return GPUTRACE_HIST_BINS + 1u;

    /* Scaling first avoids overflow. A GPU's division is inexact, so products settle a value on an edge. */
    precise float offset = v * 0.5 - lo * 0.5;
    precise float width = hi * (0.5 / float(GPUTRACE_HIST_BINS)) - lo * (0.5 / float(GPUTRACE_HIST_BINS));
    precise float bin = width > 0.0 ? floor(offset / width) : float(GPUTRACE_HIST_BINS);
    bin += float((bin + 1.0) * width <= offset) - float(bin * width > offset);
    return min(uint(max(bin, 0.0)), GPUTRACE_HIST_BINS - 1u);
}

void gputrace_histogram(gputrace_site site, gputrace_value v, float lo, float hi)
{
    if (!gputrace_call(site, true))
        return;
    uint cell = gputrace_wide_cell(GPUTRACE_HISTOGRAMS_AT(gputrace_scale), site.tag + 1u);
    uint range = gputrace_mix(floatBitsToUint(lo) ^ gputrace_mix(floatBitsToUint(hi))) | 1u;
    uint known = gputrace_set_once(cell + GPUTRACE_HIST_RANGE, range);
    if (known == 0u) {
        gputrace_words[cell + GPUTRACE_HIST_LO] = floatBitsToUint(lo);
        gputrace_words[cell + GPUTRACE_HIST_HI] = floatBitsToUint(hi);
    } else if (known != range) {
        gputrace_words[cell + GPUTRACE_HIST_MIXED] = 1u;
    }

    uint counts = cell + GPUTRACE_HIST_COUNTS;
    gputrace_count(counts + 2u * gputrace_bin(v.low.x, lo, hi), 1u);
    if (v.components > 1u)
        gputrace_count(counts + 2u * gputrace_bin(v.low.y, lo, hi), 1u);
    if (v.components > 2u)
        gputrace_count(counts + 2u * gputrace_bin(v.low.z, lo, hi), 1u);
    if (v.components > 3u)
        gputrace_count(counts + 2u * gputrace_bin(v.low.w, lo, hi), 1u);
}

#endif /* GPUTRACE_DISABLE */
#endif /* GPUTRACE_GLSL */
