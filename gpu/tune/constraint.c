/* Evaluates a constraint as it parses it, by precedence climbing. Every value is a double. */
#include "gpu/tune/constraint.h"

#include <math.h>

enum { MAX_DEPTH = 64, MAX_WORD_LENGTH = 60 };

struct reader {
    struct task *task;
    const struct subject_kernel *subject;
    const cJSON *config;
    const char *text;
    const char *at; /* in `text` */
    int depth;
};

/* ---- Operators ---- */

/* From the loosest to the tightest. */
enum precedence { BINDS_ANY, BINDS_OR, BINDS_AND, BINDS_COMPARISON, BINDS_SUM, BINDS_PRODUCT, BINDS_UNARY };

enum operation {
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    LESS,
    GREATER,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER
};

/* A spelling comes before any that it starts with. */
static const struct binary_operator {
    const char *spelling;
    enum operation operation;
    enum precedence precedence;
} operators[] = {
    {"||", OR, BINDS_OR},
    {"&&", AND, BINDS_AND},
    {"==", EQUAL, BINDS_COMPARISON},
    {"!=", UNEQUAL, BINDS_COMPARISON},
    {"<=", AT_MOST, BINDS_COMPARISON},
    {">=", AT_LEAST, BINDS_COMPARISON},
    {"<", LESS, BINDS_COMPARISON},
    {">", GREATER, BINDS_COMPARISON},
    {"+", ADD, BINDS_SUM},
    {"-", SUBTRACT, BINDS_SUM},
    {"*", MULTIPLY, BINDS_PRODUCT},
    {"/", DIVIDE, BINDS_PRODUCT},
    {"%", REMAINDER, BINDS_PRODUCT},
};

static double apply(enum operation operation, double a, double b)
{
    switch (operation) {
    case OR: return a != 0 || b != 0;
    case AND: return a != 0 && b != 0;
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case AT_MOST: return a <= b;
    case AT_LEAST: return a >= b;
    case LESS: return a < b;
    case GREATER: return a > b;
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case REMAINDER: return fmod(a, b);
    }
    return NAN;
}

/* ---- Names. Each function returns NaN for a name that it does not know. ---- */

/* Knows "STEM.x", "STEM.y", "STEM.z", and "STEM" for their product. */
static double value_of_extent(const char *name, const char *stem, const uint32_t extent[3])
{
    if (strcmp(name, stem) == 0)
        return (double)extent[0] * extent[1] * extent[2];
    for (size_t axis = 0; axis < 3; axis++)
        if (strcmp(name, brief("%s.%c", stem, "xyz"[axis]).text) == 0)
            return extent[axis];
    return NAN;
}

static double number_of_setting(const char *name, const cJSON *value)
{
    if (cJSON_IsBool(value))
        return cJSON_IsTrue(value) ? 1 : 0;
    if (cJSON_IsNull(value) && strcmp(name, "subgroup_size") == 0)
        return 0;
    return cJSON_GetNumberValue(value);
}

static double value_of_name(const struct reader *reader, const char *name)
{
    uint32_t size[3], groups[3];
    configured_grid(reader->subject, reader->config, size, groups);
    if (starts_with(name, "group_size"))
        return value_of_extent(name, "group_size", size);
    if (starts_with(name, "groups"))
        return value_of_extent(name, "groups", groups);

    const cJSON *configured = cJSON_GetObjectItem(reader->config, name);
    if (configured)
        return number_of_setting(name, configured);
    cJSON *recorded = recorded_setting(reader->subject, name);
    double x = number_of_setting(name, recorded);
    cJSON_Delete(recorded);
    return x;
}

/* ---- Parsing ---- */

/* Returns 0, as a value to go on with. */
static double fail_at(struct reader *reader, const char *expected)
{
    task_fail(reader->task, GPUTRACE_E_INVALID, "constraint \"%.100s\", column %td: expected %s",
              reader->text, reader->at - reader->text + 1, expected);
    return 0;
}

static void skip_spaces(struct reader *reader)
{
    reader->at += strspn(reader->at, " ");
}

/* Moves past `spelling`, if that comes next. */
static bool take(struct reader *reader, const char *spelling)
{
    skip_spaces(reader);
    if (!starts_with(reader->at, spelling))
        return false;
    reader->at += strlen(spelling);
    return true;
}

/* Moves past the next operator and returns it, if it binds tighter than `outer`. Otherwise returns NULL. */
static const struct binary_operator *take_operator(struct reader *reader, enum precedence outer)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].precedence > outer && take(reader, operators[i].spelling))
            return &operators[i];
    return NULL;
}

static double read_number_or_name(struct reader *reader)
{
    size_t length = strspn(reader->at, "abcdefghijklmnopqrstuvwxyz_.0123456789");
    struct brief word = brief("%.*s", (int)MIN(length, MAX_WORD_LENGTH), reader->at);
    char *end;
    double x = strtod(word.text, &end);
    if (length == 0 || *end)
        x = value_of_name(reader, word.text);
    if (isnan(x))
        return fail_at(reader, "a number, or a setting such as group_size.x or spec.0");
    reader->at += length;
    return x;
}

static double read_expression(struct reader *reader, enum precedence outer);

static double read_operand(struct reader *reader)
{
    if (take(reader, "!"))
        return read_expression(reader, BINDS_UNARY) == 0;
    if (take(reader, "-"))
        return -read_expression(reader, BINDS_UNARY);
    if (!take(reader, "("))
        return read_number_or_name(reader);

    double x = read_expression(reader, BINDS_ANY);
    return take(reader, ")") ? x : fail_at(reader, ")");
}

/* Reads up to the first operator that binds no tighter than `outer`. */
static double read_expression(struct reader *reader, enum precedence outer)
{
    if (reader->depth == MAX_DEPTH)
        return fail_at(reader, "less nesting");

    reader->depth++;
    double x = read_operand(reader);
    while (task_running(reader->task)) {
        const struct binary_operator *next = take_operator(reader, outer);
        if (!next)
            break;
        x = apply(next->operation, x, read_expression(reader, next->precedence));
    }
    reader->depth--;
    return x;
}

bool constraint_holds(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                      const char *text)
{
    struct reader reader = {.task = task, .subject = subject, .config = config, .text = text, .at = text};
    double x = read_expression(&reader, BINDS_ANY);
    skip_spaces(&reader);
    if (*reader.at)
        fail_at(&reader, "an operator");
    return x != 0 && task_running(task);
}
