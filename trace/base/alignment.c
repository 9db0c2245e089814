/* The best alignment takes time for every pair of items, so long sequences are first cut at items that surely
 * pair. There are three ways, and each hands the stretches between its cuts to the next:
 *
 * 1. Items whose contents occur just once on each side, as in patience diff.
 * 2. A longest common subsequence of the shapes, by Wu, Manber, Myers and Miller's O(NP) method. Any number
 * of extra items on one side costs it only linear time.
 * 3. The greatest total likeness, by dynamic programming. */
#include "trace/base/alignment.h"

#include "trace/base/map.h"

enum {
    MAX_TABLE_CELLS = 1 << 22, /* of the third way */
    MAX_SNAKES = 1 << 24       /* of the second */
};

/* Items `first` to `end` - 1 of each side. */
struct stretch {
    size_t first[2], end[2];
};

struct aligner {
    struct task *task;
    const struct sequences *sequences;
    alignment *result;
};

typedef void align_function(const struct aligner *aligner, struct stretch stretch);

static size_t length_of(struct stretch stretch, int side)
{
    return stretch.end[side] - stretch.first[side];
}

static bool fits_table(struct stretch stretch)
{
    return (uint64_t)length_of(stretch, 0) * length_of(stretch, 1) <= MAX_TABLE_CELLS;
}

static void add_items(const struct aligner *aligner, size_t a, size_t b)
{
    (void)LIST_PUSH(aligner->task, aligner->result, (struct aligned_items){{a, b}});
}

static void fail_as_unlike(const struct aligner *aligner, struct stretch stretch)
{
    task_fail(
        aligner->task, GPUTRACE_E_LIMIT,
        "the runs have too little in common to align %zu dispatches of A with %zu of B: compare shorter "
        "parts of them",
        length_of(stretch, 0), length_of(stretch, 1));
}

/* Adds the cuts, which are in order, and has the stretches between them aligned. */
static void align_between(const struct aligner *aligner, struct stretch whole, const alignment *cuts,
                          align_function *align)
{
    for (size_t i = 0; i < cuts->count && task_running(aligner->task); i++) {
        const size_t *cut = cuts->items[i].of;
        align(aligner, (struct stretch){{whole.first[0], whole.first[1]}, {cut[0], cut[1]}});
        add_items(aligner, cut[0], cut[1]);
        whole.first[0] = cut[0] + 1;
        whole.first[1] = cut[1] + 1;
    }
    if (task_running(aligner->task))
        align(aligner, whole);
}

/* ---- 3. By likeness ---- */

enum move { TAKE_A, TAKE_B, TAKE_BOTH };

/* Fills in the best move from each pair of positions, working back from the ends. `totals` has room for two
 * rows. Where moves are equally good, items pair as early as they can. */
static void find_moves(const struct aligner *aligner, struct stretch stretch, uint8_t *moves,
                       uint64_t *totals)
{
    const struct sequences *sequences = aligner->sequences;
    size_t width = length_of(stretch, 1);
    for (size_t i = length_of(stretch, 0); i-- > 0 && task_running(aligner->task);) {
        uint64_t *row = totals + i % 2 * (width + 1);
        const uint64_t *next_row = totals + (i + 1) % 2 * (width + 1);
        for (size_t j = width; j-- > 0;) {
            unsigned likeness =
                sequences->likeness(sequences->context, stretch.first[0] + i, stretch.first[1] + j);
            uint64_t paired = next_row[j + 1] + likeness;
            row[j] = MAX(next_row[j], row[j + 1]);
            moves[i * width + j] = next_row[j] >= row[j + 1] ? TAKE_A : TAKE_B;
            if (likeness > 0 && paired >= row[j]) {
                row[j] = paired;
                moves[i * width + j] = TAKE_BOTH;
            }
        }
    }
}

