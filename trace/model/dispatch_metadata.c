/* Parses a dispatch's metadata once, for the members that analyses need. One of the wrong type is ignored. */
#include "trace/model/dispatch_metadata.h"

#include "trace/model/metadata.h"

#include <math.h>

static void read_time(const cJSON *object, struct dispatch *dispatch)
{
    double ms = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, "ms"));
    dispatch->is_timed = isfinite(ms) && ms >= 0;
    if (dispatch->is_timed)
        dispatch->ms = ms;
}

static void read_unchecked(struct task *task, const cJSON *object, struct dispatch *dispatch)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(object, "unchecked")) {
        struct unchecked unchecked = {0};
        if (!metadata_u32(item, "count", &unchecked.count))
            continue;
        metadata_copy_string(task, item, "what", &unchecked.what);
        if (unchecked.what && !LIST_PUSH(task, &dispatch->unchecked, unchecked))
            free(unchecked.what);
    }
}

static void read_labels(struct task *task, const cJSON *object, struct dispatch *dispatch)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(object, "labels")) {
        char *label = cJSON_IsString(item) ? copy_string(task, item->valuestring) : NULL;
        if (label && !LIST_PUSH(task, &dispatch->labels, label))
            free(label);
    }
}

bool dispatch_set_metadata(struct task *task, struct dispatch *dispatch, const char *text, size_t length)
{
    assert(!dispatch->metadata);
    cJSON *object = metadata_parse(task, text, length);
    if (!object)
        return false;

    trace_set_once(task, &dispatch->metadata, "%.*s", (int)length, text);
    metadata_copy_string(task, object, "kernel", &dispatch->kernel);
    metadata_copy_string(task, object, "past_limit", &dispatch->past_limit);
    metadata_copy_string(task, object, "untouched", &dispatch->untouched);
    dispatch->captured = cJSON_HasObjectItem(object, "bindings");
    dispatch->in_flight = cJSON_HasObjectItem(object, "in_flight");
    dispatch->left_out = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(object, "left_out"));
    const char *module = metadata_string(object, "module");
    if (module)
        dispatch->module = strtoull(module, NULL, 16);
    dispatch->is_replayed = metadata_u32(object, "recorded_as", &dispatch->recorded_number);
    read_time(object, dispatch);
    read_unchecked(task, object, dispatch);
    read_labels(task, object, dispatch);

    cJSON_Delete(object);
    return task_running(task);
}
