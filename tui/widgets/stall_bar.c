/* A bar has a stretch for each reason, the commonest first, and ends to an eighth of a cell. A cell belongs
 * to the stretch that holds its middle. Where colours tell the reasons apart, only the first cell of a
 * stretch has its letter; elsewhere all do. */
#include "tui/widgets/stall_bar.h"

#include "trace/report/describe_profile.h"
#include "trace/report/printer.h"

enum { EIGHTHS = 8, UNEXPLAINED = MAX_REASONS, NO_STRETCH };

/* The reasons of one family are tints of one hue. */
static enum role reason_role(unsigned reason)
{
    static const enum hue hues[] = {
        [WAITS_FOR_NOTHING] = HUE_GREEN,  [WAITS_FOR_PIPES] = HUE_BLUE, [WAITS_FOR_MEMORY] = HUE_RED,
        [WAITS_FOR_THREADS] = HUE_PURPLE, [WAITS_FOR_OTHER] = HUE_GREY,
    };
    if (reason == UNEXPLAINED)
        return ROLE_FAINT;
    enum reason_family family = reason_info(reason).family;
    unsigned tint = 0;
    for (unsigned earlier = 0; earlier < reason; earlier++)
        if (reason_info(earlier).family == family)
            tint++;
    return series_role(hues[family], tint);
}

static struct brief reason_letter(unsigned reason)
{
    return brief("%c", reason == UNEXPLAINED ? UNEXPLAINED_LETTER : reason_info(reason).letter);
}

void draw_reason_mark(struct pen *pen, unsigned reason)
{
    uint8_t flags = pen->flags;
    pen->flags = CELL_INVERSE;
    pen_text(pen, reason_role(reason), reason_letter(reason).text);
    pen->flags = flags;
}

/* The reason whose stretch holds the point that is `share` of the way along the bar. */
static unsigned reason_at(const uint64_t *figures, double share)
{
    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(figures, reasons);
    double rest = share * (double)weight_of(figures);
    for (unsigned i = 0; i < count; i++) {
        rest -= (double)stalled(figures, reasons[i]);
        if (rest <= 0)
            return reasons[i];
    }
    return UNEXPLAINED;
}

void draw_stall_bar(struct pen *pen, const uint64_t *figures, uint64_t peak, int width)
{
    static const char *const part_blocks[EIGHTHS + 1] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    bool has_blocks = pen->canvas->unicode && pen->canvas->rich_colour;
    int eighths = bar_length((double)weight_of(figures), peak, width * EIGHTHS);

    /* The highlight of a selected line would turn the bar inside out. */
    struct pen bar = *pen;
    bar.flags = 0;
    pen_repeat(pen, ROLE_PLAIN, " ", width);

    unsigned previous = NO_STRETCH;
    for (int start = 0; start < eighths; start += EIGHTHS) {
        int filled = MIN(eighths - start, EIGHTHS);
        bool is_only_cell = eighths <= EIGHTHS;
        unsigned reason = reason_at(figures, is_only_cell ? 0 : (start + filled / 2.0) / eighths);
        bool needs_letter = !has_blocks || (reason != previous && reason != UNEXPLAINED);
        if (filled == EIGHTHS && needs_letter)
            draw_reason_mark(&bar, reason);
        else if (has_blocks)
            pen_text(&bar, reason_role(reason), part_blocks[filled]);
        else
            pen_text(&bar, reason_role(reason), reason_letter(reason).text);
        previous = reason;
    }
}

void draw_reason_key(struct pen pen, const struct profile *profile, const struct profiled_kernel *kernel)
{
    const uint64_t *totals = kernel->totals;
    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(totals, reasons);
    for (unsigned i = 0; i < count; i++) {
        struct brief share = share_text(stalled(totals, reasons[i]), weight_of(totals));
        struct brief text = brief(" %s %s ", profile->reasons[reasons[i]], share.text);
        if (2 + display_width(text.text) > pen_room(&pen))
            break;
        pen_text(&pen, ROLE_PLAIN, " ");
        draw_reason_mark(&pen, reasons[i]);
        pen_text(&pen, ROLE_PLAIN, text.text);
    }
}
