/* How the race watch packs what it found into an entry. The GLSL runtime writes these words and hazard.h
 * reads them, so this file holds only what both languages can parse. docs/format.md describes the entries. */
#ifndef GPUTRACE_HAZARD_LAYOUT_H /* GLSL has no #pragma once */
#define GPUTRACE_HAZARD_LAYOUT_H

/* What a thread was doing. */
#define GPUTRACE_ACCESS_READ    0u
#define GPUTRACE_ACCESS_WRITE   1u
#define GPUTRACE_ACCESS_ATOMIC  2u
#define GPUTRACE_ACCESS_BARRIER 3u
#define GPUTRACE_ACCESS_END     4u

/* The second operand holds the other thread's location, then what that thread did, then what this one did. */
#define GPUTRACE_OTHER_ACCESS_SHIFT 20u
#define GPUTRACE_OWN_ACCESS_SHIFT   24u
#define GPUTRACE_ACCESS_MASK        15u

/* Unless it is an array's size, the third operand holds the number of indices, and above that the second one.
 */
#define GPUTRACE_RANK_MASK          3u
#define GPUTRACE_SECOND_INDEX_SHIFT 2u

#endif
