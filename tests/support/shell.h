/* Running commands as a user would, in a folder of the test's own, and checking what they print.
 * Whatever these functions return lasts until the test ends. */
#pragma once

#include "trace/base/text.h"

#include <cjson/cJSON.h>
#include <criterion/criterion.h>

/* Commands find the programs on PATH, the checkout at $ROOT and the build at $BUILD. */
#define SUITE(name) TestSuite(name, .init = scratch_enter, .fini = scratch_leave)
void scratch_enter(void);
void scratch_leave(void);

/* Frees the block when the test ends. */
void *keep(void *block);
/* Formats as printf does, into a new string. */
char *format(const char *pattern, ...) PRINTF_LIKE(1, 2);

struct result {
    int status; /* 128 + the signal, if one ended it */
    char *out, *err;
};

/* After so long, a command is taken to hang. */
extern unsigned command_seconds;

/* Runs the command under `sh -e`, so that any step that fails ends it. */
struct result shell(const char *command, ...) PRINTF_LIKE(1, 2);
/* Skips the test if the command failed for lack of a feature in the driver. The functions below call it. */
void skip_if_driver_lacks(struct result result);
/* The command must exit with 0. Returns its standard output. */
char *succeed(const char *command, ...) PRINTF_LIKE(1, 2);
/* The command must exit with 2 and give one error, which holds `cause`. */
void refuse(const char *cause, const char *command, ...) PRINTF_LIKE(2, 3);
/* The command must exit with `status` and print JSON. */
cJSON *report(int status, const char *command, ...) PRINTF_LIKE(2, 3);

/* The member at a path such as "findings.0.where": a string as it is, and anything else as compact JSON. */
const char *member(const cJSON *json, const char *path);
/* The number at such a path, and the length of the array there. */
double number(const cJSON *json, const char *path);
size_t length(const cJSON *json, const char *path);
/* Takes checks such as "entries=5", separated by semicolons. */
void expect_members(const cJSON *json, const char *checks);

#define expect_in(text, part)     cr_expect(strstr(text, part), "no \"%s\" in:\n%s", part, text)
#define expect_not_in(text, part) cr_expect(!strstr(text, part), "\"%s\" is in:\n%s", part, text)
size_t count_of(const char *text, const char *part);

void save_bytes(const char *path, const void *bytes, size_t size);
void save_text(const char *path, const char *text);
/* Returns a file's bytes, with a NUL after them. `size` may be NULL. */
char *load(const char *path, size_t *size);

/* Random numbers that depend only on the seed, and are the same on every machine. */
void seed_random(uint64_t seed);
uint64_t random_bits(void);
uint32_t random_below(uint32_t limit);
#define PICK(array) ((array)[random_below(COUNT_OF(array))])
