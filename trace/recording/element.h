/* One element of a recorded output: where its bytes are, and which recorded step wrote it. */
#pragma once

#include "trace/format/binary/array.h"
#include "trace/recording/job.h"
#include "trace/steps/shared_stores.h"

struct recorded_element {
    const struct job *job;
    const struct resource *resource;
    struct array layout; /* of the whole resource, with no data */
    uint64_t index;      /* counted flat */
};

/* `layout` is as for --as, or NULL. It fails unless the kernel can write the binding, and that has the
 * element. */
bool find_recorded_element(struct task *task, const struct job *job, const char *binding, const char *layout,
                           uint64_t index, struct recorded_element *element);

/* In its region. */
static inline uint64_t element_offset(const struct recorded_element *element)
{
    return element->resource->offset + element->index * array_item_size(&element->layout);
}

/* `region` is all that its region holds at some moment. */
struct scalar element_value(const struct recorded_element *element, const uint8_t *region);

/* Its last store among the steps of a replay. `value` is what that replay left there, or TYPE_NONE. */
struct writer find_element_writer(struct steps *steps, const struct recorded_element *element,
                                  struct scalar value);

/* "element 37 of binding 2 (out)" */
struct brief element_text(const struct recorded_element *element);
