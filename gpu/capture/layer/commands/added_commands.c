/* Decides what each dispatch needs, finds the memory for it, and records its commands in order. A dispatch
 * for which there is no memory is given up alone: it runs as the program wrote it, and the trace says so. */
#include "gpu/capture/layer/commands/added_commands.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/commands/added_state.h"
#include "gpu/capture/layer/commands/dispatch_choice.h"
#include "gpu/capture/layer/commands/snapshot_plan.h"
#include "gpu/capture/layer/kernels/log_copier.h"
#include "gpu/capture/layer/memory/log_memory.h"

/* ---- Planning ---- */

static struct log_request log_request_of(const struct dispatch_command *command)
{
    return (struct log_request){
        .needs = &command->pipeline->log_needs,
        .plan = &command->pipeline->plan,
        .table_words = command->footprint ? footprint_table_words(command->footprint) : 0,
        .group_size = command->pipeline->interface.group_size,
        .groups = command->grid.groups,
        .code = command->pipeline->module->words,
        .code_words = command->pipeline->module->count,
    };
}

static struct log *create_log(struct layer_device *device, const struct shadow_commands *commands,
                              struct dispatch_command *command)
{
    struct added_state *state = commands->added;
    if (command->pipeline->plan.descriptors > 0) {
        command->footprint = footprint_create(device, commands, &state->addresses);
        if (!command->footprint)
            return NULL;
    }
    if (log_placement(device).has_mirror && !log_copier_prepare(device, command->pipeline->layout))
        return NULL;
    struct log_request request = log_request_of(command);
    return log_create(device, &state->rooms, &request);
}

/* A recording has a use for a log only to see whether a dispatch that it may want has a finding. */
static bool needs_log(const struct dispatch_command *command)
{
    return command->logs && (!session_records() || command->snapshot);
}

static bool needs_timer(const struct dispatch_command *command)
{
    return session_state()->takes_times && !command->is_left_out && command->kernel_key != KERNEL_NOT_CHOSEN;
}

/* Gives the command its log, its readback and its timer. What there is no memory for stays empty. */
static void take_memory(struct layer_device *device, const struct shadow_commands *commands,
                        struct dispatch_command *command)
{
    struct added_state *state = commands->added;
    bool wants_snapshot = command->snapshot && !command->snapshot->job.skipped;
    if (needs_log(command))
        command->log = create_log(device, commands, command);
    if (needs_timer(command))
        command->timer = timer_take(device, &state->queries);
    if (!command->log && !wants_snapshot && !command->timer.pool)
        return;

    size_t regions = wants_snapshot ? command->snapshot->job.regions.count : 0;
    VkDeviceSize after_receipt = command->log ? log_bytes_after_receipt(command->log) : 0;
    command->readback = readback_create(device, after_receipt, chunk_of_region(regions, BEFORE));
    if (!command->readback) {
        if (command->log)
            log_abandon(device, command->log);
        command->log = NULL;
        return;
    }

    if (command->log) {
        struct log_request request = log_request_of(command);
        log_attach(command->log, &request, command->readback);
    }
    if (wants_snapshot)
        snapshot_attach(device, command->snapshot, &state->copies, command->readback);
}

void plan_added_commands(struct layer_device *device, struct shadow_commands *commands,
                         struct dispatch_command *command)
{
    command->kernel_key = kernel_key_of(command);
    command->may_run_twice_at_once = commands->is_simultaneous;
    if (!command->logs && !session_records() && !session_state()->takes_times)
        return;

    struct added_state *state = added_state_of(device, commands);
    if (state && session_records() && recording_may_want(commands, &state->dispatches_by_kernel))
        command->snapshot = plan_snapshot(device, commands, &command->grid);
    if (state && !command->is_off_limits)
        take_memory(device, commands, command);

    command->was_given_up = needs_log(command) && !command->log;
    command->logs = command->log;

    /* Only a snapshot tells what a dispatch writes. */
    if (state && (!dispatch_takes_snapshot(command) || !state->follows_all_writes))
        copy_cache_forget(device, &state->copies, ANY_MEMORY);
}

