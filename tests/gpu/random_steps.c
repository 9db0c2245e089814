/* Seeded random kernels, each of which the test also runs itself. Every assignment that was recorded must be
 * the one that the CPU made, in the same order. */
#include "tests/support/stepped.h"

SUITE(random_steps);

enum { THREADS = 8, VARIABLES = 4, MAX_PARTS = 4096, SEEDS = 6 };

/* Expressions come first, and all are of uints. */
enum part_kind {
    CONSTANT,
    VARIABLE,
    THREAD,
    ELEMENT,
    BINARY,
    CHOICE,
    CALL,
    HALVED_FLOAT,
    ASSIGN,
    STORE,
    IF,
    LOOP,
    SEQUENCE
};

struct random_node {
    enum part_kind kind;
    uint32_t number;
    const struct random_node *a, *b, *c;
};

static struct random_node nodes[MAX_PARTS];
static size_t node_count;
static const char *const operators[] = {"+", "-", "*", "^", "&", "|"};

/* ---- Making one ---- */

static const struct random_node *add_node(struct random_node node)
{
    cr_assert_lt(node_count, MAX_PARTS);
    nodes[node_count] = node;
    return &nodes[node_count++];
}

static const struct random_node *expression(int depth)
{
    struct random_node node = {.kind = random_below(depth > 0 ? ASSIGN : ELEMENT),
                               .number = (uint32_t)random_bits()};
    if (node.kind >= ELEMENT) {
        node.a = expression(depth - 1);
        node.b = expression(depth - 1);
        node.c = expression(0);
    }
    return add_node(node);
}

static const struct random_node *statement(int depth)
{
    struct random_node node = {.kind = ASSIGN + random_below(depth > 0 ? 5 : 2),
                               .number = random_below(VARIABLES)};
    bool is_simple = node.kind <= STORE;
    node.a = expression(2);
    node.b = is_simple ? expression(1) : statement(depth - 1);
    node.c = is_simple ? NULL : statement(depth - 1);
    return add_node(node);
}

static const char *text_of(const struct random_node *node)
{
    if (!node)
        return "";
    const char *a = text_of(node->a), *b = text_of(node->b), *c = text_of(node->c);
    ptrdiff_t id = node - nodes;
    switch (node->kind) {
    case CONSTANT: return format("%uu", node->number);
    case VARIABLE: return format("v%u", node->number % VARIABLES);
    case THREAD: return "t";
    case ELEMENT: return format("array[%s %% 3u]", a);
    case BINARY: return format("(%s %s %s)", a, operators[node->number % COUNT_OF(operators)], b);
    case CHOICE: return format("((%s & 4u) != 0u ? %s : %s)", c, a, b);
    case CALL: return format("mixed(%s, %s)", a, b);
    case HALVED_FLOAT: return format("uint(float(%s & 255u) * 0.5 + 1.0)", a);
    case ASSIGN: return format("v%u = %s;\n", node->number, a);
    case STORE: return format("array[%s %% 3u] = %s;\n", b, a);
    case IF: return format("if (((%s + t) & 2u) != 0u) {\n%s} else {\n%s}\n", a, b, c);
    case LOOP: return format("for (uint i%td = 0u; i%td < t %% 3u; i%td++) {\n%s%s}\n", id, id, id, b, c);
    default: return format("%s%s", b, c);
    }
}

/* ---- Running it here ---- */

struct machine {
    uint32_t thread, variables[VARIABLES], array[3];
    const char *log;
};

static uint32_t value_of(const struct machine *machine, const struct random_node *node)
{
    uint32_t a = node->a ? value_of(machine, node->a) : 0;
    uint32_t b = node->b ? value_of(machine, node->b) : 0;
    const uint32_t results[] = {a + b, a - b, a * b, a ^ b, a & b, a | b};
    switch (node->kind) {
    case CONSTANT: return node->number;
    case VARIABLE: return machine->variables[node->number % VARIABLES];
    case THREAD: return machine->thread;
    case ELEMENT: return machine->array[a % 3];
    case BINARY: return results[node->number % COUNT_OF(results)];
    case CHOICE: return value_of(machine, node->c) & 4 ? a : b;
    case CALL: return a < b ? a * 3 : b >> 1;
    default: return (a & 255) / 2 + 1;
    }
}

