/* The values of integer and boolean constants, once a pipeline's specialisations are applied. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "trace/recording/job.h"

/* Gives the constant's bits, with zeros above its width. False if the id is no constant, or is an expression
 * that is undefined or that this cannot work out. `given` may be NULL. */
bool evaluate_constant(const struct module *module, const specialisation_list *given, uint32_t id,
                       uint64_t *bits);

/* The bits that the pipeline gives a specialisation constant of any type, or else its default. */
uint64_t specialised_value(const struct module *module, const specialisation_list *given, uint32_t id,
                           uint64_t default_value);
