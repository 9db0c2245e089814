/* Compares random arithmetic in filters with a reference that works in 128-bit integers, as docs/filters.md
 * describes it. Entries are logged a warp at a time, so that the bounds and sketches of zones decide many of
 * them. */
#include "tests/support/model.h"
#include "trace/query/select.h"
#include "trace/query/zone_bounds.h"

#include <math.h>

SUITE(filter_arithmetic);

__extension__ typedef __int128 wide;

enum { TAGS = 3, WARP = 32, WARPS = 280 };
static const char *const tag_names[TAGS] = {"acc", "row", "sum"};

/* ---- The reference's numbers ---- */

struct number {
    enum { ABSENT, INTEGER, FLOAT } sort;
    wide n;
    double x;
    enum type type;  /* of a float */
    bool is_written; /* it is a constant of the filter, give or take its sign */
};

static struct number integer(wide n)
{
    bool fits = n >= INT64_MIN && n <= UINT64_MAX;
    return (struct number){.sort = fits ? INTEGER : ABSENT, .n = n};
}

static struct number real(double x)
{
    return (struct number){.sort = FLOAT, .x = x, .type = TYPE_F64};
}

static struct number number_of(const struct value *value, unsigned i)
{
    uint64_t bits = value->bits[i];
    switch (value->type) {
    case TYPE_I8: return integer((int8_t)bits);
    case TYPE_I16: return integer((int16_t)bits);
    case TYPE_I32: return integer((int32_t)bits);
    case TYPE_I64: return integer((int64_t)bits);
    default: break;
    }
    if (!type_is_float(value->type))
        return integer(bits);
    return (struct number){
        .sort = FLOAT, .x = scalar_to_double(value_component(value, i)), .type = value->type};
}

static double as_double(struct number a)
{
    return a.sort == FLOAT ? a.x : (double)a.n;
}

static struct number as_integer(struct number a)
{
    if (a.sort != FLOAT)
        return a;
    return fabs(a.x) < 1e30 && a.x == floor(a.x) ? integer((wide)a.x) : (struct number){ABSENT};
}

/* The operators, from the loosest to the tightest. */
enum op {
    OR,
    XOR,
    AND,
    LEFT,
    RIGHT,
    PLUS,
    MINUS,
    TIMES,
    OVER,
    REST,
    NEGATE,
    ABS,
    CONSTANT,
    COORDINATE,
    VALUE
};

static const struct {
    const char *text;
    int rank;
} ops[] = {
    [OR] = {"|", 0},      [XOR] = {"^", 1},       [AND] = {"&", 2},       [LEFT] = {"<<", 3},
    [RIGHT] = {">>", 3},  [PLUS] = {"+", 4},      [MINUS] = {"-", 4},     [TIMES] = {"*", 5},
    [OVER] = {"/", 5},    [REST] = {"%", 5},      [NEGATE] = {"-", 6},    [ABS] = {"abs", 7},
    [CONSTANT] = {"", 7}, [COORDINATE] = {"", 7}, [VALUE] = {"value", 7},
};

static struct number product(wide a, wide b)
{
    return fabs((double)a * (double)b) > 1e30 ? (struct number){ABSENT} : integer(a * b);
}

static struct number apply_to_integers(enum op op, wide a, wide b)
{
    if (((op == OVER || op == REST) && b == 0) || ((op == LEFT || op == RIGHT) && b < 0))
        return (struct number){ABSENT};
    switch (op) {
    case OR: return integer(a | b);
    case XOR: return integer(a ^ b);
    case AND: return integer(a & b);
    case LEFT: return product(a, (wide)1 << MIN(b, 70));
    case RIGHT: return integer(a >> MIN(b, 70));
    case PLUS: return integer(a + b);
    case MINUS: return integer(a - b);
    case TIMES: return product(a, b);
    case OVER: return integer(b == -1 ? (int64_t)(uint64_t)-a : a / b);
    default: return integer(a % b);
    }
}

