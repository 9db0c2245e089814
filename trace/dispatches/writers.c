/* Searches back from a dispatch: by the hashes of a recording's memory, or by a capture's buffer ranges. */
#include "trace/dispatches/writers.h"

#include "trace/model/metadata.h"

/* ---- In a recording ---- */

struct recorded_writer find_recorded_writer(const struct recording *recording, const struct job *job,
                                            const struct resource *resource)
{
    const char *found =
        resource->region == NO_REGION ? "" : job->regions.items[resource->region].at[BEFORE].hash;
    while (*found && job > recording->jobs.items) {
        job--;
        FOR_EACH_RESOURCE (output, job) {
            if (!output->writes || output->region == NO_REGION)
                continue;
            const struct region *region = &job->regions.items[output->region];
            bool overlaps = output->offset < resource->offset + resource->range &&
                            resource->offset < output->offset + output->range;
            if (overlaps && region_changed(region) && strcmp(region->at[AFTER].hash, found) == 0)
                return (struct recorded_writer){job, output};
        }
    }
    return (struct recorded_writer){0};
}

/* ---- In a capture ---- */

static const cJSON *member_of(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* NaN, which is equal to nothing, if there is none. */
static double number_of(const cJSON *binding, const char *key)
{
    return cJSON_GetNumberValue(member_of(binding, key));
}

static bool bindings_overlap(const cJSON *a, const cJSON *b)
{
    return number_of(a, "buffer") == number_of(b, "buffer") &&
           number_of(a, "offset") < number_of(b, "offset") + number_of(b, "range") &&
           number_of(b, "offset") < number_of(a, "offset") + number_of(a, "range");
}

static cJSON *parse_if_captured(struct task *task, const struct dispatch *dispatch)
{
    return dispatch->captured ? metadata_parse(task, dispatch->metadata, strlen(dispatch->metadata)) : NULL;
}

static bool match_bindings(const cJSON *reader, const cJSON *candidate, struct traced_writer *writer)
{
    const cJSON *input;
    const cJSON *output;
    cJSON_ArrayForEach (input, member_of(reader, "bindings")) {
        cJSON_ArrayForEach (output, member_of(candidate, "bindings")) {
            bool flows = cJSON_IsTrue(member_of(output, "writes")) && cJSON_IsTrue(member_of(input, "reads"));
            if (flows && bindings_overlap(input, output))
                return metadata_u32(input, "binding", &writer->input) &&
                       metadata_u32(output, "binding", &writer->output);
        }
    }
    return false;
}

struct traced_writer find_traced_writer(struct task *task, const struct dispatch *reader)
{
    struct traced_writer writer = {0};
    cJSON *own = parse_if_captured(task, reader);
    for (uint32_t back = 1; own && back <= reader->number && !writer.dispatch && task_running(task); back++) {
        cJSON *earlier = parse_if_captured(task, reader - back);
        if (match_bindings(own, earlier, &writer))
            writer.dispatch = reader - back;
        cJSON_Delete(earlier);
    }
    cJSON_Delete(own);
    return writer;
}
