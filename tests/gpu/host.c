/* The host API, on a device that the test owns. */
#include "gputrace_vulkan.h"
#include "tests/support/kernel.h"

SUITE(host);

static gputrace_error error;
#define OK(call) cr_assert_eq(call, GPUTRACE_OK, "%s", error.message)

/* Lends the rig's device to the host API. */
static gputrace_vk_info info_for(const struct rig *rig)
{
    const struct gpu_context *gpu = &rig->device.gpu;
    return (gputrace_vk_info){
        .struct_size = sizeof(gputrace_vk_info),
        .instance = rig->device.instance,
        .physical_device = gpu->physical,
        .device = gpu->device,
        .queue = gpu->queue,
        .queue_family = gpu->queue_family,
        .max_entries = 1000,
    };
}

Test(host, collect_break_name_print_reset_and_save)
{
    struct rig rig;
    gputrace_vk *debug;
    write_kernel("local_size_x = 64", "", "dbg(0, t);\ndbg_break(1, t == 100);");
    rig_open(&rig);
    gputrace_vk_info info = info_for(&rig);
    OK(gputrace_vk_create(&info, &debug, &error));
    gputrace_trace *trace = gputrace_vk_trace(debug);

    for (uint32_t groups = 1; groups <= 2; groups++) {
        cr_expect_not(gputrace_vk_breakpoint_hit(debug));
        rig_dispatch(&rig, gputrace_vk_descriptor(debug)->buffer, groups);
        OK(gputrace_vk_collect(debug, groups == 1 ? "small" : "large", &error));
    }
    cr_expect(gputrace_vk_breakpoint_hit(debug));
    OK(gputrace_trace_name_tag(trace, 1, "stop", &error));
    OK(gputrace_trace_save(trace, "t.bin", &error));
    expect_members(
        report(1, "gputrace check t.bin --json"),
        "dispatches=2; entries=193; findings.0.tag=stop; findings.0.kernel=large; findings.0.thread=100");

    FILE *out = fopen("printed", "w");
    OK(gputrace_trace_print(trace, GPUTRACE_REPORT_ENTRIES, "thread == 100", out, &error));
    fclose(out);
    cr_expect_str_eq(load("printed", NULL), succeed("gputrace dump t.bin --where 'thread == 100'"));

    rig_dispatch(&rig, gputrace_vk_descriptor(debug)->buffer, 2);
    OK(gputrace_vk_reset(debug, &error));
    cr_expect_not(gputrace_vk_breakpoint_hit(debug));
    OK(gputrace_vk_collect(debug, NULL, &error));
    OK(gputrace_trace_save(trace, "t.bin", &error));
    expect_members(report(0, "gputrace check t.bin --json"), "dispatches=1; entries=0");

    gputrace_vk_destroy(debug);
    rig_close(&rig);
}

Test(host, bad_arguments_are_errors)
{
    struct rig rig;
    gputrace_vk *debug;
    write_kernel("local_size_x = 1", "", "");
    rig_open(&rig);

    /* The structure as a later release might have it. */
    struct {
        gputrace_vk_info info;
        uint64_t later_field;
    } grown = {info_for(&rig), 1};
    grown.info.struct_size = sizeof grown;
    cr_expect_eq(gputrace_vk_create(&grown.info, &debug, NULL), GPUTRACE_E_VERSION);

    grown.later_field = 0;
    grown.info.max_entries = UINT32_MAX;
    cr_expect_eq(gputrace_vk_create(&grown.info, &debug, &error), GPUTRACE_E_LIMIT);
    expect_in(error.message, "can bind a buffer for at most");

    cr_expect_eq(gputrace_vk_create(&(gputrace_vk_info){.struct_size = sizeof grown.info}, &debug, &error),
                 GPUTRACE_E_INVALID);
    cr_expect_null(debug);
    rig_close(&rig);
}

/* ---- Types of memory. lavapipe has only one, so a table stands in for a discrete GPU's. ---- */

enum { SYSTEM_UNSEEN, VIDEO_PROTECTED, VIDEO_WINDOW, SYSTEM_UNCACHED, VIDEO, SYSTEM_CACHED, MEMORY_TYPES };
enum { ANY_TYPE = (1 << MEMORY_TYPES) - 1 };

#define ALL_BUT(type) (ANY_TYPE & ~(1u << (type)))

/* The host can see `window_bytes` of its video memory. */
static VkPhysicalDeviceMemoryProperties discrete_gpu(VkDeviceSize window_bytes)
{
    enum { VIDEO_HEAP, SYSTEM_HEAP, WINDOW_HEAP, HEAPS };
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    return (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = MEMORY_TYPES,
        .memoryTypes =
            {
                [SYSTEM_UNSEEN] = {0, SYSTEM_HEAP},
                [VIDEO_PROTECTED] = {local | VK_MEMORY_PROPERTY_PROTECTED_BIT, VIDEO_HEAP},
                [VIDEO_WINDOW] = {local | host, WINDOW_HEAP},
                [SYSTEM_UNCACHED] = {host, SYSTEM_HEAP},
                [VIDEO] = {local, VIDEO_HEAP},
                [SYSTEM_CACHED] = {host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, SYSTEM_HEAP},
            },
        .memoryHeapCount = HEAPS,
        .memoryHeaps[WINDOW_HEAP].size = window_bytes,
    };
}

Test(host, a_discrete_gpu_gets_video_memory_and_cached_staging)
{
    const VkPhysicalDeviceMemoryProperties memory = discrete_gpu(256 << 20);
    cr_expect_eq(choose_memory_type(&memory, ANY_TYPE, MEMORY_DEVICE), VIDEO);
    cr_expect_eq(choose_memory_type(&memory, ALL_BUT(VIDEO), MEMORY_DEVICE), VIDEO_WINDOW);
    cr_expect_eq(choose_memory_type(&memory, ANY_TYPE, MEMORY_STAGING), SYSTEM_CACHED);
    cr_expect_eq(choose_memory_type(&memory, ALL_BUT(SYSTEM_CACHED), MEMORY_STAGING), SYSTEM_UNCACHED);

    const uint32_t unseen_by_host = 1 << SYSTEM_UNSEEN | 1 << VIDEO_PROTECTED | 1 << VIDEO;
    cr_expect_eq(choose_memory_type(&memory, unseen_by_host, MEMORY_STAGING), -1);
    cr_expect_eq(choose_memory_type(&memory, unseen_by_host, MEMORY_LOG), -1);
}

Test(host, a_log_goes_to_video_memory_only_if_the_host_sees_much_of_it)
{
    const VkPhysicalDeviceMemoryProperties small_window = discrete_gpu(256 << 20);
    cr_expect_eq(choose_memory_type(&small_window, ANY_TYPE, MEMORY_LOG), SYSTEM_CACHED);
    cr_expect_eq(choose_memory_type(&small_window, ALL_BUT(SYSTEM_CACHED), MEMORY_LOG), SYSTEM_UNCACHED);
    cr_expect_eq(choose_memory_type(&small_window, 1 << VIDEO_WINDOW, MEMORY_LOG), VIDEO_WINDOW);

    const VkPhysicalDeviceMemoryProperties large_window = discrete_gpu(UINT64_C(8) << 30);
    cr_expect_eq(choose_memory_type(&large_window, ANY_TYPE, MEMORY_LOG), VIDEO_WINDOW);
    cr_expect_eq(choose_memory_type(&large_window, ANY_TYPE, MEMORY_READBACK), SYSTEM_CACHED);
}
