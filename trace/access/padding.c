/* Looks for padding that removes a bank conflict. It guesses the length of the array's rows from the lanes'
 * addresses, and prices the request with each amount of padding in turn. */
#include "trace/access/request.h"

/* The wavefronts that the request would need with that padding. Rows are counted from `origin`. */
static uint64_t wavefronts_with(struct request_view request, uint64_t origin, uint64_t pitch, uint64_t bytes)
{
    struct touch padded[MAX_WARP];
    for (unsigned i = 0; i < request.width; i++) {
        uint64_t row = (request.lanes[i].address - origin) / pitch;
        padded[i] = request.lanes[i];
        padded[i].address += row * bytes;
    }
    return request_cost((struct request_view){.lanes = padded, .width = request.width, .is_shared = true})
        .actual;
}

/* Tries each amount of padding for one pitch, in steps that keep the elements aligned. */
static void try_pitch(struct request_view request, const struct request_shape *shape, uint64_t pitch,
                      struct padding *best)
{
    /* A gap after each row of the banks is counted from address 0, as in a[i + i / 32]. */
    uint64_t origin = pitch == ROW_BYTES ? 0 : shape->lowest;
    uint64_t step = MAX(MIN(shape->bytes, WIDEST_ACCESS), BANK_BYTES);
    for (uint64_t bytes = step; bytes < ROW_BYTES; bytes += step) {
        uint64_t wavefronts = wavefronts_with(request, origin, pitch, bytes);
        if (wavefronts < best->wavefronts)
            *best = (struct padding){.pitch = pitch, .bytes = bytes, .wavefronts = wavefronts};
    }
}

bool find_padding(struct request_view request, struct padding *padding)
{
    struct request_shape shape = request_shape(request);
    *padding = (struct padding){.wavefronts = request_cost(request).actual};

    /* Lanes that go down a column are one row of the array apart. */
    uint64_t stride = shape.stride < 0 ? -(uint64_t)shape.stride : (uint64_t)shape.stride;
    if (stride >= SECTOR_BYTES)
        try_pitch(request, &shape, stride, padding);
    else if (shape.spacing >= SECTOR_BYTES)
        try_pitch(request, &shape, shape.spacing, padding);

    /* Any other pattern may gain from a gap after each row of the banks. */
    try_pitch(request, &shape, ROW_BYTES, padding);
    return padding->bytes > 0;
}
