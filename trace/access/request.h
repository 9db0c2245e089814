/* One access by a whole warp, and what it costs in a model of NVIDIA's memory system: see docs/speed.md. */
#pragma once

#include "trace/base/common.h"

enum {
    SECTOR_BYTES = 32,
    BANKS = 32,
    BANK_BYTES = 4,
    ROW_BYTES = BANKS * BANK_BYTES,
    WIDEST_ACCESS = 16,
    MAX_WARP = 128
};

struct touch {
    uint64_t address;
    uint32_t bytes; /* 0 if the lane sat it out */
};

struct request_view {
    const struct touch *lanes;
    unsigned width;
    bool is_shared;
};

/* In sectors, or in wavefronts if it is shared. */
struct cost {
    uint64_t actual, ideal;
    uint64_t bytes; /* distinct ones */
};

struct cost request_cost(struct request_view request);

struct request_shape {
    uint64_t lowest;
    uint32_t bytes;   /* of the widest lane */
    unsigned active;  /* lanes */
    uint64_t spacing; /* the greatest common divisor of the distances between lanes */
    int64_t stride;   /* from the first active lane to the next */
    bool is_regular;  /* every lane keeps to that stride */
};

struct request_shape request_shape(struct request_view request);

/* Adding `bytes` to each row of `pitch` bytes gives this cost. */
struct padding {
    uint64_t pitch, bytes, wavefronts;
};

/* The least padding that does best. False if none helps. */
bool find_padding(struct request_view request, struct padding *padding);

/* A request as rows of 32 words: lines of global memory, or wavefronts through the banks. */
enum { PICTURE_ROWS = 64, NO_LANE = 0xFF };

struct request_picture {
    unsigned rows;
    uint64_t addresses[PICTURE_ROWS];   /* of a line */
    uint8_t lanes[PICTURE_ROWS][BANKS]; /* the first on each word */
};

void draw_request(struct request_view request, struct request_picture *picture);
