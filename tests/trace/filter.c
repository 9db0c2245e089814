/* Random filters against a naive evaluator, which is built along with each filter's text. */
#include "tests/support/model.h"
#include "trace/query/select.h"

#include <math.h>

SUITE(filter);

enum { TAGS = 4, LARGE_TAG = 0x7000000 };
static const char *const names[TAGS] = {"acc", "acc2", "row", "x y"};

/* A filter, and whether it holds for each record of the sorted model. */
struct truth {
    const char *text;
    bool *holds;
};

static const struct model *run;
static bool is_metal;

static uint32_t tag_number_of(uint32_t tag)
{
    return tag == TAGS - 1 ? LARGE_TAG : tag;
}

static struct value small_value(void)
{
    static const float floats[] = {0, -0.0f, 0.5f, 1, 2, -3, 1e30f, NAN, INFINITY, -INFINITY};
    static const enum type types[] = {TYPE_F32, TYPE_I32, TYPE_U32, TYPE_F64, TYPE_I64, TYPE_I8};
    struct value value = {.type = types[random_below(is_metal ? 3 : 6)],
                          .count = is_metal || random_below(3) ? 1 : 3};
    for (unsigned i = 0; i < value.count; i++) {
        float x = PICK(floats);
        uint64_t integer = (uint64_t)((int)random_below(9) - 3) & type_mask(value.type);
        value.bits[i] = value.type == TYPE_F32   ? load_u32(&x)
                        : value.type == TYPE_F64 ? scalar_double(x).bits
                                                 : integer;
    }
    return value;
}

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

struct relation {
    int which;
    double low, high;
};

static bool relates(struct relation r, double x)
{
    const bool answers[] = {x == r.low, x != r.low, x<r.low, x <= r.low, x> r.low, x >= r.low,
                            x >= r.low && x <= r.high};
    return answers[r.which];
}

static const char *relation_text(struct relation r)
{
    static const char *const spellings[] = {"==", "!=", "<", "<=", ">", ">="};
    return r.which < 6 ? format("%s %g", spellings[r.which], r.low) : format("in %g..%g", r.low, r.high);
}

static bool any_component(const struct value *value, struct relation r, int only)
{
    bool holds = false;
    for (unsigned i = 0; value && i < value->count; i++)
        holds |= (only < 0 || only == (int)i) && relates(r, component(value, i));
    return holds;
}

/* Looks back along the record's thread: counts a tag, and finds its latest value. */
static const struct value *look_back(const struct record *record, uint32_t tag, uint32_t *count)
{
    const struct value *latest = NULL;
    *count = 0;
    for (const struct record *r = record; r-- > run->records.items && r->thread == record->thread;)
        if (r->tag == tag && (*count)++ == 0)
            latest = &r->value;
    return latest;
}

enum leaf {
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
    LINE
};

struct choice {
    enum leaf leaf;
    struct relation relation;
    enum coordinate coordinate;
    uint32_t tag, divisor, modulus;
};

static bool leaf_holds(const struct choice *c, const struct record *record)
{
    const struct value *value = &record->value;
    uint32_t at = model_coordinate(run, record->thread, c->coordinate), count;
    bool special = false;
    for (unsigned i = 0; i < value->count; i++)
        special |= c->leaf == IS_NAN ? isnan(component(value, i)) != 0 : isinf(component(value, i)) != 0;
    switch (c->leaf) {
    case COORDINATE: return relates(c->relation, at);
    case QUOTIENT: return relates(c->relation, at / c->divisor % c->modulus);
    case VALUE: return any_component(value, c->relation, -1);
    case COMPONENT: return any_component(value, c->relation, (int)c->tag);
    case TAG: return record->tag == tag_number_of(c->tag);
    case SUBSTRING: return record->tag <= 1;
    case KIND: return record->kind == KIND_ASSERT;
    case ITER: look_back(record, record->tag, &count); return relates(c->relation, count);
    case REFERENCE: return any_component(look_back(record, tag_number_of(c->tag), &count), c->relation, -1);
    case LINE: return !is_metal && relates(c->relation, record->line);
    default: return special;
    }
}

static const char *leaf_text(const struct choice *c)
{
    const char *relation = relation_text(c->relation), *field = coordinate_names[c->coordinate];
    const char *texts[] = {format("%s %s", field, relation),
                           format("%s / %u %% %u %s", field, c->divisor, c->modulus, relation),
                           format("value %s", relation),
                           format("value.%c %s", "xyzw"[c->tag], relation),
                           "isnan(value)",
                           "isinf(value)",
                           format("tag == \"%s\"", names[c->tag]),
                           "cc",
                           "kind == assert",
                           format("iter %s", relation),
                           format("@\"%s\" %s", names[c->tag], relation),
                           format("line %s", relation)};
    return texts[c->leaf];
}

