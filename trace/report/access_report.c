/* Reports memory accesses. As text: a table of the sites, then a paragraph on each access that is split into
 * narrow ones, and one on each site that costs more than its ideal. */
#include "trace/report/access_report.h"

#include "trace/report/explanation_report.h"

enum { SITES_EXPLAINED = 8 };

static bool is_shared(const struct access_site *site)
{
    return site->entry.kind == KIND_SHARED;
}

static bool has_one_stride(const struct access_site *site)
{
    return site->has_stride && !site->is_irregular;
}

static const struct access_site *part_of(const struct accesses *accesses, const struct split_access *split,
                                         unsigned part)
{
    assert(part < split->count);
    return &accesses->sites.items[split->sites[part]];
}

/* ---- The table of sites ---- */

static struct brief stride_text(const struct access_site *site)
{
    if (has_one_stride(site))
        return brief("%" PRId64, site->stride);
    return brief("%s", site->is_irregular ? "varies" : "-");
}

static void add_site_row(struct printer *printer, struct table *table, const struct access_site *site)
{
    const struct entry *entry = &site->entry;
    struct brief spare;
    table_add(printer, table, STYLE_ACCENT, entry_tag_name(entry, &spare));
    table_add(printer, table, STYLE_PLAIN, kind_names[entry->kind]);
    table_add(printer, table, STYLE_PLAIN, brief_unsigned(site->bytes).text);
    table_add(printer, table, STYLE_PLAIN, brief_unsigned(alignment_of(site->address_bits)).text);
    table_add(printer, table, STYLE_PLAIN, stride_text(site).text);

    table_add(printer, table, STYLE_PLAIN, brief_count(site->requests).text);
    table_add(printer, table, site->worst_excess ? STYLE_BAD : STYLE_GOOD,
              brief_count(site->cost.actual).text);
    table_add(printer, table, STYLE_PLAIN, brief_count(site->cost.ideal).text);
    table_add(printer, table, STYLE_FAINT, is_shared(site) ? "wavefronts" : "sectors");

    struct source_line source = entry_source(entry);
    if (!source.line && entry->dispatch->kernel)
        table_add(printer, table, STYLE_FAINT, entry->dispatch->kernel);
    else
        table_add(printer, table, STYLE_FAINT, source_line_text(source).text);
}

static void print_sites(struct printer *printer, const struct accesses *accesses)
{
    struct table table = {.alignment = "llrrrrrrll"};
    table_headings(printer, &table, "site,space,width,align,stride,requests,cost,ideal,unit,source");
    for (size_t i = 0; i < accesses->sites.count; i++)
        if (accesses->sites.items[i].requests)
            add_site_row(printer, &table, &accesses->sites.items[i]);
    table_print(printer, &table);
}

/* ---- Split accesses ---- */

static void print_request(struct printer *printer, const char *label, struct request_view request)
{
    struct text text = {0};
    describe_request(request, &text);
    print_built(printer, label, STYLE_PLAIN, &text);
}

static void describe_split(const struct accesses *accesses, const struct split_access *split,
                           struct text *out)
{
    for (unsigned i = 0; i < split->count; i++) {
        struct brief spare;
        if (i > 0)
            text_add(out, i + 1 < split->count ? ", " : " and ");
        text_format(out, "\"%s\"", entry_tag_name(&part_of(accesses, split, i)->entry, &spare));
    }
    if (split->passes > 1)
        text_format(out, ", %u times in a row,", split->passes);
    text_format(out, " could be one access of %" PRIu32 " B", split->bytes);
}

static void print_split_advice(struct printer *printer, const struct split_access *split)
{
    if (split->alignment < split->bytes) {
        say_field(printer, "advice", STYLE_ACCENT,
                  "the addresses are aligned to only %" PRIu64 " B: align them to %" PRIu32
                  " B, and use one vector of that size",
                  split->alignment, split->bytes);
        return;
    }
    const char *type = split->bytes == WIDEST_ACCESS ? "vec4, float4 or other type" : "vector or other type";
    say_field(printer, "advice", STYLE_ACCENT,
              "the addresses are aligned to %" PRIu32
              " B, but the compiler must know it: use one %s of that alignment",
              split->bytes, type);
}

static void print_split(struct printer *printer, const struct accesses *accesses,
                        const struct split_access *split)
{
    for (unsigned i = 0; i < split->count; i++) {
        const struct entry *entry = &part_of(accesses, split, i)->entry;
        if (i == 0 || entry->location != part_of(accesses, split, i - 1)->entry.location)
            print_source(printer, entry_source(entry));
    }

    const struct access_site *first = part_of(accesses, split, 0);
    print_request(printer, "each", worst_request(accesses, first));
    say_field(printer, "in all", STYLE_PLAIN,
              "%u requests and %s for a warp, where one request would need %" PRIu64,
              split->count * split->passes, request_cost_text(is_shared(first), split->cost_apart).text,
              split->cost_together);
    print_split_advice(printer, split);
}

/* ---- Costly sites ---- */

