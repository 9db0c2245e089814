/* Reads a listing by how each line starts: a function's name, a source position, a label, an instruction
 * after its offset, or the second word of an instruction's encoding. Other lines are ignored. */
#include "trace/profile/listing.h"

#include "trace/base/text.h"
#include "trace/format/text/number.h"

/* Since Volta an instruction has two 64-bit words, and the second says how long to stall. */
enum { INSTRUCTION_BYTES = 16, STALL_SHIFT = 41, STALL_MASK = 15 };

#define LABEL_START ".L_"

struct label {
    struct span name; /* after LABEL_START */
    uint64_t address;
};

/* What is known within the current function. */
struct listing {
    struct profile_builder *builder;
    struct instruction *latest; /* NULL before the first */
    const char *file;
    uint32_t line;
    LIST(struct label) labels;
    size_t labels_placed; /* the others have come since the latest instruction, and have no address yet */
};

static struct span label_name(const char *at)
{
    struct span name = {at, 0};
    while (is_word_byte(at[name.length]))
        name.length++;
    return name;
}

static int compare_labels(const void *left, const void *right)
{
    const struct label *a = left;
    const struct label *b = right;
    if (a->name.length != b->name.length)
        return compare_u64(a->name.length, b->name.length);
    return memcmp(a->name.start, b->name.start, a->name.length);
}

/* Gives each instruction that names one of the function's labels the address of that label. */
static void resolve_labels(struct listing *listing)
{
    listing->labels.count = listing->labels_placed;
    if (listing->labels.count == 0)
        return;
    LIST_SORT(&listing->labels, compare_labels);

    struct profiled_kernel *kernel = LIST_LAST(&listing->builder->profile->kernels);
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        struct instruction *instruction = &kernel->instructions.items[i];
        const char *mention = strstr(instruction->text, LABEL_START);
        if (!mention)
            continue;
        struct label wanted = {.name = label_name(mention + strlen(LABEL_START))};
        const struct label *label =
            bsearch(&wanted, listing->labels.items, listing->labels.count, sizeof wanted, compare_labels);
        if (label) {
            instruction->names_label = true;
            instruction->label_address = label->address;
        }
    }
}

static void end_function(struct listing *listing)
{
    resolve_labels(listing);
    free(listing->labels.items);
    *listing = (struct listing){.builder = listing->builder};
}

static void begin_function(struct listing *listing, struct span name)
{
    while (name.length > 0 && is_blank(name.start[name.length - 1]))
        name.length--;
    end_function(listing);
    add_profiled_kernel(listing->builder, name);
}

/* Reads `a.cu", line 3`. */
static void read_position(struct listing *listing, const char *at)
{
    struct span file = {at, strcspn(at, "\"")};
    at += file.length;
    if (!take_text(&at, "\", line") || !take_u32(&at, &listing->line))
        return;
    if (!listing->file || !span_is(file, listing->file))
        listing->file = keep_string(listing->builder, file);
}

static void add_listed_instruction(struct listing *listing, uint64_t offset, struct span text)
{
    /* A listing may have been copied without its headings. */
    const struct profile *profile = listing->builder->profile;
    if (profile->kernels.count == 0 || (offset == 0 && LIST_LAST(&profile->kernels)->instructions.count > 0))
        begin_function(listing, span_of("unnamed"));
    if (!task_running(listing->builder->task))
        return;

    listing->latest = add_instruction_row(listing->builder, offset, text);
    if (!listing->latest)
        return;
    listing->latest->file = listing->file;
    listing->latest->line = listing->line;
    listing->latest->starts_block = listing->labels_placed < listing->labels.count;
    while (listing->labels_placed < listing->labels.count)
        listing->labels.items[listing->labels_placed++].address = offset;
}

/* Reads on from within the comment that holds the offset. */
static void read_instruction(struct listing *listing, const char *at)
{
    char *offset_end;
    uint64_t offset = strtoull(at, &offset_end, 16);
    if (offset_end == at || !starts_with(offset_end, "*/"))
        return;
    const char *text = skip_blanks(offset_end + strlen("*/"));
    if (*text == '.') /* a directive that declares data */
        return;

    /* An instruction ends in a semicolon, unless it is one of a pair in braces. */
    if (strpbrk(text, ";{}"))
        add_listed_instruction(listing, offset, (struct span){text, strcspn(text, ";")});
    else if (listing->builder->is_unended)
        listing->builder->profile->is_cut = true;
}

static void read_second_word(struct listing *listing, const char *at)
{
    char *end;
    uint64_t word = strtoull(at, &end, 16);
    if (listing->latest && listing->latest->offset % INSTRUCTION_BYTES == 0 && starts_with(end, " */"))
        listing->latest->encoded_stall = (int)(word >> STALL_SHIFT & STALL_MASK);
}

void read_listing(struct profile_builder *builder)
{
    struct listing listing = {.builder = builder};
    for (const char *at = next_profile_line(builder); at; at = next_profile_line(builder)) {
        if (take_text(&at, "Function :"))
            begin_function(&listing, span_of(skip_blanks(at)));
        else if (take_text(&at, ".text."))
            begin_function(&listing, (struct span){at, strcspn(at, ":")});
        else if (take_text(&at, "//## File \""))
            read_position(&listing, at);
        else if (take_text(&at, "/* 0x"))
            read_second_word(&listing, at);
        else if (take_text(&at, "/*"))
            read_instruction(&listing, at);
        else if (take_text(&at, LABEL_START))
            (void)LIST_PUSH(builder->task, &listing.labels, (struct label){.name = label_name(at)});
    }
    end_function(&listing);
}
