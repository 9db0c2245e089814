#include "trace/report/stalls_report.h"

#include "trace/report/report.h"

enum { HOT_SPOTS = 5, WASTERS = 3, SPLITS_LISTED = 6, CHANGES_LISTED = 12 };

static void say_line(struct printer *printer, enum style style, const char *text)
{
    say(printer, style, "%s", text);
    end_line(printer);
}

static void begin_section(struct printer *printer, const char *title)
{
    end_line(printer);
    say_line(printer, STYLE_STRONG, title);
}

struct brief kernel_size_text(const struct profiled_kernel *kernel)
{
    return brief("%s, %s", brief_plural(kernel->instructions.count, "instruction", "instructions").text,
                 weight_of(kernel->totals) ? brief_plural(weight_of(kernel->totals), "sample", "samples").text
                                           : "no samples");
}

static void say_stack(struct printer *printer, const uint64_t *figures, uint64_t peak)
{
    struct stacked_bar bar = stack_reasons(figures, peak);
    for (int start = 0, end = 0; start < BAR_CELLS; start = end) {
        while (end < BAR_CELLS && bar.letters[end] == bar.letters[start])
            end++;
        say(printer, bar.styles[start], "%.*s", end - start, bar.letters + start);
    }
}

/* ---- One kernel ---- */

/* Its bars are the key to the letters. */
static void print_reasons(struct printer *printer, const struct profile *profile,
                          const struct profiled_kernel *kernel)
{
    const uint64_t *totals = kernel->totals;
    struct table table = {.alignment = "lrrlll"};
    unsigned reasons[MAX_REASONS], count = rank_reasons(totals, reasons);
    table_headings(printer, &table, "reason,samples,share,bar,the warp waits for,what usually helps");
    for (unsigned i = 0; i < count + (unexplained(totals) > 0); i++) {
        struct reason_info info =
            i < count ? reason_info(reasons[i])
                      : (struct reason_info){.letter = '#', .awaited = "something with no column here"};
        uint64_t samples = i < count ? stalled(totals, reasons[i]) : unexplained(totals);
        char bar[BAR_CELLS + 1] = {info.letter};
        memset(bar, info.letter, (size_t)((double)samples / (double)weight_of(totals) * BAR_CELLS));
        table_add(printer, &table, STYLE_PLAIN, i < count ? profile->reasons[reasons[i]] : "other");
        table_add(printer, &table, STYLE_PLAIN, brief_count(samples).text);
        table_add(printer, &table, STYLE_PLAIN, share_text(samples, weight_of(totals)).text);
        table_add(printer, &table, i < count ? reason_style(reasons[i]) : STYLE_PLAIN, bar);
        table_add(printer, &table, STYLE_PLAIN, info.awaited);
        table_add(printer, &table, STYLE_FAINT, info.remedy ? info.remedy : "");
    }
    end_line(printer);
    table_print(printer, &table);
}

static void print_hot_spots(struct printer *printer, const struct profile *profile,
                            const struct profiled_kernel *kernel, const struct insights *insights)
{
    size_t hottest = next_ranked(kernel, FIGURES, NO_INSTRUCTION), at = hottest;
    if (at != NO_INSTRUCTION)
        begin_section(printer, "hottest instructions");
    for (int rank = 0; rank < HOT_SPOTS && at != NO_INSTRUCTION;
         rank++, at = next_ranked(kernel, FIGURES, at)) {
        const struct instruction *rows = kernel->instructions.items;
        say(printer, STYLE_PLAIN, "%s %6s  ", offset_text(&rows[at]).text,
            share_text(weight_of(rows[at].figures), weight_of(kernel->totals)).text);
        say_stack(printer, rows[at].figures, weight_of(rows[hottest].figures));
        say(printer, STYLE_STRONG, "  %s", rows[at].text);
        end_line(printer);
        explain_instruction(printer, profile, kernel, insights, at);
    }
}

static void print_waste(struct printer *printer, const struct profiled_kernel *kernel, enum figure cost)
{
    struct text text = {0};
    size_t at = next_ranked(kernel, cost + EXCESS, NO_INSTRUCTION);
    if (at == NO_INSTRUCTION)
        return;
    text_add(&text, cost == FIGURE_SECTORS ? "poor coalescing: " : "bank conflicts: ");
    describe_excess(kernel, kernel->totals, cost, &text);
    end_line(printer);
    print_built(printer, NULL, STYLE_STRONG, &text);
    for (int rank = 0; rank < WASTERS && at != NO_INSTRUCTION;
         rank++, at = next_ranked(kernel, cost + EXCESS, at)) {
        const struct instruction *instruction = &kernel->instructions.items[at];
        text_format(&text, "%s: ", instruction->text);
        describe_excess(kernel, instruction->figures, cost, &text);
        print_built(printer, offset_text(instruction).text, STYLE_PLAIN, &text);
    }
}