static void print_costly_site(struct printer *printer, const struct accesses *accesses,
                              const struct access_site *site)
{
    print_source(printer, entry_source(&site->entry));
    print_request(printer, "worst", worst_request(accesses, site));

    struct text advice = {0};
    advise_on_request(worst_request(accesses, site), &advice);
    print_built(printer, "advice", STYLE_ACCENT, &advice);
}

/* ---- Either ---- */

void describe_slow_access(const struct accesses *accesses, struct slow_access slow, struct text *out)
{
    const struct access_site *site = slow.site;
    struct brief spare;
    text_format(out, "%s: ", slow_access_name(slow));
    if (slow.split)
        describe_split(accesses, slow.split, out);
    else
        text_format(out, "\"%s\" takes %s where %s would do (%.3gx)", entry_tag_name(&site->entry, &spare),
                    request_cost_text(is_shared(site), site->cost.actual).text,
                    brief_count(site->cost.ideal).text, (double)site->cost.actual / (double)site->cost.ideal);
}

void print_slow_access(struct printer *printer, const struct accesses *accesses, struct slow_access slow)
{
    struct text title = {0};
    describe_slow_access(accesses, slow, &title);
    print_built(printer, NULL, STYLE_BAD, &title);
    if (slow.split)
        print_split(printer, accesses, slow.split);
    else
        print_costly_site(printer, accesses, slow.site);
}

/* Of the splits and of the costly sites, only the first few each. */
static void print_advice(struct printer *printer, const struct accesses *accesses,
                         const slow_access_list *list)
{
    size_t splits = accesses->splits.count;
    size_t printed = 0;
    for (size_t i = 0; i < list->count; i++) {
        size_t rank = i < splits ? i : i - splits;
        if (rank >= SITES_EXPLAINED)
            continue;
        end_line(printer);
        print_slow_access(printer, accesses, list->items[i]);
        printed++;
    }
    if (list->count == 0) {
        end_line(printer);
        say_line(printer, STYLE_GOOD, "every request is ideal");
    } else if (printed < list->count) {
        end_line(printer);
        say_line(printer, STYLE_FAINT, "more sites have advice: choose them with --where, or see --json");
    }
}

void print_accesses(struct printer *printer, const struct trace *trace, const struct accesses *accesses)
{
    say(printer, STYLE_STRONG, "%s", trace->name);
    say_line(printer, STYLE_PLAIN, ": warps of %u, %s", accesses->warp.width, accesses->warp.reason);
    say_line(printer, STYLE_FAINT,
             "Costs come from a model of NVIDIA's memory system, not from counters. Sizes are in bytes.");
    end_line(printer);
    print_sites(printer, accesses);

    slow_access_list list;
    if (list_slow_accesses(printer->task, accesses, &list))
        print_advice(printer, accesses, &list);
    free(list.items);
}

/* ---- JSON ---- */

static void json_site(struct json *json, const struct accesses *accesses, const struct access_site *site)
{
    struct brief spare;
    json_open(json, NULL, '{');
    json_string(json, "tag", entry_tag_name(&site->entry, &spare));
    json_string(json, "space", kind_names[site->entry.kind]);
    json_string(json, "kernel", site->entry.dispatch->kernel);
    json_source(json, "file", "line", entry_source(&site->entry));

    json_unsigned(json, "bytes", site->bytes);
    json_unsigned(json, "alignment", alignment_of(site->address_bits));
    json_literal(json, "stride", has_one_stride(site) ? stride_text(site).text : "null");
    json_unsigned(json, "requests", site->requests);
    json_unsigned_if(json, "sectors", !is_shared(site), site->cost.actual);
    json_unsigned_if(json, "ideal_sectors", !is_shared(site), site->cost.ideal);
    json_unsigned_if(json, "wavefronts", is_shared(site), site->cost.actual);
    json_unsigned_if(json, "ideal_wavefronts", is_shared(site), site->cost.ideal);

    if (excess_of(site)) {
        struct text advice = {0};
        advise_on_request(worst_request(accesses, site), &advice);
        json_built(json, "advice", &advice);
    } else {
        json_null(json, "advice");
    }
    json_close(json, '}');
}

static void json_split(struct json *json, const struct accesses *accesses, const struct split_access *split)
{
    json_open(json, NULL, '{');
    json_open(json, "tags", '[');
    for (unsigned i = 0; i < split->count; i++) {
        struct brief spare;
        json_string(json, NULL, entry_tag_name(&part_of(accesses, split, i)->entry, &spare));
    }
    json_close(json, ']');
    json_unsigned(json, "bytes", split->bytes);
    json_unsigned(json, "alignment", split->alignment);
    json_close(json, '}');
}

void print_accesses_json(struct printer *printer, const struct accesses *accesses)
{
    struct json json = json_begin(printer);
    json_unsigned(&json, "warp", accesses->warp.width);

    json_open(&json, "sites", '[');
    for (size_t i = 0; i < accesses->sites.count; i++)
        if (accesses->sites.items[i].requests)
            json_site(&json, accesses, &accesses->sites.items[i]);
    json_close(&json, ']');

    json_open(&json, "split_accesses", '[');
    for (size_t i = 0; i < accesses->splits.count; i++)
        json_split(&json, accesses, &accesses->splits.items[i]);
    json_close(&json, ']');
    json_finish(printer, &json);
}
