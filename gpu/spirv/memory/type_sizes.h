/* The sizes of types and the offsets of members, in bytes. A type has the layout that it declares. Shared
 * memory usually declares none, so the watches give it the one that C would. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* These return 0 if the answer is unknown, or too large to be real. */
uint32_t size_of_type(const struct rewriter *rewriter, uint32_t type);
uint32_t offset_of_member(const struct rewriter *rewriter, uint32_t structure, uint32_t member);

/* The distance between the elements of an array, a matrix or a vector. */
uint32_t stride_of_elements(const struct rewriter *rewriter, uint32_t container);

/* The size without the padding at the end, which an access does not touch. The layout of a matrix is that of
 * the member which holds it. */
uint32_t extent_of_type(const struct rewriter *rewriter, uint32_t type, uint32_t matrix_stride,
                        bool is_row_major);

/* That layout. The stride is 0 if the member declares none. */
uint32_t matrix_stride_of(const struct module *module, uint32_t structure, uint32_t member);
bool is_row_major(const struct module *module, uint32_t structure, uint32_t member);
