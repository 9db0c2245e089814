/* Builds jobs piece by piece, and saves them with the recording's own writer. */
#include "tests/support/jobs.h"

void compile_glsl(const char *name, const char *options, const char *source)
{
    save_text(format("%s.comp", name), source);
    struct result compiler = shell("glslc %s %s.comp -o %s.spv", options, name, name);
    if (strstr(compiler.err, "extension not supported"))
        cr_skip_test("glslc is too old: %s", compiler.err);
    cr_assert(compiler.status == 0, "%s", compiler.err);
}

struct job job_of_kernel(const char *spirv_path)
{
    size_t size;
    const char *spirv = load(spirv_path, &size);
    return (struct job){
        .kernel = strdup("k"),
        .spirv.bytes = (const uint8_t *)spirv,
        .spirv_size = size,
        .groups = {1, 1, 1},
    };
}

uint32_t add_region(struct job *job, const void *before, const void *after, size_t size)
{
    struct task task = {0};
    struct region region = {.size = size, .at = {[BEFORE].bytes = before, [AFTER].bytes = after}};
    cr_assert(LIST_PUSH(&task, &job->regions, region));
    return (uint32_t)job->regions.count - 1;
}

struct resource *bind_region(struct job *job, enum resource_type type, uint32_t region)
{
    struct task task = {0};
    struct resource resource = {
        .binding = (uint32_t)job->resources.count,
        .count = 1,
        .type = type,
        .reads = true,
        .writes = job->regions.items[region].at[AFTER].bytes != NULL,
        .region = region,
        .range = job->regions.items[region].size,
    };
    cr_assert(LIST_PUSH(&task, &job->resources, resource));
    return LIST_LAST(&job->resources);
}

void add_push_constants(struct job *job, const void *bytes, size_t size)
{
    struct task task = {0};
    for (size_t at = 0; at < size; at += sizeof(uint32_t))
        cr_assert(LIST_PUSH(&task, &job->push, load_u32((const char *)bytes + at)));
}

void save_recording(const char *folder, struct job *job)
{
    struct task task = {0};
    struct json json = {0};
    if (recording_create(&task, folder) && job_store(&task, folder, job)) {
        job_write_json(&json, job);
        recording_append(&task, folder, &json);
    }
    cr_assert(task_running(&task) && recording_finish(&task, folder, 1, NULL), "%s", task.error.message);
    text_free(&json.text);
    job_free(job);
}

cJSON *replay_report(int status, const char *options)
{
    require_device();
    struct result replay = shell("gputrace replay rec --json %s > replay.json", options);
    const char *lacking = strstr(load("replay.json", NULL), " lacks");
    if (lacking)
        cr_skip_test("%s", member(report(0, "cat replay.json"), "dispatch_list.0.reason"));
    cr_assert(replay.status == status, "status %d: %s%s", replay.status, load("replay.json", NULL),
              replay.err);
    return report(0, "cat replay.json");
}
