/* Writes small kernels and runs them, through `gputrace run` or on a device that the test opens itself. */
#include "tests/support/kernel.h"

void require_device(void)
{
    static bool found;
    if (found)
        return;
    save_text("probe.comp", "#version 450\nvoid main() {}\n");
    struct result probe =
        shell("GPUTRACE_VALIDATE=0 gputrace run probe.comp --groups 1 --max-entries 0 -o /dev/null");
    if (strstr(probe.err, "no Vulkan device") || strstr(probe.err, "cannot run the GLSL compiler"))
        cr_skip_test("%s", probe.err);
    found = true;
}

void write_kernel(const char *layout, const char *declarations, const char *body)
{
    save_text("k.comp", format("#version 450\n"
                               "#include \"gputrace.glsl\"\n"
                               "layout(%s) in; %s\n"
                               "void main() { uint t = gl_GlobalInvocationID.x;\n"
                               "%s\n"
                               "}\n",
                               layout, declarations, body));
}

const char *run_with(const char *options, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, options);
    text_vformat(&text, options, arguments);
    va_end(arguments);
    keep(text.bytes);
    require_device();
    struct result result = shell("gputrace run k.comp -o t.bin --max-entries 200000 %s", text.bytes);
    skip_if_driver_lacks(result);
    cr_assert(result.status == 0, "%s", result.err);
    return result.err;
}

void run_body(const char *body, const char *options)
{
    write_kernel("local_size_x = 64", "", body);
    run_with("%s", options);
}

/* The call must succeed, and the validation layer must have had nothing to say. */
#define CHECK(rig, call) cr_assert((call) && task_running(&(rig)->task), "%s", (rig)->task.error.message)

void rig_open(struct rig *rig)
{
    require_device();
    *rig = (struct rig){0};
    CHECK(rig, kernel_load(&rig->task, "k.comp", &(struct compile_options){0}, &rig->kernel));
    CHECK(rig, spirv_reflect(&rig->task, rig->kernel.spirv.bytes, rig->kernel.spirv.size, NULL,
                             &(specialisation_list){0}, &rig->interface));
    CHECK(rig, device_open(&rig->task, NULL, true, &rig->device));
}

void rig_dispatch(struct rig *rig, VkBuffer buffer, uint32_t groups)
{
    struct gpu_context *gpu = &rig->device.gpu;
    const struct binding *debug = rig->interface.bindings.items;
    struct job job = {.groups = {groups, 1, 1}};
    struct bound_descriptor bound = {
        .set = debug->set,
        .binding = debug->number,
        .count = 1,
        .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .buffer = {.buffer = buffer, .range = VK_WHOLE_SIZE},
    };
    descriptor_list descriptors = {.items = &bound, .count = 1, .capacity = 1};

    struct pipeline pipeline = {0};
    double duration;
    CHECK(rig, pipeline_create(&rig->task, &rig->device, &rig->kernel.spirv, "main", &job, &descriptors,
                               &pipeline));
    CHECK(rig, pipeline_dispatch(&rig->task, &rig->device, &pipeline, &job, &duration));
    pipeline_destroy(gpu, &pipeline);
}

void rig_run(struct rig *rig, uint32_t *words, size_t bytes, uint32_t groups)
{
    struct gpu_context *gpu = &rig->device.gpu;
    struct gpu_buffer buffer;
    CHECK(rig, buffer_create(&rig->task, gpu, bytes, &buffer));
    CHECK(rig, buffer_upload(&rig->task, gpu, &buffer, 0, words, bytes));
    rig_dispatch(rig, buffer.buffer, groups);
    CHECK(rig, buffer_download(&rig->task, gpu, &buffer, words, bytes));
    buffer_destroy(gpu, &buffer);
}

void rig_close(struct rig *rig)
{
    device_close(&rig->device);
    CHECK(rig, true); /* validation reports leaked objects as the device closes */
    kernel_interface_free(&rig->interface);
    kernel_free(&rig->kernel);
}
