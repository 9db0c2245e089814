/* Goes along each row. A term of another axis holds for all of a row or for none of it. A term of x gives a
 * mask of 64 elements: by shifts if it is a range, and from a table of one period if it has a modulus. */
#include "trace/explain/check_bitmap.h"

/* The 64 bits from any position on. The bitmap must reach to the word after the one that holds it, unless no
 * more than `wanted` bits of the first word are needed. */
static uint64_t bits_from(const uint64_t *bits, uint64_t at, uint64_t wanted)
{
    uint64_t low = bits[at / 64] >> at % 64;
    return at % 64 + wanted > 64 ? low | bits[at / 64 + 1] << (64 - at % 64) : low;
}

/* Bit i is set if x + i is below `end`. */
static uint64_t mask_below(uint64_t x, uint64_t end)
{
    if (end <= x)
        return 0;
    return end - x >= 64 ? UINT64_MAX : (UINT64_C(1) << (end - x)) - 1;
}

/* A bit for each residue that is in the term's range, and then for the next 64 values. */
static uint64_t *make_period(struct task *task, const struct term *term)
{
    uint64_t *period = bits_allocate(task, term->modulus + 128);
    for (uint64_t start = 0; period && start < term->modulus + 64; start += term->modulus)
        for (uint64_t x = start + term->low; x <= start + term->high && x < term->modulus + 64; x++)
            bit_set(period, x);
    return period;
}

struct bitmap_check {
    const struct pattern *pattern;
    uint64_t *periods[MAX_PATTERN_TERMS]; /* of the terms of x that have a modulus */
    const uint64_t *bits;
    uint64_t flip; /* all ones if the members are the bitmap's complement */
    struct fit *fit;
};

static uint64_t selected_along_x(const struct bitmap_check *check, uint64_t x)
{
    uint64_t selected = UINT64_MAX;
    for (int i = 0; i < check->pattern->count; i++) {
        const struct term *term = &check->pattern->terms[i];
        if (term->coordinate != COORD_X)
            continue;
        uint64_t inside = check->periods[i] ? bits_from(check->periods[i], x % term->modulus, 64)
                                            : mask_below(x, term->high + 1) & ~mask_below(x, term->low);
        selected &= term->outside ? ~inside : inside;
    }
    return selected;
}

static void add_mistakes(struct mistakes *mistakes, uint64_t first, uint64_t wrong)
{
    if (!wrong)
        return;
    mistakes->count += count_bits(wrong);
    if (mistakes->example_count < MAX_COUNTEREXAMPLES)
        mistakes->examples[mistakes->example_count++] = first + lowest_bit(wrong);
}

static bool selects_row(const struct space *space, const struct pattern *pattern, uint64_t first)
{
    for (int i = 0; i < pattern->count; i++) {
        enum coordinate coordinate = pattern->terms[i].coordinate;
        struct point point;
        point.at[coordinate] = coordinate_of(space->geometry, first, coordinate);
        if (coordinate != COORD_X && !term_holds(&pattern->terms[i], &point))
            return false;
    }
    return true;
}

VECTORISED static void check_row(const struct bitmap_check *check, uint64_t first, uint64_t width,
                                 bool is_selected)
{
    for (uint64_t x = 0; x < width; x += 64) {
        uint64_t in_row = mask_below(x, width);
        uint64_t members = (bits_from(check->bits, first + x, MIN(width - x, 64)) ^ check->flip) & in_row;
        uint64_t selected = is_selected ? selected_along_x(check, x) & in_row : 0;
        check->fit->covered += count_bits(members & selected);
        add_mistakes(&check->fit->missed, first + x, members & ~selected);
        add_mistakes(&check->fit->extra, first + x, selected & ~members);
    }
}

bool check_pattern_on_bitmap(struct task *task, const struct space *space, const struct pattern *pattern,
                             struct run_cursor members, bool exhaustive, struct fit *fit)
{
    assert(space->names && members.set->is_bitmap);
    *fit = (struct fit){0};
    struct bitmap_check check = {.pattern = pattern,
                                 .bits = (const uint64_t *)members.set->bytes.items,
                                 .flip = members.complement_end ? UINT64_MAX : 0,
                                 .fit = fit};
    for (int i = 0; i < pattern->count; i++)
        if (pattern->terms[i].coordinate == COORD_X && pattern->terms[i].modulus)
            check.periods[i] = make_period(task, &pattern->terms[i]);

    uint64_t width = space->geometry->size[0];
    for (uint64_t first = 0; first < space->threads && task_running(task); first += width) {
        check_row(&check, first, width, selects_row(space, pattern, first));
        if (!exhaustive && fit->missed.example_count + fit->extra.example_count >= MAX_COUNTEREXAMPLES)
            break;
    }
    for (int i = 0; i < pattern->count; i++)
        free(check.periods[i]);
    return task_running(task);
}