/* ---- Recording ---- */

void record_before_dispatch(struct layer_device *device, struct shadow_commands *commands,
                            const struct dispatch_command *command)
{
    if (!command || !command->readback)
        return;
    struct recorder to = {device, commands_handle(commands)};
    if (dispatch_takes_snapshot(command))
        record_snapshot(to, command->snapshot, &command->grid, command->readback, BEFORE);
    if (command->log) {
        record_log_start(to, command->log, command->readback);
        if (command->footprint)
            record_table(to, command->footprint, log_table_at(command->log));
        record_progress(to, command->readback, PROGRESS_RUNNING);
    }
    if (command->timer.pool)
        record_timer_start(to, command->timer);
}

VkDescriptorSet log_set_for(const struct layer_device *device, const struct dispatch_command *command)
{
    return command && command->log ? command->log->room->set.handle : log_stub_set(device);
}

bool record_after_dispatch(struct layer_device *device, struct shadow_commands *commands,
                           const struct dispatch_command *command)
{
    if (!command || !command->readback)
        return false;
    struct recorder to = {device, commands_handle(commands)};
    bool runs_copier = command->log && command->log->room->mirror;
    if (command->timer.pool)
        record_timer_end(to, command->timer, command->readback);
    if (dispatch_takes_snapshot(command))
        record_snapshot(to, command->snapshot, &command->grid, command->readback, AFTER);

    record_barrier(to, STAGE_COMPUTE, STAGE_COMPUTE | STAGE_TRANSFER);
    if (runs_copier) {
        record_log_copier(to, command->pipeline->layout, command->log->room);
        record_barrier(to, STAGE_COMPUTE, STAGE_TRANSFER);
    }
    if (command->log)
        record_log_end(to, command->log, command->readback);
    record_progress(to, command->readback, PROGRESS_DONE);
    return runs_copier;
}

/* ---- Secondary command buffers ---- */

/* Returns a copy of all but the readback, or NULL. */
static struct dispatch_command *copy_command(struct layer_device *device, struct shadow_commands *primary,
                                             const struct dispatch_command *original)
{
    struct dispatch_command *copy =
        dispatch_command_add(device, primary, original->pipeline, &original->grid);
    if (!copy)
        return NULL;
    text_add(&copy->labels, text_string(&original->labels));
    text_add(&copy->kernel_name, text_string(&original->kernel_name));
    text_add(&copy->metadata, text_string(&original->metadata));
    copy->is_past_limit = original->is_past_limit;
    copy->logs = original->logs;
    copy->is_left_out = original->is_left_out;
    copy->is_off_limits = original->is_off_limits;
    copy->why_untouched = original->why_untouched;

    copy->log = object_retain(original->log);
    copy->footprint = object_retain(original->footprint);
    copy->snapshot = object_retain(original->snapshot);
    copy->timer = original->timer;
    object_retain(copy->timer.pool);
    copy->may_run_twice_at_once = original->may_run_twice_at_once;
    copy->was_given_up = original->was_given_up;
    copy->kernel_key = original->kernel_key;
    return copy;
}

/* The two share the readbacks, unless the secondary may run again before they can be read. Then they are
 * moved to ones of the primary's. */
void inherit_dispatches(struct layer_device *device, struct shadow_commands *primary,
                        const struct shadow_commands *secondary)
{
    struct move move = {0};
    for (size_t i = 0; i < secondary->dispatches.count; i++) {
        const struct dispatch_command *original = secondary->dispatches.items[i];
        struct dispatch_command *copy = copy_command(device, primary, original);
        if (!copy)
            break;
        if (!original->readback || !secondary->is_simultaneous) {
            copy->readback = object_retain(original->readback);
            continue;
        }
        copy->readback = move_add(device, &move, original->readback);
        if (!copy->readback && copy->log)
            copy->was_given_up = true;
    }
    record_move(device, commands_handle(primary), &move);

    if (primary->added)
        copy_cache_forget(device, &primary->added->copies, ANY_MEMORY);
}
