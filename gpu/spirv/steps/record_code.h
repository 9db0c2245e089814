/* The code that a kernel needs to record its steps: each thread's cursor, the functions that write a record,
 * and what starts and ends a thread. step_buffer.h has the layout that it works on. */
#pragma once

#include "gpu/spirv/core/emit.h"

struct record_code {
    struct module *module;
    bool saves_totals_always; /* after each record, for a thread that may never reach its end */

    uint32_t buffer;
    uint32_t region, counts, resumed, own_slots; /* variables of each thread */
    uint32_t finish;                             /* the function that saves its totals */
    struct map writers;                          /* functions, by the slots of their records */
};

/* Declares the buffer and the variables. Set the first two members before. */
void declare_record_code(struct record_code *code, uint32_t set, uint32_t binding);

/* Adds a call that writes one record. `words` are the ids of uints. */
void add_record(struct record_code *code, const word_list *words, uint32_t steps, bool ends_at_barrier);

/* Adds code that finds the thread's region, and returns the id of whether its group is to run. */
uint32_t add_thread_start(struct record_code *code, uint32_t group_id, uint32_t local_index,
                          uint32_t group_threads);
void add_thread_end(struct record_code *code);

/* Appends the functions that the rest has called, and frees the code. */
void finish_record_code(struct record_code *code);
