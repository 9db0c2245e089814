/* Reads a listing by how each line starts: a function's name, a source position, a label, an instruction
 * after its offset, or the second word of an instruction's encoding. Other lines are ignored. */
#include "trace/profile/listing.h"

#include "trace/format/text/number.h"

/* Since Volta an instruction has two 64-bit words, and the second says how long to stall. */
enum { INSTRUCTION_BYTES = 16, STALL_SHIFT = 41, STALL_MASK = 15 };

/* What is known within the current function. */
struct listing {
    struct profile_builder *builder;
    struct instruction *latest; /* NULL before the first */
    const char *file;
    uint32_t line;
    bool is_labelled; /* a label has come since the latest instruction */
};

static void begin_function(struct listing *listing, struct span name)
{
    while (name.length > 0 && is_blank(name.start[name.length - 1]))
        name.length--;
    add_profiled_kernel(listing->builder, name);
    *listing = (struct listing){.builder = listing->builder};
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
    listing->latest->starts_block = listing->is_labelled;
    listing->is_labelled = false;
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
        else if (take_text(&at, ".L_"))
            listing.is_labelled = true;
    }
}
