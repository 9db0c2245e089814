/* Describes a warp's memory request, and chooses the advice that fits its pattern of addresses. */
#include "trace/report/describe_request.h"

struct brief request_cost_text(bool is_shared, uint64_t count)
{
    if (is_shared)
        return brief_plural(count, "wavefront", "wavefronts");
    return brief_plural(count, "sector", "sectors");
}

void describe_request(struct request_view request, struct text *out)
{
    struct request_shape shape = request_shape(request);
    text_format(out, "%s of %" PRIu32 " B", brief_plural(shape.active, "lane", "lanes").text, shape.bytes);
    if (shape.active > 1 && shape.is_regular) {
        if (shape.stride == 0)
            text_add(out, " on one address");
        else
            text_format(out, ", %" PRId64 " B apart,", shape.stride);
    }

    struct cost cost = request_cost(request);
    struct brief actual = request_cost_text(request.is_shared, cost.actual);
    if (request.is_shared)
        text_format(out, " need %s, and %" PRIu64 " would do", actual.text, cost.ideal);
    else
        text_format(out, " touch %s; their %" PRIu64 " B would fit in %" PRIu64, actual.text, cost.bytes,
                    cost.ideal);
}

/* ---- Bank conflicts in shared memory ---- */

/* Says how to pad, in elements where the padding is a whole number of them. */
static void describe_padding(const struct padding *padding, const struct request_shape *shape,
                             struct text *out)
{
    uint64_t size = shape->bytes;
    if (padding->pitch % size != 0 || padding->bytes % size != 0) {
        text_format(out, "Pad each %" PRIu64 " B by %" PRIu64 " B", padding->pitch, padding->bytes);
        return;
    }

    uint64_t row_elements = padding->pitch / size;
    uint64_t extra_elements = padding->bytes / size;
    bool array_is_flat = shape->spacing < SECTOR_BYTES && padding->pitch == ROW_BYTES;
    if (!array_is_flat) {
        text_format(out, "Pad each row from %" PRIu64 " to %" PRIu64 " elements (by %" PRIu64 " B)",
                    row_elements, row_elements + extra_elements, padding->bytes);
        return;
    }

    text_format(out, "Pad by %" PRIu64 " B after every %" PRIu64 " B, as in a[i + i / %" PRIu64,
                padding->bytes, padding->pitch, row_elements);
    if (extra_elements > 1)
        text_format(out, " * %" PRIu64, extra_elements);
    text_add(out, "]");
}

static void advise_on_banks(struct request_view request, const struct request_shape *shape, struct cost cost,
                            struct text *out)
{
    text_format(out, "%" PRIu64 " words share a bank. ", divide_up(cost.actual, cost.ideal));
    struct padding padding;
    if (!find_padding(request, &padding)) {
        text_add(out, "Padding does not help: swizzle the index, as in column ^ row");
        return;
    }
    describe_padding(&padding, shape, out);
    text_format(out, ": then it needs %s", request_cost_text(true, padding.wavefronts).text);
}

/* ---- Poor coalescing in global memory ---- */

/* What the request would cost if it were moved to start at a sector. */
static uint64_t sectors_if_aligned(struct request_view request, uint64_t lowest)
{
    assert(request.width <= MAX_WARP);
    struct touch lanes[MAX_WARP];
    for (unsigned i = 0; i < request.width; i++) {
        lanes[i] = request.lanes[i];
        lanes[i].address -= lowest;
    }
    return request_cost((struct request_view){.lanes = lanes, .width = request.width}).actual;
}

/* Lanes a little apart suggest an array of structs, and lanes far apart a column of a matrix. */
static const char *remedy_for_gaps(const struct request_shape *shape)
{
    if (!shape->is_regular)
        return "Give neighbouring lanes neighbouring elements";
    if (shape->spacing <= WIDEST_ACCESS)
        return "Access each lane's whole element at once, or keep each field in an array of its own";
    if (shape->spacing <= ROW_BYTES / 2)
        return "Keep each field in an array of its own, or give neighbouring lanes neighbouring elements";
    return "Lanes go down a column: swap the indices, or transpose through shared memory";
}

static void advise_on_sectors(struct request_view request, const struct request_shape *shape,
                              struct cost cost, struct text *out)
{
    if (sectors_if_aligned(request, shape->lowest) == cost.ideal) {
        text_format(out, "it starts %" PRIu64 " B into a sector. ", shape->lowest % SECTOR_BYTES);
        text_format(out, "Align the array and each row to %d B: then it touches %s", SECTOR_BYTES,
                    request_cost_text(false, cost.ideal).text);
        return;
    }
    double percent_used = 100.0 * (double)cost.bytes / (double)(cost.actual * SECTOR_BYTES);
    text_format(out, "%.0f%% of what it moves is used. %s", percent_used, remedy_for_gaps(shape));
}

void advise_on_request(struct request_view request, struct text *out)
{
    struct cost cost = request_cost(request);
    if (cost.actual == cost.ideal)
        return;
    struct request_shape shape = request_shape(request);
    if (request.is_shared)
        advise_on_banks(request, &shape, cost, out);
    else
        advise_on_sectors(request, &shape, cost, out);
}
