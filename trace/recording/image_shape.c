#include "trace/recording/job.h"

/* Vulkan numbers its uncompressed colour formats in families, each with one to four channels of so many
 * kinds. */
struct texel texel_of(uint32_t format)
{
    static const struct {
        uint32_t last;
        uint8_t bytes, channel_bits, kinds;
    } families[] = {
        {0, 0, 0, 0},     {1, 1, 0, 0},    {8, 2, 0, 0},     {15, 1, 8, 7},    {22, 2, 8, 7},
        {36, 3, 8, 7},    {57, 4, 8, 7},   {69, 4, 0, 0},    {76, 2, 16, 7},   {83, 4, 16, 7},
        {90, 6, 16, 7},   {97, 8, 16, 7},  {100, 4, 32, 3},  {103, 8, 32, 3},  {106, 12, 32, 3},
        {109, 16, 32, 3}, {112, 8, 64, 3}, {115, 16, 64, 3}, {118, 24, 64, 3}, {121, 32, 64, 3},
        {123, 4, 0, 0},
    };
    size_t i = 0;
    while (i < COUNT_OF(families) && format > families[i].last)
        i++;
    if (i == COUNT_OF(families) || !format)
        return (struct texel){0, TYPE_NONE};
    unsigned bits = families[i].channel_bits ? families[i].channel_bits : 8u * families[i].bytes;
    unsigned from_last = families[i].kinds ? (families[i].last - format) % families[i].kinds : 2;
    bool is_float = from_last == 0 && bits > 8; /* for 8 bits the last is sRGB */
    return (struct texel){families[i].bytes, number_type(is_float, bits, is_float || from_last % 2)};
}

uint64_t level_offset(const struct image_shape *image, uint32_t level)
{
    double offset = 0;
    for (uint32_t i = 0; i < level; i++)
        offset += (double)texel_of(image->format).bytes * image->layers * level_extent(image, i, 0) *
                  level_extent(image, i, 1) * level_extent(image, i, 2);
    return offset < 0x1p50 ? (uint64_t)offset : UINT64_MAX;
}
