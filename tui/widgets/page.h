/* A page of styled text, such as a report, wrapped to fit its area and scrolled by keys. */
#pragma once

#include "trace/report/printer.h"
#include "tui/core/keys.h"

/* All zeros is an empty page. */
struct page {
    struct styled_text text;
    uint64_t top; /* the first wrapped line on screen */
};

/* Empties the page, and returns a printer that fills it. End that with printer_finish(). */
struct printer page_printer(struct task *task, struct page *page);
void page_free(struct page *page);

void page_draw(struct page *page, struct canvas *canvas, struct rect area);

/* Returns false if the action is not one that scrolls. */
bool page_scroll(struct page *page, enum action action, struct rect area);

/* For a page that cannot be scrolled: draws as much of its start as fits. */
void page_draw_start(const struct page *page, struct canvas *canvas, struct rect area);
