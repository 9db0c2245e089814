/* Data of one sign is spread over the levels from its least number to its greatest. Signed data is centred on
 * zero, which alone has the middle level, and equal magnitudes lie equally far from that. */
#include "tui/widgets/heatmap_scale.h"

#include "trace/report/describe.h"

enum { WIDTH_FOR_FULL_RAMP = 60, WIDTH_FOR_HALF_RAMP = 30 };

static const struct {
    const char *mark, *meaning;
} alarm_looks[] = {
    [ALARM_BREAK] = {"B", "break"},
    [ALARM_FAILURE] = {"!", "failed"},
    [ALARM_INF] = {"I", "Inf"},
    [ALARM_NAN] = {"N", "NaN"},
};

const char *alarm_mark(enum alarm alarm)
{
    assert(alarm != ALARM_NONE);
    return alarm_looks[alarm].mark;
}

/* ---- Levels ---- */

/* A logarithmic scale is of magnitudes, so there only the colours of signed data can show a sign. */
static bool is_signed(const struct heat_scale *scale)
{
    return scale->range.least < 0 && (scale->range.greatest > 0 || scale->logarithmic);
}

/* Which of `count` equal parts of the way from `low` to `high` holds x. */
static int part_of_range(double x, double low, double high, int count)
{
    if (low == high)
        return x < low ? 0 : count / 2;
    double share = (x / 2 - low / 2) / (high / 2 - low / 2); /* in halves, so that no difference overflows */
    return share > 0 ? (int)MIN(share * count, count - 1) : 0;
}

int heat_level(const struct heat_scale *scale, double x)
{
    const struct value_range *range = &scale->range;
    if (!isfinite(x))
        return NO_LEVEL;
    if (!is_signed(scale) && !scale->logarithmic)
        return part_of_range(x, range->least, range->greatest, HEAT_LEVELS);
    if (x == 0)
        return is_signed(scale) ? ZERO_LEVEL : 0;

    double greatest = MAX(range->greatest, -range->least);
    int count = is_signed(scale) ? LEVELS_PER_SIGN : HEAT_LEVELS;
    int part = scale->logarithmic
                   ? part_of_range(log(fabs(x)), log(range->least_magnitude), log(greatest), count)
                   : part_of_range(fabs(x), 0, greatest, count);
    if (!is_signed(scale))
        return part;
    return x < 0 ? ZERO_LEVEL - 1 - part : ZERO_LEVEL + 1 + part;
}

/* Even the lowest is ink, so that a zero never looks like a thread that logged nothing. */
const char *heat_shade(const struct canvas *canvas, int level)
{
    static const char *const blocks[] = {"░", "▒", "▓", "█"};
    static const char *const marks[] = {"-", ":", "=", "+", "*", "%", "#", "@"};
    static const char *const signed_blocks[ALL_LEVELS - HEAT_LEVELS] = {
        "≡", "≡", "=", "=", "-", "-", "-", "0", "░", "░", "▒", "▒", "▓", "▓", "█"};
    static const char *const signed_marks[ALL_LEVELS - HEAT_LEVELS] = {"<", "<", "=", "=", "-", "-", "-", "0",
                                                                       "+", "+", "*", "*", "#", "#", "@"};
    assert(level >= 0 && level < ALL_LEVELS);
    if (level >= HEAT_LEVELS)
        return glyph(canvas, signed_blocks[level - HEAT_LEVELS], signed_marks[level - HEAT_LEVELS]);
    return glyph(canvas, blocks[(size_t)level * COUNT_OF(blocks) / HEAT_LEVELS],
                 marks[(size_t)level * COUNT_OF(marks) / HEAT_LEVELS]);
}

/* ---- The legend ---- */

/* A short ramp leaves levels out, but never its ends or zero. */
static void draw_ramp(struct pen *pen, const struct heat_scale *scale, int step)
{
    int first = heat_level(scale, scale->range.least);
    int last = heat_level(scale, scale->range.greatest);
    for (int level = first; level <= last; level++) {
        if (level == ZERO_LEVEL)
            pen_text(pen, ROLE_HEAT_TEXT + level, "0");
        else if (level == first || level == last || (level - ZERO_LEVEL) % step == 0)
            pen_text(pen, ROLE_HEAT + level, heat_shade(pen->canvas, level));
    }
}

static int ramp_step(int room)
{
    if (room >= WIDTH_FOR_FULL_RAMP)
        return 1;
    return room >= WIDTH_FOR_HALF_RAMP ? 2 : HEAT_LEVELS / 2;
}

static void draw_range(struct pen *pen, const struct heat_scale *scale)
{
    const struct value_range *range = &scale->range;
    int step = ramp_step(pen_room(pen));
    if (range->least < range->greatest)
        pen_format(pen, ROLE_PLAIN, " %s", short_number(range->least).text);
    pen_text(pen, ROLE_PLAIN, " ");
    draw_ramp(pen, scale, step);
    pen_format(pen, ROLE_PLAIN, " %s ", short_number(range->greatest).text);

    /* The colours of a logarithmic scale start at the least magnitude, which need not be an end of the range.
     */
    bool spans_zero = range->least <= 0 && range->greatest >= 0 && isfinite(range->least_magnitude);
    if (scale->logarithmic && spans_zero && step == 1)
        pen_format(pen, ROLE_PLAIN, "(log, from %s) ", short_number(range->least_magnitude).text);
    else if (scale->logarithmic)
        pen_text(pen, ROLE_PLAIN, "(log) ");
}

/* Nothing if it does not fit. */
static void draw_key(struct pen *pen, enum role role, const char *mark, const char *meaning)
{
    if (display_width(brief(" %s %s", mark, meaning).text) > pen_room(pen))
        return;
    pen_text(pen, ROLE_PLAIN, " ");
    pen_text(pen, role, mark);
    pen_text(pen, ROLE_FAINT, brief(" %s ", meaning).text);
}

void draw_heat_legend(struct pen pen, const struct heat_scale *scale, struct legend legend)
{
    if (scale->range.least <= scale->range.greatest)
        draw_range(&pen, scale);
    for (size_t alarm = COUNT_OF(alarm_looks) - 1; alarm > ALARM_NONE; alarm--)
        if (legend.alarms >> alarm & 1)
            draw_key(&pen, ROLE_ALARM, alarm_looks[alarm].mark,
                     legend.alarms_mean ? legend.alarms_mean : alarm_looks[alarm].meaning);
    if (legend.empty_means)
        draw_key(&pen, ROLE_FAINT, empty_mark(pen.canvas), legend.empty_means);
}
