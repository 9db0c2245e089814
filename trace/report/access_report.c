#include "trace/report/access_report.h"

#include "trace/report/report.h"

enum { SITES_EXPLAINED = 8 };

static struct brief cost_text(bool is_shared, uint64_t count)
{
    return is_shared ? brief_plural(count, "wavefront", "wavefronts")
                     : brief_plural(count, "sector", "sectors");
}

/* ---- One request ---- */

void describe_request(struct request_view request, struct text *out)
{
    struct request_shape shape = request_shape(request);
    struct cost cost = request_cost(request);
    text_format(out, "%s of %" PRIu32 " B", brief_plural(shape.active, "lane", "lanes").text, shape.bytes);
    if (shape.active > 1 && shape.is_regular)
        text_format(out, shape.stride ? ", %" PRId64 " B apart," : " on one address", shape.stride);
    if (request.is_shared)
        text_format(out, " need %s, and %" PRIu64 " would do", cost_text(true, cost.actual).text, cost.ideal);
    else
        text_format(out, " touch %s; their %" PRIu64 " B would fit in %" PRIu64,
                    cost_text(false, cost.actual).text, cost.bytes, cost.ideal);
}

static void advise_on_banks(struct request_view request, const struct request_shape *shape, struct text *out)
{
    struct padding padding;
    struct cost cost = request_cost(request);
    uint64_t size = shape->bytes;
    text_format(out, "%" PRIu64 " words share a bank. ", divide_up(cost.actual, cost.ideal));
    if (!find_padding(request, &padding))
        text_add(out, "Padding does not help: swizzle the index, as in column ^ row");
    else if (padding.pitch % size || padding.bytes % size)
        text_format(out, "Pad each %" PRIu64 " B by %" PRIu64 " B", padding.pitch, padding.bytes);
    else if (shape->spacing < SECTOR_BYTES && padding.pitch == ROW_BYTES)
        text_format(out, "Pad by %" PRIu64 " B after every %" PRIu64 " B, as in a[i + i / %" PRIu64 "%s]",
                    padding.bytes, padding.pitch, padding.pitch / size,
                    padding.bytes > size ? brief(" * %" PRIu64, padding.bytes / size).text : "");
    else
        text_format(out, "Pad each row from %" PRIu64 " to %" PRIu64 " elements (by %" PRIu64 " B)",
                    padding.pitch / size, (padding.pitch + padding.bytes) / size, padding.bytes);
    if (padding.bytes)
        text_format(out, ": then it needs %s", cost_text(true, padding.wavefronts).text);
}

static uint64_t sectors_if_aligned(struct request_view request, uint64_t lowest)
{
    struct touch lanes[MAX_WARP];
    for (unsigned i = 0; i < request.width; i++)
        lanes[i] = (struct touch){request.lanes[i].address - lowest, request.lanes[i].bytes};
    return request_cost((struct request_view){lanes, request.width, false}).actual;
}

static const char *remedy_for_gaps(const struct request_shape *shape)
{
    if (!shape->is_regular)
        return "Give neighbouring lanes neighbouring elements";
    if (shape->spacing <= WIDEST_ACCESS)
        return "Access each lane's whole element at once, or keep each field in an array of its own";
    return shape->spacing <= ROW_BYTES / 2
               ? "Keep each field in an array of its own, or give neighbouring lanes neighbouring elements"
               : "Lanes go down a column: swap the indices, or transpose through shared memory";
}

void advise_on_request(struct request_view request, struct text *out)
{
    struct request_shape shape = request_shape(request);
    struct cost cost = request_cost(request);
    if (cost.actual == cost.ideal)
        return;
    if (request.is_shared) {
        advise_on_banks(request, &shape, out);
    } else if (sectors_if_aligned(request, shape.lowest) == cost.ideal) {
        text_format(out,
                    "it starts %" PRIu64
                    " B into a sector. Align the array and each row to %d B: then it touches %s",
                    shape.lowest % SECTOR_BYTES, SECTOR_BYTES, cost_text(false, cost.ideal).text);
    } else {
        text_format(out, "%.0f%% of what it moves is used. ",
                    100.0 * (double)cost.bytes / (double)(cost.actual * SECTOR_BYTES));
        text_add(out, remedy_for_gaps(&shape));
    }
}

/* ---- Text ---- */

static struct brief stride_text(const struct access_site *site)
{
    return site->is_irregular ? brief("varies")
           : site->has_stride ? brief("%" PRId64, site->stride)
                              : brief("-");
}

