#include "trace/query/sieve.h"

#include "trace/query/columns.h"
#include "trace/query/pieces.h"

enum { NARROW_TYPES = TYPE_I64, STRIP_PIECES = STRIP_SLOTS / ZONE_SLOTS };

/* A test against constants, as ranges of keys. */
struct ranges {
    bool usable;
    struct key_range by_type[NARROW_TYPES];
};

/* Answers to tests that depend only on the call site, for one dispatch. */
struct memo {
    const struct dispatch *dispatch;
    struct map answers;
    uint32_t tag_hints; /* of the tags that could pass */
};

struct sieve {
    struct task *task;
    const struct trace *trace;
    const struct filter *filter;
    struct ranges *ranges; /* by node */
    struct memo memos[MAX_WORKERS];
};

/* Some pieces of a block, side by side. */
struct strip {
    struct sieve *sieve;
    struct memo *memo;
    const struct block *block;
    const struct geometry *geometry;
    size_t count, words;
    const uint8_t *origins; /* the number of each piece in the block */
    struct slot_columns columns;
};

/* Three-valued: `maybe` includes `yes`. */
struct verdict {
    uint64_t yes[STRIP_WORDS], maybe[STRIP_WORDS];
};

struct sieve *sieve_create(struct task *task, const struct trace *trace, const struct filter *filter)
{
    struct sieve *sieve = allocate(task, 1, sizeof *sieve);
    struct ranges *ranges = allocate(task, filter->nodes.count, sizeof *ranges);
    if (!sieve || !ranges) {
        free(sieve);
        free(ranges);
        return NULL;
    }
    *sieve = (struct sieve){.task = task, .trace = trace, .filter = filter, .ranges = ranges};
    for (size_t i = 0; i < filter->nodes.count; i++)
        for (int type = TYPE_BOOL; type < NARROW_TYPES; type++)
            ranges[i].usable = node_key_range(filter, (int)i, type, &ranges[i].by_type[type]);
    return sieve;
}

void sieve_free(struct sieve *sieve)
{
    if (!sieve)
        return;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        map_free(&sieve->memos[i].answers);
    free(sieve->ranges);
    free(sieve);
}

static const struct node *node_at(const struct strip *strip, int index)
{
    return &strip->sieve->filter->nodes.items[index];
}

static void test_range(const struct strip *strip, const uint32_t *values, uint32_t mask,
                       struct key_range range, uint64_t *bits)
{
    column_in_range(values, strip->count, mask, range.low, range.high, bits);
    for (size_t i = 0; range.inverted && i < strip->words; i++)
        bits[i] = ~bits[i];
}

static void test_label(const struct strip *strip, uint32_t mask, uint32_t label, uint64_t *bits)
{
    column_in_range(strip->columns.label, strip->count, mask, label, label, bits);
}

/* Turns a row-major index within a box into the place along one axis. */
static void along_axis(const struct strip *strip, uint32_t *index, const uint64_t box[3], unsigned axis)
{
    column_divide(index, strip->count, axis == 0 ? 1 : axis == 1 ? box[0] : box[0] * box[1]);
    if (axis == 0 ? box[1] * box[2] > 1 : axis == 1 && box[2] > 1)
        column_modulo(index, strip->count, box[axis]);
}

static void load_groups(const struct strip *strip, uint32_t *out)
{
    memcpy(out, strip->columns.group, strip->count * sizeof *out);
}

static void load_locals(const struct strip *strip, uint32_t *out)
{
    column_extract(strip->columns.site, strip->count, 0, GPUTRACE_LOCAL_MASK, out);
}

static bool coordinate_column(const struct strip *strip, enum coordinate coordinate, uint32_t *out);

/* out = major * factor + minor */
static bool combine(const struct strip *strip, uint64_t factor, enum coordinate minor, uint32_t *out)
{
    column addend;
    bool ok = coordinate_column(strip, minor, addend);
    column_scale_add(out, strip->count, (uint32_t)factor, addend);
    return ok;
}

