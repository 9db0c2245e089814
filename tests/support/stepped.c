/* These go through the programs and their JSON. */
#include "tests/support/stepped.h"

void write_plain_kernel(int threads, const char *source)
{
    require_device();
    const char *extensions = "";
    static const char *const wanted[][2] = {
        {"subgroup", "GL_KHR_shader_subgroup_arithmetic"},  {"subgroup", "GL_KHR_shader_subgroup_shuffle"},
        {"_t ", "GL_EXT_shader_explicit_arithmetic_types"}, {"_t ", "GL_EXT_shader_16bit_storage"},
        {"coopmat", "GL_KHR_cooperative_matrix"},           {"coopmat", "GL_KHR_memory_scope_semantics"}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        extensions = format("%s%s#extension %s : require\n", extensions,
                            strstr(source, wanted[i][0]) ? "" : "// ", wanted[i][1]);
    save_text("k.comp",
              format("#version 450\n%s#define t gl_GlobalInvocationID.x\nlayout(local_size_x = %d) in;\n"
                     "layout(binding = 0) buffer Data { float data[]; };\n%s\n",
                     extensions, threads, source));
}

const char *run_stepped(int threads, const char *source, const char *options)
{
    float data[256];
    for (size_t i = 0; i < COUNT_OF(data); i++)
        data[i] = (float)i;
    save_bytes("data.bin", data, sizeof data);
    write_plain_kernel(threads, source);
    return run_with("--groups 1 --buffer 0=data.bin --steps 'group == 0' %s", options);
}

const char *assignments_to(int thread, const char *variable)
{
    const char *list = "";
    const cJSON *step;
    const cJSON *story = report(0, "gputrace steps t.bin --thread %d --json", thread);
    cJSON_ArrayForEach (step, cJSON_GetObjectItem(story, "steps"))
        if (strcmp(member(step, "name"), variable) == 0)
            list =
                format("%s%s%s=%s", list, *list ? " " : "", member(step, "element"), member(step, "value"));
    return list;
}

static bool passes(const cJSON *link, const char *checks)
{
    char *rest;
    for (char *check = strtok_r(format("%s", checks), "; ", &rest); check;
         check = strtok_r(NULL, "; ", &rest)) {
        char *value = strchr(check, '=');
        cr_assert(value, "%s", check);
        *value++ = '\0';
        if (strcmp(member(link, check), value) != 0)
            return false;
    }
    return true;
}

const cJSON *link_with(const cJSON *why, const char *checks)
{
    const cJSON *link;
    const char *texts = "";
    cJSON_ArrayForEach (link, cJSON_GetObjectItem(why, "chain")) {
        if (passes(link, checks))
            return link;
        texts = format("%s\nthread %s, line %s, via %s: %s", texts, member(link, "thread"),
                       member(link, "line"), member(link, "via"), member(link, "text"));
    }
    cr_assert_fail("no link has %s:%s", checks, texts);
    return NULL;
}

const cJSON *last_link(const cJSON *why)
{
    return cJSON_GetArrayItem(cJSON_GetObjectItem(why, "chain"), (int)length(why, "chain") - 1);
}
