/* Short ways to add the instructions that many passes need. Unless it says otherwise, each function adds to
 * the end of the code, takes ids, and returns the id of its result. */
#pragma once

#include "gpu/spirv/core/module.h"

enum { MAX_PARAMETERS = 12 };

/* ---- Declarations ---- */

/* These do nothing if the module has it already. A source extension is only a remark, which drivers ignore.
 */
void add_extension(struct module *module, const char *name);
void add_source_extension(struct module *module, const char *name);

uint32_t void_type(struct module *module);
uint32_t pointer_type(struct module *module, SpvStorageClass storage, uint32_t pointee);
uint32_t bool_constant(struct module *module, bool value);
uint32_t null_constant(struct module *module, uint32_t type);

/* Declares a variable of each thread's own. The entry point may have to list it. */
uint32_t declare_private_variable(struct module *module, uint32_t type, uint32_t initialiser);

/* Declares a buffer that is one runtime array, and returns its variable. The entry point may have to list it.
 */
uint32_t declare_storage_buffer(struct module *module, uint32_t element, uint32_t stride, uint32_t set,
                                uint32_t binding);

/* ---- Values ---- */

uint32_t add_load(struct module *module, uint32_t type, uint32_t pointer);
void add_store(struct module *module, uint32_t pointer, uint32_t value);

/* A vector of two to four uints. */
uint32_t add_uint_vector(struct module *module, const uint32_t *components, size_t count);

/* Component number `i` of a vector of uints. */
uint32_t add_uint_component(struct module *module, uint32_t vector, uint32_t i);

/* These take a plain number as their last operand. */
uint32_t add_sum(struct module *module, uint32_t value, uint32_t addend);
uint32_t add_product(struct module *module, uint32_t value, uint32_t factor);
uint32_t add_quotient(struct module *module, uint32_t value, uint32_t divisor);

/* Of booleans. Either may be 0, which stands for none, and so may the result. */
uint32_t add_both(struct module *module, uint32_t a, uint32_t b);
uint32_t add_either(struct module *module, uint32_t a, uint32_t b);

uint32_t add_negation(struct module *module, uint32_t condition);

/* Converts an integer of the input's type `type` to a uint. A narrow one is extended as its type says. One of
 * 64 bits that does not fit becomes a number that is too large for any index. */
uint32_t add_as_uint(struct module *module, uint32_t type, uint32_t value);

/* The same for a value of the input. */
static inline uint32_t index_as_uint(struct module *module, uint32_t index)
{
    return add_as_uint(module, type_of(module, index), index);
}

/* Convert between a pointer to physical storage and its address, as two uints. */
uint32_t add_address_of(struct module *module, uint32_t pointer);
uint32_t add_pointer_to(struct module *module, uint32_t address, uint32_t type);

/* ---- Control flow ---- */

/* Opens a function and its first block. `parameters` has their types, and gets their ids. */
void begin_function(struct module *module, uint32_t function, uint32_t result_type, uint32_t *parameters,
                    size_t count);

/* Ends a block by returning a value, or nothing if that is 0. */
void add_return(struct module *module, uint32_t value);

/* The same for the last block of a function, which it closes. */
void end_function(struct module *module, uint32_t value);

void add_label(struct module *module, uint32_t label);
void add_branch(struct module *module, uint32_t label);

/* Ends a block, and opens one that runs only if the condition holds. Returns the label of the block that
 * follows either way. end_if() opens that, unless the caller ends this block otherwise and adds the label. */
uint32_t begin_if(struct module *module, uint32_t condition);
void end_if(struct module *module, uint32_t after);
