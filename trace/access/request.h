/* A request is one access by a whole warp. This is what it costs in a model of NVIDIA's memory system, which
 * docs/slow-kernels.md describes. Global memory moves whole sectors. Shared memory has a bank for each word
 * of a row, and takes one wavefront for each different word that is wanted from one bank. */
#pragma once

#include "trace/base/common.h"

enum {
    SECTOR_BYTES = 32,
    BANKS = 32,
    BANK_BYTES = 4,
    ROW_BYTES = BANKS * BANK_BYTES, /* a word of every bank, and also a cache line of global memory */
    WIDEST_ACCESS = 16,             /* bytes that one lane can move in one instruction */
    MAX_WARP = 128                  /* lanes */
};

/* The bytes that one lane accesses. */
struct touch {
    uint64_t address;
    uint32_t bytes; /* 0 if the lane is inactive */
};

/* It borrows its lanes. */
struct request_view {
    const struct touch *lanes;
    unsigned width; /* at most MAX_WARP */
    bool is_shared; /* shared memory, and not global */
};

struct cost {
    uint64_t actual, ideal; /* in sectors, or in wavefronts for shared memory */
    uint64_t bytes;         /* distinct ones */
};

static inline void cost_add(struct cost *sum, struct cost part)
{
    sum->actual += part.actual;
    sum->ideal += part.ideal;
    sum->bytes += part.bytes;
}

struct cost request_cost(struct request_view request);

/* How many lanes go through the banks together. The wider the accesses are, the fewer. */
unsigned lanes_per_phase(struct request_view request);

/* How the addresses of the active lanes are arranged. */
struct request_shape {
    unsigned active;  /* lanes */
    uint64_t lowest;  /* address */
    uint32_t bytes;   /* of the widest lane */
    uint64_t spacing; /* the greatest common divisor of the distances between lanes */
    int64_t stride;   /* the distance for each lane, from the first active one to the next */
    bool is_regular;  /* every lane keeps to that stride */
};

struct request_shape request_shape(struct request_view request);

/* ---- padding.c ---- */

/* Adding `bytes` after every `pitch` bytes of an array brings a request down to so many wavefronts. */
struct padding {
    uint64_t pitch, bytes, wavefronts;
};

/* Finds the least padding that does best for a request to shared memory. Returns false if none helps. */
bool find_padding(struct request_view request, struct padding *padding);

/* ---- request_picture.c ---- */

enum { PICTURE_ROWS = 64, NO_LANE = 0xFF };

/* A request as rows of 32 words. A row is a cache line of global memory, or a wavefront through the banks.
 * Rows past PICTURE_ROWS are left out. */
struct request_picture {
    unsigned rows;
    uint64_t addresses[PICTURE_ROWS];   /* of each cache line */
    uint8_t lanes[PICTURE_ROWS][BANKS]; /* the lowest that accesses each word, or NO_LANE */
};

void draw_request(struct request_view request, struct request_picture *picture);