static void align_by_likeness(const struct aligner *aligner, struct stretch stretch)
{
    size_t height = length_of(stretch, 0);
    size_t width = length_of(stretch, 1);
    if (height == 0 && width == 0)
        return;
    if (!fits_table(stretch)) {
        fail_as_unlike(aligner, stretch);
        return;
    }
    uint8_t *moves = allocate(aligner->task, height * width, 1);
    uint64_t *totals = allocate(aligner->task, 2 * (width + 1), sizeof *totals);
    if (moves && totals)
        find_moves(aligner, stretch, moves, totals);

    for (size_t i = 0, j = 0; (i < height || j < width) && moves && task_running(aligner->task);) {
        enum move move = i == height ? TAKE_B : TAKE_A;
        if (i < height && j < width)
            move = moves[i * width + j];
        size_t a = move == TAKE_B ? NOT_ALIGNED : stretch.first[0] + i++;
        size_t b = move == TAKE_A ? NOT_ALIGNED : stretch.first[1] + j++;
        add_items(aligner, a, b);
    }
    free(moves);
    free(totals);
}

/* ---- 2. By shapes ---- */

/* A run of equal shapes, after one item that is left out. On diagonal k, item x of the shorter side meets
 * item x + k of the longer. */
struct snake {
    int32_t diagonal;
    int32_t start, end; /* on the longer side */
    uint32_t previous;  /* the snake before it, plus one; or 0 */
};

struct shape_search {
    struct task *task;
    const struct item_keys *shorter, *longer;
    int32_t shorter_count, longer_count;
    LIST(struct snake) snakes;
    uint32_t *furthest; /* by diagonal, which may be negative: a snake plus one, or 0 */
};

static int32_t reach_of(const struct shape_search *search, int32_t diagonal)
{
    uint32_t snake = search->furthest[diagonal];
    return snake ? search->snakes.items[snake - 1].end : -1;
}

static void extend_diagonal(struct shape_search *search, int32_t k)
{
    int32_t from_below = reach_of(search, k - 1) + 1;
    int32_t from_above = reach_of(search, k + 1);
    struct snake snake = {.diagonal = k,
                          .start = MAX(from_below, from_above),
                          .previous = search->furthest[from_below > from_above ? k - 1 : k + 1]};
    int32_t y = snake.start;
    while (y - k >= 0 && y - k < search->shorter_count && y < search->longer_count &&
           search->shorter[y - k].shape == search->longer[y].shape)
        y++;
    snake.end = y;
    if (LIST_PUSH(search->task, &search->snakes, snake))
        search->furthest[k] = (uint32_t)search->snakes.count;
}

/* Returns the last snake, plus one; or 0 if the search gave up. */
static uint32_t find_snakes(struct shape_search *search)
{
    int32_t surplus = search->longer_count - search->shorter_count;
    for (int32_t p = 0; search->snakes.count < MAX_SNAKES && task_running(search->task); p++) {
        for (int32_t k = -p; k < surplus; k++)
            extend_diagonal(search, k);
        for (int32_t k = surplus + p; k >= surplus; k--)
            extend_diagonal(search, k);
        if (reach_of(search, surplus) >= search->longer_count)
            return search->furthest[surplus];
    }
    return 0;
}

static void reverse(alignment *cuts)
{
    for (size_t i = 0; i < cuts->count / 2; i++) {
        struct aligned_items item = cuts->items[i];
        cuts->items[i] = cuts->items[cuts->count - 1 - i];
        cuts->items[cuts->count - 1 - i] = item;
    }
}

