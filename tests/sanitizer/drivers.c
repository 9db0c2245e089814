/* What the sanitizers must be told about Vulkan drivers and layers, which are not built with them. */
#include <dlfcn.h>

/* Drivers keep a few blocks in global variables, which would look like leaks once they were unloaded. */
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

/* ThreadSanitizer sees lavapipe and its LLVM call memcpy and malloc, but not the stores that publish the
 * result, such as the flag by which the device tells the layer that a log is complete. Races between our own
 * threads still show. */
__attribute__((visibility("default"))) const char *
race_suppressions(void) __asm__("__tsan_default_suppressions");
const char *race_suppressions(void)
{
    return "race:libvulkan_lvp.so\nrace:libLLVM\n";
}
