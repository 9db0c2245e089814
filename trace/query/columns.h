/* Vectorised operations on columns of words, from which block_filter.c builds its tests. In all of them,
 * `count` is a multiple of 64 and at most STRIP_SLOTS. */
#pragma once

#include "trace/model/slot_columns.h"
#include "trace/query/key_ranges.h"

/* out = (in >> shift) & mask */
void column_extract(const uint32_t *in, size_t count, unsigned shift, uint32_t mask, uint32_t *out);

/* out = scalar_key(in), with every value taken as one type of at most 32 bits. Any `count` will do. */
void column_keys(const uint32_t *in, size_t count, enum type type, uint32_t *out);

/* values /= divisor, and values %= divisor. Every value must be below 2^31. */
void column_divide(uint32_t *values, size_t count, uint64_t divisor);
void column_modulo(uint32_t *values, size_t count, uint64_t divisor);

/* values = values * factor + addend */
void column_scale_add(uint32_t *values, size_t count, uint32_t factor, const uint32_t *addend);

void column_fill(uint32_t *values, size_t count, uint32_t value);

/* values = values OP others, for +, -, *, &, | and ^. It wraps round. */
void column_combine(uint32_t *values, size_t count, enum operation operation, const uint32_t *others);

/* values = abs(values), which are taken as signed. */
void column_abs(uint32_t *values, size_t count);

/* Sets a bit for each value for which low <= (value & mask) <= high, and clears the other bits. */
void column_in_range(const uint32_t *values, size_t count, uint32_t mask, uint64_t low, uint64_t high,
                     uint64_t *bits);

/* As column_in_range(), for a range that may be inverted. */
void column_passes(const uint32_t *keys, size_t count, struct key_range range, uint64_t *bits);

/* For intervals from `lows` to `highs`: sets the bits of those that lie within a range, and of those that
 * meet it. */
void columns_meet_range(const uint32_t *lows, const uint32_t *highs, size_t count, uint32_t low,
                        uint32_t high, uint64_t *within, uint64_t *meeting);

/* As column_in_range(), for the labels of slots that have one tag, one type, or one kind. */
void labels_with_tag(const uint32_t *labels, size_t count, uint32_t tag, uint64_t *bits);
void labels_with_type(const uint32_t *labels, size_t count, enum type type, uint64_t *bits);
void labels_with_kind(const uint32_t *labels, size_t count, enum kind kind, uint64_t *bits);

/* The same, for the labels whose type has 64 bits. */
void labels_with_wide_type(const uint32_t *labels, size_t count, uint64_t *bits);
