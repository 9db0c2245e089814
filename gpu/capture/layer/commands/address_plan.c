/* Chooses from the table of device addresses. The buffers that a dispatch's constants point into are certain.
 * An address that lies in a buffer is not known until the dispatch runs, which is too late to add a copy. So
 * for a kernel that may load one, every other buffer that has an address is copied on a guess. */
#include "gpu/capture/layer/commands/address_plan.h"

enum { DEFAULT_GUESS_MIB = 512, MIB = 1 << 20 };

static bool holds(const struct shadow_buffer *buffer, uint64_t address)
{
    return address >= buffer->address && address - buffer->address < buffer->size;
}

/* Any two push words in a row may be an address. */
static bool is_pointed_at(const struct shadow_buffer *buffer, const struct job *job)
{
    for (size_t i = 0; i + 1 < job->push.count; i++)
        if (holds(buffer, (uint64_t)job->push.items[i + 1] << 32 | job->push.items[i]))
            return true;
    for (size_t i = 0; i < job->constants.count; i++)
        if (holds(buffer, job->constants.items[i].value.bits))
            return true;
    return false;
}

/* A copy of a sparse buffer may fault where no memory is bound, and the host's pages cannot be kept. */
static bool is_safe_to_guess(const struct shadow_buffer *buffer)
{
    return buffer->can_be_copied && buffer->memory && !buffer->memory->is_from_host;
}

static uint64_t bytes_allowed_on_a_guess(void)
{
    const char *setting = getenv(GUESS_VARIABLE);
    bool is_number = setting && *setting && setting[strspn(setting, "0123456789")] == '\0';
    uint64_t mib = is_number ? strtoull(setting, NULL, 10) : DEFAULT_GUESS_MIB;
    return MIN(mib, UINT64_MAX / MIB) * MIB;
}

static void add_guesses(struct task *task, const struct layer_device *device, struct kept_buffers *kept,
                        struct snapshot *snapshot, buffer_list *chosen)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < device->addressed.count; i++) {
        struct shadow_buffer *buffer = device->addressed.items[i];
        if (buffer_is_dangling(buffer) || !is_safe_to_guess(buffer) || is_pointed_at(buffer, &snapshot->job))
            continue;
        bytes += buffer->size;
        (void)LIST_PUSH(task, chosen, buffer);
    }

    if (kept->guessed_bytes + bytes <= bytes_allowed_on_a_guess())
        kept->guessed_bytes += bytes;
    else
        snapshot_skip(
            snapshot,
            "it may follow addresses into any of %s bytes, and a command buffer copies at most %s MiB of "
            "such. Choose fewer dispatches, or raise " GUESS_VARIABLE,
            brief_count(bytes).text, brief_count(bytes_allowed_on_a_guess() / MIB).text);
}

void choose_addressed_buffers(struct task *task, const struct layer_device *device,
                              struct shadow_commands *commands, struct snapshot *snapshot,
                              buffer_list *chosen)
{
    for (size_t i = 0; i < device->addressed.count; i++) {
        struct shadow_buffer *buffer = device->addressed.items[i];
        if (buffer_is_dangling(buffer) || !is_pointed_at(buffer, &snapshot->job))
            continue;
        if (!buffer->can_be_copied)
            snapshot_skip(snapshot, "it has the address of a buffer that may not be copied");
        (void)LIST_PUSH(task, chosen, buffer);
    }

    /* If no constant is a whole address, the kernel puts its addresses together in some way of its own. */
    if (commands->pipeline->may_load_addresses || chosen->count == 0)
        add_guesses(task, device, &commands->kept, snapshot, chosen);
    if (chosen->count > MAX_JOB_ITEMS / 2)
        snapshot_skip(snapshot, "it may follow addresses into any of %s buffers, and a recording takes %s",
                      brief_count(chosen->count).text, brief_count(MAX_JOB_ITEMS / 2).text);

    for (size_t i = 0; i < chosen->count && !snapshot->job.skipped; i++)
        keep_buffer(task, &commands->kept, chosen->items[i]);
}