static void execute(struct machine *machine, const struct random_node *node)
{
    uint32_t a = value_of(machine, node->a);
    if (node->kind == ASSIGN) {
        machine->variables[node->number] = a;
        machine->log = format("%s v%u=%u", machine->log, node->number, a);
    } else if (node->kind == STORE) {
        uint32_t index = value_of(machine, node->b) % 3;
        machine->array[index] = a;
        machine->log = format("%s array[%u]=%u", machine->log, index, a);
    } else if (node->kind == IF) {
        execute(machine, (a + machine->thread) & 2 ? node->b : node->c);
    } else {
        for (uint32_t pass = 0; pass < (node->kind == LOOP ? machine->thread % 3 : 1); pass++) {
            execute(machine, node->b);
            execute(machine, node->c);
        }
    }
}

/* ---- Comparing ---- */

static const char *recorded_log(uint32_t thread)
{
    const char *log = "";
    const cJSON *step, *story = report(0, "gputrace steps t.bin --thread %u --json", thread);
    cJSON_ArrayForEach (step, cJSON_GetObjectItem(story, "steps")) {
        const char *name = member(step, "name");
        if (number(step, "line") > 13 && (*name == 'v' || strcmp(name, "array") == 0))
            log = format("%s %s=%.0f", log, member(step, "element"), number(step, "value"));
    }
    return log;
}

static void expect_sound_chain(uint32_t thread, uint32_t result)
{
    const cJSON *link, *why = report(0, "gputrace why t.bin --thread %u --json", thread);
    cr_expect_eq(number(why, "chain.0.value"), result);
    cJSON_ArrayForEach (link, cJSON_GetObjectItem(why, "chain")) {
        const char *origin = member(link, "origin");
        cr_expect(strcmp(origin, "null") == 0 || strcmp(origin, "input") == 0, "%s", member(link, "text"));
    }
}

static void check_kernel(uint64_t seed)
{
    seed_random(seed);
    node_count = 0;
    const struct random_node *parts[] = {statement(3), statement(3), statement(2)};
    run_stepped(
        THREADS,
        format("uint mixed(uint p, uint q) { if (p < q) return p * 3u; return q >> 1; }\nvoid main() {\n"
               "uint v0 = 0u, v1 = 0u, v2 = 0u, v3 = 0u, array[3] = uint[3](0u, 0u, 0u);\n%s%s%s"
               "data[t] = float((v0 ^ v1 ^ v2 ^ v3 ^ array[1]) %% 65521u); }",
               text_of(parts[0]), text_of(parts[1]), text_of(parts[2])),
        "");
    uint32_t results[THREADS];
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        struct machine machine = {.thread = thread, .log = ""};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            execute(&machine, parts[i]);
        cr_expect_str_eq(recorded_log(thread), machine.log, "seed %d, thread %u", (int)seed, thread);
        const uint32_t *v = machine.variables;
        results[thread] = (v[0] ^ v[1] ^ v[2] ^ v[3] ^ machine.array[1]) % 65521;
        expect_sound_chain(thread, results[thread]);
    }

    /* Optimised, it has phis in place of its variables. */
    succeed("glslc -O k.comp -o k.spv; gputrace run k.spv --groups 1 --buffer 0=data.bin --steps 'group == "
            "0' -o t.bin");
    for (uint32_t thread = 0; thread < THREADS; thread += 2)
        expect_sound_chain(thread, results[thread]);
}

Test(random_steps, recorded_values_are_those_of_a_cpu)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        check_kernel(seed);
}