static struct number apply(enum op op, struct number a, struct number b)
{
    if (op <= RIGHT) {
        a = as_integer(a);
        b = as_integer(b);
    }
    if (a.sort == ABSENT || b.sort == ABSENT)
        return (struct number){ABSENT};
    if (a.sort == INTEGER && b.sort == INTEGER)
        return apply_to_integers(op, a.n, b.n);
    switch (op) {
    case PLUS: return real(as_double(a) + as_double(b));
    case MINUS: return real(as_double(a) - as_double(b));
    case TIMES: return real(as_double(a) * as_double(b));
    case OVER: return real(as_double(a) / as_double(b));
    default: return real(fmod(as_double(a), as_double(b)));
    }
}

static struct number change_sign(enum op op, struct number a)
{
    if (a.sort == INTEGER && (op == NEGATE || a.n < 0)) {
        a.n = -a.n;
        a.sort = integer(a.n).sort;
    }
    a.x = op == NEGATE ? -a.x : fabs(a.x);
    return a;
}

/* A written constant is rounded to the narrow float that it meets, unless that would make it 0 or infinite.
 */
static struct number rounded_for(struct number a, struct number other)
{
    static const struct {
        int digits, least_exponent, greatest_exponent;
    } formats[TYPE_COUNT] = {
        [TYPE_F16] = {11, -24, 16}, [TYPE_BF16] = {8, -133, 128}, [TYPE_F32] = {24, -149, 128}};
    if (!a.is_written || other.sort != FLOAT || other.type == TYPE_F64 || !isfinite(as_double(a)))
        return a;

    int exponent;
    frexp(as_double(a), &exponent);
    int unit = MAX(exponent - formats[other.type].digits, formats[other.type].least_exponent);
    double x = ldexp(nearbyint(ldexp(as_double(a), -unit)), unit);
    return x == 0 || fabs(x) >= ldexp(1, formats[other.type].greatest_exponent) ? a : real(x);
}

/* Negative, 0 or positive; or NaN if the two have no order. */
static double order_of(struct number a, struct number b)
{
    if (a.sort == FLOAT && b.sort == INTEGER)
        return -order_of(b, a);
    if (b.sort == INTEGER)
        return (double)(a.n - b.n);
    if (a.sort == FLOAT)
        return a.x == b.x ? 0 : a.x - b.x;
    if (!(fabs(b.x) < 1e30))
        return -b.x;
    wide whole = (wide)floor(b.x);
    return a.n == whole ? floor(b.x) - b.x : (double)(a.n - whole);
}

/* ---- Random runs ---- */

/* Most of a warp's values lie close to one another. */
static uint64_t nearby_bits(uint64_t centre, unsigned spread, enum type type)
{
    static const uint64_t edges[] = {0, 1, UINT64_MAX};
    if (random_below(200) == 0)
        return (PICK(edges) + type_top_bit(type) * random_below(2)) & type_mask(type);
    if (random_below(200) == 0 && type_is_float(type))
        return infinity_bits(type) | type_top_bit(type) * random_below(2);
    return (centre + (random_bits() >> 1 >> (63 - spread))) & type_mask(type);
}

/* The thread that was launched nth, where groups start in order. */
static uint32_t launched_thread(const struct model *model, uint32_t nth)
{
    uint32_t group_threads = model->group_size[0] * model->group_size[1] * model->group_size[2];
    uint32_t group = nth / group_threads;
    uint32_t local = nth % group_threads;
    uint32_t thread = 0;
    uint32_t stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        thread += stride *
                  (group % model->groups[axis] * model->group_size[axis] + local % model->group_size[axis]);
        group /= model->groups[axis];
        local /= model->group_size[axis];
        stride *= model_size(model, axis);
    }
    return thread;
}

/* A warp takes one zone, unless it is `irregular`: then it may be short, or hold vectors or wide values. */
static void log_warp(struct model *model, bool is_metal, bool irregular)
{
    static const enum type metal_types[] = {TYPE_F32, TYPE_I32, TYPE_U32, TYPE_F16};
    struct value value = random_value();
    while (!irregular && (value.count > 1 || type_is_wide(value.type)))
        value = random_value();
    if (value.type == TYPE_BOOL || is_metal)
        value = (struct value){.type = PICK(metal_types), .count = 1};

    uint64_t centre = random_below(3) == 0 ? (uint64_t)random_below(9) - 4 : random_bits();
    unsigned spread = random_below(type_infos[value.type].bits);
    uint32_t first = WARP * random_below(model_threads(model) / WARP + 1);
    uint32_t tag = random_below(TAGS);
    bool fails = random_below(30) == 0;
    uint32_t lanes = irregular && random_below(2) ? random_below(WARP) : WARP;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint32_t thread = launched_thread(model, (first + lane) % model_threads(model));
        for (unsigned i = 0; i < value.count; i++)
            value.bits[i] = nearby_bits(centre, spread, value.type);
        if (fails)
            model_fail(model, thread, tag);
        else
            model_log(model, thread, tag, value);
    }
}