/* The row-major index of the three coordinates from `x` on. */
static bool flatten(const struct strip *strip, enum coordinate x, const uint64_t box[3], uint32_t *out)
{
    int axis = geometry_rank(strip->geometry) - 1;
    bool ok = coordinate_column(strip, x + axis, out);
    while (ok && axis-- > 0)
        ok = combine(strip, box[axis], x + axis, out);
    return ok;
}

/* Where slots hold a group and a local index. */
static bool column_from_groups(const struct strip *strip, enum coordinate coordinate,
                               const uint64_t group_size[3], uint32_t *out)
{
    const struct geometry *g = strip->geometry;
    if (coordinate == COORD_THREAD)
        return flatten(strip, COORD_X, g->size, out);
    if (coordinate <= COORD_Z) {
        unsigned axis = coordinate - COORD_X;
        return coordinate_column(strip, COORD_GROUP_X + axis, out) &&
               combine(strip, group_size[axis], COORD_LOCAL_X + axis, out);
    }
    bool is_local = coordinate >= COORD_LOCAL;
    enum coordinate whole = is_local ? COORD_LOCAL : COORD_GROUP;
    (is_local ? load_locals : load_groups)(strip, out);
    if (coordinate != whole)
        along_axis(strip, out, is_local ? group_size : g->groups, coordinate - whole - 1);
    return true;
}

/* Where slots hold a thread number. */
static bool column_from_threads(const struct strip *strip, enum coordinate coordinate,
                                const uint64_t group_size[3], uint32_t *out)
{
    const struct geometry *g = strip->geometry;
    if (coordinate <= COORD_Z) {
        load_groups(strip, out);
        if (coordinate != COORD_THREAD)
            along_axis(strip, out, g->size, coordinate - COORD_X);
        return true;
    }
    if (coordinate == COORD_GROUP || coordinate == COORD_LOCAL)
        return flatten(strip, coordinate + 1, coordinate == COORD_GROUP ? g->groups : group_size, out);
    bool is_local = coordinate > COORD_LOCAL;
    unsigned axis = coordinate - (is_local ? COORD_LOCAL_X : COORD_GROUP_X);
    if (!coordinate_column(strip, COORD_X + axis, out))
        return false;
    (is_local ? column_modulo : column_divide)(out, strip->count, group_size[axis]);
    return true;
}

static bool coordinate_column(const struct strip *strip, enum coordinate coordinate, uint32_t *out)
{
    const struct geometry *g = strip->geometry;
    const uint64_t group_size[3] = {g->group_size[0], g->group_size[1], g->group_size[2]};
    if (!g->narrow || !coordinate_known(g, coordinate) || strip->block->survey->last_thread > INT32_MAX ||
        g->threads > INT32_MAX)
        return false;
    if (coordinate < COORD_SUBGROUP)
        return (g->by_thread ? column_from_threads : column_from_groups)(strip, coordinate, group_size, out);
    if (!coordinate_column(strip, COORD_LOCAL, out))
        return false;
    (coordinate == COORD_LANE ? column_modulo : column_divide)(out, strip->count, lanes_per_subgroup(g));
    return true;
}

/* A coordinate, divided by any number of positive whole constants. */
static bool number_column(const struct strip *strip, const struct node *node, uint32_t *out)
{
    if (node->kind == NODE_COORDINATE)
        return coordinate_column(strip, node->which, out);
    if (node->kind != NODE_DIVIDE && node->kind != NODE_MODULO)
        return false;
    const struct node *divisor = node_at(strip, node->right);
    if (divisor->kind != NODE_CONSTANT || divisor->constant.type != TYPE_U64 ||
        !number_column(strip, node_at(strip, node->left), out))
        return false;
    (node->kind == NODE_DIVIDE ? column_divide : column_modulo)(out, strip->count, divisor->constant.bits);
    return true;
}

