/* Drawing what a printer wrote, with its styles, wrapped to fit. */
#pragma once

#include "tui/canvas.h"
#include "tui/keys.h"

struct page {
    char *text;
    uint64_t top;
};

uint64_t page_height(const char *text, int width);
void page_draw(struct page *page, struct canvas *canvas, struct rect area);
/* False if the action does not scroll. */
bool page_scroll(struct page *page, enum action action, struct rect area);
