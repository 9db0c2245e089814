/* Applies the options that choose dispatches. A dispatch has a number among all that are submitted, which
 * --dispatch looks at, and a rank among the chosen ones of its kernel, which --skip and --max-per-kernel look
 * at. */
#include "gpu/capture/layer/commands/dispatch_choice.h"

#include "gpu/capture/layer/base/session.h"

/* How many other dispatches are assumed to be submitted, at most, between the recording of a one-time command
 * buffer and its own submission. */
enum { MAX_OVERTAKING = 256 };

#define ANY_KERNEL UINT64_C(1)

/* It is shared by all devices. Nothing else is locked while its lock is held. */
static struct {
    pthread_mutex_t lock;
    struct map submissions; /* how many each kernel has had, within --dispatch */
} chooser = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint32_t count_in(const struct map *counts, uint64_t kernel_key)
{
    uint32_t count = map_get(counts, kernel_key);
    return count == MAP_ABSENT ? 0 : count;
}

uint64_t kernel_key_of(const struct dispatch_command *command)
{
    /* Most captures choose every kernel, and need not pay for its name. */
    if (!session_records() && !*session_state()->choice.kernel)
        return ANY_KERNEL;
    struct brief name = dispatch_kernel_name(command);
    if (!session_chooses_kernel(name.text))
        return KERNEL_NOT_CHOSEN;

    uint64_t key = string_key(name.text);
    if (command->pipeline && command->pipeline->module)
        key += command->pipeline->module->hash;
    return key | 1; /* so that it is never KERNEL_NOT_CHOSEN */
}

/* Returns the first rank that is past those wanted. */
static uint64_t end_of_ranks(const struct record_settings *settings)
{
    return settings->max_per_kernel ? add_saturating(settings->skip, settings->max_per_kernel) : UINT64_MAX;
}

/* `index` is that of a dispatch in its command buffer. */
static bool number_may_be_chosen(const struct shadow_commands *commands, size_t index)
{
    const struct spool_state *state = session_state();
    uint64_t least_number = (uint64_t)state->dispatches + index;

    /* A buffer that may be submitted again can reach any later number. */
    bool is_too_early = commands->is_one_time && least_number + MAX_OVERTAKING < state->choice.first;
    return least_number <= state->choice.last && !is_too_early;
}

bool next_dispatch_may_be_chosen(const struct shadow_commands *commands)
{
    return number_may_be_chosen(commands, commands->dispatches.count);
}

/* Returns how many dispatches of the kernel had been counted, and counts one more. */
static uint32_t count_one_more(struct map *counts, uint64_t kernel_key)
{
    uint32_t count = count_in(counts, kernel_key);
    struct task task = {0};
    map_put(&task, counts, kernel_key, count + 1);
    session_check(&task);
    return count;
}

bool recording_may_want(const struct shadow_commands *commands, struct map *earlier)
{
    assert(commands->dispatches.count > 0);
    const struct spool_state *state = session_state();
    const struct record_settings *settings = &state->recording;
    uint64_t kernel_key = (*LIST_LAST(&commands->dispatches))->kernel_key;
    if (kernel_key == KERNEL_NOT_CHOSEN || state->finding_recorded)
        return false;
    uint32_t earlier_in_buffer = count_one_more(earlier, kernel_key);
    if (!number_may_be_chosen(commands, commands->dispatches.count - 1))
        return false;

    /* This is the least that its rank can turn out to be. */
    pthread_mutex_lock(&chooser.lock);
    uint64_t rank = count_in(&chooser.submissions, kernel_key);
    pthread_mutex_unlock(&chooser.lock);
    if (rank >= end_of_ranks(settings))
        return false;

    /* The earlier dispatches of its buffer add to its rank, unless --dispatch may leave them uncounted. */
    rank += earlier_in_buffer;
    if (state->choice.first == 0 && rank >= end_of_ranks(settings))
        return false;
    return !commands->is_one_time || rank + MAX_OVERTAKING >= settings->skip;
}

bool execution_is_chosen(const struct dispatch_command *command, uint32_t number)
{
    const struct spool_state *state = session_state();
    if (command->kernel_key == KERNEL_NOT_CHOSEN || number < state->choice.first ||
        number > state->choice.last)
        return false;
    if (!session_records())
        return true;

    pthread_mutex_lock(&chooser.lock);
    uint32_t rank = count_one_more(&chooser.submissions, command->kernel_key);
    pthread_mutex_unlock(&chooser.lock);
    return rank >= state->recording.skip && rank < end_of_ranks(&state->recording);
}
