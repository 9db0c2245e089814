/* The host API, on a device that the test owns. */
#include "gputrace_vulkan.h"
#include "tests/support/kernel.h"

SUITE(host);

static gputrace_error error;
#define OK(call) cr_assert_eq(call, GPUTRACE_OK, "%s", error.message)

static gputrace_vk_info info_for(const struct rig *rig)
{
    const struct link *link = &rig->device.link;
    return (gputrace_vk_info){
        sizeof(gputrace_vk_info), rig->device.instance, link->physical, link->device, link->queue,
        link->queue_family,       .max_entries = 1000};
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

/* lavapipe has one memory type, so this table stands in for a discrete GPU's. */
Test(host, a_discrete_gpu_gets_video_memory_and_cached_staging)
{
    enum {
        LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        HOST = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT
    };
    const VkPhysicalDeviceMemoryProperties memory = {6,
                                                     {{0, 1},
                                                      {LOCAL | VK_MEMORY_PROPERTY_PROTECTED_BIT, 0},
                                                      {LOCAL | HOST, 2},
                                                      {HOST, 1},
                                                      {LOCAL, 0},
                                                      {HOST | CACHED, 1}},
                                                     .memoryHeapCount = 3};
    cr_expect_eq(choose_memory_type(&memory, 0x3F, false), 4);
    cr_expect_eq(choose_memory_type(&memory, 0x3F, true), 5);
    cr_expect_eq(choose_memory_type(&memory, 0x0F, false), 2);
    cr_expect_eq(choose_memory_type(&memory, 0x1F, true), 3);
    cr_expect_eq(choose_memory_type(&memory, 0x13, true), -1);
}
