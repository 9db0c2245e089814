/* Makes one self-contained source out of a kernel and its includes, with numbers for its string tags. */
#pragma once

#include "gpu/compile/language.h"
#include "trace/model/symbols.h"

typedef LIST(const char *) string_list;

struct preprocessed {
    struct text code;
    struct symbols symbols;
    struct text notes; /* lines to show the user */
    enum language language;
    struct brief entry_point; /* the first kernel's name, except in GLSL */
    bool includes_header;
};

/* `text` is the file at `path`. Includes are sought beside their includer, then in `include_dirs`;
 * our headers are built in. Free the result even on failure. */
bool preprocess(struct task *task, const char *path, const char *text, const string_list *include_dirs,
                struct preprocessed *result);
void preprocessed_free(struct preprocessed *result);
