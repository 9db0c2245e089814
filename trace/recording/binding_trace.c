/* Opens one binding of a recording as a trace with one tensor. Only its own blob is loaded, and that is read
 * as an array would be. */
#include "trace/recording/binding_trace.h"

#include "trace/base/wording.h"
#include "trace/format/binary/array_trace.h"
#include "trace/format/binary/npy.h"
#include "trace/recording/recording.h"

/* If no binding is named, it is the only one that the kernel writes. */
static const struct resource *choose_resource(struct task *task, const struct job *job, const char *wanted)
{
    if (wanted)
        return find_resource(task, job, wanted);

    const struct resource *output = NULL;
    size_t output_count = 0;
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->writes && resource->region != NO_REGION) {
            output = resource;
            output_count++;
        }
    }
    if (output_count == 1)
        return output;
    task_fail(task, GPUTRACE_E_INVALID, "say which binding to open, %s: `gputrace summary` lists them",
              phrase(PHRASE_GIVE_BINDING));
    return NULL;
}

static bool read_binding(struct task *task, struct trace *trace, const struct recording *recording,
                         const struct binding_choice *choice)
{
    const struct job *job = recording_job(task, recording, choice->has_dispatch ? choice->dispatch : ANY_JOB);
    if (!job)
        return false;
    const struct resource *resource = choose_resource(task, job, choice->binding);
    if (!resource)
        return false;
    struct array array = resource_layout(job, resource);
    if (choice->layout && !parse_layout(task, resource, choice->layout, &array))
        return false;

    struct region *region = &job->regions.items[resource->region];
    bool can_change = *region->at[AFTER].hash;
    struct blob *blob = &region->at[can_change && !choice->before ? AFTER : BEFORE];
    if (!blob_load(task, recording->folder, region->size, blob))
        return false;
    array.data = blob->bytes + resource->offset;
    trace->format = "recorded binding";
    trace->input = (struct input){.bytes = blob->bytes, .size = region->size};
    blob->bytes = NULL;
    if (!add_array(task, trace, &array, NULL))
        return false;

    struct brief title = brief("%.40s %s %.40s", resource_text(resource).text,
                               choice->before ? "before" : "after", job->kernel);
    struct dispatch *dispatch = &trace->dispatches.items[0];
    dispatch->kernel = copy_string(task, title.text);
    trace->was_retyped = choice->layout != NULL;
    return dispatch->kernel != NULL;
}

bool recording_read(struct task *task, struct trace *trace, const char *folder,
                    const struct binding_choice *choice)
{
    struct recording recording;
    bool ok = recording_open(task, folder, &recording) && read_binding(task, trace, &recording, choice);
    recording_free(&recording);
    return ok;
}
