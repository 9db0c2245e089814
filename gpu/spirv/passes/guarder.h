/* What the guards share while they edit one module: the guard buffer, and the function that reports to it. */
#pragma once

#include "gpu/spirv/core/emit.h"
#include "gpu/spirv/core/type_layout.h"

struct guarder {
    struct module module;
    struct type_layouts layouts;

    /* Ids. The functions are called before they are added. */
    uint32_t buffer;
    uint32_t word_pointer; /* the type of a pointer to one of its words */
    uint32_t report_function, translate_function;
};

/* The access chains that lead to a pointer, from the last to the first. */
struct chains {
    const uint32_t *links[32];
    uint32_t count;
    uint32_t root; /* the pointer that the first starts from */
};

struct chains chains_to(const struct module *module, uint32_t pointer);

/* Declares the buffer, and chooses the functions' ids. */
void declare_guard_buffer(struct guarder *guarder, uint32_t set, uint32_t binding);

/* Each of these adds to the end of the code. Values and results are ids. */

uint32_t load_guard_word(struct guarder *guarder, uint32_t index);
void store_guard_word(struct guarder *guarder, uint32_t index, uint32_t value);

/* If `is_fault` holds, counts a fault in the record that starts at word `record`, which is a plain number. */
void report_fault(struct guarder *guarder, uint32_t record, uint32_t is_fault, uint32_t first_word,
                  uint32_t second_word);
void add_report_function(struct guarder *guarder);
