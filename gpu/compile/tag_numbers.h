/* Gives a number to each string tag of a kernel, and records it in the symbols. */
#pragma once

#include "trace/model/symbols.h"

/* Set the first three, and leave the rest as zeros. */
struct tag_numbers {
    struct task *task;
    struct symbols *symbols;
    struct text *notes;    /* lines for the user */
    struct map reserved;   /* the numbers that the source itself uses as tags */
    struct map drop_cells; /* the cells in the table of drops that some tag has */
};

/* Call it whenever the symbols have been emptied. The numbers that are reserved stay so. */
void tag_numbers_restart(struct tag_numbers *numbers);
void tag_numbers_free(struct tag_numbers *numbers);

/* Keeps string tags off a number. */
void reserve_tag_number(struct tag_numbers *numbers, uint32_t number);

/* Finds or chooses the number of a name. */
bool number_tag(struct tag_numbers *numbers, const char *name, uint32_t *number);

/* The same for a declaration such as "acc[iter:4, M, N]", whose name is acc. It writes over the text. */
bool number_tensor_tag(struct tag_numbers *numbers, char *declaration, uint32_t *number);
