/* Explains one instruction of a profile, for the hot spots of `gputrace stalls` and for the explorer. */
#include "trace/report/instruction_report.h"

#include "trace/report/describe_profile.h"

/* Besides the largest, a stall reason is explained if it has this share of an instruction's samples. */
#define NOTABLE_SHARE 0.2

size_t awaited_instruction(const struct profiled_kernel *kernel, size_t at)
{
    const uint64_t *figures = kernel->instructions.items[at].figures;
    bool long_is_larger = stalled(figures, REASON_LONG_SB) >= stalled(figures, REASON_SHORT_SB);
    enum reason reason = long_is_larger ? REASON_LONG_SB : REASON_SHORT_SB;
    if (stalled(figures, reason) == 0)
        return NO_INSTRUCTION;
    return find_producer(kernel, at, reason);
}

/* The instruction just before, if it has this opcode; otherwise NO_INSTRUCTION. */
static size_t previous_if(const struct profiled_kernel *kernel, size_t at, const char *opcode)
{
    if (at == 0)
        return NO_INSTRUCTION;
    struct sass previous = sass_parse(kernel->instructions.items[at - 1].text);
    return sass_is(&previous, opcode) ? at - 1 : NO_INSTRUCTION;
}

size_t find_cause(const struct profiled_kernel *kernel, size_t at, enum reason reason)
{
    switch (reason) {
    case REASON_LONG_SB:
    case REASON_SHORT_SB: return find_producer(kernel, at, reason);

    /* The samples of these two land on the instruction after the one that causes them. */
    case REASON_BARRIER: return previous_if(kernel, at, "BAR");
    case REASON_DRAIN: return previous_if(kernel, at, "EXIT");
    default: return NO_INSTRUCTION;
    }
}

static void print_source_line(struct printer *printer, const struct instruction *instruction)
{
    if (!instruction->file)
        return;
    say_label(printer, "source");
    say(printer, STYLE_PLAIN, "%s", instruction_source_text(instruction).text);
    if (instruction->code)
        say(printer, STYLE_PLAIN, " | %s", instruction->code);
    end_line(printer);
}

static void print_cause(struct printer *printer, const struct instruction *cause)
{
    say_label(printer, "cause");
    say(printer, STYLE_PLAIN, "%s  %s", offset_text(cause).text, cause->text);
    if (cause->file)
        say(printer, STYLE_FAINT, "  %s", instruction_source_text(cause).text);
    end_line(printer);
}

static void print_stall(struct printer *printer, const struct profile *profile,
                        const struct profiled_kernel *kernel, size_t at, unsigned reason)
{
    const uint64_t *figures = kernel->instructions.items[at].figures;
    struct reason_info info = reason_info_at(kernel, at, reason);
    say_label(printer, "stall");
    say(printer, reason_style(reason), "%s", profile->reasons[reason]);
    say(printer, STYLE_PLAIN, " %s: for %s", share_text(stalled(figures, reason), weight_of(figures)).text,
        info.awaited);
    if (info.remedy)
        say(printer, STYLE_FAINT, "; try %s", info.remedy);
    end_line(printer);

    size_t cause = find_cause(kernel, at, reason);
    if (cause != NO_INSTRUCTION)
        print_cause(printer, &kernel->instructions.items[cause]);
}

static void print_stalls(struct printer *printer, const struct profile *profile,
                         const struct profiled_kernel *kernel, size_t at)
{
    const uint64_t *figures = kernel->instructions.items[at].figures;
    double least_notable = NOTABLE_SHARE * (double)weight_of(figures);
    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(figures, reasons);
    for (unsigned i = 0; i < count; i++)
        if (i == 0 || (double)stalled(figures, reasons[i]) >= least_notable)
            print_stall(printer, profile, kernel, at, reasons[i]);
}

/* The gap is measured if the profile has the samples for that, and otherwise read from the code. */
static void print_issue_gap(struct printer *printer, const struct profiled_kernel *kernel, size_t at)
{
    const struct instruction *instructions = kernel->instructions.items;
    if (gap_is_withheld(kernel, instructions[at].figures))
        return;
    int encoded = at > 0 ? instructions[at - 1].encoded_stall : NOT_ENCODED;

    struct text text = {0};
    if (measures_gaps(kernel))
        describe_gap(kernel, instructions[at].figures, &text);
    else if (encoded != NOT_ENCODED)
        text_format(&text, "at least %s, which the compiler encoded in the instruction before",
                    brief_plural((uint64_t)encoded, "cycle", "cycles").text);
    print_built(printer, "issue gap", STYLE_PLAIN, &text);
}

static void print_excess(struct printer *printer, const struct profiled_kernel *kernel,
                         const uint64_t *figures, enum figure cost)
{
    if (figures[cost + EXCESS] == 0)
        return;
    struct text text = {0};
    describe_excess(kernel, figures, cost, &text);
    print_built(printer, "memory", STYLE_BAD, &text);
}

void explain_instruction(struct printer *printer, const struct profile *profile,
                         const struct profiled_kernel *kernel, const struct insights *insights, size_t at)
{
    assert(at < kernel->instructions.count);
    const struct instruction *instruction = &kernel->instructions.items[at];
    print_source_line(printer, instruction);
    print_stalls(printer, profile, kernel, at);
    print_issue_gap(printer, kernel, at);
    print_excess(printer, kernel, instruction->figures, FIGURE_SECTORS);
    print_excess(printer, kernel, instruction->figures, FIGURE_WAVEFRONTS);

    const struct split_vector *split = split_with(insights, at);
    if (split) {
        struct text text = {0};
        describe_split(kernel, split, &text);
        print_built(printer, "split", STYLE_WARNING, &text);
    }
}
