/* Works out the size and type of a texel from the number of its format, and from that the size of an image.
 */
#include "trace/recording/image_shape.h"

/* Vulkan numbers its uncompressed colour formats in families of one size, such as R16G16. Within a family
 * each encoding of the channels comes in turn, and the last three are always UINT, SINT, and then SFLOAT or,
 * for 8 bits, SRGB. */
struct format_family {
    uint32_t last;        /* the number of its last format */
    uint8_t bytes;        /* of a texel */
    uint8_t channel_bits; /* 0 if the channels are packed */
    uint8_t encodings;
};

static const struct format_family families[] = {
    {0, 0, 0, 0},     /* UNDEFINED */
    {1, 1, 0, 0},     /* PACK8 */
    {8, 2, 0, 0},     /* PACK16 */
    {15, 1, 8, 7},    /* R8 */
    {22, 2, 8, 7},    /* R8G8 */
    {36, 3, 8, 7},    /* R8G8B8, B8G8R8 */
    {57, 4, 8, 7},    /* R8G8B8A8, B8G8R8A8, A8B8G8R8 */
    {69, 4, 0, 0},    /* A2R10G10B10, A2B10G10R10 */
    {76, 2, 16, 7},   /* R16 */
    {83, 4, 16, 7},   /* R16G16 */
    {90, 6, 16, 7},   /* R16G16B16 */
    {97, 8, 16, 7},   /* R16G16B16A16 */
    {100, 4, 32, 3},  /* R32 */
    {103, 8, 32, 3},  /* R32G32 */
    {106, 12, 32, 3}, /* R32G32B32 */
    {109, 16, 32, 3}, /* R32G32B32A32 */
    {112, 8, 64, 3},  /* R64 */
    {115, 16, 64, 3}, /* R64G64 */
    {118, 24, 64, 3}, /* R64G64B64 */
    {121, 32, 64, 3}, /* R64G64B64A64 */
    {123, 4, 0, 0},   /* B10G11R11, E5B9G9R9 */
};

/* The formats of depth and stencil follow those. The last three combine the first three with stencil. */
enum { D16_UNORM = 124, X8_D24_UNORM, D32_SFLOAT, S8_UINT, D16_UNORM_S8, D24_UNORM_S8, D32_SFLOAT_S8 };
enum { R8_UINT = 13 };

bool format_is_depth(uint32_t format)
{
    return format >= D16_UNORM && format <= D32_SFLOAT;
}

uint32_t format_of_aspect(uint32_t format, bool is_stencil)
{
    if (format < S8_UINT || format > D32_SFLOAT_S8)
        return format;
    if (is_stencil || format == S8_UINT)
        return R8_UINT;
    return D16_UNORM + (format - D16_UNORM_S8);
}

static enum type scalar_of(const struct format_family *family, uint32_t format)
{
    if (family->channel_bits == 0)
        return number_type(false, 8u * family->bytes, false);

    /* Counted from the last, the encodings are SFLOAT or SRGB, and then signed and unsigned by turns. */
    unsigned from_last = (family->last - format) % family->encodings;
    bool is_float = from_last == 0 && family->channel_bits > 8;
    bool is_signed = is_float || from_last % 2 == 1;
    return number_type(is_float, family->channel_bits, is_signed);
}

struct texel texel_of(uint32_t format)
{
    switch (format) {
    case D16_UNORM: return (struct texel){.bytes = 2, .scalar = TYPE_U16};
    case X8_D24_UNORM: return (struct texel){.bytes = 4, .scalar = TYPE_U32};
    case D32_SFLOAT: return (struct texel){.bytes = 4, .scalar = TYPE_F32};
    default: break;
    }

    size_t i = 0;
    while (i < COUNT_OF(families) && format > families[i].last)
        i++;
    if (i == COUNT_OF(families) || families[i].bytes == 0)
        return (struct texel){.bytes = 0, .scalar = TYPE_NONE};
    return (struct texel){.bytes = families[i].bytes, .scalar = scalar_of(&families[i], format)};
}

uint64_t level_offset(const struct image_shape *image, uint32_t level)
{
    /* The shape may come from a damaged file, and doubles do not wrap round. */
    double bytes_in_all_layers = (double)texel_of(image->format).bytes * image->layers;
    double offset = 0;
    for (uint32_t i = 0; i < level; i++)
        offset += bytes_in_all_layers * level_extent(image, i, 0) * level_extent(image, i, 1) *
                  level_extent(image, i, 2);
    return offset < 0x1p50 ? (uint64_t)offset : UINT64_MAX;
}
