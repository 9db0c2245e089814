/* The kernel languages, and what `preprocess` adds to their entry points. */
#pragma once

#include "gpu/compile/scanner.h"

enum language { LANGUAGE_GLSL, LANGUAGE_HLSL, LANGUAGE_CUDA, LANGUAGE_OPENCL, LANGUAGE_COUNT };

extern const char *const header_names[LANGUAGE_COUNT];

/* By its extension, or else by the header that it names. */
enum language language_of(const char *path, const char *text);

/* Text that goes in before the piece that starts at `at`, and perhaps in its place. */
struct insertion {
    const char *at;
    bool replaces;
    struct brief text;
};

struct entry_point {
    struct piece name; /* PIECE_END if there is none here */
    struct insertion insertions[2];
};

/* If `word` begins a kernel, finds its name and what it lacks: DBG_PARAM, or DBG_BEGIN and its parameters. */
struct entry_point find_entry_point(enum language language, struct piece word);
