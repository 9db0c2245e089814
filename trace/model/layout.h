/* The debug buffer, as kernels write it and hosts read it: see docs/format.md. `make headers` copies the part
 * between the markers into the kernel headers, so it holds only what every kernel language can parse. */
#pragma once

/* layout begins */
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
/* layout ends */
