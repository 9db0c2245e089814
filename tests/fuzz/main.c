/* libFuzzer's entry point. The variable FUZZ_TARGET names the parser to fuzz. */
#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct fuzz_target *chosen_target(void)
{
    const char *name = getenv("FUZZ_TARGET");
    for (const struct fuzz_target *target = fuzz_targets; name && target->name; target++)
        if (strcmp(target->name, name) == 0)
            return target;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct fuzz_target *target;
    if (!target)
        target = chosen_target();
    target->run(bytes, size);
    return 0;
}
