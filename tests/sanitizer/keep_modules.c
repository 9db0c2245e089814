/* Linked into programs that are built with a sanitizer. Vulkan drivers keep a few blocks in global variables,
 * which would look like leaks once the loader had unloaded them. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
