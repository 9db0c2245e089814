/* The guard buffer: a storage buffer of words that a guarded kernel shares with its host. It has a record of
 * each kind of fault, and then a table of the ranges of device addresses. An address takes two words, low
 * word first. */
#pragma once

/* The record of one kind of fault. */
enum {
    FAULT_AT_COUNT = 0,
    FAULT_AT_FIRST = 1, /* two words that describe the first fault */
    FAULT_AT_LATER = 3, /* where each later one puts its two words */
    FAULT_WORDS = 5,
};

enum {
    GUARD_AT_STRAY_ADDRESS = 0,           /* a fault, described by its address */
    GUARD_AT_BAD_LOAD = FAULT_WORDS,      /* a fault, described by the index and the length of its array */
    GUARD_AT_BAD_STORE = 2 * FAULT_WORDS, /* the same */
    GUARD_FAULT_WORDS = 3 * FAULT_WORDS,
    GUARD_AT_RANGES = GUARD_FAULT_WORDS,
};

/* A range of addresses as the kernel computes them. The ranges are sorted by their starts, and their number
 * is made up to a power of two with empty ones at the highest address. */
enum {
    RANGE_AT_START = 0,
    RANGE_AT_END = 2,
    RANGE_AT_SHIFT = 4,    /* what to add to such an address to get the real one */
    RANGE_AT_WAS_READ = 6, /* a load sets it to 1, if indices are checked */
    RANGE_AT_SPARE = 7,    /* and a store sets this */
    RANGE_WORDS = 8,
};

/* The size of the sink, to which stray accesses are sent. No kernel reads or writes so much in one
 * instruction. */
enum { GUARD_SINK_BYTES = 1 << 18 };

/* The room to leave after a range. A matrix may take more bytes than the guard expects of its type. */
enum { GUARD_SLACK_BYTES = 256 };