static void print_sites(struct printer *printer, const struct accesses *accesses)
{
    struct table table = {.alignment = "llrrrrrrll"};
    table_headings(printer, &table, "site,space,width,align,stride,requests,cost,ideal,unit,source");
    for (size_t i = 0; i < accesses->sites.count; i++) {
        const struct access_site *site = &accesses->sites.items[i];
        struct source_line source = entry_source(&site->entry);
        struct brief spare;
        if (!site->requests)
            continue;
        table_add(printer, &table, STYLE_ACCENT, entry_tag_name(&site->entry, &spare));
        table_add(printer, &table, STYLE_PLAIN, kind_names[site->entry.kind]);
        table_add(printer, &table, STYLE_PLAIN, brief_unsigned(site->bytes).text);
        table_add(printer, &table, STYLE_PLAIN, brief_unsigned(alignment_of(site->address_bits)).text);
        table_add(printer, &table, STYLE_PLAIN, stride_text(site).text);
        table_add(printer, &table, STYLE_PLAIN, brief_count(site->requests).text);
        table_add(printer, &table, site->worst_excess ? STYLE_BAD : STYLE_GOOD,
                  brief_count(site->cost.actual).text);
        table_add(printer, &table, STYLE_PLAIN, brief_count(site->cost.ideal).text);
        table_add(printer, &table, STYLE_FAINT, site->entry.kind == KIND_SHARED ? "wavefronts" : "sectors");
        table_add(printer, &table, STYLE_FAINT,
                  source.line || !site->entry.dispatch->kernel ? source_line_text(source).text
                                                               : site->entry.dispatch->kernel);
    }
    table_print(printer, &table);
}

static void print_request(struct printer *printer, const char *label, struct request_view request)
{
    struct text text = {0};
    describe_request(request, &text);
    print_built(printer, label, STYLE_PLAIN, &text);
}

static void print_split(struct printer *printer, const struct accesses *accesses,
                        const struct split_access *split)
{
    const struct access_site *sites = accesses->sites.items, *first = &sites[split->sites[0]];
    bool is_shared = first->entry.kind == KIND_SHARED;
    struct text text = {0};
    struct brief spare;
    text_add(&text, "split access: ");
    for (unsigned i = 0; i < split->count; i++)
        text_format(&text, "%s\"%s\"",
                    !i                     ? ""
                    : i + 1 < split->count ? ", "
                                           : " and ",
                    entry_tag_name(&sites[split->sites[i]].entry, &spare));
    if (split->passes > 1)
        text_format(&text, ", %u times in a row,", split->passes);
    text_format(&text, " could be one access of %" PRIu32 " B", split->bytes);
    end_line(printer);
    print_built(printer, NULL, STYLE_BAD, &text);
    for (unsigned i = 0; i < split->count; i++)
        if (!i || sites[split->sites[i]].entry.location != sites[split->sites[i - 1]].entry.location)
            print_source(printer, entry_source(&sites[split->sites[i]].entry));
    print_request(printer, "each", worst_request(accesses, first));
    text_format(&text, "%u requests and %s for a warp, where one request would need %" PRIu64,
                split->count * split->passes, cost_text(is_shared, split->cost_apart).text,
                split->cost_together);
    print_built(printer, "in all", STYLE_PLAIN, &text);
    if (split->alignment >= split->bytes)
        text_format(&text,
                    "the addresses are aligned to %" PRIu32
                    " B, but the compiler must know it: use one %s of that alignment",
                    split->bytes, split->bytes == 16 ? "vec4, float4 or other type" : "vector or other type");
    else
        text_format(&text,
                    "the addresses are aligned to only %" PRIu64 " B: align them to %" PRIu32
                    " B, and use one vector of that size",
                    split->alignment, split->bytes);
    print_built(printer, "advice", STYLE_ACCENT, &text);
}

static void print_excess(struct printer *printer, const struct accesses *accesses,
                         const struct access_site *site)
{
    bool is_shared = site->entry.kind == KIND_SHARED;
    struct text text = {0};
    struct brief spare;
    end_line(printer);
    text_format(&text, "%s: \"%s\" takes %s where %s would do (%.3gx)",
                is_shared ? "bank conflicts" : "poor coalescing", entry_tag_name(&site->entry, &spare),
                cost_text(is_shared, site->cost.actual).text, brief_count(site->cost.ideal).text,
                (double)site->cost.actual / (double)site->cost.ideal);
    print_built(printer, NULL, STYLE_BAD, &text);
    print_source(printer, entry_source(&site->entry));
    print_request(printer, "worst", worst_request(accesses, site));
    advise_on_request(worst_request(accesses, site), &text);
    print_built(printer, "advice", STYLE_ACCENT, &text);
}