static void print_mma(struct printer *printer, const struct profiled_kernel *kernel,
                      const struct mma_kind *kind)
{
    struct text text = {0};
    end_line(printer);
    say(printer, STYLE_STRONG, "tensor cores: %zu x %.*s", kind->count, (int)kind->opcode.length,
        kind->opcode.start);
    say(printer, STYLE_PLAIN, ", %zu of them straight after another", kind->pairs);
    end_line(printer);
    if (!kind->pairs)
        text_add(&text, "unknown: only one that follows the same opcode shows it");
    else if (has_figure(kernel, FIGURE_REASONS + REASON_WAIT))
        describe_gap(kernel, kind->paired, &text);
    else if (kind->encoded != NOT_ENCODED)
        text_format(&text, "%d cycles, as the compiler encoded it", kind->encoded);
    else
        text_add(&text, "unknown: it takes stall reasons, or the encodings that `cuobjdump -sass` prints");
    print_built(printer, "interval", STYLE_PLAIN, &text);
    if (stalled(kind->all, REASON_WAIT) || stalled(kind->all, REASON_MATH))
        text_format(&text, "%s on wait and %s on math, so %s",
                    brief_count(stalled(kind->all, REASON_WAIT)).text,
                    brief_count(stalled(kind->all, REASON_MATH)).text,
                    stalled(kind->all, REASON_MATH) > stalled(kind->all, REASON_WAIT)
                        ? "warps queue for the pipe"
                        : "warps seldom find the pipe busy");
    print_built(printer, "samples", STYLE_PLAIN, &text);
}

static void print_mmas(struct printer *printer, const struct profiled_kernel *kernel,
                       const struct insights *insights)
{
    static const char *const why[] = {
        "The compiler makes a warp wait a fixed time after each MMA, even if nothing needs its result.",
        "With one warp per scheduler the pipe is free when that time is up, so every stall shows as wait.",
        "With several, another warp has taken the pipe meanwhile, and the rest of the stall shows as math."};
    for (size_t i = 0; i < insights->mmas.count; i++)
        print_mma(printer, kernel, &insights->mmas.items[i]);
    for (size_t i = 0; insights->mmas.count && i < COUNT_OF(why); i++) {
        say_label(printer, i ? "" : "why");
        say_line(printer, STYLE_PLAIN, why[i]);
    }
}

/* Where it was not measured: what the widest split of global memory costs if each lane has its own vector,
 * end to end. */
static void print_split_cost(struct printer *printer, const struct profiled_kernel *kernel,
                             const struct insights *insights)
{
    enum { LANES = 32, SECTOR = 32 };
    const struct split_vector *widest = NULL;
    for (size_t i = 0; i < insights->splits.count; i++) {
        const struct split_vector *split = &insights->splits.items[i];
        struct sass sass = sass_parse(kernel->instructions.items[split->parts[0]].text);
        widest = sass_is(&sass, "LDG STG") && (!widest || split->bytes > widest->bytes) ? split : widest;
    }
    if (!widest || has_figure(kernel, FIGURE_SECTORS))
        return;
    unsigned sectors = LANES * widest->bytes / SECTOR;
    say_label(printer, "cost");
    say(printer, STYLE_PLAIN,
        "with lanes %u B apart, each part touches all of a warp's %u sectors: %u x %u = %u, where %u would "
        "do",
        widest->bytes, sectors, widest->count, sectors, widest->count * sectors, sectors);
    end_line(printer);
}

static void print_splits(struct printer *printer, const struct profiled_kernel *kernel,
                         const struct insights *insights)
{
    if (!insights->splits.count)
        return;
    begin_section(printer, brief("split vectors: %s",
                                 brief_plural(insights->splits.count, "candidate", "candidates").text)
                               .text);
    for (size_t i = 0; i < MIN(insights->splits.count, SPLITS_LISTED); i++) {
        const struct instruction *first = &kernel->instructions.items[insights->splits.items[i].parts[0]];
        struct text text = {0};
        describe_split(kernel, &insights->splits.items[i], &text);
        text_format(&text, "%s%s", first->file ? ", at " : "", place_text(first).text);
        print_built(printer, "split", STYLE_WARNING, &text);
    }
    print_split_cost(printer, kernel, insights);
    say_label(printer, "why");
    say_line(printer, STYLE_PLAIN,
             "usually a type whose alignment the compiler cannot prove: use float4 or alignas(16)");
}

