/* Follows an instruction that reads or writes a texel back to its image's variable. */
#pragma once

#include "gpu/spirv/memory/accesses.h"

struct texel_access {
    enum access_kind kind;
    uint32_t image_pointer;
    uint32_t coordinates;  /* an id */
    bool is_in_buffer;     /* a texel buffer */
    bool is_row_of_layers; /* an array of images of one dimension, whose second coordinate is the layer */
};

/* Whether it reads or writes a texel of a storage image or a texel buffer. */
bool touches_texel(const struct rewriter *rewriter, const uint32_t *instruction);

/* False for any other instruction, and if the image cannot be followed or has several samples for each texel.
 */
bool find_texel_access(const struct rewriter *rewriter, const uint32_t *instruction,
                       struct texel_access *access);

/* The ids of a texel's place in a record: see interface.h. */
struct packed_texel {
    uint32_t offset, z;
    uint32_t fits; /* a boolean. No image has a texel that does not */
};

struct packed_texel add_packed_texel(struct module *module, const struct texel_access *access);

/* The site word of a finding about the texel. */
uint32_t texel_site_word(struct rewriter *rewriter, const struct texel_access *access);
