/* The client's scenarios that submit work in every way, and that end in every way. Unless they say otherwise,
 * they dispatch k.spv REPEATS times, pushing 1. */
#include "tests/client/client.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PRIMARY      VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define SECONDARY    VK_COMMAND_BUFFER_LEVEL_SECONDARY
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

/* Returns a finished command buffer with so many dispatches. */
static VkCommandBuffer recorded(struct gpu *gpu, VkCommandBufferLevel level, VkCommandBufferUsageFlags usage,
                                uint32_t dispatches)
{
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", gpu->layout);
    VkCommandBuffer commands = begin_commands(gpu, level, usage);
    for (uint32_t i = 0; i < dispatches; i++)
        record_dispatch(gpu, commands, pipeline, 1);
    return end_commands(commands);
}

static void batch(struct gpu *gpu)
{
    submit_and_wait(gpu, recorded(gpu, PRIMARY, 0, arguments.repeats));
}

/* It dispatches the kernels that $CHAIN names, such as "fill scale:3 sum". A number after one is pushed. */
static void chain(struct gpu *gpu)
{
    char *names = getenv("CHAIN");
    require(names != NULL, "CHAIN is set");
    VkCommandBuffer commands = begin_primary(gpu);
    for (char *name = strtok(names, " "); name; name = strtok(NULL, " ")) {
        int length = (int)strcspn(name, ":");
        char path[64];
        snprintf(path, sizeof path, "%.*s.spv", length, name);
        uint32_t push = name[length] ? (uint32_t)strtoul(name + length + 1, NULL, 10) : 1;
        record_dispatch(gpu, commands, make_pipeline(gpu, path, gpu->layout), push);
    }
    submit_and_wait(gpu, end_commands(commands));
}

static void resubmit(struct gpu *gpu)
{
    VkCommandBuffer commands = recorded(gpu, PRIMARY, 0, 1);
    for (uint32_t i = 0; i < arguments.repeats; i++)
        submit_and_wait(gpu, commands);
}

/* It resets and records one command buffer again for each dispatch, and prints the seconds that each round
 * took. */
