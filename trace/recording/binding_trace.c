/* One binding of a recording, as a trace with one tensor. */
#include "trace/recording/binding_trace.h"
#include "trace/base/wording.h"
#include "trace/format/binary/npy.h"
#include "trace/format/binary/readers.h"
#include "trace/recording/recording.h"

/* Without --binding, the only one that the kernel writes. */
static struct resource *choose_resource(struct task *task, const struct job *job, const char *wanted)
{
    struct resource *output = NULL;
    size_t outputs = 0;
    for (size_t i = 0; i < job->resources.count; i++)
        if (job->resources.items[i].writes && job->resources.items[i].region != NO_REGION && outputs++ == 0)
            output = &job->resources.items[i];
    if (wanted || outputs == 1)
        return wanted ? find_resource(task, job, wanted) : output;
    task_fail(task, GPUTRACE_E_INVALID, "say which binding to open, %s: `gputrace summary` lists them",
              phrase(PHRASE_GIVE_BINDING));
    return NULL;
}

static bool read_binding(struct task *task, struct trace *trace, const struct recording *recording,
                         const struct binding_choice *choice)
{
    const struct job *job = recording_job(task, recording, choice->has_dispatch ? choice->dispatch : ANY_JOB);
    const struct resource *resource = job ? choose_resource(task, job, choice->binding) : NULL;
    if (!resource)
        return false;
    struct region *region = &job->regions.items[resource->region];
    struct blob *blob = &region->at[choice->before || !*region->at[AFTER].hash ? BEFORE : AFTER];
    struct array array = resource_layout(job, resource);
    if ((choice->layout && !parse_layout(task, resource, choice->layout, &array)) ||
        !blob_load(task, recording->folder, region->size, blob))
        return false;
    array.data = blob->bytes + resource->offset;
    trace->format = "recorded binding";
    return array_read(task, trace, &array) &&
           (trace->dispatches.items->kernel =
                copy_string(task, brief("%.40s %s %.40s", resource_text(resource).text,
                                        choice->before ? "before" : "after", job->kernel)
                                      .text));
}

bool recording_read(struct task *task, struct trace *trace, const char *folder,
                    const struct binding_choice *choice)
{
    struct recording recording;
    bool ok = recording_open(task, folder, &recording) && read_binding(task, trace, &recording, choice);
    recording_free(&recording);
    return ok;
}
