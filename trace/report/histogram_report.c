/* Reports histograms, as a line with a bar for each bin or as JSON. */
#include "trace/report/histogram_report.h"

enum { BAR_WIDTH = 40, RANGE_WIDTH = 24, COUNT_GAP = 2 };

static void print_bin(struct printer *printer, const char *label, enum style style, uint64_t count,
                      uint64_t peak)
{
    int count_width = COUNT_GAP + (int)strlen(brief_count(peak).text);
    say_padded(printer, STYLE_PLAIN, label, RANGE_WIDTH);
    say_padded(printer, count ? STYLE_PLAIN : STYLE_FAINT, brief_count(count).text, count_width);
    if (count) {
        say_spaces(printer, 1);
        say_bar(printer, style, count, peak, BAR_WIDTH);
    }
    end_line(printer);
}

static struct brief range_text(const struct histogram *histogram, size_t bin)
{
    if (!histogram->edges)
        return brief("bin %zu", bin);
    struct bin_label label = bin_label(histogram, bin);
    return *label.to.text ? brief("%s .. %10s", label.from.text, label.to.text) : label.from;
}

static void print_histogram(struct printer *printer, const char *tag, const char *origin,
                            const struct histogram *histogram)
{
    say(printer, STYLE_STRONG, "%s", tag);
    say_line(printer, STYLE_FAINT, "  %s", origin);
    if (!histogram->edges && histogram->mixed_ranges)
        say_line(printer, STYLE_WARNING,
                 "the calls gave different ranges, so bins are only numbered; try --where 'dispatch == 0'");
    else if (!histogram->edges)
        say_line(printer, STYLE_WARNING,
                 "the file does not record the range, so bins are only numbered; give --range LO,HI");

    uint64_t peak = histogram_peak(histogram);
    if (histogram->below)
        print_bin(printer, "below", STYLE_WARNING, histogram->below, peak);
    for (size_t i = 0; i < histogram->bin_count; i++)
        print_bin(printer, range_text(histogram, i).text, STYLE_ACCENT, histogram->bins[i], peak);
    if (histogram->above)
        print_bin(printer, "above", STYLE_WARNING, histogram->above, peak);
    if (histogram->nan)
        print_bin(printer, "NaN", STYLE_BAD, histogram->nan, peak);
}

void print_histograms(struct printer *printer, const char *tag, const struct histogram *entries,
                      const struct histogram *device)
{
    assert(entries || device);
    if (entries)
        print_histogram(printer, tag, "from its entries", entries);
    if (entries && device)
        end_line(printer);
    if (device)
        print_histogram(printer, tag, "gathered on the device", device);
}

static void json_histogram(struct json *json, const struct histogram *histogram)
{
    if (histogram->edges) {
        json_double(json, "lo", histogram->edges[0]);
        json_double(json, "hi", histogram->edges[histogram->bin_count]);
    } else {
        json_null(json, "lo");
        json_null(json, "hi");
    }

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
    assert(entries || device);
    struct json json = json_begin(printer);
    json_histogram(&json, entries ? entries : device);
    if (device) {
        json_open(&json, "device", '{');
        json_histogram(&json, device);
        json_close(&json, '}');
    }
    json_finish(printer, &json);
}