static struct model write_run(bool is_metal)
{
    struct model model = random_grid(3000);
    for (int warp = 0; warp < WARPS; warp++)
        log_warp(&model, is_metal, warp > WARPS * 3 / 4 && random_below(3) == 0);

    remove("t.bin");
    if (is_metal)
        write_metal("t.bin", &model);
    else
        append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"acc\", \"1\": \"row\", \"2\": \"sum\"}");
    return model;
}

/* ---- Random expressions ---- */

struct expression {
    enum op op;
    struct expression *left, *right;
    struct number constant;
    enum coordinate coordinate;
};

/* A constant is a small number, one at an edge of the integers, or a value of the run or its neighbour. */
static struct number random_constant(const struct model *model)
{
    static const wide edges[] = {INT32_MAX,  INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN,
                                 UINT64_MAX, 63,        64,         1 << 20};
    struct value value = model->records.items[random_below((uint32_t)model->records.count)].value;
    switch (random_below(8)) {
    case 0: return integer(PICK(edges));
    case 1: return real(random_below(40) / 4.0 - 2);
    case 2: return integer(random_below(model_threads(model)));
    case 3:
    case 4: return integer((int)random_below(20) - 2);
    default: break;
    }
    value.bits[0] = (value.bits[0] + random_below(3) - 1) & type_mask(value.type);
    struct number number = number_of(&value, 0);
    if (number.sort != FLOAT)
        return number;
    return real(isnan(number.x) ? 0.1 : number.x);
}

static struct expression *new_expression(enum op op)
{
    struct expression *expression = keep(calloc(1, sizeof *expression));
    expression->op = op;
    expression->coordinate = random_below(COORD_COUNT);
    return expression;
}

static struct expression *constant_expression(struct number constant)
{
    struct expression *expression = new_expression(CONSTANT);
    expression->constant = constant;
    expression->constant.is_written = true;
    return expression;
}

/* The parser refuses a constant with which an operator could never have a result. */
static bool is_refused(enum op op, const struct expression *operand, bool is_right)
{
    if (operand->op == NEGATE) /* -3 is one token */
        return operand->left->op == CONSTANT;
    if (operand->op != CONSTANT)
        return false;
    if (op <= RIGHT && as_integer(operand->constant).sort == ABSENT)
        return true;
    double x = as_double(operand->constant);
    return is_right && (((op == OVER || op == REST) && x == 0) || ((op == LEFT || op == RIGHT) && x < 0));
}

/* Its variables are all of the one `variable` sort, or of both if that is CONSTANT. */
static struct expression *random_expression(const struct model *model, enum op variable, int depth)
{
    if (depth == 0)
        return new_expression(variable == CONSTANT ? COORDINATE + random_below(2) : variable);

    struct expression *expression = new_expression(random_below(CONSTANT));
    for (int side = 0; side < (expression->op < NEGATE ? 2 : 1); side++) {
        struct expression *operand;
        do {
            bool is_constant = random_below(6) < (side == 1 ? 4u : 1u);
            operand = is_constant ? constant_expression(random_constant(model))
                                  : random_expression(model, variable, (int)random_below((uint32_t)depth));
        } while (is_refused(expression->op, operand, side == 1));
        if (side == 0)
            expression->left = operand;
        else
            expression->right = operand;
    }
    return expression;
}

static const char *constant_text(struct number a)
{
    if (a.sort == FLOAT)
        return format("%.17e", a.x);
    if (a.n < 0)
        return format("%" PRId64, (int64_t)a.n);
    return random_below(4) ? format("%" PRIu64, (uint64_t)a.n) : format("0x%" PRIx64, (uint64_t)a.n);
}

