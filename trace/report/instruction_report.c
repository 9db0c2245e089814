/* What there is to say about one instruction of a profile. */
#include "trace/report/report.h"
#include "trace/report/stalls_report.h"

#include <math.h>

/* A reason is explained if it has this share of an instruction's samples. */
#define NOTABLE_SHARE 0.2

enum style reason_style(unsigned reason)
{
    static const enum style styles[] = {[WAITS_FOR_NOTHING] = STYLE_GOOD,
                                        [WAITS_FOR_PIPES] = STYLE_ACCENT,
                                        [WAITS_FOR_MEMORY] = STYLE_BAD,
                                        [WAITS_FOR_THREADS] = STYLE_WARNING,
                                        [WAITS_FOR_OTHER] = STYLE_FAINT};
    return styles[reason_info(reason).family];
}

struct stacked_bar stack_reasons(const uint64_t *figures, uint64_t peak)
{
    struct stacked_bar bar = {0};
    unsigned reasons[MAX_REASONS], count = rank_reasons(figures, reasons);
    double sum = 0;
    memset(bar.letters, ' ', sizeof bar.letters);
    for (int i = 0, cell = 0; weight_of(figures) && i <= (int)count; i++) {
        bool is_rest = i == (int)count;
        sum += (double)(is_rest ? unexplained(figures) : stalled(figures, reasons[i]));
        for (long end = MAX(lround(sum / (double)MAX(peak, 1) * BAR_CELLS), 1); cell < MIN(end, BAR_CELLS);
             cell++) {
            bar.letters[cell] = (char)(is_rest ? '#' : reason_info(reasons[i]).letter);
            bar.styles[cell] = is_rest ? STYLE_PLAIN : reason_style(reasons[i]);
        }
    }
    return bar;
}

struct brief share_text(uint64_t part, uint64_t whole)
{
    return part && whole ? brief("%.1f%%", 100 * (double)part / (double)whole) : (struct brief){""};
}

struct brief offset_text(const struct instruction *instruction)
{
    return brief("0x%04" PRIx64, instruction->offset);
}

struct brief place_text(const struct instruction *instruction)
{
    return instruction->file ? brief("%.100s:%" PRIu32, base_name(instruction->file), instruction->line)
                             : (struct brief){""};
}

void describe_gap(const struct profiled_kernel *kernel, const uint64_t *figures, struct text *out)
{
    uint64_t selected = stalled(figures, REASON_SELECTED);
    double gap = issue_gap(kernel, figures);
    if (gap)
        text_format(out, "(%s wait + %s selected) / %s = %.2f cycles, give or take %.0f%%",
                    brief_count(stalled(figures, REASON_WAIT)).text, brief_count(selected).text,
                    brief_count(selected).text, gap, ceil(100 / sqrt((double)selected)));
    else
        text_format(out, "withheld: it takes %d selected samples, and there are %" PRIu64, LEAST_SELECTED,
                    selected);
}

void describe_excess(const struct profiled_kernel *kernel, const uint64_t *figures, enum figure cost,
                     struct text *out)
{
    const char *unit = cost == FIGURE_SECTORS ? "sectors" : "wavefronts";
    if (has_figure(kernel, cost) && has_figure(kernel, cost + IDEAL) && figures[cost + IDEAL])
        text_format(out, "%s %s where %s would do (%.2fx)", brief_count(figures[cost]).text, unit,
                    brief_count(figures[cost + IDEAL]).text,
                    (double)figures[cost] / (double)figures[cost + IDEAL]);
    else
        text_format(out, "%s %s too many", brief_count(figures[cost + EXCESS]).text, unit);
}

void describe_split(const struct profiled_kernel *kernel, const struct split_vector *split, struct text *out)
{
    const struct instruction *rows = kernel->instructions.items;
    struct span opcode = sass_parse(rows[split->parts[0]].text).opcode;
    text_format(out, "%u x %.*s at", split->count, (int)opcode.length, opcode.start);
    for (unsigned i = 0; i < split->count; i++)
        text_format(out, "%s %s", i ? "," : "", offset_text(&rows[split->parts[i]]).text);
    text_format(out, " could be one access of %u B", split->bytes);
}