static void rerecord(struct gpu *gpu)
{
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", gpu->layout);
    VkCommandBuffer commands = end_commands(begin_commands(gpu, PRIMARY, 0));
    for (uint32_t i = 0; i < arguments.repeats; i++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        MUST(vkResetCommandPool(gpu->device, gpu->commands, 0));
        MUST(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
        record_dispatch(gpu, commands, pipeline, 1);
        submit_and_wait(gpu, end_commands(commands));
        clock_gettime(CLOCK_MONOTONIC, &end);
        fprintf(stderr, "round %.9f\n",
                (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec));
    }
}

static void signal_timeline(struct gpu *gpu, VkSemaphore timeline, uint64_t value)
{
    VkSemaphoreSignalInfo info = {TYPE(SEMAPHORE_SIGNAL_INFO), .semaphore = timeline, .value = value};
    MUST(vkSignalSemaphore(gpu->device, &info));
}

/* Every run is queued before the first may start, so a layer that waited in a submission would hang. */
static void simultaneous(struct gpu *gpu)
{
    VkCommandBuffer commands = recorded(gpu, PRIMARY, SIMULTANEOUS, 1);
    VkSemaphore gate = make_timeline(gpu);
    VkTimelineSemaphoreSubmitInfo values = {TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                            .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &(uint64_t){1}};
    const VkPipelineStageFlags all_stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo info = {
        TYPE(SUBMIT_INFO),
        .pNext = &values,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &gate,
        .pWaitDstStageMask = &all_stages,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };

    for (uint32_t i = 0; i < arguments.repeats; i++)
        MUST(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
    signal_timeline(gpu, gate, 1);
}

/* Each run waits for the one before it, and the first for the host. */
static void submit2(struct gpu *gpu)
{
    VkCommandBufferSubmitInfo commands = {TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                          .commandBuffer = recorded(gpu, PRIMARY, SIMULTANEOUS, 1)};
    VkSemaphoreSubmitInfo wait = {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = make_timeline(gpu),
                                  .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkSemaphoreSubmitInfo signal = wait;
    VkSubmitInfo2 info = {
        TYPE(SUBMIT_INFO_2),
        .waitSemaphoreInfoCount = 1,
        .pWaitSemaphoreInfos = &wait,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &commands,
        .signalSemaphoreInfoCount = 1,
        .pSignalSemaphoreInfos = &signal,
    };

    for (wait.value = 1; wait.value <= arguments.repeats; wait.value++) {
        signal.value = wait.value + 1;
        MUST(vkQueueSubmit2(gpu->queue, 1, &info, VK_NULL_HANDLE));
    }
    signal_timeline(gpu, wait.semaphore, 1);
    VkSemaphoreWaitInfo last = {TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                                .pSemaphores = &wait.semaphore, .pValues = &signal.value};
    MUST(vkWaitSemaphores(gpu->device, &last, UINT64_MAX));
}

static void secondary(struct gpu *gpu)
{
    VkCommandBuffer inner = recorded(gpu, SECONDARY, 0, 1);
    VkCommandBuffer outer = begin_commands(gpu, PRIMARY, 0);
    vkCmdExecuteCommands(outer, 1, &inner);
    end_commands(outer);
    for (uint32_t i = 0; i < arguments.repeats; i++)
        submit_and_wait(gpu, outer);
}

/* One primary buffer runs the same secondary again and again. */
static void shared_secondary(struct gpu *gpu)
{
    VkCommandBuffer inner = recorded(gpu, SECONDARY, SIMULTANEOUS, 1);
    VkCommandBuffer outer = begin_commands(gpu, PRIMARY, 0);
    for (uint32_t i = 0; i < arguments.repeats; i++)
        vkCmdExecuteCommands(outer, 1, &inner);
    submit_and_wait(gpu, end_commands(outer));
}

/* The grid is written only after the commands have been recorded. */
static void indirect(struct gpu *gpu)
{
    struct buffer grid = make_buffer(gpu, sizeof(VkDispatchIndirectCommand));
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY, 0);
    bind_pipeline(commands, make_pipeline(gpu, "k.spv", gpu->layout), gpu->layout, 1);
    bind_set(commands, gpu->layout, 0, gpu->set);
    vkCmdDispatchIndirect(commands, grid.handle, 0);
    end_commands(commands);
    *(VkDispatchIndirectCommand *)grid.words = (VkDispatchIndirectCommand){arguments.groups, 1, 1};
    for (uint32_t i = 0; i < arguments.repeats; i++)
        submit_and_wait(gpu, commands);
}

/* One dispatch, whose groups start at 5. */
static void with_base(struct gpu *gpu)
{
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY, 0);
    bind_pipeline(commands, make_pipeline(gpu, "k.spv", gpu->layout), gpu->layout, 1);
    bind_set(commands, gpu->layout, 0, gpu->set);
    vkCmdDispatchBase(commands, 5, 0, 0, arguments.groups, 1, 1);
    submit_and_wait(gpu, end_commands(commands));
}

static void *on_own_device(void *unused)
{
    struct gpu gpu;
    gpu_open(&gpu);
    resubmit(&gpu);
    gpu_close(&gpu);
    return unused;
}

/* Four threads run at once, each with its own device. */
static void threads(struct gpu *gpu)
{
    pthread_t others[3];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        pthread_create(&others[i], NULL, on_own_device, NULL);
    resubmit(gpu);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        pthread_join(others[i], NULL);
}

/* ---- Endings ---- */

static bool leaks_on_purpose;

/* LeakSanitizer asks this at exit. */
__attribute__((visibility("default"))) int skips_leak_check(void) __asm__("__lsan_is_turned_off");
int skips_leak_check(void)
{
    return leaks_on_purpose;
}

static void no_teardown(struct gpu *gpu)
{
    leaks_on_purpose = true;
    batch(gpu);
    exit(5);
}

static void quick_exit_after(struct gpu *gpu)
{
    batch(gpu);
    _exit(5);
}

static void killed(struct gpu *gpu)
{
    batch(gpu);
    raise(SIGKILL);
}

/* After a batch it runs stuck.spv on a grid that would take days, while it waits to be ended. */
static void hang(struct gpu *gpu)
{
    batch(gpu);
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY, 0);
    bind_pipeline(commands, make_pipeline(gpu, "stuck.spv", gpu->layout), gpu->layout, 1);
    bind_set(commands, gpu->layout, 0, gpu->set);
    vkCmdDispatch(commands, 65535, 16384, 1);
    submit(gpu, end_commands(commands));
    while (vkDeviceWaitIdle(gpu->device) != VK_ERROR_DEVICE_LOST)
        continue;
    _exit(6);
}

const struct scenario submission_scenarios[] = {
    {"batch", batch},
    {"chain", chain},
    {"resubmit", resubmit},
    {"rerecord", rerecord},
    {"simultaneous", simultaneous},
    {"submit2", submit2},
    {"secondary", secondary},
    {"shared-secondary", shared_secondary},
    {"indirect", indirect},
    {"base", with_base},
    {"threads", threads},
    {"no-teardown", no_teardown},
    {"quick-exit", quick_exit_after},
    {"killed", killed},
    {"hang", hang},
    {0},
};
