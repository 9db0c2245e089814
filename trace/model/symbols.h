/* What a kernel's numbers stand for: tag names, and the files and lines behind locations. */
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

/* Line n of a file is location base + n. */
struct source_file {
    char *name;
    char *text; /* may be NULL */
    uint32_t base, lines;
};

/* The format of a tag's messages. Its values are the arguments of a printf, which have consecutive tags, or
 * else the operands in the record. */
struct message {
    char *format;
    uint32_t index, count; /* this tag's place among the arguments */
    enum type operands;    /* TYPE_NONE for a printf */
    uint32_t tag;
};

struct declaration {
    uint32_t tag;
    struct axes axes;
};

/* All zeros is an empty table. */
struct symbols {
    LIST(struct tag_name) tags;
    struct map by_number, by_name;
    bool tangled; /* some name may belong to several numbers */
    LIST(struct source_file) files;
    LIST(struct message) messages;
    struct map message_by_tag;
    LIST(struct declaration) tensors;
    struct map tensor_by_tag;
    uint32_t number; /* among its trace's tables */
};

struct source_line {
    const struct source_file *file; /* NULL if unknown */
    uint32_t line;                  /* 0 if unknown */
};

void symbols_free(struct symbols *symbols);
bool symbols_name_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *name);
bool symbols_declare(struct task *task, struct symbols *symbols, uint32_t tag, const struct axes *axes);
/* For a name that a person wrote, which may declare a tensor. */
bool symbols_label_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *label);
bool symbols_add_file(struct task *task, struct symbols *symbols, const struct source_file *file);

bool symbols_add_message(struct task *task, struct symbols *symbols, uint32_t tag,
                         const struct message *message);
/* Copies names, axes and messages, and the files if `into` has none. */
bool symbols_merge(struct task *task, struct symbols *into, const struct symbols *from, bool overrule);

/* An unnamed tag goes by its number, written to `spare`. */
const char *tag_name(const struct symbols *symbols, uint32_t number, struct brief *spare);

/* The tag that tag_name() calls `name`; one of them if the table is tangled. */
bool tag_number(const struct symbols *symbols, const char *name, uint32_t *number);

/* Accepts only what printing a tag's number gives. */
bool parse_plain_number(const char *text, uint32_t *number);

/* Numbers first and by value, then names. */
int compare_tag_names(const char *a, const char *b);

/* NULL if the tag has none. */
static inline const struct message *symbols_message(const struct symbols *symbols, uint32_t tag)
{
    uint32_t at = map_get(&symbols->message_by_tag, tag);
    return at == MAP_ABSENT ? NULL : &symbols->messages.items[at];
}

/* NULL if the tag declares none. */
static inline const struct axes *symbols_axes(const struct symbols *symbols, uint32_t tag)
{
    uint32_t at = map_get(&symbols->tensor_by_tag, tag);
    return at == MAP_ABSENT ? NULL : &symbols->tensors.items[at].axes;
}

struct source_line symbols_locate(const struct symbols *symbols, uint32_t location);

/* The line without its end; `start` is NULL if the text was not kept. */
struct span source_text(struct source_line where);

/* "softmax.comp:41", "line 41" or "". */
struct brief source_line_text(struct source_line where);

/* symbols_json.c: the .tags.json form, which saved traces hold too. */
bool symbols_parse(struct task *task, const char *json, size_t length, struct symbols *symbols);
bool symbols_load(struct task *task, const char *path, struct symbols *symbols);
void symbols_write(struct json *json, const struct symbols *symbols);

/* NAME.tags.json for NAME.ext or NAME.ext.zst; the caller frees it. */
char *tags_path_beside(struct task *task, const char *path);
