/* libFuzzer's entry point. FUZZ_TARGET picks the parser. */
#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct fuzz_target *target;
    const char *name = target ? NULL : getenv("FUZZ_TARGET");
    for (const struct fuzz_target *known = fuzz_targets; name && known->name; known++)
        target = strcmp(known->name, name) == 0 ? known : target;
    if (!target)
        abort();
    target->run(bytes, size);
    return 0;
}