static void test_values_of_type(const struct strip *strip, int index, enum type type, uint64_t *bits)
{
    const uint32_t *values = strip->columns.value;
    uint32_t magnitude = (uint32_t)type_mask(type) >> 1;
    enum node_kind kind = node_at(strip, index)->kind;
    if (kind == NODE_IS_NAN || kind == NODE_IS_INF) {
        uint64_t low = type_is_float(type) ? infinity_bits(type) + (kind == NODE_IS_NAN) : UINT64_MAX;
        column_in_range(values, strip->count, magnitude, low, kind == NODE_IS_NAN ? magnitude : low, bits);
        return;
    }
    column keys;
    column_keys(values, strip->count, type, keys);
    test_range(strip, keys, UINT32_MAX, strip->sieve->ranges[index].by_type[type], bits);
}

static void test_values(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict)
{
    const struct block_survey *survey = strip->block->survey;
    uint64_t of_type[STRIP_WORDS], holds[STRIP_WORDS];
    memset(verdict, 0, sizeof *verdict);
    FOR_EACH_BIT (type, survey->types & ((1u << NARROW_TYPES) - 2)) {
        uint64_t any = 0;
        test_label(strip, make_label(0, 15, 0), make_label(0, type, 0), of_type);
        for (size_t i = 0; i < strip->words; i++)
            any |= of_type[i] & wanted[i];
        if (!any)
            continue;
        test_values_of_type(strip, index, type, holds);
        for (size_t i = 0; i < strip->words; i++)
            verdict->maybe[i] = verdict->yes[i] |= of_type[i] & holds[i];
    }
    if (survey->simple)
        return;
    column_in_range(strip->columns.site, strip->count, UINT32_MAX, 1u << GPUTRACE_COMPONENTS_SHIFT,
                    UINT32_MAX, holds);
    column_in_range(strip->columns.label, strip->count, make_label(0, 15, 0), make_label(0, TYPE_I64, 0),
                    UINT32_MAX, of_type);
    for (size_t i = 0; i < strip->words; i++) {
        verdict->yes[i] &= ~holds[i];
        verdict->maybe[i] |= holds[i] | of_type[i];
    }
}

static bool holds_at(const struct strip *strip, int index, size_t slot)
{
    struct entry entry;
    entry_read(strip->block->dispatch,
               strip->block->position +
                   (uint32_t)((size_t)ZONE_SLOTS * strip->origins[slot / ZONE_SLOTS] + slot % ZONE_SLOTS),
               &entry);
    return node_holds(strip->sieve->filter, index, &(struct subject){.entry = &entry});
}

/* Evaluates the test once for each call site, and remembers. */
static void test_sites(const struct strip *strip, int index, const uint64_t *wanted, uint64_t *bits)
{
    uint64_t last_key = UINT64_MAX;
    uint32_t answer = 0;
    for (size_t word = 0; word < strip->words; word++) {
        uint64_t found = 0;
        FOR_EACH_BIT (bit, wanted[word]) {
            size_t at = 64 * word + bit;
            uint64_t location = strip->columns.site[at] >> GPUTRACE_LOCATION_SHIFT & GPUTRACE_LOCATION_MASK;
            uint64_t key = ((uint64_t)index << 20 | location) << 32 | strip->columns.label[at];
            if (key != last_key && (answer = map_get(&strip->memo->answers, key)) == MAP_ABSENT) {
                answer = holds_at(strip, index, at);
                map_put(strip->sieve->task, &strip->memo->answers, key, answer);
            }
            last_key = key;
            found |= (uint64_t)answer << bit;
        }
        bits[word] = found;
    }
}

static bool lines_are_locations(const struct symbols *symbols)
{
    return symbols->files.count == 0 || (symbols->files.count == 1 && symbols->files.items[0].base == 0);
}

