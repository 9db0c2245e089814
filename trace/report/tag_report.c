/* Reports the statistics of tags. A tag may have two sets: those of its entries, and those that dbg_stats
 * gathered on the device. The entries' come first. */
#include "trace/report/tag_report.h"

static bool has_both_statistics(const struct tag_summary *tag)
{
    return tag->device && tag->entries.count;
}

/* A tag that only dbg_histogram gathered has no statistics, but its histogram counts NaNs. */
static uint64_t nan_count(const struct tag_summary *tag, const struct moments *moments)
{
    if (moments->count == 0 && tag->histogram)
        return tag->histogram->nan;
    return moments->nan;
}

/* ---- The table ---- */

/* Adds the cells min, max, mean, NaN and Inf. */
static void add_statistics(struct printer *printer, struct table *table, const struct tag_summary *tag,
                           const struct moments *moments)
{
    const struct scalar figures[] = {moments->min, moments->max, moments_mean(moments)};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (figures[i].type == TYPE_NONE && moments->finite)
            table_add(printer, table, STYLE_PLAIN, "?");
        else
            table_add_figure(printer, table, figures[i]);
    }
    table_add_nonzero(printer, table, STYLE_BAD, nan_count(tag, moments));
    table_add_nonzero(printer, table, STYLE_BAD, moments->inf);
}

static void add_tag_row(struct printer *printer, struct table *table, const struct tag_summary *tag)
{
    const struct moments *moments = tag_moments(tag);
    table_add(printer, table, STYLE_STRONG, tag->name);
    table_add(printer, table, STYLE_FAINT, tag_type_text(tag).text);
    table_add(printer, table, STYLE_PLAIN, brief_count(tag_count(tag, moments)).text);
    if (tag->dropped_unknown)
        table_add(printer, table, STYLE_WARNING, "?");
    else
        table_add_nonzero(printer, table, STYLE_WARNING, tag->dropped);
    add_statistics(printer, table, tag, moments);
}

/* Adds a second row for a tag, with what dbg_stats gathered. */
static void add_device_row(struct printer *printer, struct table *table, const struct tag_summary *tag)
{
    table_add(printer, table, STYLE_STRONG, "");
    table_add(printer, table, STYLE_FAINT, "stats");
    table_add(printer, table, STYLE_PLAIN, brief_count(tag_count(tag, tag->device)).text);
    table_add(printer, table, STYLE_WARNING, "");
    add_statistics(printer, table, tag, tag->device);
}

void print_tag_table(struct printer *printer, const struct tag_summary *tags, size_t count, size_t limit)
{
    struct table table = {.alignment = "llrrrrrrr"};
    table_headings(printer, &table, "tag,type,count,dropped,min,max,mean,NaN,Inf");
    for (size_t i = 0; i < MIN(count, limit); i++) {
        add_tag_row(printer, &table, &tags[i]);
        if (has_both_statistics(&tags[i]))
            add_device_row(printer, &table, &tags[i]);
    }
    table_print(printer, &table);
    if (count > limit)
        say_line(printer, STYLE_FAINT, "and %s more tags: `gputrace stats` lists them all",
                 brief_count(count - limit).text);
}

/* ---- One tag ---- */

static void print_non_finite_count(struct printer *printer, const char *label, uint64_t count)
{
    say_field(printer, label, count ? STYLE_BAD : STYLE_PLAIN, "%s", brief_count(count).text);
}

static void print_statistics(struct printer *printer, const struct tag_summary *tag,
                             const struct moments *moments)
{
    say_field(printer, "count", STYLE_PLAIN, "%s", brief_count(tag_count(tag, moments)).text);
    if (moments->finite) {
        say_field(printer, "min", STYLE_PLAIN, "%s", scalar_text(moments->min).text);
        say_field(printer, "max", STYLE_PLAIN, "%s", scalar_text(moments->max).text);
        if (moments->sum_unknown)
            say_field(printer, "mean", STYLE_PLAIN, "unknown: the device's sum may have wrapped");
        else
            say_field(printer, "mean", STYLE_PLAIN, "%s", scalar_text(moments_mean(moments)).text);
    }
    if (moments->count && !moments->specials_unknown) {
        print_non_finite_count(printer, "NaN", moments->nan);
        print_non_finite_count(printer, "Inf", moments->inf);
    }
}

void print_tag_details(struct printer *printer, const struct tag_summary *tag)
{
    bool was_logged = tag->entries.count || tag->dropped;
    say(printer, STYLE_STRONG, "%s", tag->name);
    say_line(printer, STYLE_FAINT, "  %s", was_logged ? tag_type_text(tag).text : "gathered on the device");
    print_statistics(printer, tag, tag_moments(tag));

    if (tag->dropped)
        say_field(printer, "dropped", STYLE_WARNING, "%s", brief_count(tag->dropped).text);
    else if (tag->dropped_unknown)
        say_field(printer, "dropped", STYLE_WARNING, "unknown");

    if (has_both_statistics(tag)) {
        say_line(printer, STYLE_FAINT, "gathered on the device");
        print_statistics(printer, tag, tag->device);
    }
}

/* ---- JSON ---- */

/* A minimum or maximum is always a number: 0 or 1 for bools. */
static void json_extreme(struct json *json, const char *key, struct scalar extreme)
{
    json_scalar(json, key, extreme.type == TYPE_BOOL ? scalar_unsigned(extreme.bits) : extreme);
}

static void json_statistics(struct json *json, const struct moments *moments, uint64_t nan)
{
    json_extreme(json, "min", moments->min);
    json_extreme(json, "max", moments->max);
    json_scalar(json, "mean", moments_mean(moments));
    json_unsigned_if(json, "nan", !moments->specials_unknown, nan);
    json_unsigned_if(json, "inf", !moments->specials_unknown, moments->inf);
}

void json_tag_members(struct json *json, const struct tag_summary *summary)
{
    const struct tag_summary whole = tag_with_indices(summary);
    const struct tag_summary *tag = &whole;
    const struct moments *moments = tag_moments(tag);
    bool has_values = tag->types & ~(1u << TYPE_NONE);
    json_string(json, "tag", tag->name);
    json_string(json, "type", has_values ? tag_type_text(tag).text : NULL);
    json_unsigned(json, "count", tag_count(tag, moments));
    json_unsigned_if(json, "dropped", !tag->dropped_unknown, tag->dropped);
    json_statistics(json, moments, nan_count(tag, moments));

    if (tag->device) {
        json_open(json, "device", '{');
        json_unsigned(json, "count", tag->device->count);
        json_statistics(json, tag->device, tag->device->nan);
        json_close(json, '}');
    }
}

void json_tags(struct json *json, const tag_list *tags)
{
    json_open(json, "tags", '[');
    for (size_t i = 0; i < tags->count; i++) {
        json_open(json, NULL, '{');
        json_tag_members(json, &tags->items[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
}
