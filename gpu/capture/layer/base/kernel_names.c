/* Numbers the kernels that share a name. A process claims a number with a symbolic link in the spool, whose
 * target is the kernel's hash. Making a link is atomic, so processes need no lock between them. */
#include "gpu/capture/layer/base/kernel_names.h"

#include "gpu/capture/layer/base/session.h"
#include "trace/base/map.h"

#include <pthread.h>
#include <unistd.h>

/* What this process has seen of the links. */
static struct {
    pthread_mutex_t lock;
    struct map numbers; /* by the key of a name plus the hash of a kernel */
    struct map counts;  /* of the numbers that are known to be taken, by the key of a name */
} names = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Tries to claim a number for `code`, and returns the code that has it. */
static uint64_t claim_number(uint64_t name_key, uint32_t number, uint64_t code)
{
    struct path link = path_in(session_folder(), brief("name-%" PRIx64 "-%" PRIu32, name_key, number).text);
    if (symlink(brief_unsigned(code).text, link.text) == 0)
        return code;

    struct brief owner = {""};
    if (readlink(link.text, owner.text, sizeof owner.text - 1) <= 0)
        return code; /* the spool cannot be written, so the numbers hold only within this process */
    return strtoull(owner.text, NULL, 10);
}

/* Needs the lock. */
static uint32_t number_of(struct task *task, uint64_t name_key, uint64_t code)
{
    uint32_t number = map_get(&names.numbers, name_key + code);
    if (number != MAP_ABSENT)
        return number;

    uint32_t taken = map_get(&names.counts, name_key);
    number = taken == MAP_ABSENT ? 0 : taken;
    uint64_t owner;
    do {
        number++;
        owner = claim_number(name_key, number, code);
        map_put(task, &names.numbers, name_key + owner, number);
    } while (owner != code);
    map_put(task, &names.counts, name_key, number);
    return number;
}

struct brief distinct_name(const char *name, uint64_t code)
{
    /* The number must survive the cutting of a long name. */
    enum { MAX_NAME_BYTES = sizeof(struct brief) - sizeof "#4294967295" };
    struct brief whole = brief("%s", name);
    struct task task = {0};
    pthread_mutex_lock(&names.lock);
    uint32_t number = number_of(&task, string_key(whole.text), code);
    pthread_mutex_unlock(&names.lock);
    session_check(&task);
    return number == 1 ? whole : brief("%.*s#%" PRIu32, MAX_NAME_BYTES, name, number);
}
