/* A tensor's elements, as the page holds them. Each keeps the type and the bits that the kernel logged, so
 * that the page can print and compare them as the command line does. */
#pragma once

#include "trace/base/json.h"
#include "trace/tensor/slice.h"

/* Writes these members of the object that is open, for the cells of `box` in row-major order:
 *
 *   types       the names of the types that the tensor has
 *   components  how many the longest vector has; every cell has room for so many
 *   size        the bytes of room for each component
 *   data        the components, little-endian, in base64
 *   present     a bit for each component that was written, lowest bit first, in base64
 *   cell_types  only if there are several types: a byte for each cell that indexes `types`, in base64 */
void write_elements(struct task *task, struct json *json, const struct tensor *tensor,
                    const struct slice *box);
