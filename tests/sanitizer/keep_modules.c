/* Linked into programs that are built with a sanitizer. Vulkan drivers keep a few blocks in global variables,
 * which would look like leaks once the loader had unloaded them. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

/* The validation layer leaks a cycle of its own objects for each device. */
__attribute__((visibility("default"))) const char *
leak_suppressions(void) __asm__("__lsan_default_suppressions");
const char *leak_suppressions(void)
{
    return "leak:libVkLayer_khronos_validation\n";
}

__attribute__((visibility("default"))) const char *leak_options(void) __asm__("__lsan_default_options");
const char *leak_options(void)
{
    return "print_suppressions=0";
}
