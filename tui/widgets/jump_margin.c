/* Draws a row of the margin from its outermost lane inwards. Once an arrow has turned towards the code, its
 * line crosses the lanes that are left, and ends in a head if the instruction is its target. */
#include "tui/widgets/jump_margin.h"

/* The sides of a cell that a line leaves by. */
enum { TO_UP = 1, TO_DOWN = 2, TO_LEFT = 4, TO_RIGHT = 8, ALL_SIDES = 15 };

struct jump_margin fit_jump_margin(const struct jumps *jumps, unsigned most_lanes, size_t focus)
{
    size_t target = jumps->rows[focus].target;
    return (struct jump_margin){.jumps = jumps,
                                .lanes = MIN(jumps->lanes, most_lanes),
                                .chosen = arrow_to(jumps, target != NO_INSTRUCTION ? target : focus)};
}

static const char *line_glyph(const struct canvas *canvas, unsigned sides)
{
    static const struct {
        const char *unicode, *ascii;
    } glyphs[ALL_SIDES + 1] = {
        [0] = {" ", " "},
        [TO_UP | TO_DOWN] = {"│", "|"},
        [TO_LEFT | TO_RIGHT] = {"─", "-"},
        [TO_DOWN | TO_RIGHT] = {"┌", ","},
        [TO_UP | TO_RIGHT] = {"└", "`"},
        [TO_UP | TO_DOWN | TO_RIGHT] = {"├", "+"},
        [TO_DOWN | TO_LEFT | TO_RIGHT] = {"┬", ","},
        [TO_UP | TO_LEFT | TO_RIGHT] = {"┴", "`"},
        [ALL_SIDES] = {"┼", "+"},
    };
    assert(glyphs[sides].unicode);
    return glyph(canvas, glyphs[sides].unicode, glyphs[sides].ascii);
}

/* Loops stand out from the branches that only skip forward. */
static enum role lane_role(const struct jump_margin *margin, size_t at, unsigned lane)
{
    const struct jump_arrow *chosen = margin->chosen;
    if (chosen && chosen->lane == lane && at >= chosen->first && at <= chosen->last)
        return ROLE_STRONG;
    return margin->jumps->rows[at].loops >> lane & 1 ? ROLE_ACCENT : ROLE_FAINT;
}

/* A branch whose arrow has no room still shows which way it goes. */
static void draw_end(struct pen *pen, const struct jump_margin *margin, size_t at, enum role role)
{
    const struct jump_row *row = &margin->jumps->rows[at];
    const struct jump_arrow *own = arrow_to(margin->jumps, row->target);
    if (own && own->lane >= margin->lanes && row->target < at)
        pen_text(pen, role, glyph(pen->canvas, "↑", "^"));
    else if (own && own->lane >= margin->lanes)
        pen_text(pen, role, glyph(pen->canvas, "↓", "v"));
    else if (row->is_target)
        pen_text(pen, role, glyph(pen->canvas, "▶", ">"));
    else
        pen_text(pen, role, line_glyph(pen->canvas, own ? TO_LEFT | TO_RIGHT : 0));
}

void draw_jump_margin(struct pen *pen, const struct jump_margin *margin, size_t at)
{
    if (margin->jumps->arrows.count == 0)
        return;
    const struct jump_row *row = &margin->jumps->rows[at];
    bool has_turned = false;
    enum role turned_role = ROLE_FAINT;
    for (unsigned lane = margin->lanes; lane-- > 0;) {
        unsigned sides = has_turned ? TO_LEFT | TO_RIGHT : 0;
        if (row->up >> lane & 1)
            sides |= TO_UP;
        if (row->down >> lane & 1)
            sides |= TO_DOWN;
        if (row->joined >> lane & 1) {
            sides |= TO_RIGHT;
            has_turned = true;
            turned_role = lane_role(margin, at, lane);
        }
        pen_text(pen, has_turned ? turned_role : lane_role(margin, at, lane), line_glyph(pen->canvas, sides));
    }
    draw_end(pen, margin, at, turned_role);
    pen_text(pen, ROLE_PLAIN, " ");
}
