/* Tests of the filter language. Random filters are compared with a naive evaluator, which works out each
 * filter's answers as its text is built. */
#include "tests/support/model.h"
#include "trace/query/select.h"
#include "trace/query/zone_bounds.h"

#include <math.h>

SUITE(filter);

/* The last tag is too large for a record's first slot. */
enum { TAGS = 4, LARGE_TAG = 0x7000000 };
static const char *const tag_names[TAGS] = {"acc", "acc2", "row", "x y"};

static uint32_t tag_number_of(uint32_t tag)
{
    return tag == TAGS - 1 ? LARGE_TAG : tag;
}

/* ---- Random runs ---- */

struct run {
    struct model model; /* in thread order, as the rows of an index are */
    bool is_metal;      /* the file is metal-debug's, with few types, no vectors and no lines */
};

static uint64_t small_bits(enum type type)
{
    static const float floats[] = {0, -0.0f, 0.5f, 1, 2, -3, 1e30f, NAN, INFINITY, -INFINITY};
    float x = PICK(floats);
    int n = (int)random_below(9) - 3;
    switch (type) {
    case TYPE_F32: return load_u32(&x);
    case TYPE_F64: return scalar_double(x).bits;
    default: return (uint64_t)n & type_mask(type);
    }
}

/* Values are drawn from a few, so that they often equal a filter's constants. */
static struct value small_value(bool is_metal)
{
    enum { METAL_TYPE_COUNT = 3 };
    static const enum type types[] = {TYPE_F32, TYPE_I32, TYPE_U32, TYPE_F64, TYPE_I64, TYPE_I8};
    struct value value = {.type = types[random_below(is_metal ? METAL_TYPE_COUNT : COUNT_OF(types))],
                          .count = 1};
    if (!is_metal && random_below(3) == 0)
        value.count = 3;
    for (unsigned i = 0; i < value.count; i++)
        value.bits[i] = small_bits(value.type);
    return value;
}

/* With `all_simple`, every record takes one slot, so that whole blocks take the fast paths. */
static struct trace *write_random_run(struct run *run, bool all_simple)
{
    struct model *model = &run->model;
    *model = random_grid(1500);
    for (uint32_t i = 0; i < 4500; i++) {
        uint32_t thread = random_below(model_threads(model));
        uint32_t tag = tag_number_of(random_below(all_simple ? TAGS - 1 : TAGS));
        if (random_below(20) == 0)
            model_fail(model, thread, tag);
        else if (all_simple)
            model_log(model, thread, tag, f32((float)random_below(6)));
        else
            model_log(model, thread, tag, small_value(run->is_metal));
    }

    remove("t.bin");
    if (run->is_metal)
        write_metal("t.bin", model);
    else
        append_dump("t.bin", model);
    save_text("t.tags.json",
              format("{\"0\": \"acc\", \"1\": \"acc2\", \"2\": \"row\", \"%d\": \"x y\"}", LARGE_TAG));
    model_sort(model);
    return open_trace("t.bin", model);
}

/* ---- The naive evaluator ---- */

static double component(const struct value *value, unsigned i)
{
    uint64_t bits = value->bits[i];
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    switch (value->type) {
    case TYPE_F32: return float_from_bits((uint32_t)bits);
    case TYPE_F64: return wide;
    case TYPE_I8: return (int8_t)bits;
    case TYPE_I32: return (int32_t)bits;
    default: return (double)(int64_t)bits;
    }
}

enum relation_kind { EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, WITHIN, RELATION_KINDS };

struct relation {
    enum relation_kind kind;
    double low, high; /* only WITHIN uses `high` */
};

static bool relates(struct relation r, double x)
{
    switch (r.kind) {
    case EQUAL: return x == r.low;
    case UNEQUAL: return x != r.low;
    case LESS: return x < r.low;
    case AT_MOST: return x <= r.low;
    case GREATER: return x > r.low;
    case AT_LEAST: return x >= r.low;
    default: return x >= r.low && x <= r.high;
    }
}

