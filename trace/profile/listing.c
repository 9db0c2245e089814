/* The output of `cuobjdump -sass` and `nvdisasm`. */
#include "trace/format/text/number.h"
#include "trace/profile/profile.h"

/* Since Volta an instruction has two words, and the second says how long to stall. */
enum { INSTRUCTION_BYTES = 16, STALL_SHIFT = 41, STALL_MASK = 15 };

struct listing {
    struct profile_text *text;
    struct instruction *latest;
    const char *file;
    uint32_t line;
    bool is_labelled;
};

static void begin_function(struct listing *listing, const char *name, size_t length)
{
    while (length && (name[length - 1] == ' ' || name[length - 1] == '\t'))
        length--;
    add_profiled_kernel(listing->text, (struct span){name, length});
    *listing = (struct listing){.text = listing->text};
}

static void read_position(struct listing *listing, const char *at)
{
    struct span file = {at, strcspn(at, "\"")};
    at += file.length;
    if (take_text(&at, "\", line") && take_u32(&at, &listing->line) &&
        !(listing->file && span_is(file, listing->file)))
        listing->file = keep_string(listing->text, file);
}

static void read_instruction(struct listing *listing, const char *at)
{
    struct profile *profile = listing->text->profile;
    char *end;
    uint64_t offset = strtoull(at, &end, 16);
    if (end == at || !starts_with(end, "*/") || *(at = skip_blanks(end + 2)) == '.')
        return; /* data */
    size_t length = strcspn(at, ";");
    if (!at[length] && !strchr(at, '{') && !strchr(at, '}')) {
        profile->is_cut |= listing->text->is_unended;
        return;
    }
    if (!profile->kernels.count || (offset == 0 && LIST_LAST(&profile->kernels)->instructions.count))
        begin_function(listing, "unnamed", strlen("unnamed"));
    if (!task_running(listing->text->task) ||
        !(listing->latest = add_instruction_row(listing->text, offset, (struct span){at, length})))
        return;
    listing->latest->file = listing->file;
    listing->latest->line = listing->line;
    listing->latest->starts_block = listing->is_labelled;
    listing->is_labelled = false;
}

static void read_second_word(struct listing *listing, const char *at)
{
    char *end;
    uint64_t word = strtoull(at, &end, 16);
    if (listing->latest && listing->latest->offset % INSTRUCTION_BYTES == 0 && starts_with(end, " */"))
        listing->latest->encoded_stall = (int)(word >> STALL_SHIFT & STALL_MASK);
}

void read_listing(struct profile_text *text)
{
    struct listing listing = {.text = text};
    for (const char *at; (at = next_profile_line(text));) {
        if (take_text(&at, "Function :"))
            begin_function(&listing, skip_blanks(at), strlen(skip_blanks(at)));
        else if (take_text(&at, ".text."))
            begin_function(&listing, at, strcspn(at, ":"));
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