/* It has only the brackets that it needs where an operator of `rank` is due. `value` is how to spell that
 * field. */
static const char *expression_text(const struct expression *e, int rank, const char *value)
{
    int own = ops[e->op].rank;
    const char *space = random_below(2) ? " " : "";
    if (own < rank)
        return format("(%s)", expression_text(e, 0, value));
    switch (e->op) {
    case CONSTANT: return constant_text(e->constant);
    case COORDINATE: return coordinate_names[e->coordinate];
    case VALUE: return value;
    case ABS: return format("abs(%s)", expression_text(e->left, 0, value));
    case NEGATE:
        return format("-%s%s", e->left->op == CONSTANT ? " " : space, expression_text(e->left, own, value));
    default:
        return format("%s%s%s%s%s", expression_text(e->left, own, value), space, ops[e->op].text, space,
                      expression_text(e->right, own + 1, value));
    }
}

static bool uses_value(const struct expression *e)
{
    return e && (e->op == VALUE || uses_value(e->left) || uses_value(e->right));
}

static struct number evaluate(const struct expression *e, const struct model *model,
                              const struct record *record, unsigned component)
{
    switch (e->op) {
    case CONSTANT: return e->constant;
    case COORDINATE: return integer(model_coordinate(model, record->thread, e->coordinate));
    case VALUE: return record->value.count ? number_of(&record->value, component) : (struct number){ABSENT};
    case ABS:
    case NEGATE: return change_sign(e->op, evaluate(e->left, model, record, component));
    default:
        return apply(e->op, evaluate(e->left, model, record, component),
                     evaluate(e->right, model, record, component));
    }
}

/* ---- Random filters ---- */

enum relation { EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, WITHIN, IS_NAN, IS_INF, RELATIONS };

struct comparison {
    enum relation relation;
    struct expression *sides[3]; /* the third is the end of a range */
};

static bool relates(enum relation relation, const struct number sides[3])
{
    struct number left = relation == WITHIN ? sides[0] : rounded_for(sides[0], sides[1]);
    double order = order_of(left, rounded_for(sides[1], sides[0]));
    switch (relation) {
    case EQUAL: return order == 0;
    case UNEQUAL: return order != 0;
    case LESS: return order < 0;
    case AT_MOST: return order <= 0;
    case GREATER: return order > 0;
    case AT_LEAST: return order >= 0;
    case WITHIN: return order >= 0 && order_of(left, rounded_for(sides[2], left)) <= 0;
    case IS_NAN: return isnan(as_double(sides[0]));
    default: return isinf(as_double(sides[0]));
    }
}

/* It holds if some component passes, and all of them have a result. */
static bool comparison_holds(const struct comparison *c, const struct model *model,
                             const struct record *record)
{
    bool holds = false;
    for (unsigned component = 0; component < MAX(record->value.count, 1); component++) {
        struct number sides[3] = {integer(0), integer(0), integer(0)};
        for (int i = 0; i < 3 && c->sides[i]; i++) {
            sides[i] = evaluate(c->sides[i], model, record, component);
            if (sides[i].sort == ABSENT)
                return false;
        }
        holds |= relates(c->relation, sides);
    }
    return holds;
}

/* Most compare a plain field, or one operation on it, with a constant, as the fast paths want. */
static struct comparison random_comparison(const struct model *model)
{
    static const int depths[] = {0, 0, 0, 1, 1, 2, 3};
    enum op variable = CONSTANT + random_below(3);
    struct comparison c = {.relation = random_below(RELATIONS)};
    c.sides[0] = random_expression(model, variable, PICK(depths));
    if (c.sides[0]->op == VALUE && random_below(3) == 0) {
        c.sides[0]->op = ABS;
        c.sides[0]->left = new_expression(VALUE);
    }

    /* A scalar is not put between a vector and a scalar, since only one component would then be tried. */
    if (c.relation == WITHIN && !uses_value(c.sides[0]))
        variable = COORDINATE;
    for (int i = 1; c.relation <= WITHIN && i < (c.relation == WITHIN ? 3 : 2); i++) {
        if (random_below(5) == 0)
            c.sides[i] = random_expression(model, variable, PICK(depths));
        else
            c.sides[i] = constant_expression(random_constant(model));
    }
    if (c.relation < WITHIN && random_below(8) == 0)
        return (struct comparison){c.relation, {c.sides[1], c.sides[0]}};
    return c;
}