static const char *relation_text(struct relation r)
{
    static const char *const spellings[] = {
        [EQUAL] = "==", [UNEQUAL] = "!=", [LESS] = "<", [AT_MOST] = "<=", [GREATER] = ">", [AT_LEAST] = ">=",
    };
    if (r.kind == WITHIN)
        return format("in %g..%g", r.low, r.high);
    return format("%s %g", spellings[r.kind], r.low);
}

/* `value` may be NULL. */
static bool any_component_relates(const struct value *value, struct relation r)
{
    for (unsigned i = 0; value && i < value->count; i++)
        if (relates(r, component(value, i)))
            return true;
    return false;
}

/* `class` is FP_NAN or FP_INFINITE. */
static bool any_component_is(const struct value *value, int class)
{
    for (unsigned i = 0; i < value->count; i++)
        if (fpclassify(component(value, i)) == class)
            return true;
    return false;
}

/* What a thread logged under one tag before some record. */
struct history {
    uint32_t count;
    const struct value *latest; /* NULL if there was none */
};

static struct history history_before(const struct model *model, size_t at, uint32_t tag)
{
    const struct record *records = model->records.items;
    struct history history = {0};
    for (size_t i = at; i > 0 && records[i - 1].thread == records[at].thread; i--) {
        if (records[i - 1].tag != tag)
            continue;
        if (history.count == 0)
            history.latest = &records[i - 1].value;
        history.count++;
    }
    return history;
}

enum leaf_kind {
    COORDINATE,
    QUOTIENT,
    VALUE,
    COMPONENT,
    IS_NAN,
    IS_INF,
    TAG,
    SUBSTRING,
    KIND,
    ITER,
    REFERENCE,
    LINE,
    LEAF_KINDS
};

/* One test of a filter. Each kind uses some of the fields. */
struct leaf {
    enum leaf_kind kind;
    struct relation relation;
    enum coordinate coordinate;
    uint32_t tag, component, divisor, modulus;
};

static struct leaf random_leaf(void)
{
    struct leaf leaf = {.kind = random_below(LEAF_KINDS)};
    leaf.relation.kind = random_below(RELATION_KINDS);
    leaf.relation.low = random_below(12) / 2.0 - 1;
    leaf.relation.high = random_below(40);
    if (leaf.kind == LINE)
        leaf.relation.low += 10; /* where the model's lines start */

    leaf.coordinate = random_below(COORD_COUNT);
    leaf.tag = random_below(TAGS);
    leaf.component = random_below(MAX_COMPONENTS);
    leaf.divisor = 1 + random_below(9);
    leaf.modulus = 1 + random_below(9);
    return leaf;
}

static const char *leaf_text(const struct leaf *leaf)
{
    const char *relation = relation_text(leaf->relation);
    const char *coordinate = coordinate_names[leaf->coordinate];
    switch (leaf->kind) {
    case COORDINATE: return format("%s %s", coordinate, relation);
    case QUOTIENT: return format("%s / %u %% %u %s", coordinate, leaf->divisor, leaf->modulus, relation);
    case VALUE: return format("value %s", relation);
    case COMPONENT: return format("value.%c %s", "xyzw"[leaf->component], relation);
    case IS_NAN: return "isnan(value)";
    case IS_INF: return "isinf(value)";
    case TAG: return format("tag == \"%s\"", tag_names[leaf->tag]);
    case SUBSTRING: return "cc";
    case KIND: return "kind == assert";
    case ITER: return format("iter %s", relation);
    case REFERENCE: return format("@\"%s\" %s", tag_names[leaf->tag], relation);
    default: return format("line %s", relation);
    }
}

