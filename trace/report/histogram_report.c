#include "trace/report/report.h"

enum { BAR_WIDTH = 40, RANGE_WIDTH = 24 };

static void print_bin(struct printer *printer, const char *label, enum style style, uint64_t count,
                      uint64_t peak)
{
    say_padded(printer, STYLE_PLAIN, label, RANGE_WIDTH);
    say_padded(printer, count ? STYLE_PLAIN : STYLE_FAINT, brief_count(count).text,
               2 + (int)strlen(brief_count(peak).text));
    say(printer, STYLE_PLAIN, "%s", count ? " " : "");
    say_bar(printer, style, count, peak, BAR_WIDTH);
    end_line(printer);
}

static void print_bins(struct printer *printer, const struct histogram *histogram)
{
    uint64_t peak = histogram_peak(histogram);
    if (!histogram->edges) {
        say(printer, STYLE_WARNING, "%s",
            histogram->mixed_ranges
                ? "the calls gave different ranges, so bins go by number; try --where 'dispatch == 0'"
                : "the file does not record the range, so bins go by number; give --range LO,HI");
        end_line(printer);
    }
    if (histogram->below)
        print_bin(printer, "below", STYLE_WARNING, histogram->below, peak);
    for (size_t i = 0; i < histogram->bin_count; i++) {
        struct brief label = histogram->edges ? brief("%s .. %10s", bin_edge_text(histogram, i).text,
                                                      bin_edge_text(histogram, i + 1).text)
                                              : brief("bin %zu", i);
        print_bin(printer, label.text, STYLE_ACCENT, histogram->bins[i], peak);
    }
    if (histogram->above)
        print_bin(printer, "above", STYLE_WARNING, histogram->above, peak);
    if (histogram->nan)
        print_bin(printer, "NaN", STYLE_BAD, histogram->nan, peak);
}

void print_histograms(struct printer *printer, const char *tag, const struct histogram *entries,
                      const struct histogram *device)
{
    const struct histogram *both[] = {entries, device};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (!both[i])
            continue;
        if (i == 1 && entries)
            end_line(printer);
        say(printer, STYLE_STRONG, "%s", tag);
        say(printer, STYLE_FAINT, "  %s", i == 0 ? "from its entries" : "gathered on the device");
        end_line(printer);
        print_bins(printer, both[i]);
    }
}

static void json_histogram(struct json *json, const struct histogram *histogram)
{
    const double *edges = histogram->edges;
    json_scalar(json, "lo", edges ? scalar_double(edges[0]) : (struct scalar){0});
    json_scalar(json, "hi", edges ? scalar_double(edges[histogram->bin_count]) : (struct scalar){0});
    json_open(json, "bins", '[');
    for (size_t i = 0; i < histogram->bin_count; i++)
        json_unsigned(json, NULL, histogram->bins[i]);
    json_close(json, ']');
    json_unsigned(json, "below", histogram->below);
    json_unsigned(json, "above", histogram->above);
    json_unsigned(json, "nan", histogram->nan);
}

void print_histograms_json(struct printer *printer, const struct histogram *entries,
                           const struct histogram *device)
{
    struct json json = json_begin(printer);
    json_histogram(&json, entries ? entries : device);
    if (device) {
        json_open(&json, "device", '{');
        json_histogram(&json, device);
        json_close(&json, '}');
    }
    json_finish(printer, &json);
}
