/* The statistics of what recorded dispatches wrote, and where a NaN first appears among them. */
#pragma once

#include "trace/dispatches/dispatch_list.h"

/* All zeros takes every output, as the type that its kernel gives it. */
struct output_choice {
    const char *binding; /* only outputs of this id or name, or NULL */
    enum type type;      /* take them as this type, or TYPE_NONE */
    enum fp8 fp8;        /* as in struct array */
};

/* The first output in which a dispatch made a NaN or, if none did, the first that holds one. */
struct first_nan {
    const struct listed_dispatch *dispatch; /* NULL if no output holds a NaN */
    const struct dispatch_output *output;
    const struct resource *input; /* one that the kernel reads, and that held a NaN already; or NULL */
    size_t earlier_unmeasured;    /* dispatches of the program before it that the list has no outputs for */
};

/* Fills in the outputs of a recording's list. It has one dispatch's memory loaded at a time. */
bool measure_outputs(struct task *task, const struct recording *recording, const struct output_choice *choice,
                     struct dispatch_list *list, struct first_nan *first_nan);

static inline bool has_nan_output(const struct listed_dispatch *item)
{
    for (size_t i = 0; i < item->outputs.count; i++)
        if (item->outputs.items[i].contents.nan > 0)
            return true;
    return false;
}

static inline bool has_new_nan_output(const struct listed_dispatch *item)
{
    for (size_t i = 0; i < item->outputs.count; i++)
        if (item->outputs.items[i].new_nan > 0)
            return true;
    return false;
}
