/* Makes one self-contained source out of a kernel and its includes, with numbers in place of its string tags.
 */
#pragma once

#include "gpu/compile/language.h"
#include "trace/model/symbols.h"

typedef LIST(const char *) string_list;

struct preprocessed {
    struct text code;
    struct symbols symbols; /* the tags' names, and the files as they were written */
    struct text notes;      /* lines to show the user */
    enum language language;
    struct brief entry_point; /* the first kernel's name; empty in GLSL */
    bool includes_header;     /* it includes ours for its language */
};

/* `text` is the file at `path`. An include is sought beside the file that names it, and then in
 * `include_dirs`, which may be NULL. Our own headers are built in. Free the result even on failure. */
bool preprocess(struct task *task, const char *path, const char *text, const string_list *include_dirs,
                struct preprocessed *result);
void preprocessed_free(struct preprocessed *result);
