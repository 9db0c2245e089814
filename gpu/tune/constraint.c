/* Constraints on a configuration, in C's notation:  group_size.x * spec.0 <= 1024 && spec.1 % 4 == 0 */
#include "gpu/tune/parts.h"

#include <math.h>

enum { MAX_DEPTH = 64 };

struct reader {
    struct task *task;
    const struct subject_kernel *subject;
    const cJSON *config;
    const char *text, *at;
    int depth;
};

/* Longer spellings come first. */
static const struct operation {
    const char *spelling;
    int precedence;
} operations[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 3}, {">=", 3}, {"<", 3},
                  {">", 3},  {"+", 4},  {"-", 4},  {"*", 5},  {"/", 5},  {"%", 5}};

static double apply(const struct operation *operation, double a, double b)
{
    const double results[COUNT_OF(operations)] = {a != 0 || b != 0,
                                                  a != 0 && b != 0,
                                                  a == b,
                                                  a != b,
                                                  a <= b,
                                                  a >= b,
                                                  a<b, a> b,
                                                  a + b,
                                                  a - b,
                                                  a * b,
                                                  a / b,
                                                  fmod(a, b)};
    return results[operation - operations];
}

static double fail_at(struct reader *reader, const char *expected)
{
    return task_fail(reader->task, GPUTRACE_E_INVALID, "constraint \"%.100s\", column %td: expected %s",
                     reader->text, reader->at - reader->text + 1, expected);
}

static bool take(struct reader *reader, const char *spelling)
{
    reader->at += strspn(reader->at, " ");
    bool found = starts_with(reader->at, spelling);
    reader->at += found ? strlen(spelling) : 0;
    return found;
}

/* `group_size` and `groups` are the product of their axes. NaN if there is no such name. */
static double value_of(const struct reader *reader, const char *name)
{
    uint32_t extents[2][3];
    configured_grid(reader->subject, reader->config, extents[0], extents[1]);
    for (size_t i = 0; i < 2; i++) {
        const char *stem = i ? "groups" : "group_size";
        for (size_t axis = 0; axis < 3; axis++)
            if (strcmp(name, brief("%s.%c", stem, "xyz"[axis]).text) == 0)
                return extents[i][axis];
        if (strcmp(name, stem) == 0)
            return (double)extents[i][0] * extents[i][1] * extents[i][2];
    }
    cJSON *recorded = recorded_setting(reader->subject, name);
    const cJSON *value =
        cJSON_HasObjectItem(reader->config, name) ? cJSON_GetObjectItem(reader->config, name) : recorded;
    double x = cJSON_IsBool(value)                                         ? cJSON_IsTrue(value)
               : cJSON_IsNull(value) && strcmp(name, "subgroup_size") == 0 ? 0
                                                                           : cJSON_GetNumberValue(value);
    cJSON_Delete(recorded);
    return x;
}

static double read_expression(struct reader *reader, int least_precedence);

static double read_operand(struct reader *reader)
{
    enum { UNARY = 6 };
    if (take(reader, "!"))
        return read_expression(reader, UNARY) == 0;
    if (take(reader, "-"))
        return -read_expression(reader, UNARY);
    if (take(reader, "(")) {
        double x = read_expression(reader, 0);
        return take(reader, ")") ? x : fail_at(reader, ")");
    }
    size_t length = strspn(reader->at, "abcdefghijklmnopqrstuvwxyz_.0123456789");
    struct brief word = brief("%.*s", (int)MIN(length, 60), reader->at);
    char *end;
    double x = strtod(word.text, &end);
    x = *end || !length ? value_of(reader, word.text) : x;
    if (isnan(x))
        return fail_at(reader, "a number, or a setting such as group_size.x or spec.0");
    reader->at += length;
    return x;
}

static double read_expression(struct reader *reader, int least_precedence)
{
    double x = ++reader->depth > MAX_DEPTH ? fail_at(reader, "less nesting") : read_operand(reader);
    for (size_t i = 0; i < COUNT_OF(operations) && task_running(reader->task);) {
        const struct operation *operation = &operations[i++];
        if (operation->precedence > least_precedence && take(reader, operation->spelling)) {
            x = apply(operation, x, read_expression(reader, operation->precedence));
            i = 0;
        }
    }
    reader->depth--;
    return x;
}

bool constraint_holds(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                      const char *text)
{
    struct reader reader = {task, subject, config, text, text, 0};
    double x = read_expression(&reader, 0);
    if (take(&reader, "") && *reader.at)
        fail_at(&reader, "an operator");
    return x != 0 && task_running(task);
}
