/* Finds a kernel's entry point in its source, and works out what must be added for it to log: DBG_PARAM in
 * CUDA, OpenCL and Metal, and in HLSL DBG_BEGIN with the parameters that it needs. GLSL needs nothing. */
#pragma once

#include "gpu/compile/language.h"
#include "gpu/compile/scanner.h"

/* Text that goes in before a token. */
struct insertion {
    const char *at; /* where the token starts; NULL if there is nothing to insert */
    bool replaces;  /* the token itself goes */
    struct brief text;
};

struct entry_point {
    struct token name;
    struct insertion parameters; /* at the end of its list */
    struct insertion prologue;   /* at the start of its body */

    /* It has no body, and gets a parameter only if the kernel of that name got one. */
    bool follows_definition;
};

/* Returns whether the word begins an entry point, as __global__ does. */
bool find_entry_point(enum language language, struct token word, struct entry_point *entry);
