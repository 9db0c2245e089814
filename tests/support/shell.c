/* Runs each command under `sh -e`, so that a step that fails ends it, and keeps what it printed in the test's
 * scratch folder. Note that -e lets `! command` and all but the last part of an && list fail unnoticed,
 * unless they come last. */
#include "tests/support/shell.h"

#include "trace/base/memory.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

unsigned command_seconds = 240;

static LIST(void *) kept;
static LIST(cJSON *) parsed;
static char scratch[4096];

void *keep(void *block)
{
    cr_assert(block && LIST_PUSH(&(struct task){0}, &kept, block));
    return block;
}

static char *format_list(const char *pattern, va_list arguments)
{
    struct text text = {0};
    text_vformat(&text, pattern, arguments);
    return keep(text.bytes);
}

/* Declares `name` as the formatted arguments of a variadic function. */
#define FORMATTED(name, pattern)                                                                             \
    va_list arguments;                                                                                       \
    va_start(arguments, pattern);                                                                            \
    char *name = format_list(pattern, arguments);                                                            \
    va_end(arguments)

char *format(const char *pattern, ...)
{
    FORMATTED(text, pattern);
    return text;
}

/* Returns the status as a shell would report it. */
static int spawn(const char *command)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(command_seconds);
        execl("/bin/sh", "sh", "-e", "-c", command, (char *)NULL);
        _exit(127);
    }
    int status = 0;
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void scratch_enter(void)
{
    cr_assert(getenv("ROOT") && getenv("BUILD"), "run the tests through `make test`");
    snprintf(scratch, sizeof scratch, "%s/tests/scratch-XXXXXX", getenv("BUILD"));
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    setenv("SCRATCH", scratch, true);
    setenv("TEST_NAME", format("%s/%s", criterion_current_test->category, criterion_current_test->name),
           true);
}

void scratch_leave(void)
{
    spawn("rm -rf \"$SCRATCH\"");
    while (kept.count)
        free(kept.items[--kept.count]);
    while (parsed.count)
        cJSON_Delete(parsed.items[--parsed.count]);
}

void save_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s", path);
}

void save_text(const char *path, const char *text)
{
    save_bytes(path, text, strlen(text));
}

char *load(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    cr_assert(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    size_t bytes = (size_t)ftell(file);
    char *text = keep(calloc(bytes + 1, 1));
    rewind(file);
    cr_assert(fread(text, 1, bytes, file) == bytes);
    fclose(file);
    if (size)
        *size = bytes;
    return text;
}

struct result shell(const char *command, ...)
{
    FORMATTED(line, command);
    int status = spawn(format("exec </dev/null >\"$SCRATCH/.out\" 2>\"$SCRATCH/.err\"\n%s", line));
    struct result result = {status, load(format("%s/.out", scratch), NULL),
                            load(format("%s/.err", scratch), NULL)};
    cr_assert(!strstr(result.err, "Sanitizer") && !strstr(result.err, "runtime error"), "%s\n%s", line,
              result.err);
    return result;
}

void skip_if_driver_lacks(struct result result)
{
    enum { STATUS_LACKS_FEATURE = 77 }; /* of tests/client */
    if (result.status == STATUS_LACKS_FEATURE || strstr(result.err, " lacks: try another --device"))
        cr_skip_test("%.*s", (int)strcspn(result.err, "\n"), result.err);
}

static struct result exit_with(int status, const char *line)
{
    struct result result = shell("%s", line);
    if (result.status != status)
        skip_if_driver_lacks(result);
    cr_assert(result.status == status, "status %d, not %d: %s\n%.2000s%s", result.status, status, line,
              result.out, result.err);
    return result;
}

char *succeed(const char *command, ...)
{
    FORMATTED(line, command);
    return exit_with(0, line).out;
}

void refuse(const char *cause, const char *command, ...)
{
    FORMATTED(line, command);
    const char *err = exit_with(2, line).err;
    size_t errors = count_of(format("\n%s", err), "\ngputrace");
    cr_expect(strstr(err, cause) && errors == 1, "%s\nshould give one error with \"%s\", not:\n%s", line,
              cause, err);
}

cJSON *report(int status, const char *command, ...)
{
    FORMATTED(line, command);
    const char *out = exit_with(status, line).out;
    cJSON *json = cJSON_ParseWithOpts(out, NULL, true);
    cr_assert(json && LIST_PUSH(&(struct task){0}, &parsed, json), "%s\ngave no JSON:\n%s", line, out);
    return json;
}

/* NULL if there is no such member. */
static const cJSON *find(const cJSON *json, const char *path)
{
    char *rest = NULL;
    for (char *step = strtok_r(format("%s", path), ".", &rest); json && step;
         step = strtok_r(NULL, ".", &rest))
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, step);
    return json;
}

const char *member(const cJSON *json, const char *path)
{
    const cJSON *found = find(json, path);
    if (!found)
        return "(missing)";
    return cJSON_IsString(found) ? found->valuestring : keep(cJSON_PrintUnformatted(found));
}

double number(const cJSON *json, const char *path)
{
    cr_assert(cJSON_IsNumber(find(json, path)), "%s is %s", path, member(json, path));
    return find(json, path)->valuedouble;
}

size_t length(const cJSON *json, const char *path)
{
    cr_assert(cJSON_IsArray(find(json, path)), "%s is %s", path, member(json, path));
    return (size_t)cJSON_GetArraySize(find(json, path));
}

void expect_members(const cJSON *json, const char *checks)
{
    char *rest = NULL;
    for (char *check = strtok_r(format("%s", checks), ";", &rest); check;
         check = strtok_r(NULL, ";", &rest)) {
        char *path = check + strspn(check, " "), *expected = strchr(path, '=');
        cr_assert(expected, "%s is no check", check);
        *expected++ = '\0';
        cr_expect(strcmp(member(json, path), expected) == 0, "%s is %s, not %s, in\n%.1500s", path,
                  member(json, path), expected, member(json, ""));
    }
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0, size = strlen(part);
    for (; *text; text++)
        if (*text == *part && strncmp(text, part, size) == 0)
            count++;
    return count;
}

static uint64_t random_state;

void seed_random(uint64_t seed)
{
    random_state = seed;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t x = random_state += 0x9E3779B97F4A7C15u;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9u;
    x = (x ^ x >> 27) * 0x94D049BB133111EBu;
    return x ^ x >> 31;
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)(random_bits() % limit);
}
