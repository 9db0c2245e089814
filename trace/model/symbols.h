/* A symbol table says what a kernel's numbers stand for: the names of its tags, the formats of its messages,
 * the axes of its tensors, and the files and lines behind its locations. */
#pragma once

#include "trace/base/json.h"
#include "trace/base/map.h"
#include "trace/base/memory.h"
#include "trace/model/axes.h"
#include "trace/model/value.h"

struct tag_name {
    uint32_t number;
    char *name;
};

/* A location numbers the lines of all of a kernel's files: line n of a file is location base + n. */
struct source_file {
    char *name;
    char *text; /* may be NULL */
    uint32_t base, lines;
};

/* The format of a tag's messages. Its values are the arguments of a printf, which have consecutive tags, or
 * else the operands that a watch put in the record. */
struct message {
    char *format;
    uint32_t index, count; /* which argument this tag is, and how many there are */
    enum type operands;    /* their type; TYPE_NONE for a printf */
    uint32_t tag;
};

/* The axes of a tag that is a tensor. */
struct declaration {
    uint32_t tag;
    struct axes axes;
};

/* All zeros is an empty table. It owns its strings, and each map holds indices into the list before it. */
struct symbols {
    LIST(struct tag_name) tags;
    struct map by_number, by_name;
    bool ambiguous; /* some name may belong to several numbers, so tags must be compared by name */
    LIST(struct source_file) files;
    LIST(struct message) messages;
    struct map message_by_tag;
    LIST(struct declaration) tensors;
    struct map tensor_by_tag;

    /* An instruction with no line is logged at this location plus its key. It is 0 if none is. */
    uint32_t instruction_base;
    struct source_file listing; /* of the kernel's instructions. No file has it: see add_kernel_listings() */
    struct map listing_line_by_key;

    uint32_t number; /* among its trace's tables */
};

struct source_line {
    const struct source_file *file; /* NULL if unknown */
    uint32_t line;                  /* 0 if unknown */

    /* Where there is no line, the instruction may be known. */
    uint32_t listing_line;             /* 0 if unknown */
    const struct source_file *listing; /* NULL if unknown */
};

void symbols_free(struct symbols *symbols);

/* ---- Adding to a table. Everything is copied. ---- */

/* Names a tag, or renames it. */
bool symbols_name_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *name);

/* Gives a tag axes, or replaces those that it has. */
bool symbols_declare(struct task *task, struct symbols *symbols, uint32_t tag, const struct axes *axes);

/* As symbols_name_tag(), for a name that a person wrote: one such as "acc[M, N]" also declares the axes. */
bool symbols_label_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *label);

bool symbols_add_file(struct task *task, struct symbols *symbols, const struct source_file *file);
bool symbols_add_message(struct task *task, struct symbols *symbols, uint32_t tag,
                         const struct message *message);

/* Copies names, axes and messages, and the files if `into` has none. Where both tables have a name or axes
 * for a tag, `overrule` says whether those of `from` win. */
bool symbols_merge(struct task *task, struct symbols *into, const struct symbols *from, bool overrule);

/* ---- Tags ---- */

/* A tag's name. One that has none goes by its number, which is written to `spare`. */
const char *tag_name(const struct symbols *symbols, uint32_t number, struct brief *spare);

/* Finds the tag that tag_name() calls `name`; one of them if the table is ambiguous. */
bool tag_number(const struct symbols *symbols, const char *name, uint32_t *number);

/* Parses a number as tag_name() prints it: decimal, with no sign and no leading zeros. */
bool parse_plain_number(const char *text, uint32_t *number);

/* The order in which tags are listed: numbers first, by value, and then names. */
int compare_tag_names(const char *a, const char *b);

/* The tag's message, or NULL if it has none. */
static inline const struct message *symbols_message(const struct symbols *symbols, uint32_t tag)
{
    uint32_t at = map_get(&symbols->message_by_tag, tag);
    return at == MAP_ABSENT ? NULL : &symbols->messages.items[at];
}

/* The tag's axes, or NULL if it declares none. */
static inline const struct axes *symbols_axes(const struct symbols *symbols, uint32_t tag)
{
    uint32_t at = map_get(&symbols->tensor_by_tag, tag);
    return at == MAP_ABSENT ? NULL : &symbols->tensors.items[at].axes;
}

/* ---- Source lines ---- */

/* A location that lies in no file is taken as a line number. */
struct source_line symbols_locate(const struct symbols *symbols, uint32_t location);

/* Whether a location says anything of the source: it is neither unknown nor only an instruction's. */
static inline bool location_has_line(const struct symbols *symbols, uint32_t location)
{
    return location != 0 && (symbols->instruction_base == 0 || location < symbols->instruction_base);
}

/* The instruction as a line of its listing, for source_text(). */
static inline struct source_line instruction_line(struct source_line where)
{
    return (struct source_line){.file = where.listing, .line = where.listing_line};
}

/* The text of the line, without its line break. `start` is NULL if the text was not kept. */
struct span source_text(struct source_line where);

/* "softmax.comp:41", "line 41" or "". */
struct brief source_line_text(struct source_line where);

/* ---- The .tags.json form, which saved traces hold too. These are in symbols_json.c. ---- */

/* Both add to what the table has. */
bool symbols_parse(struct task *task, const char *json, size_t length, struct symbols *symbols);
bool symbols_load(struct task *task, const char *path, struct symbols *symbols);

void symbols_write(struct json *json, const struct symbols *symbols);

/* NAME.tags.json for NAME.ext or NAME.ext.zst. The caller frees it. */
char *tags_path_beside(struct task *task, const char *path);
