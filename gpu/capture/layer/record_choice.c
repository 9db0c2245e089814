/* Applies the options of `gputrace record`. A dispatch has a number among all that are submitted, which
 * --dispatch looks at, and a rank among the chosen ones of its kernel, which --skip and --max-per-kernel look
 * at. */
#include "gpu/capture/layer/record_choice.h"

#include "gpu/capture/layer/session.h"

#include <regex.h>

/* How many other dispatches are assumed to be submitted, at most, between the recording of a one-time command
 * buffer and its own submission. */
enum { MAX_OVERTAKING = 256 };

/* It is shared by all devices. Nothing else is locked while its lock is held. */
static struct {
    pthread_mutex_t lock;
    struct map submissions; /* how many each kernel has had, within --dispatch */
    bool is_compiled;
    regex_t kernel_pattern;
} chooser = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Needs the chooser's lock. */
static uint32_t submissions_of(uint64_t kernel_key)
{
    uint32_t count = map_get(&chooser.submissions, kernel_key);
    return count == MAP_ABSENT ? 0 : count;
}

static bool matches_kernel_pattern(const char *name)
{
    const char *pattern = session_state()->recording.kernel;
    if (!*pattern)
        return true;

    pthread_mutex_lock(&chooser.lock);
    if (!chooser.is_compiled)
        chooser.is_compiled = regcomp(&chooser.kernel_pattern, pattern, REG_EXTENDED | REG_NOSUB) == 0;
    bool matches = chooser.is_compiled && regexec(&chooser.kernel_pattern, name, 0, NULL, 0) == 0;
    pthread_mutex_unlock(&chooser.lock);
    return matches;
}

uint64_t record_kernel_key(const struct dispatch_command *command)
{
    struct brief name = dispatch_kernel_name(command);
    if (!matches_kernel_pattern(name.text))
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

/* Counts the dispatches of a kernel that come before the last one in a command buffer. */
static uint64_t count_earlier(const struct shadow_commands *commands, uint64_t kernel_key)
{
    uint64_t count = 0;
    for (size_t i = 0; i + 1 < commands->dispatches.count; i++)
        if (commands->dispatches.items[i]->kernel_key == kernel_key)
            count++;
    return count;
}

bool recording_may_want(const struct shadow_commands *commands)
{
    assert(commands->dispatches.count > 0);
    const struct spool_state *state = session_state();
    const struct record_settings *settings = &state->recording;
    uint64_t kernel_key = (*LIST_LAST(&commands->dispatches))->kernel_key;
    if (kernel_key == KERNEL_NOT_CHOSEN || state->finding_recorded)
        return false;

    /* These are the least that its number and its rank can turn out to be. */
    uint64_t number = state->dispatches + commands->dispatches.count - 1;
    pthread_mutex_lock(&chooser.lock);
    uint64_t rank = submissions_of(kernel_key);
    pthread_mutex_unlock(&chooser.lock);
    if (number > settings->last || rank >= end_of_ranks(settings))
        return false;

    /* The earlier dispatches of its buffer add to its rank, unless --dispatch may leave them uncounted. */
    if (settings->skip || settings->max_per_kernel)
        rank += count_earlier(commands, kernel_key);
    if (settings->first == 0 && rank >= end_of_ranks(settings))
        return false;

    /* A buffer that may be submitted again can reach any number and rank. */
    bool is_too_early = number + MAX_OVERTAKING < settings->first || rank + MAX_OVERTAKING < settings->skip;
    return !(commands->is_one_time && is_too_early);
}

bool recording_wants(const struct dispatch_command *command, uint32_t number)
{
    const struct record_settings *settings = &session_state()->recording;
    if (command->kernel_key == KERNEL_NOT_CHOSEN || number < settings->first || number > settings->last)
        return false;

    struct task task = {0};
    pthread_mutex_lock(&chooser.lock);
    uint32_t rank = submissions_of(command->kernel_key);
    map_put(&task, &chooser.submissions, command->kernel_key, rank + 1);
    pthread_mutex_unlock(&chooser.lock);
    if (!session_check(&task))
        return false;
    return rank >= settings->skip && rank < end_of_ranks(settings);
}
