#include "trace/report/report.h"

enum { TABLE_DIGITS = 6 };

static void add_count(struct printer *printer, struct table *table, enum style style, uint64_t count)
{
    table_add(printer, table, style, count ? brief_count(count).text : "");
}

static void add_row(struct printer *printer, struct table *table, const struct tag_summary *tag,
                    const struct moments *moments)
{
    bool is_extra = moments != tag_moments(tag);
    struct scalar figures[] = {moments->min, moments->max, moments_mean(moments)};
    table_add(printer, table, STYLE_STRONG, is_extra ? "" : tag->name);
    table_add(printer, table, STYLE_FAINT, is_extra ? "stats" : tag_type_text(tag).text);
    table_add(printer, table, STYLE_PLAIN, brief_count(tag_count(tag, moments)).text);
    if (tag->dropped_unknown && !is_extra)
        table_add(printer, table, STYLE_WARNING, "?");
    else
        add_count(printer, table, STYLE_WARNING, is_extra ? 0 : tag->dropped);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        table_add(printer, table, STYLE_PLAIN,
                  figures[i].type != TYPE_NONE ? scalar_rounded_text(figures[i], TABLE_DIGITS).text
                  : moments->finite            ? "?"
                                               : "");
    add_count(printer, table, STYLE_BAD,
              moments->count || !tag->histogram ? moments->nan : tag->histogram->nan);
    add_count(printer, table, STYLE_BAD, moments->inf);
}

void print_tag_table(struct printer *printer, const struct tag_summary *tags, size_t count, size_t limit)
{
    struct table table = {.alignment = "llrrrrrrr"};
    table_headings(printer, &table, "tag,type,count,dropped,min,max,mean,NaN,Inf");
    for (size_t i = 0; i < MIN(count, limit); i++) {
        add_row(printer, &table, &tags[i], tag_moments(&tags[i]));
        if (tags[i].device && tags[i].entries.count)
            add_row(printer, &table, &tags[i], tags[i].device);
    }
    table_print(printer, &table);
    if (count > limit) {
        say(printer, STYLE_FAINT, "and %s more tags: `gputrace stats` lists them all",
            brief_count(count - limit).text);
        end_line(printer);
    }
}

static void print_figure(struct printer *printer, const char *label, enum style style, const char *figure)
{
    say_label(printer, label);
    say(printer, style, "%s", figure);
    end_line(printer);
}

static void print_moments(struct printer *printer, const struct tag_summary *tag,
                          const struct moments *moments)
{
    print_figure(printer, "count", STYLE_PLAIN, brief_count(tag_count(tag, moments)).text);
    if (moments->finite) {
        print_figure(printer, "min", STYLE_PLAIN, scalar_text(moments->min).text);
        print_figure(printer, "max", STYLE_PLAIN, scalar_text(moments->max).text);
        print_figure(printer, "mean", STYLE_PLAIN,
                     moments->sum_unknown ? "unknown: the device's sum may have wrapped"
                                          : scalar_text(moments_mean(moments)).text);
    }
    if (moments->count && !moments->specials_unknown) {
        print_figure(printer, "NaN", moments->nan ? STYLE_BAD : STYLE_PLAIN, brief_count(moments->nan).text);
        print_figure(printer, "Inf", moments->inf ? STYLE_BAD : STYLE_PLAIN, brief_count(moments->inf).text);
    }
}

void print_tag_details(struct printer *printer, const struct tag_summary *tag)
{
    say(printer, STYLE_STRONG, "%s", tag->name);
    say(printer, STYLE_FAINT, "  %s",
        tag->entries.count || tag->dropped ? tag_type_text(tag).text : "gathered on the device");
    end_line(printer);
    print_moments(printer, tag, tag_moments(tag));
    if (tag->dropped || tag->dropped_unknown)
        print_figure(printer, "dropped", STYLE_WARNING,
                     tag->dropped ? brief_count(tag->dropped).text : "unknown");
    if (tag->device && tag->entries.count) {
        say(printer, STYLE_FAINT, "gathered on the device");
        end_line(printer);
        print_moments(printer, tag, tag->device);
    }
}

static void json_moments(struct json *json, const struct moments *moments, uint64_t nan)
{
    json_scalar(json, "min",
                moments->min.type == TYPE_BOOL ? scalar_unsigned(moments->min.bits) : moments->min);
    json_scalar(json, "max",
                moments->max.type == TYPE_BOOL ? scalar_unsigned(moments->max.bits) : moments->max);
    json_scalar(json, "mean", moments_mean(moments));
    json_unsigned_if(json, "nan", !moments->specials_unknown, nan);
    json_unsigned_if(json, "inf", !moments->specials_unknown, moments->inf);
}

void json_tag_members(struct json *json, const struct tag_summary *tag)
{
    const struct moments *moments = tag_moments(tag);
    json_string(json, "tag", tag->name);
    json_string(json, "type", tag->types & ~(1u << TYPE_NONE) ? tag_type_text(tag).text : NULL);
    json_unsigned(json, "count", tag_count(tag, moments));
    json_unsigned_if(json, "dropped", !tag->dropped_unknown, tag->dropped);
    json_moments(json, moments, moments->count || !tag->histogram ? moments->nan : tag->histogram->nan);
    if (tag->device) {
        json_open(json, "device", '{');
        json_unsigned(json, "count", tag->device->count);
        json_moments(json, tag->device, tag->device->nan);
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
