#include "trace/query/columns.h"

VECTORISED void columns_split(const struct slot *restrict slots, size_t count,
                              struct slot_columns *restrict columns)
{
    for (size_t i = 0; i < count; i++) {
        columns->group[i] = slots[i].group;
        columns->value[i] = slots[i].value;
        columns->site[i] = slots[i].site;
        columns->label[i] = slots[i].label;
    }
}

VECTORISED void column_extract(const uint32_t *restrict in, size_t count, unsigned shift, uint32_t mask,
                               uint32_t *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] >> shift & mask;
}

VECTORISED void column_keys(const uint32_t *restrict in, size_t count, enum type type, uint32_t *restrict out)
{
    uint32_t mask = (uint32_t)type_mask(type), sign = type_infos[type].is_signed ? mask - (mask >> 1) : 0;
    uint32_t negative_flip = type_is_float(type) ? mask : sign;
    for (size_t i = 0; i < count; i++)
        out[i] = (in[i] & mask) ^ (in[i] & sign ? negative_flip : sign);
}

VECTORISED void column_divide(uint32_t *values, size_t count, uint64_t divisor)
{
    if (is_power_of_two(divisor) && divisor <= INT32_MAX) {
        unsigned shift = lowest_bit(divisor);
        for (size_t i = 0; shift && i < count; i++)
            values[i] >>= shift;
        return;
    }
    struct divider by = divider_for(divisor);
    for (size_t i = 0; i < count; i++)
        values[i] = divide_by(values[i], by);
}

VECTORISED void column_modulo(uint32_t *values, size_t count, uint64_t divisor)
{
    if (is_power_of_two(divisor) && divisor <= INT32_MAX) {
        for (size_t i = 0; i < count; i++)
            values[i] &= (uint32_t)divisor - 1;
        return;
    }
    struct divider by = divider_for(divisor);
    for (size_t i = 0; i < count; i++)
        values[i] -= divide_by(values[i], by) * by.divisor;
}

VECTORISED void column_scale_add(uint32_t *restrict values, size_t count, uint32_t factor,
                                 const uint32_t *restrict addend)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * factor + addend[i];
}

VECTORISED void column_in_range(const uint32_t *restrict values, size_t count, uint32_t mask, uint64_t low,
                                uint64_t high, uint64_t *restrict bits)
{
    if (low > high || low > UINT32_MAX) {
        memset(bits, 0, count / 8);
        return;
    }
    uint32_t least = (uint32_t)low, span = (uint32_t)MIN(high, UINT32_MAX) - least;
    uint8_t flags[STRIP_SLOTS];
    for (size_t i = 0; i < count; i++)
        flags[i] = (values[i] & mask) - least <= span;

    /* The multiply gathers the low bit of eight bytes into the top one. */
    for (size_t i = 0; i < count / 8; i++) {
        uint64_t eight;
        memcpy(&eight, flags + 8 * i, sizeof eight);
        ((uint8_t *)bits)[i] = (uint8_t)(eight * 0x0102040810204080u >> 56);
    }
}