static uint64_t excess_of(const struct access_site *site)
{
    return site->is_cured ? 0 : site->cost.actual - site->cost.ideal;
}

/* The site with the most excess among those that rank after `before`, which may be NULL. */
static const struct access_site *next_costliest(const struct accesses *accesses,
                                                const struct access_site *before)
{
    const struct access_site *best = NULL;
    for (size_t i = 0; i < accesses->sites.count; i++) {
        const struct access_site *site = &accesses->sites.items[i];
        bool is_after = !before || excess_of(site) < excess_of(before) ||
                        (excess_of(site) == excess_of(before) && site > before);
        if (is_after && excess_of(site) > (best ? excess_of(best) : 0))
            best = site;
    }
    return best;
}

void print_accesses(struct printer *printer, const struct trace *trace, const struct accesses *accesses)
{
    say(printer, STYLE_STRONG, "%s", trace->name);
    say(printer, STYLE_PLAIN, ": warps of %u, %s", accesses->warp.width, accesses->warp.reason);
    end_line(printer);
    say(printer, STYLE_FAINT,
        "Costs come from a model of NVIDIA's memory system, not from counters. Sizes are in bytes.");
    end_line(printer);
    end_line(printer);
    print_sites(printer, accesses);
    for (size_t i = 0; i < MIN(accesses->splits.count, SITES_EXPLAINED); i++)
        print_split(printer, accesses, &accesses->splits.items[i]);
    const struct access_site *site = next_costliest(accesses, NULL);
    bool is_ideal = !site && !accesses->splits.count;
    for (int shown = 0; site && shown < SITES_EXPLAINED; shown++, site = next_costliest(accesses, site))
        print_excess(printer, accesses, site);
    if (is_ideal || site || accesses->splits.count > SITES_EXPLAINED) {
        end_line(printer);
        say(printer, is_ideal ? STYLE_GOOD : STYLE_FAINT, "%s",
            is_ideal ? "every request is ideal" : "there are more: choose sites with --where, or see --json");
        end_line(printer);
    }
}

/* ---- JSON ---- */

static void json_site(struct json *json, const struct accesses *accesses, const struct access_site *site)
{
    bool is_shared = site->entry.kind == KIND_SHARED;
    struct source_line source = entry_source(&site->entry);
    struct text advice = {0};
    struct brief spare;
    json_open(json, NULL, '{');
    json_string(json, "tag", entry_tag_name(&site->entry, &spare));
    json_string(json, "space", kind_names[site->entry.kind]);
    json_string(json, "kernel", site->entry.dispatch->kernel);
    json_string(json, "file", source.file ? source.file->name : NULL);
    json_unsigned_if(json, "line", source.line, source.line);
    json_unsigned(json, "bytes", site->bytes);
    json_unsigned(json, "alignment", alignment_of(site->address_bits));
    json_literal(json, "stride", site->has_stride && !site->is_irregular ? stride_text(site).text : "null");
    json_unsigned(json, "requests", site->requests);
    json_unsigned_if(json, "sectors", !is_shared, site->cost.actual);
    json_unsigned_if(json, "ideal_sectors", !is_shared, site->cost.ideal);
    json_unsigned_if(json, "wavefronts", is_shared, site->cost.actual);
    json_unsigned_if(json, "ideal_wavefronts", is_shared, site->cost.ideal);
    if (excess_of(site))
        advise_on_request(worst_request(accesses, site), &advice);
    json_string(json, "advice", advice.bytes);
    json->text.failed |= advice.failed;
    text_free(&advice);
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
    for (size_t i = 0; i < accesses->splits.count; i++) {
        const struct split_access *split = &accesses->splits.items[i];
        struct brief spare;
        json_open(&json, NULL, '{');
        json_open(&json, "tags", '[');
        for (unsigned part = 0; part < split->count; part++)
            json_string(&json, NULL,
                        entry_tag_name(&accesses->sites.items[split->sites[part]].entry, &spare));
        json_close(&json, ']');
        json_unsigned(&json, "bytes", split->bytes);
        json_unsigned(&json, "alignment", split->alignment);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_finish(printer, &json);
}
