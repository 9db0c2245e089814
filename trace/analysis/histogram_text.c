/* A histogram's bins as text: labels for their edges, and filters that select them. */
#include "trace/analysis/histogram.h"

#include <math.h>

enum { LEAST_EDGE_DIGITS = 4, MOST_EDGE_DIGITS = 15 };

struct brief bin_edge_text(const struct histogram *histogram, size_t i)
{
    assert(histogram->edges && i <= histogram->bin_count);
    const double *edges = histogram->edges;
    double width = i > 0 ? edges[i] - edges[i - 1] : edges[1] - edges[0];

    /* Add digits until the width of a bin shows in the last two. */
    int digits = LEAST_EDGE_DIGITS;
    while (digits < MOST_EDGE_DIGITS && width > 0 && fabs(edges[i]) > width * pow(10, digits - 2))
        digits++;
    return brief("%.*g", digits, edges[i]);
}

/* The greatest value that a bin of integers can hold. */
static double last_integer(const struct histogram *histogram, size_t bin)
{
    bool is_last = bin + 1 == histogram->bin_count;
    return histogram->edges[bin + 1] - (is_last ? 0 : histogram->step);
}

struct bin_label bin_label(const struct histogram *histogram, size_t bin)
{
    if (histogram->step == 0)
        return (struct bin_label){bin_edge_text(histogram, bin), bin_edge_text(histogram, bin + 1)};
    struct bin_label label = {.from =
                                  brief("%.0f", histogram->edges[bin] + 0)}; /* adding 0 turns -0 into 0 */
    if (last_integer(histogram, bin) > histogram->edges[bin])
        label.to = brief("%.0f", last_integer(histogram, bin) + 0);
    return label;
}

/* The values on one side of an edge. */
struct half_line {
    double edge;
    int direction; /* 1 for those above, and -1 for those below */
    bool includes_edge;
};

static bool half_line_holds(struct half_line side, double x)
{
    if (x == side.edge)
        return side.includes_edge || isinf(side.edge); /* nothing lies beyond an infinity */
    return side.direction > 0 ? x > side.edge : x < side.edge;
}

static struct brief nearest_integer(struct half_line side)
{
    double whole = side.direction > 0 ? ceil(side.edge) : floor(side.edge);
    bool is_left_out = whole == side.edge && !side.includes_edge;
    return brief("%.0f", whole + (is_left_out ? side.direction : 0)); /* adding 0 turns -0 into 0 */
}

static struct brief nearest_float(struct half_line side, enum type type)
{
    struct scalar bound = scalar_round(side.edge, type);
    while (!isnan(side.edge) && !half_line_holds(side, scalar_to_double(bound)))
        bound = scalar_from_key(scalar_key(bound) + (uint64_t)(int64_t)side.direction, type);
    return scalar_text(bound);
}

/* The value of the tag's own type that is nearest to the edge on that side. A filter rounds its numbers to
 * the type of each value, so the edge itself would not select exactly the bin. */
static struct brief bound_text(const struct tag_summary *tag, struct half_line side)
{
    unsigned types = tag_value_types(tag);
    enum type type = count_bits(types) == 1 ? (enum type)lowest_bit(types) : TYPE_F64;
    if (type_is_float(type))
        return nearest_float(side, type);
    return nearest_integer(side);
}

void histogram_bin_filter(const struct histogram *histogram, const struct tag_summary *tag, long bin,
                          struct text *out)
{
    long bins = (long)histogram->bin_count;
    const double *edges = histogram->edges;
    if (bin < 0) {
        struct half_line below = {.edge = edges[0], .direction = -1};
        text_format(out, "value <= %s", bound_text(tag, below).text);
    } else if (bin < bins) {
        struct half_line from = {.edge = edges[bin], .direction = 1, .includes_edge = true};
        struct half_line to = {.edge = edges[bin + 1], .direction = -1, .includes_edge = bin == bins - 1};
        if (histogram->step != 0) {
            to.edge = last_integer(histogram, (size_t)bin);
            to.includes_edge = true;
        }
        text_format(out, "value in %s..%s", bound_text(tag, from).text, bound_text(tag, to).text);
    } else if (bin == bins) {
        struct half_line above = {.edge = edges[bins], .direction = 1};
        text_format(out, "value >= %s", bound_text(tag, above).text);
    } else {
        text_add(out, "isnan(value)");
    }
}
