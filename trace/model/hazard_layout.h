/* How a watch packs a finding about memory into an entry. The GLSL runtime and gpu/races write these words,
 * and hazard.c reads them, so this file holds only what both languages can parse. docs/format.md describes
 * the entries. */
#ifndef GPUTRACE_HAZARD_LAYOUT_H /* GLSL has no #pragma once */
#define GPUTRACE_HAZARD_LAYOUT_H

/* The kinds and the role that only watches write. A record of the last kind that has no value is a loop's. */
#define GPUTRACE_KIND_UNDEFINED       13u
#define GPUTRACE_KIND_SUSPECT_OR_LOOP 14u
#define GPUTRACE_ROLE_OTHER           8u /* the other thread's group, how many dispatches earlier, and its module */

/* What a thread was doing. */
#define GPUTRACE_ACCESS_READ         0u
#define GPUTRACE_ACCESS_WRITE        1u
#define GPUTRACE_ACCESS_ATOMIC       2u /* an update */
#define GPUTRACE_ACCESS_BARRIER      3u
#define GPUTRACE_ACCESS_END          4u
#define GPUTRACE_ACCESS_ATOMIC_READ  5u /* a load, or a compare-and-swap that failed */
#define GPUTRACE_ACCESS_ATOMIC_STORE 6u

/* What is wrong. The plain cause of a race is that there is no barrier, and that of an index is its array's
 * size. */
#define GPUTRACE_CAUSE_PLAIN          0u
#define GPUTRACE_CAUSE_WRONG_BARRIER  1u /* there may be one, but not for this memory */
#define GPUTRACE_CAUSE_OTHER_GROUP    2u
#define GPUTRACE_CAUSE_OTHER_DISPATCH 3u
#define GPUTRACE_CAUSE_NARROW_SCOPE   4u /* of an atomic */
#define GPUTRACE_CAUSE_SHORT_BINDING  5u /* the size is how many elements it holds */
#define GPUTRACE_CAUSE_PAST_BYTES     6u /* the index is an offset, and the size is in bytes */
#define GPUTRACE_CAUSE_PAST_BUFFER    7u /* the same, for the buffer just below a device address */
#define GPUTRACE_CAUSE_NO_BUFFER      8u /* the index and the size are the two halves of a device address */
#define GPUTRACE_CAUSE_REPORTED       9u /* by another tool: the entry's text says what, and a size is in bytes */

/* The second operand holds the other thread's location, what that thread did, what this one did, and the
 * cause. */
#define GPUTRACE_OTHER_ACCESS_SHIFT 20u
#define GPUTRACE_OWN_ACCESS_SHIFT   24u
#define GPUTRACE_CAUSE_SHIFT        28u
#define GPUTRACE_ACCESS_MASK        15u

/* Unless it is an array's size, the third operand holds the number of indices, and above that the second one.
 * The number counts only if the tag has no format, which otherwise has a place for each index. */
#define GPUTRACE_RANK_MASK          3u
#define GPUTRACE_SECOND_INDEX_SHIFT 2u

#endif