static void test_site_field(const struct strip *strip, int index, const uint64_t *wanted, uint64_t *bits)
{
    const struct node *node = node_at(strip, index);
    const struct ranges *ranges = &strip->sieve->ranges[index];
    const struct symbols *symbols = strip->block->dispatch->symbols;
    struct key_range lines = ranges->by_type[TYPE_U32];
    uint32_t tag;
    if (node->kind == NODE_KIND_IS) {
        test_label(strip, make_label(0, 0, 15), make_label(0, 0, (uint32_t)node->which), bits);
    } else if (node->kind == NODE_TAG_IS && !symbols->ambiguous) {
        test_label(strip, GPUTRACE_TAG_MASK, tag_number(symbols, node->name, &tag) ? tag : UINT32_MAX, bits);
    } else if (ranges->usable && !lines.inverted && node_at(strip, node->left)->kind == NODE_LINE &&
               lines_are_locations(symbols)) {
        column locations;
        column_extract(strip->columns.site, strip->count, GPUTRACE_LOCATION_SHIFT, GPUTRACE_LOCATION_MASK,
                       locations);
        column_in_range(locations, strip->count, UINT32_MAX, MAX(lines.low, 1), lines.high, bits);
    } else {
        test_sites(strip, index, wanted, bits);
    }
}

static void test_site(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict)
{
    uint64_t large_tags[STRIP_WORDS] = {0};
    test_site_field(strip, index, wanted, verdict->yes);
    if (!strip->block->survey->simple)
        test_label(strip, GPUTRACE_TAG_MASK, GPUTRACE_TAG_MASK, large_tags);
    for (size_t i = 0; i < strip->words; i++) {
        verdict->maybe[i] = verdict->yes[i] | large_tags[i];
        verdict->yes[i] &= ~large_tags[i];
    }
}

static bool tests_whole_value(const struct strip *strip, int index)
{
    const struct node *node = node_at(strip, index);
    bool simple_test =
        strip->sieve->ranges[index].usable || node->kind == NODE_IS_NAN || node->kind == NODE_IS_INF;
    return simple_test && node_at(strip, node->left)->kind == NODE_VALUE &&
           node_at(strip, node->left)->component <= 0;
}

static void settle(struct verdict *verdict, bool yes, bool maybe)
{
    memset(verdict->yes, yes ? 0xFF : 0, sizeof verdict->yes);
    memset(verdict->maybe, maybe ? 0xFF : 0, sizeof verdict->maybe);
}

static void judge_leaf(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict)
{
    const struct node *node = node_at(strip, index);
    const struct ranges *ranges = &strip->sieve->ranges[index];
    column numbers;
    if (node->uses <= USES_DISPATCH) {
        struct entry entry = {.dispatch = strip->block->dispatch};
        bool holds = node_holds(strip->sieve->filter, index, &(struct subject){.entry = &entry});
        settle(verdict, holds, holds);
    } else if (node->uses < USES_THREAD) {
        test_site(strip, index, wanted, verdict);
    } else if (tests_whole_value(strip, index)) {
        test_values(strip, index, wanted, verdict);
    } else if (ranges->usable && number_column(strip, node_at(strip, node->left), numbers)) {
        test_range(strip, numbers, UINT32_MAX, ranges->by_type[TYPE_U32], verdict->yes);
        memcpy(verdict->maybe, verdict->yes, sizeof verdict->maybe);
    } else {
        settle(verdict, false, true);
    }
}

/* The verdict is meaningful only at the `wanted` slots, so a test that none of them needs is skipped. */
static void judge(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict)
{
    const struct node *node = node_at(strip, index);
    uint64_t open[STRIP_WORDS] = {0}, any_open = 0;
    if (node->kind > NODE_NOT) {
        judge_leaf(strip, index, wanted, verdict);
        return;
    }
    judge(strip, node->left, wanted, verdict);
    if (node->kind == NODE_NOT) {
        for (size_t i = 0; i < strip->words; i++) {
            uint64_t yes = verdict->yes[i];
            verdict->yes[i] = ~verdict->maybe[i];
            verdict->maybe[i] = ~yes;
        }
        return;
    }
    bool both = node->kind == NODE_AND;
    for (size_t i = 0; i < strip->words; i++)
        any_open |= open[i] = wanted[i] & (both ? verdict->maybe[i] : ~verdict->yes[i]);
    if (!any_open)
        return;
    struct verdict right = {0};
    judge(strip, node->right, open, &right);
    for (size_t i = 0; i < strip->words; i++) {
        verdict->yes[i] = both ? verdict->yes[i] & right.yes[i] : verdict->yes[i] | right.yes[i];
        verdict->maybe[i] = both ? verdict->maybe[i] & right.maybe[i] : verdict->maybe[i] | right.maybe[i];
    }
}

