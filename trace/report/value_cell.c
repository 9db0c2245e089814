/* Formats the cells of grids and tensor slices. */
#include "trace/report/value_cell.h"

#include "trace/report/describe.h"

enum { LINE_WIDTH = 100 };

struct value_cell value_cell_of(const struct entry *entry, int digits)
{
    if (!entry)
        return (struct value_cell){.text = {"."}, .style = STYLE_FAINT};

    struct value_cell cell = {.style = entry_value_style(entry)};
    if (entry->value.count == 1 && !entry_holds_index(entry))
        cell.text = scalar_rounded_text(value_component(&entry->value, 0), digits);
    else
        cell.text = entry_value_text(entry);
    return cell;
}

uint64_t cells_per_wrapped_line(int cell_width)
{
    assert(cell_width > 0);
    int count = 1;
    while (2 * count * cell_width <= LINE_WIDTH)
        count *= 2;
    return (uint64_t)count;
}