static bool cut_by_shapes(const struct aligner *aligner, struct stretch stretch, alignment *cuts)
{
    int longer = length_of(stretch, 1) >= length_of(stretch, 0);
    struct shape_search search = {.task = aligner->task,
                                  .shorter = aligner->sequences->keys[!longer] + stretch.first[!longer],
                                  .longer = aligner->sequences->keys[longer] + stretch.first[longer],
                                  .shorter_count = (int32_t)length_of(stretch, !longer),
                                  .longer_count = (int32_t)length_of(stretch, longer)};
    uint32_t *furthest =
        allocate(aligner->task, length_of(stretch, 0) + length_of(stretch, 1) + 3, sizeof *furthest);
    if (!furthest)
        return false;
    search.furthest = furthest + search.shorter_count + 1;

    uint32_t last = find_snakes(&search);
    for (uint32_t at = last; at; at = search.snakes.items[at - 1].previous) {
        struct snake snake = search.snakes.items[at - 1];
        for (int32_t y = snake.end; y-- > snake.start;) {
            struct aligned_items cut;
            cut.of[longer] = stretch.first[longer] + (size_t)y;
            cut.of[!longer] = stretch.first[!longer] + (size_t)(y - snake.diagonal);
            (void)LIST_PUSH(aligner->task, cuts, cut);
        }
    }
    reverse(cuts);
    free(search.snakes.items);
    free(furthest);
    return last != 0;
}

static void align_by_shapes(const struct aligner *aligner, struct stretch stretch)
{
    alignment cuts = {0};
    if (fits_table(stretch) || cut_by_shapes(aligner, stretch, &cuts))
        align_between(aligner, stretch, &cuts, align_by_likeness);
    else
        fail_as_unlike(aligner, stretch);
    free(cuts.items);
}

/* ---- 1. By contents ---- */

#define REPEATED (MAP_ABSENT - 1)

/* Lists the pairs whose contents no other item has, in the order of the first side. */
static void find_unique_pairs(const struct aligner *aligner, alignment *pairs)
{
    const struct sequences *sequences = aligner->sequences;
    struct map by_contents[2] = {{0}, {0}};
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < sequences->counts[side]; i++) {
            uint64_t key = sequences->keys[side][i].contents;
            map_put(aligner->task, &by_contents[side], key,
                    map_get(&by_contents[side], key) == MAP_ABSENT ? i : REPEATED);
        }
    }
    for (size_t a = 0; a < sequences->counts[0]; a++) {
        uint64_t key = sequences->keys[0][a].contents;
        uint32_t b = map_get(&by_contents[1], key);
        if (b < REPEATED && map_get(&by_contents[0], key) == a)
            (void)LIST_PUSH(aligner->task, pairs, (struct aligned_items){{a, b}});
    }
    map_free(&by_contents[0]);
    map_free(&by_contents[1]);
}

/* Gives the most pairs that are in order on the second side too: a longest increasing subsequence. */
static void keep_ordered(struct task *task, const alignment *pairs, alignment *cuts)
{
    size_t *tails = allocate(task, pairs->count, sizeof *tails); /* the best last pair for each length */
    size_t *previous = allocate(task, pairs->count, sizeof *previous);
    size_t longest = 0;
    for (size_t i = 0; tails && previous && i < pairs->count; i++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (pairs->items[tails[middle]].of[1] < pairs->items[i].of[1])
                low = middle + 1;
            else
                high = middle;
        }
        previous[i] = low > 0 ? tails[low - 1] : NOT_ALIGNED;
        tails[low] = i;
        longest = MAX(longest, low + 1);
    }
    for (size_t i = longest > 0 ? tails[longest - 1] : NOT_ALIGNED; i != NOT_ALIGNED; i = previous[i])
        (void)LIST_PUSH(task, cuts, pairs->items[i]);
    reverse(cuts);
    free(tails);
    free(previous);
}

bool align_sequences(struct task *task, const struct sequences *sequences, alignment *result)
{
    assert(sequences->counts[0] < INT32_MAX / 2 && sequences->counts[1] < INT32_MAX / 2);
    struct aligner aligner = {.task = task, .sequences = sequences, .result = result};
    struct stretch whole = {.end = {sequences->counts[0], sequences->counts[1]}};
    alignment unique = {0};
    alignment cuts = {0};
    if (!fits_table(whole)) {
        find_unique_pairs(&aligner, &unique);
        keep_ordered(task, &unique, &cuts);
    }
    align_between(&aligner, whole, &cuts, align_by_shapes);
    free(unique.items);
    free(cuts.items);
    return task_running(task);
}
