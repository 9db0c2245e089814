/* Makes and destroys a command buffer's added state. */
#include "gpu/capture/layer/commands/added_state.h"

#include "gpu/capture/layer/base/session.h"

/* False if the device has an extension that can write to buffers in a way that buffer_writes.c does not
 * follow. A device offers a function only if its extension is enabled, so one name stands for each. */
static bool all_buffer_writes_are_followed(const struct layer_device *device)
{
    static const char *const unfollowed[] = {
        "vkCmdBuildAccelerationStructuresKHR",
        "vkCmdBuildAccelerationStructureNV",
        "vkCmdBuildMicromapsEXT",
        "vkCmdConvertCooperativeVectorMatrixNV",
        "vkCmdCopyMemoryIndirectKHR",
        "vkCmdCopyMemoryIndirectNV",
        "vkCmdCopyMemoryKHR",
        "vkCmdCopyTensorARM",
        "vkCmdDecompressMemoryEXT",
        "vkCmdDecompressMemoryNV",
        "vkCmdEncodeVideoKHR",
        "vkCmdPreprocessGeneratedCommandsEXT",
        "vkCmdPreprocessGeneratedCommandsNV",
        "vkCmdWriteBufferMarkerAMD",
    };
    for (size_t i = 0; i < COUNT_OF(unfollowed); i++)
        if (device->get_next(device->handle, unfollowed[i]))
            return false;
    return true;
}

static void destroy_added_state(struct layer_device *device, struct object *object)
{
    struct added_state *state = (struct added_state *)object;
    room_list_free(device, &state->rooms);
    copy_cache_free(device, &state->copies);
    object_release(device, state->queries);
    object_release(device, state->addresses);
    map_free(&state->dispatches_by_kernel);
}

struct added_state *added_state_of(const struct layer_device *device, struct shadow_commands *commands)
{
    if (commands->added)
        return commands->added;
    commands->added = object_create(sizeof *commands->added, destroy_added_state);
    if (commands->added && session_records())
        commands->added->follows_all_writes = all_buffer_writes_are_followed(device);
    return commands->added;
}