void print_profiled_kernel(struct printer *printer, const struct profile *profile,
                           const struct profiled_kernel *kernel)
{
    struct insights insights;
    say_line(printer, STYLE_ACCENT, kernel->name);
    say_line(printer, STYLE_PLAIN, kernel_size_text(kernel).text);
    if (find_insights(printer->task, kernel, &insights)) {
        if (has_reasons(kernel) && weight_of(kernel->totals))
            print_reasons(printer, profile, kernel);
        print_hot_spots(printer, profile, kernel, &insights);
        print_waste(printer, kernel, FIGURE_SECTORS);
        print_waste(printer, kernel, FIGURE_WAVEFRONTS);
        print_mmas(printer, kernel, &insights);
        print_splits(printer, kernel, &insights);
    }
    insights_free(&insights);
}

void print_profile(struct printer *printer, const struct profile *profile)
{
    bool lacks_reasons = false, lacks_samples = false;
    for (size_t i = 0; i < profile->kernels.count; i++) {
        const struct profiled_kernel *kernel = &profile->kernels.items[i];
        if (i)
            end_line(printer);
        if (profile->kernels.count > 1)
            say(printer, STYLE_FAINT, "[%zu/%zu] ", i + 1, profile->kernels.count);
        print_profiled_kernel(printer, profile, kernel);
        lacks_samples |= !has_reasons(kernel) && !has_figure(kernel, FIGURE_SAMPLES);
        lacks_reasons |= !has_reasons(kernel);
    }
    if (!lacks_reasons)
        return;
    end_line(printer);
    say_line(printer, STYLE_WARNING,
             lacks_samples ? "This file has no stall samples. For those:"
                           : "This file has no stall reasons. For those:");
    if (lacks_samples)
        say_line(printer, STYLE_PLAIN, "  ncu --section SourceCounters -o REPORT PROGRAM");
    say_line(printer, STYLE_PLAIN, "  ncu -i REPORT.ncu-rep " EXPORT_OPTIONS " > profile.csv");
}

/* ---- Two profiles ---- */

static struct brief difference_text(uint64_t a, uint64_t b)
{
    return a == b ? (struct brief){""}
                  : brief("%c%s", b > a ? '+' : '-', brief_count(MAX(a, b) - MIN(a, b)).text);
}

static void print_changes(struct printer *printer, const change_list *changes, const char *headings)
{
    struct table table = {.alignment = "lrrrr"};
    if (!changes->count)
        return;
    table_headings(printer, &table, headings);
    for (size_t i = 0; i < MIN(changes->count, CHANGES_LISTED); i++) {
        const uint64_t *samples = changes->items[i].samples, *counts = changes->items[i].instructions;
        struct span name = changes->items[i].name;
        table_add(printer, &table, STYLE_ACCENT, brief("%.*s", (int)MIN(name.length, 60), name.start).text);
        for (int side = 0; side < 2; side++)
            table_add(printer, &table, STYLE_PLAIN,
                      samples[0] || samples[1] ? brief_count(samples[side]).text : "");
        table_add(printer, &table, samples[1] > samples[0] ? STYLE_BAD : STYLE_GOOD,
                  difference_text(samples[0], samples[1]).text);
        table_add(printer, &table, STYLE_PLAIN,
                  counts[0] || counts[1] ? brief("%" PRIu64 " -> %" PRIu64, counts[0], counts[1]).text : "");
    }
    end_line(printer);
    table_print(printer, &table);
    if (changes->count > CHANGES_LISTED)
        say_line(printer, STYLE_FAINT,
                 brief("and %zu more, which --json lists", changes->count - CHANGES_LISTED).text);
}

static void print_kernel_change(struct printer *printer, const struct kernel_change *change)
{
    const struct profiled_kernel *a = change->kernels[0], *b = change->kernels[1];
    for (int side = 0; side < 2; side++) {
        if (!change->kernels[side])
            continue;
        say(printer, a && b ? STYLE_STRONG : STYLE_WARNING, "%s%c: ", a && b ? "" : "only in ", "AB"[side]);
        say(printer, STYLE_ACCENT, "%s", change->kernels[side]->name);
        say(printer, STYLE_PLAIN, ": %s", kernel_size_text(change->kernels[side]).text);
        if (a && side && weight_of(a->totals) && weight_of(b->totals))
            say(printer, STYLE_STRONG, " (%.2fx)",
                (double)weight_of(b->totals) / (double)weight_of(a->totals));
        end_line(printer);
    }
    print_changes(printer, &change->reasons, "reason,samples in A,in B,change,instructions");
    print_changes(printer, &change->opcodes, "opcode,samples in A,in B,change,instructions");
}

void print_profile_diff(struct printer *printer, const struct profile_diff *diff)
{
    for (size_t i = 0; i < diff->kernels.count; i++) {
        print_kernel_change(printer, &diff->kernels.items[i]);
        end_line(printer);
    }
    say_line(printer, diff->equal ? STYLE_GOOD : STYLE_FAINT,
             diff->equal ? "equal, by reason and by opcode"
                         : "Samples stand for time only if both were taken at one sampling interval.");
}