static struct truth random_filter(int depth)
{
    struct truth truth = {.holds = keep(malloc(run->records.count))};
    uint32_t shape = depth ? random_below(4) : 3;
    if (shape == 3) {
        struct choice c = {
            random_below(LINE + 1),    {(int)random_below(7), random_below(12) / 2.0 - 1, random_below(40)},
            random_below(COORD_COUNT), random_below(TAGS),
            1 + random_below(9),       1 + random_below(9)};
        c.relation.low += c.leaf == LINE ? 10 : 0;
        truth.text = leaf_text(&c);
        for (size_t i = 0; i < run->records.count; i++)
            truth.holds[i] = leaf_holds(&c, &run->records.items[i]);
        return truth;
    }
    struct truth a = random_filter(depth - 1), b = shape ? random_filter(depth - 1) : a;
    truth.text =
        shape ? format("(%s %s %s)", a.text, shape == 1 ? "&&" : "||", b.text) : format("!(%s)", a.text);
    for (size_t i = 0; i < run->records.count; i++)
        truth.holds[i] = shape == 0   ? !a.holds[i]
                         : shape == 1 ? a.holds[i] && b.holds[i]
                                      : a.holds[i] || b.holds[i];
    return truth;
}

static struct trace *write_random_run(struct model *model, bool all_simple)
{
    *model = random_grid(1500);
    for (uint32_t i = 0; i < 4500; i++) {
        uint32_t thread = random_below(model_threads(model)),
                 tag = tag_number_of(random_below(TAGS - all_simple));
        (void)(random_below(20)
                   ? model_log(model, thread, tag, all_simple ? f32((float)random_below(6)) : small_value())
                   : model_fail(model, thread, tag));
    }
    remove("t.bin");
    (is_metal ? write_metal : append_dump)("t.bin", model);
    model_sort(model);
    save_text("t.tags.json",
              format("{\"0\": \"acc\", \"1\": \"acc2\", \"2\": \"row\", \"%d\": \"x y\"}", LARGE_TAG));
    return open_trace("t.bin", model);
}

Test(filter, random_ones_agree_with_a_naive_evaluator)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct model model;
        struct task task = {0};
        struct index index;
        seed_random(seed);
        is_metal = seed % 2;
        run = &model;
        struct trace *trace = write_random_run(&model, seed % 3 == 0);
        cr_assert(index_build(&task, trace, NULL, &index) && index.count == model.records.count);
        for (int trial = 0; trial < 60; trial++) {
            struct truth truth = random_filter(trial % 4);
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

/* Filters pass over what holds none of their tags, which takes tags that come in runs, as on a GPU. */
Test(filter, tags_in_runs_of_any_length_are_all_found)
{
    enum { THREADS = 13001, MANY_TAGS = 40 };
    static uint32_t tags[THREADS];
    struct model model = model_grid(THREADS, 1, 1, 1);
    struct task task = {0};
    seed_random(1);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        tags[thread] = thread && random_below(30) ? tags[thread - 1] : random_below(MANY_TAGS);
        model_log(&model, thread, tags[thread], f32((float)(thread % 3)));
    }
    append_dump("t.bin", &model);
    struct trace *trace = open_trace("t.bin", &model);
    for (uint32_t tag = 0; tag < MANY_TAGS; tag++) {
        /* The last term has no constant, so it is left to the slow path. */
        const char *text = format("tag == %u && (value > 1 || value == x %% 2)", tag);
        uint64_t *selection = select_where(&task, trace, text, NULL);
        cr_assert(selection, "%s: %s", text, task.error.message);
        for (uint32_t t = 0; t < THREADS; t++)
            if (bit_test(selection, t) != (tags[t] == tag && (t % 3 > 1 || t % 3 == t % 2)))
                cr_assert_fail("thread %u: %s", t, text);
        free(selection);
    }
    trace_free(trace);
}

Test(filter, shorthands_precedence_and_rounding)
{
    struct model model = model_grid(1, 1, 10, 1);
    for (uint32_t thread = 0; thread < 10; thread++)
        model_log(&model, thread, 5, f32((float)thread / 10));
    append_dump("t.bin", &model);
    static const char *const cases[][2] = {
        {"7", "7 "},
        {"value == 0.1", "1 "},
        {"0.7 < value", "8 9 "},
        {"tag == 5 && x == 0x2", "2 "},
        {"x == 1 || x == 2 && x == 3", "1 "},
        {"!x < 9", "9 "},
        {"@5 >= 0", ""},
        {"dispatch == 1", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(
            succeed("gputrace dump t.bin --format csv --where '%s' | tail -n +2 | cut -d, -f2 | tr '\\n' ' '",
                    cases[i][0]),
            cases[i][1], "%s", cases[i][0]);
}

Test(filter, errors_point_at_their_column)
{
    static const char *const cases[][2] = {
        {"x = 3", "column 3: write == to compare\n  x = 3\n    ^\n"},
        {"x > 1 && (y < 2", "column 16: expected a closing )"},
        {"acc > 3", "column 1: no field is called acc"},
        {"tag == \"µs\" x", "column 13: expected && or ||"},
        {"kind == nun", "column 9: a kind is one of"},
        {"value == nan", "write isnan(value)"},
        {"x % 0 == 1", "column 5: division by zero"},
        {"x in 1", "column 7: expected a range"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i][1], "gputrace dump \"$ROOT/tests/fixtures/v1.bin\" --where '%s'", cases[i][0]);
}
