/* Replaces the checksum while fuzzing, or no changed file would get past its first section. */
#include "trace/base/checksum.h"

uint64_t checksum(const void *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    return 0;
}
