/* Puts the figures of a profile into words and bars. */
#include "trace/report/describe_profile.h"

#include "trace/report/printer.h"

#include <math.h>

enum style reason_style(unsigned reason)
{
    static const enum style styles[] = {
        [WAITS_FOR_NOTHING] = STYLE_GOOD,    [WAITS_FOR_PIPES] = STYLE_ACCENT, [WAITS_FOR_MEMORY] = STYLE_BAD,
        [WAITS_FOR_THREADS] = STYLE_WARNING, [WAITS_FOR_OTHER] = STYLE_FAINT,
    };
    return styles[reason_info(reason).family];
}

/* Fills the bar's blank cells until it stands for `samples` in all, to the nearest cell. */
static void extend_bar(struct stacked_bar *bar, double samples, uint64_t peak, char letter, enum style style)
{
    int half_cells = bar_length(samples, peak, 2 * BAR_CELLS);
    for (int cell = 0; cell < (half_cells + 1) / 2; cell++) {
        if (bar->letters[cell] == ' ') {
            bar->letters[cell] = letter;
            bar->styles[cell] = style;
        }
    }
}

struct stacked_bar stack_reasons(const uint64_t *figures, uint64_t peak)
{
    struct stacked_bar bar = {0};
    memset(bar.letters, ' ', sizeof bar.letters);
    if (weight_of(figures) == 0)
        return bar;

    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(figures, reasons);
    double samples = 0;
    for (unsigned i = 0; i < count; i++) {
        samples += (double)stalled(figures, reasons[i]);
        extend_bar(&bar, samples, peak, reason_info(reasons[i]).letter, reason_style(reasons[i]));
    }
    samples += (double)unexplained(figures);
    extend_bar(&bar, samples, peak, UNEXPLAINED_LETTER, STYLE_PLAIN);
    return bar;
}

struct brief share_text(uint64_t part, uint64_t whole)
{
    if (part == 0 || whole == 0)
        return (struct brief){""};
    return brief("%.1f%%", 100 * (double)part / (double)whole);
}

struct brief offset_text(const struct instruction *instruction)
{
    return brief("0x%04" PRIx64, instruction->offset);
}

struct brief instruction_source_text(const struct instruction *instruction)
{
    if (!instruction->file)
        return (struct brief){""};
    return brief("%.100s:%" PRIu32, base_name(instruction->file), instruction->line);
}

struct brief kernel_size_text(const struct profiled_kernel *kernel)
{
    uint64_t samples = weight_of(kernel->totals);
    return brief("%s, %s", brief_plural(kernel->instructions.count, "instruction", "instructions").text,
                 samples ? brief_plural(samples, "sample", "samples").text : "no samples");
}

void describe_gap(const struct profiled_kernel *kernel, const uint64_t *figures, struct text *out)
{
    uint64_t selected = stalled(figures, REASON_SELECTED);
    double gap = issue_gap(kernel, figures);
    if (gap == 0) {
        text_format(out, "withheld: it needs %d selected samples, and has %" PRIu64, LEAST_SELECTED,
                    selected);
        return;
    }
    double noise_percent = ceil(100 / sqrt((double)selected));
    text_format(out, "(%s wait + %s selected) / %s = %.2f cycles, give or take %.0f%%",
                brief_count(stalled(figures, REASON_WAIT)).text, brief_count(selected).text,
                brief_count(selected).text, gap, noise_percent);
}

void describe_excess(const struct profiled_kernel *kernel, const uint64_t *figures, enum figure cost,
                     struct text *out)
{
    assert(cost == FIGURE_SECTORS || cost == FIGURE_WAVEFRONTS);
    const char *unit = cost == FIGURE_SECTORS ? "sectors" : "wavefronts";
    uint64_t actual = figures[cost];
    uint64_t ideal = figures[cost + IDEAL];
    if (has_figure(kernel, cost) && has_figure(kernel, cost + IDEAL) && ideal > 0)
        text_format(out, "%s %s where %s would do (%.2fx)", brief_count(actual).text, unit,
                    brief_count(ideal).text, (double)actual / (double)ideal);
    else
        text_format(out, "%s %s too many", brief_count(figures[cost + EXCESS]).text, unit);
}

void describe_split(const struct profiled_kernel *kernel, const struct split_vector *split, struct text *out)
{
    const struct instruction *instructions = kernel->instructions.items;
    struct span opcode = sass_parse(instructions[split->parts[0]].text).opcode;
    text_format(out, "%u x %.*s at", split->count, (int)opcode.length, opcode.start);
    for (unsigned i = 0; i < split->count; i++)
        text_format(out, "%s %s", i ? "," : "", offset_text(&instructions[split->parts[i]]).text);
    text_format(out, " could be one access of %u B", split->bytes);
}
