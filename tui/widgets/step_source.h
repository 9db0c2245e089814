/* A kernel's source around a step, with how many threads of the group ran each line. */
#pragma once

#include "trace/steps/steps.h"
#include "tui/widgets/scroll.h"

/* All zeros is an empty one. */
struct step_source {
    struct scroll scroll; /* its cursor is on line `scroll.line + 1` */

    /* What the lines were counted for. */
    unsigned serial;
    const struct source_file *file;
    uint32_t group;

    struct source_row *rows;
    uint32_t row_count;
};

/* Shows the file of a step, and puts the cursor on its line. `serial` tells its steps from any others. */
void step_source_go_to(struct task *task, struct step_source *source, struct step step, unsigned serial);

/* Beside each line is what the thread last assigned there. */
void draw_step_source(struct step_source *source, struct canvas *canvas, struct rect area, struct step at);
void step_source_free(struct step_source *source);
