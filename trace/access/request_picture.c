/* Lays a request out as rows of words, for the explorer to draw. */
#include "trace/access/request.h"

struct picture_builder {
    struct request_picture *picture;
    bool is_shared;
    unsigned first_row;                  /* of the current phase; later lanes cannot join earlier rows */
    uint64_t words[PICTURE_ROWS][BANKS]; /* the number of the word that each cell stands for */
};

static uint64_t line_address(uint64_t word)
{
    return word / BANKS * ROW_BYTES;
}

/* A word of global memory belongs in its cache line's row. One of shared memory can go in any row in which
 * its bank is free or has the same word. */
static bool fits_row(const struct picture_builder *builder, unsigned row, uint64_t word)
{
    if (!builder->is_shared)
        return builder->picture->addresses[row] == line_address(word);
    unsigned bank = word % BANKS;
    return builder->picture->lanes[row][bank] == NO_LANE || builder->words[row][bank] == word;
}

static void add_word(struct picture_builder *builder, uint64_t word, unsigned lane)
{
    struct request_picture *picture = builder->picture;
    unsigned row = builder->first_row;
    while (row < picture->rows && !fits_row(builder, row, word))
        row++;
    if (row == PICTURE_ROWS)
        return;

    unsigned bank = word % BANKS;
    picture->rows = MAX(picture->rows, row + 1);
    picture->addresses[row] = line_address(word);
    picture->lanes[row][bank] = (uint8_t)MIN(picture->lanes[row][bank], lane);
    builder->words[row][bank] = word;
}

void draw_request(struct request_view request, struct request_picture *picture)
{
    *picture = (struct request_picture){0};
    memset(picture->lanes, NO_LANE, sizeof picture->lanes);
    struct picture_builder builder = {.picture = picture, .is_shared = request.is_shared};
    unsigned phase_lanes = lanes_per_phase(request);

    for (unsigned lane = 0; lane < request.width; lane++) {
        struct touch touch = request.lanes[lane];
        if (request.is_shared && lane % phase_lanes == 0)
            builder.first_row = picture->rows;
        if (!touch.bytes)
            continue;

        uint64_t first = touch.address / BANK_BYTES;
        uint64_t count = divide_up(touch.address % BANK_BYTES + MIN(touch.bytes, ROW_BYTES), BANK_BYTES);
        for (uint64_t word = first; word < first + count; word++)
            add_word(&builder, word, lane);
    }
}