static bool leaf_holds(const struct leaf *leaf, const struct run *run, size_t at)
{
    const struct model *model = &run->model;
    const struct record *record = &model->records.items[at];
    const struct value *value = &record->value;
    uint32_t coordinate = model_coordinate(model, record->thread, leaf->coordinate);
    uint32_t tag = tag_number_of(leaf->tag);

    switch (leaf->kind) {
    case COORDINATE: return relates(leaf->relation, coordinate);
    case QUOTIENT: return relates(leaf->relation, coordinate / leaf->divisor % leaf->modulus);
    case VALUE: return any_component_relates(value, leaf->relation);
    case COMPONENT:
        return leaf->component < value->count && relates(leaf->relation, component(value, leaf->component));
    case IS_NAN: return any_component_is(value, FP_NAN);
    case IS_INF: return any_component_is(value, FP_INFINITE);
    case TAG: return record->tag == tag;
    case SUBSTRING: return record->tag == 0 || record->tag == 1;
    case KIND: return record->kind == KIND_ASSERT;
    case ITER: return relates(leaf->relation, history_before(model, at, record->tag).count);
    case REFERENCE: return any_component_relates(history_before(model, at, tag).latest, leaf->relation);
    default: return !run->is_metal && relates(leaf->relation, record->line);
    }
}

/* A filter, and whether it holds for each record of the run. */
struct truth {
    const char *text;
    bool *holds;
};

static struct truth random_test(const struct run *run)
{
    struct leaf leaf = random_leaf();
    struct truth truth = {.text = leaf_text(&leaf), .holds = keep(malloc(run->model.records.count))};
    for (size_t i = 0; i < run->model.records.count; i++)
        truth.holds[i] = leaf_holds(&leaf, run, i);
    return truth;
}

static struct truth random_filter(const struct run *run, int depth)
{
    enum { NOT, AND, OR, LEAF, SHAPES };
    uint32_t shape = depth > 0 ? random_below(SHAPES) : LEAF;
    if (shape == LEAF)
        return random_test(run);

    size_t count = run->model.records.count;
    struct truth truth = random_filter(run, depth - 1);
    if (shape == NOT) {
        truth.text = format("!(%s)", truth.text);
        for (size_t i = 0; i < count; i++)
            truth.holds[i] = !truth.holds[i];
        return truth;
    }

    struct truth right = random_filter(run, depth - 1);
    truth.text = format("(%s %s %s)", truth.text, shape == AND ? "&&" : "||", right.text);
    for (size_t i = 0; i < count; i++)
        truth.holds[i] = shape == AND ? truth.holds[i] && right.holds[i] : truth.holds[i] || right.holds[i];
    return truth;
}

/* ---- The tests ---- */

Test(filter, random_ones_agree_with_a_naive_evaluator)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        seed_random(seed);
        struct run run = {.is_metal = seed % 2 == 1};
        struct trace *trace = write_random_run(&run, seed % 3 == 0);
        struct task task = {0};
        struct index index;
        cr_assert(index_build(&task, trace, NULL, &index));
        cr_assert_eq(index.count, run.model.records.count);

        /* Each depth is tried both with an index at hand and without, and so with the bounds of zones. */
        for (int trial = 0; trial < 60; trial++) {
            if (trial == 32)
                cr_assert(trace_bound_zones(&task, trace));
            struct truth truth = random_filter(&run, trial % 4);
            uint64_t *selection = select_where(&task, trace, truth.text, trial % 8 < 4 ? &index : NULL);
            cr_assert(selection, "%s: %s", truth.text, task.error.message);
            for (uint32_t row = 0; row < index.count; row++)
                if (bit_test(selection, index.positions[row]) != truth.holds[row])
                    cr_assert_fail("seed %" PRIu64 ", row %u: %s", seed, row, truth.text);
            free(selection);
        }
        index_free(&index);
        trace_free(trace);
    }
}

/* Filters skip the zones that hold none of their tags. There are such zones only if tags come in runs, as
 * they do on a GPU. */
