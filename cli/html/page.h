/* gputrace report: page.html, with its style, its scripts and its data put in. */
#pragma once

#include "trace/report/report.h"

/* What keeps a page quick to open: about 25 MB with tensors of f32. */
enum { PAGE_ELEMENTS = 1 << 22, PAGE_TAGS = 100, PAGE_TENSORS = 24, ORDINARY_TAG_ELEMENTS = 1 << 18 };

/* The data, as it is being written. */
struct page {
    struct task *task;
    struct json json;
    struct text omissions; /* each ended by a newline */
};

void omit(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* tensors.c: as many of a trace's tags as fit in so many elements, those of dbg_tensor first. */
void add_tensors(struct page *page, const struct scope *scope, const tag_list *tags, uint64_t budget);

/* `diff` is NULL for one trace. */
bool write_page(struct task *task, const struct scope *scopes, const struct diff *diff, const char *path);
