/* A kernel's source as one list of lines, file after file, with what changed since another run marked. */
#pragma once

#include "trace/model/symbols.h"

enum line_change {
    LINE_SAME,
    LINE_OWN,  /* the other run lacks it */
    LINE_OTHER /* only the other run has it */
};

/* It points into the symbols. */
struct code_line {
    const struct source_file *file;
    struct span text;  /* without its line break */
    uint32_t number;   /* in its file; 0 for LINE_OTHER */
    uint32_t location; /* 0 for LINE_OTHER, and in a listing of instructions */
    enum line_change change;
};

/* All zeros is safe to free. */
struct code {
    LIST(struct code_line) lines;
    size_t changes[3]; /* how many lines there are of each enum line_change */
    bool is_compared;  /* some file had a partner in the other run */
};

/* Lists the files that have text. `other` may be NULL. `other_is_older` puts its version of a changed passage
 * first. Free the result even on failure. */
bool list_source_lines(struct task *task, const struct symbols *symbols, const struct symbols *other,
                       bool other_is_older, struct code *code);

/* The same for the listing of its instructions, if it has one. */
bool list_instruction_lines(struct task *task, const struct symbols *symbols, struct code *code);
void code_free(struct code *code);

static inline const char *code_file_name(const struct code_line *line)
{
    assert(line->file);
    return line->file->name ? line->file->name : "instructions";
}

#define NO_CODE_LINE SIZE_MAX

/* Where a line of source or an instruction is in the list, or NO_CODE_LINE. */
size_t find_code_line(const struct code *code, struct source_line where);