Test(filter, tags_in_runs_of_any_length_are_all_found)
{
    enum { THREADS = 13001, MANY_TAGS = 40, MEAN_RUN_LENGTH = 30 };
    static uint32_t tags[THREADS];
    struct model model = model_grid(THREADS, 1, 1, 1);
    seed_random(1);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        bool starts_run = thread == 0 || random_below(MEAN_RUN_LENGTH) == 0;
        tags[thread] = starts_run ? random_below(MANY_TAGS) : tags[thread - 1];
        model_log(&model, thread, tags[thread], f32((float)(thread % 3)));
    }
    append_dump("t.bin", &model);

    struct task task = {0};
    struct trace *trace = open_trace("t.bin", &model);
    for (uint32_t tag = 0; tag < MANY_TAGS; tag++) {
        /* The last term has no constant, so it is left to the slow path. */
        const char *text = format("tag == %u && (value > 1 || value == x %% 2)", tag);
        uint64_t *selection = select_where(&task, trace, text, NULL);
        cr_assert(selection, "%s: %s", text, task.error.message);
        for (uint32_t thread = 0; thread < THREADS; thread++) {
            uint32_t value = thread % 3;
            bool expected = tags[thread] == tag && (value > 1 || value == thread % 2);
            if (bit_test(selection, thread) != expected)
                cr_assert_fail("thread %u: %s", thread, text);
        }
        free(selection);
    }
    trace_free(trace);
}

Test(filter, shorthands_precedence_and_rounding)
{
    static const struct {
        const char *filter, *threads;
    } cases[] = {
        {"7", "7 "},
        {"value == 0.1", "1 "},
        {"0.7 < value", "8 9 "},
        {"tag == 5 && x == 0x2", "2 "},
        {"x == 1 || x == 2 && x == 3", "1 "},
        {"!x < 9", "9 "},
        {"@5 >= 0", ""},
        {"dispatch == 1", ""},
        {"x & 1 == 0 and not x > 4", "0 2 4 "},
        {"x | 1 ^ 3 & 2 << 1 - 1 == 7", "4 5 6 7 "},
        {"x << 62 != 0", "1 2 3 "},
        {"not x << 62 >= 0", "4 5 6 7 8 9 "},
        {"x - 2 >> 70 == -1", "0 1 "},
        {"(1 << 63) + x == 9223372036854775811", "3 "},
        {"abs(-value) == 0.1 or value * 2 == 0.4", "1 "},
        {"value * 2 & 1 == 1", "5 "},
    };
    struct model model = model_grid(1, 1, 10, 1);
    for (uint32_t thread = 0; thread < 10; thread++)
        model_log(&model, thread, 5, f32((float)thread / 10));
    append_dump("t.bin", &model);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *threads =
            succeed("gputrace dump t.bin --format csv --where '%s' | tail -n +2 | cut -d, -f2 | tr '\\n' ' '",
                    cases[i].filter);
        cr_expect_str_eq(threads, cases[i].threads, "%s", cases[i].filter);
    }
}

Test(filter, errors_point_at_their_column)
{
    static const struct {
        const char *filter, *error;
    } cases[] = {
        {"x = 3", "column 3: write == to compare\n  x = 3\n    ^\n"},
        {"x > 1 && (y < 2", "column 16: expected a closing )"},
        {"x < 2 and nun > 3", "column 11: no field is called nun, and no axis or tag"},
        {"x > 1 & y < 2", "column 7: write && for"},
        {"(x > 1) | (y < 2)", "column 9: write || for"},
        {"tag == a & x < 2", "column 10: write && for"},
        {"x & 1", "column 6: expected a comparison"},
        {"x & 0.5 == 0", "column 5: bit operators take whole numbers"},
        {"x << -1 == 0", "column 6: a shift cannot be negative"},
        {"abs(x > 1)", "column 7: expected a closing )"},
        {"label > 1", "column 7: expected == or !="},
        {"x + > 1", "column 5: expected a field"},
        {"tag == \"µs\" x", "column 13: expected && or ||"},
        {"kind == nun", "column 9: a kind is one of: value nan range"},
        {"value == nan", "write isnan(value)"},
        {"x % 0 == 1", "column 5: division by zero"},
        {"x in 1", "column 7: expected a range"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i].error, "gputrace dump \"$ROOT/tests/fixtures/v1.bin\" --where '%s'", cases[i].filter);
}
