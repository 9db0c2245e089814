/* What a finding calls the memory that an access touches. */
#pragma once

#include "gpu/spirv/memory/accesses.h"

/* The variable's name, or its member's if the block has none, or "binding 2". */
struct brief variable_name_of(const struct module *module, const struct access *access);

/* These two take in the first `depth` steps. The first adds the members, as in "pairs.spare". */
struct brief member_name_of(const struct module *module, const struct access *access, unsigned depth);

/* The format of a message with a place for each of the first subscripts, as in "pairs[%u].spare". */
struct brief element_format_of(const struct module *module, const struct access *access, unsigned depth);

/* A name as it must stand in a format. */
struct brief escaped_for_format(const char *name);

/* The site word of a finding about the element that is accessed. */
uint32_t element_site_word(struct rewriter *rewriter, const struct access *access);
