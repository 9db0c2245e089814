/* The public call that lists a trace's tags with their statistics. */
#include "trace/analysis/tags.h"

#include "trace/api/call.h"
#include "trace/api/publish.h"
#include "trace/api/query.h"

#include <math.h>

ASSERT_NO_TAIL_PADDING(gputrace_tags_options, filter);

static const gputrace_statistics *publish_statistics(struct result_builder *builder,
                                                     const struct moments *moments)
{
    gputrace_statistics out = {
        .struct_size = sizeof out,
        .count = moments->count,
        .nan = moments->nan,
        .inf = moments->inf,
        .min = publish_scalar(builder, moments->min),
        .max = publish_scalar(builder, moments->max),
        .mean = publish_scalar(builder, moments_mean(moments)),
    };
    if (moments->specials_unknown) {
        out.nan = GPUTRACE_UNKNOWN;
        out.inf = GPUTRACE_UNKNOWN;
    }
    return result_copy(builder, &out, sizeof out);
}

static const gputrace_histogram *publish_histogram(struct result_builder *builder,
                                                   const struct device_histogram *histogram)
{
    gputrace_histogram out = {
        .struct_size = sizeof out,
        .lo = float_from_bits(histogram->lo),
        .hi = float_from_bits(histogram->hi),
        .bin_count = HISTOGRAM_BINS,
        .bins = result_copy(builder, histogram->bins, sizeof histogram->bins),
        .below = histogram->below,
        .above = histogram->above,
        .nan = histogram->nan,
    };
    if (histogram->flags & (HISTOGRAM_NO_RANGE | HISTOGRAM_MIXED_RANGES)) {
        out.lo = NAN;
        out.hi = NAN;
    }
    return result_copy(builder, &out, sizeof out);
}

static const gputrace_tag *publish_tag(struct result_builder *builder, const struct tag_summary *summary)
{
    const struct tag_summary whole = tag_with_indices(summary);
    const struct tag_summary *tag = &whole;
    gputrace_tag out = {
        .struct_size = sizeof out,
        .name = result_string(builder, tag->name),
        .dropped = tag->dropped_unknown ? GPUTRACE_UNKNOWN : tag->dropped,
        .entries = publish_statistics(builder, &tag->entries),
        .has_tensor = tag->entries.count > 0 && tag_has_tensor_values(tag),
    };
    if (tag_value_types(tag))
        out.type = result_string(builder, tag_type_text(tag).text);
    if (tag->device)
        out.device = publish_statistics(builder, tag->device);
    if (tag->histogram)
        out.histogram = publish_histogram(builder, tag->histogram);
    return result_copy(builder, &out, sizeof out);
}

static gputrace_tags *publish_tags(struct task *task, const tag_list *tags)
{
    struct result_builder builder;
    gputrace_tags *out = result_begin(task, sizeof *out, &builder);
    if (!out)
        return NULL;

    const gputrace_tag **items = result_allocate(&builder, tags->count, sizeof *items);
    for (size_t i = 0; i < tags->count && task_running(task); i++)
        items[i] = publish_tag(&builder, &tags->items[i]);
    *out = (gputrace_tags){.struct_size = sizeof *out, .count = tags->count, .items = items};
    return result_finish(&builder);
}

gputrace_status gputrace_trace_tags(gputrace_trace *trace, const gputrace_tags_options *options,
                                    gputrace_tags **out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    gputrace_tags_options settings;
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, trace);
    read_options(task, options, &settings, sizeof settings);

    struct query query;
    tag_list tags = {0};
    if (query_open(task, trace, NULL, settings.filter, &query) &&
        summarise_tags(task, query.scopes, &tags, NULL))
        *out = publish_tags(task, &tags);
    tag_list_free(&tags);
    query_free(&query);
    return call_end(&call, error);
}
