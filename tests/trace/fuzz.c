/* Replays inputs through the fuzz targets: the fixtures, and whatever libFuzzer once found. */
#include "tests/fuzz/targets.h"
#include "tests/support/shell.h"

SUITE(fuzz);

/* A target aborts on a wrong answer, and the sanitizers on a bad access. */
Test(fuzz, saved_inputs_pass_through_every_target)
{
    char *paths = succeed("find \"$ROOT/tests/fixtures\" \"$ROOT/tests/fuzz/found\" -type f");
    cr_assert_geq(count_of(paths, "\n"), 7);

    char *rest;
    for (const char *path = strtok_r(paths, "\n", &rest); path; path = strtok_r(NULL, "\n", &rest)) {
        size_t size;
        const uint8_t *bytes = (const uint8_t *)load(path, &size);
        for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
            target->run(bytes, size);
    }
}
