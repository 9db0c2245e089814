/* Frees what a profile owns. */
#include "trace/profile/profile.h"

void profiled_kernel_free(struct profiled_kernel *kernel)
{
    for (size_t i = 0; i < kernel->instructions.count; i++)
        free(kernel->instructions.items[i].text);
    free(kernel->instructions.items);
    free(kernel->name);
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->kernels.count; i++)
        profiled_kernel_free(&profile->kernels.items[i]);
    for (size_t i = 0; i < profile->strings.count; i++)
        free(profile->strings.items[i]);
    free(profile->kernels.items);
    free(profile->strings.items);
    free(profile->name);
}
