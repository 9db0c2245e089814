/* Splits source files into lines, pairs the files of two runs by name, and aligns their lines. */
#include "trace/diff/source_diff.h"

#include "trace/base/alignment.h"

enum { OWN, OTHER };

struct split_file {
    LIST(struct span) lines;
    LIST(struct item_keys) keys;
};

static bool split_file(struct task *task, const struct source_file *file, struct split_file *split)
{
    const char *rest = file->text;
    while (*rest) {
        struct span line = {rest, strcspn(rest, "\r\n")};
        uint64_t key = bytes_key(line.start, line.length);
        if (!LIST_PUSH(task, &split->lines, line) ||
            !LIST_PUSH(task, &split->keys, (struct item_keys){key, key}))
            return false;
        rest += strcspn(rest, "\n");
        if (*rest)
            rest++;
    }
    return true;
}

/* The file with that very name, or else the first that has it in another folder. */
static const struct source_file *file_named(const struct symbols *symbols, const char *name)
{
    const struct source_file *elsewhere = NULL;
    for (size_t i = 0; i < symbols->files.count; i++) {
        const struct source_file *file = &symbols->files.items[i];
        if (!file->text || strcmp(base_name(file->name), base_name(name)) != 0)
            continue;
        if (strcmp(file->name, name) == 0)
            return file;
        if (!elsewhere)
            elsewhere = file;
    }
    return elsewhere;
}

/* The other run's version of a file, or NULL. A kernel's first file may have been renamed, as in a copy that
 * was made to try a fix. */
static const struct source_file *partner_of(const struct symbols *symbols, const struct source_file *file,
                                            const struct symbols *other)
{
    if (!other || other->files.count == 0)
        return NULL;
    const struct source_file *namesake = file_named(other, file->name);
    if (namesake)
        return namesake;
    const struct source_file *first = &other->files.items[0];
    bool were_renamed = file == symbols->files.items && first->text && !file_named(symbols, first->name);
    return were_renamed ? first : NULL;
}

/* ---- Listing one file ---- */

struct lister {
    struct task *task;
    struct code *code;
    const struct source_file *file;
    bool has_locations;
    bool other_is_older;
    struct split_file sides[2];
    size_t listed[2]; /* lines of each side so far */
};

/* Lists a side's lines up to `end`. */
static void list_up_to(struct lister *lister, int side, size_t end, enum line_change change)
{
    while (lister->listed[side] < end && task_running(lister->task)) {
        size_t at = lister->listed[side]++;
        struct code_line line = {
            .file = lister->file, .text = lister->sides[side].lines.items[at], .change = change};
        if (side == OWN)
            line.number = (uint32_t)at + 1;
        if (side == OWN && lister->has_locations)
            line.location = lister->file->base + line.number;
        if (LIST_PUSH(lister->task, &lister->code->lines, line))
            lister->code->changes[change]++;
    }
}

static void list_changed_passage(struct lister *lister, size_t own_end, size_t other_end)
{
    if (lister->other_is_older)
        list_up_to(lister, OTHER, other_end, LINE_OTHER);
    list_up_to(lister, OWN, own_end, LINE_OWN);
    list_up_to(lister, OTHER, other_end, LINE_OTHER);
}

static unsigned line_likeness(const void *context, size_t own, size_t other)
{
    const struct split_file *sides = context;
    return sides[OWN].keys.items[own].shape == sides[OTHER].keys.items[other].shape;
}

/* Files that are too unlike to be aligned count as changed throughout. */
static void list_with_changes(struct lister *lister)
{
    const struct split_file *sides = lister->sides;
    struct sequences sequences = {.counts = {sides[OWN].lines.count, sides[OTHER].lines.count},
                                  .keys = {sides[OWN].keys.items, sides[OTHER].keys.items},
                                  .likeness = line_likeness,
                                  .context = sides};
    alignment aligned = {0};
    if (!align_sequences(&(struct task){0}, &sequences, &aligned))
        aligned.count = 0;
    for (size_t i = 0; i < aligned.count; i++) {
        const size_t *at = aligned.items[i].of;
        if (at[OWN] == NOT_ALIGNED || at[OTHER] == NOT_ALIGNED)
            continue;
        list_changed_passage(lister, at[OWN], at[OTHER]);
        list_up_to(lister, OWN, at[OWN] + 1, LINE_SAME);
        lister->listed[OTHER]++;
    }
    list_changed_passage(lister, sequences.counts[OWN], sequences.counts[OTHER]);
    free(aligned.items);
}

static void list_file(struct lister lister, const struct source_file *partner)
{
    bool is_split = split_file(lister.task, lister.file, &lister.sides[OWN]);
    if (is_split && !partner)
        list_up_to(&lister, OWN, lister.sides[OWN].lines.count, LINE_SAME);
    else if (is_split && split_file(lister.task, partner, &lister.sides[OTHER]))
        list_with_changes(&lister);
    lister.code->is_compared |= partner != NULL;
    for (int side = OWN; side <= OTHER; side++) {
        free(lister.sides[side].lines.items);
        free(lister.sides[side].keys.items);
    }
}

/* ---- The whole ---- */

bool list_source_lines(struct task *task, const struct symbols *symbols, const struct symbols *other,
                       bool other_is_older, struct code *code)
{
    *code = (struct code){0};
    struct lister lister = {
        .task = task, .code = code, .has_locations = true, .other_is_older = other_is_older};
    for (size_t i = 0; i < symbols->files.count; i++) {
        lister.file = &symbols->files.items[i];
        if (lister.file->text)
            list_file(lister, partner_of(symbols, lister.file, other));
    }
    return task_running(task);
}

bool list_instruction_lines(struct task *task, const struct symbols *symbols, struct code *code)
{
    *code = (struct code){0};
    if (symbols->listing.text)
        list_file((struct lister){.task = task, .code = code, .file = &symbols->listing}, NULL);
    return task_running(task);
}

void code_free(struct code *code)
{
    free(code->lines.items);
}

size_t find_code_line(const struct code *code, struct source_line where)
{
    if (where.listing)
        where = instruction_line(where);
    for (size_t i = 0; where.line && i < code->lines.count; i++)
        if (code->lines.items[i].file == where.file && code->lines.items[i].number == where.line)
            return i;
    return NO_CODE_LINE;
}