static uint32_t passing_tag_hints(const struct filter *filter, int index, const struct symbols *symbols)
{
    const struct node *node = &filter->nodes.items[index];
    uint32_t tag, hints = 0;
    if (node->kind == NODE_AND || node->kind == NODE_OR) {
        uint32_t left = passing_tag_hints(filter, node->left, symbols),
                 right = passing_tag_hints(filter, node->right, symbols);
        return node->kind == NODE_AND ? left & right : left | right;
    }
    /* A slot holds no more of a large tag than that it is one. */
    if (node->kind == NODE_TAG_IS && !symbols->ambiguous)
        return tag_number(symbols, node->name, &tag) ? tag_hint(MIN(tag, GPUTRACE_TAG_MASK)) : 0;
    if (node->kind != NODE_TAG_CONTAINS || !node->name[strspn(node->name, "0123456789")])
        return UINT32_MAX;
    for (const struct tag_name *named = symbols->tags.items;
         named < symbols->tags.items + symbols->tags.count; named++)
        hints |= strstr(named->name, node->name) ? tag_hint(MIN(named->number, GPUTRACE_TAG_MASK)) : 0;
    return hints;
}

static struct memo *memo_for(struct sieve *sieve, const struct dispatch *dispatch, unsigned worker)
{
    struct memo *memo = &sieve->memos[worker];
    if (!memo->dispatch || memo->dispatch->symbols != dispatch->symbols)
        memo->tag_hints = passing_tag_hints(sieve->filter, sieve->filter->root, dispatch->symbols);
    if (memo->dispatch != dispatch)
        map_free(&memo->answers);
    memo->dispatch = dispatch;
    return memo;
}

/* Takes pieces from `first` on, and asks for as many of the next block's. */
static void load_strip(struct strip *strip, const struct pieces *own, const struct pieces *next, size_t first)
{
    size_t count = MIN(own->count - first, STRIP_PIECES);
    strip->origins = own->numbers + first;
    strip->words = count / 2;
    strip->count = count * ZONE_SLOTS;
    for (size_t i = 0; i < count; i++) {
        prefetch_next_block(strip->block, next, first + i, first + i + 1);
        block_split_slots(strip->block, (size_t)ZONE_SLOTS * strip->origins[i], ZONE_SLOTS, &strip->columns,
                          ZONE_SLOTS * i);
    }
}

static void judge_strip(const struct strip *strip, uint64_t *passed, uint64_t *undecided)
{
    uint64_t wanted[STRIP_WORDS] = {0};
    struct verdict verdict = {0};
    for (size_t i = 0; i < 2 * strip->words; i++)
        add_to_piece(wanted, i, piece_of(strip->block->mask, strip->origins[i]));
    judge(strip, strip->sieve->filter->root, wanted, &verdict);
    for (size_t i = 0; i < 2 * strip->words; i++) {
        uint32_t yes = piece_of(verdict.yes, i);
        add_to_piece(passed, strip->origins[i], piece_of(wanted, i) & yes);
        add_to_piece(undecided, strip->origins[i], piece_of(wanted, i) & piece_of(verdict.maybe, i) & ~yes);
    }
}

void sieve_block(struct sieve *sieve, const struct block *block, unsigned worker, uint64_t *passed,
                 uint64_t *undecided)
{
    struct strip strip; /* its columns are too large to clear for nothing */
    strip.sieve = sieve;
    strip.memo = memo_for(sieve, block->dispatch, worker);
    strip.block = block;
    strip.geometry = &block->dispatch->geometry;

    struct pieces own, next;
    list_pieces(sieve->trace, block, strip.memo->tag_hints, &own, &next);
    memset(passed, 0, block->words * sizeof *passed);
    memset(undecided, 0, block->words * sizeof *undecided);
    for (size_t first = 0; first < own.count; first += STRIP_PIECES) {
        load_strip(&strip, &own, &next, first);
        judge_strip(&strip, passed, undecided);
    }
    prefetch_next_block(block, &next, own.count, next.count);
}