size_t awaited_instruction(const struct profiled_kernel *kernel, size_t at)
{
    const uint64_t *figures = kernel->instructions.items[at].figures;
    enum reason reason = stalled(figures, REASON_LONG_SB) >= stalled(figures, REASON_SHORT_SB)
                             ? REASON_LONG_SB
                             : REASON_SHORT_SB;
    return stalled(figures, reason) ? find_producer(kernel, at, reason) : NO_INSTRUCTION;
}

/* A barrier's and a drain's samples land on the instruction after the one that causes them. */
size_t find_cause(const struct profiled_kernel *kernel, size_t at, enum reason reason)
{
    if (reason == REASON_LONG_SB || reason == REASON_SHORT_SB)
        return find_producer(kernel, at, reason);
    struct sass before = sass_parse(at ? kernel->instructions.items[at - 1].text : "");
    return sass_is(&before, reason == REASON_BARRIER ? "BAR"
                            : reason == REASON_DRAIN ? "EXIT"
                                                     : "")
               ? at - 1
               : NO_INSTRUCTION;
}

static void explain_reason(struct printer *printer, const struct profile *profile,
                           const struct profiled_kernel *kernel, size_t at, unsigned reason)
{
    const uint64_t *figures = kernel->instructions.items[at].figures;
    struct reason_info info = reason_info(reason);
    size_t cause = find_cause(kernel, at, reason);
    say_label(printer, "stall");
    say(printer, reason_style(reason), "%s", profile->reasons[reason]);
    say(printer, STYLE_PLAIN, " %s: for %s", share_text(stalled(figures, reason), weight_of(figures)).text,
        info.awaited);
    if (info.remedy)
        say(printer, STYLE_FAINT, "; try %s", info.remedy);
    end_line(printer);
    if (cause == NO_INSTRUCTION)
        return;
    const struct instruction *instruction = &kernel->instructions.items[cause];
    say_label(printer, "cause");
    say(printer, STYLE_PLAIN, "%s  %s", offset_text(instruction).text, instruction->text);
    say(printer, STYLE_FAINT, "%s%s", instruction->file ? "  " : "", place_text(instruction).text);
    end_line(printer);
}

static void explain_gap(struct printer *printer, const struct profiled_kernel *kernel, size_t at)
{
    const struct instruction *instruction = &kernel->instructions.items[at];
    struct text text = {0};
    if (has_figure(kernel, FIGURE_REASONS + REASON_WAIT) &&
        has_figure(kernel, FIGURE_REASONS + REASON_SELECTED))
        describe_gap(kernel, instruction->figures, &text);
    else if (at && instruction[-1].encoded_stall != NOT_ENCODED)
        text_format(&text, "at least %s, which the compiler encoded in the instruction before",
                    brief_plural((uint64_t)instruction[-1].encoded_stall, "cycle", "cycles").text);
    print_built(printer, "issue gap", STYLE_PLAIN, &text);
}

void explain_instruction(struct printer *printer, const struct profile *profile,
                         const struct profiled_kernel *kernel, const struct insights *insights, size_t at)
{
    const struct instruction *instruction = &kernel->instructions.items[at];
    const uint64_t *figures = instruction->figures;
    struct text text = {0};
    if (instruction->file)
        text_format(&text, "%s%s%s", place_text(instruction).text, instruction->code ? " | " : "",
                    instruction->code ? instruction->code : "");
    print_built(printer, "source", STYLE_PLAIN, &text);
    unsigned reasons[MAX_REASONS];
    for (unsigned i = 0, count = rank_reasons(figures, reasons); i < count; i++)
        if (i == 0 || (double)stalled(figures, reasons[i]) >= NOTABLE_SHARE * (double)weight_of(figures))
            explain_reason(printer, profile, kernel, at, reasons[i]);
    explain_gap(printer, kernel, at);
    for (enum figure cost = FIGURE_SECTORS; cost <= FIGURE_WAVEFRONTS;
         cost += FIGURE_WAVEFRONTS - FIGURE_SECTORS) {
        if (figures[cost + EXCESS])
            describe_excess(kernel, figures, cost, &text);
        print_built(printer, "memory", STYLE_BAD, &text);
    }
    if (split_with(insights, at))
        describe_split(kernel, split_with(insights, at), &text);
    print_built(printer, "split", STYLE_WARNING, &text);
}
