/* The checksum, from libxxhash, with the fastest instructions that the processor has. */
#include "trace/base/checksum.h"

#include <xxhash.h>

/* Some builds of libxxhash can pick AVX2 at run time, which doubles its speed; the Makefile finds out. */
#ifdef HAVE_XXH_DISPATCH
#include <pthread.h>
#include <xxh_x86dispatch.h>

/* The library makes its choice on the first call with a long input, and takes no lock, so that call must not
 * race with another. */
static void choose_instructions(void)
{
    static const char long_enough[1024];
    (void)XXH3_64bits(long_enough, sizeof long_enough);
}
#endif

uint64_t checksum(const void *bytes, size_t size)
{
#ifdef HAVE_XXH_DISPATCH
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_instructions);
#endif
    return XXH3_64bits(bytes, size);
}