static const char *comparison_text(const struct comparison *c, const char *value)
{
    static const char *const spellings[] = {"==", "!=", "<", "<=", ">", ">=", "in", "isnan", "isinf"};
    const char *left = expression_text(c->sides[0], 0, value);
    if (c->relation > WITHIN)
        return format("%s(%s)", spellings[c->relation], left);
    const char *text =
        format("%s %s %s", left, spellings[c->relation], expression_text(c->sides[1], 0, value));
    return c->relation == WITHIN ? format("%s..%s", text, expression_text(c->sides[2], 0, value)) : text;
}

/* A filter, and whether it holds for each record. */
struct truth {
    const char *text;
    bool *holds;
};

static struct truth random_test(const struct model *model)
{
    struct comparison c = random_comparison(model);
    uint32_t tag = random_below(TAGS);
    bool only_tag = random_below(6) == 0;
    bool has_value = uses_value(c.sides[0]) || uses_value(c.sides[1]) || uses_value(c.sides[2]);
    bool names_tag = only_tag || (has_value && random_below(3) == 0);

    struct truth truth = {.holds = keep(malloc(model->records.count))};
    const char *value = names_tag ? tag_names[tag] : "value";
    truth.text = only_tag ? format("tag == %s", value) : comparison_text(&c, value);
    for (size_t i = 0; i < model->records.count; i++) {
        const struct record *record = &model->records.items[i];
        truth.holds[i] =
            (!names_tag || record->tag == tag) && (only_tag || comparison_holds(&c, model, record));
    }
    return truth;
}

static struct truth random_filter(const struct model *model, int depth)
{
    if (depth == 0)
        return random_test(model);

    struct truth truth = random_filter(model, depth - 1);
    if (random_below(4) == 0) {
        truth.text = format("%s%s", random_below(2) ? "not " : "!", truth.text);
        for (size_t i = 0; i < model->records.count; i++)
            truth.holds[i] = !truth.holds[i];
        return truth;
    }

    static const char *const joints[] = {"&&", "and", "||", "or"};
    uint32_t joint = random_below(COUNT_OF(joints));
    struct truth right = random_filter(model, (int)random_below((uint32_t)depth));
    truth.text = format("(%s %s %s)", truth.text, joints[joint], right.text);
    for (size_t i = 0; i < model->records.count; i++)
        truth.holds[i] = joint < 2 ? truth.holds[i] && right.holds[i] : truth.holds[i] || right.holds[i];
    return truth;
}

/* ---- The test ---- */

static void expect_selected(struct trace *trace, struct truth truth, uint64_t seed)
{
    struct task task = {0};
    uint64_t *selection = select_where(&task, trace, truth.text, NULL);
    cr_assert(selection, "%s: %s", truth.text, task.error.message);
    size_t record = 0;
    for (uint32_t position = 0; position < trace->position_count; position++) {
        bool expected = bit_test(trace->entries, position) && truth.holds[record++];
        if (bit_test(selection, position) != expected)
            cr_assert_fail("seed %" PRIu64 ", position %u, %s bounds: %s", seed, position,
                           trace->zone_bounds.labels ? "with" : "no", truth.text);
    }
    free(selection);
}

Test(filter_arithmetic, agrees_with_a_reference_with_and_without_zone_bounds)
{
    for (uint64_t seed = 0; seed < 16; seed++) {
        seed_random(seed);
        struct model model = write_run(seed % 4 == 3);
        struct trace *plain = open_trace("t.bin", &model);
        struct trace *bounded = open_trace("t.bin", &model);
        cr_assert(trace_bound_zones(&(struct task){0}, bounded));
        cr_assert_eq(selection_count(bounded, NULL), model.records.count);

        for (int trial = 0; trial < 200; trial++) {
            struct truth truth = random_filter(&model, trial % 2 ? trial % 3 : 0);
            expect_selected(plain, truth, seed);
            expect_selected(bounded, truth, seed);
        }
        trace_free(plain);
        trace_free(bounded);
    }
}
